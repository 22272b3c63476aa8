// Package diagnose puts bars through the classical time-series methods, and says what they find.
package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
	"gptui/internal/research/timeseries"
)

// Limits, and the level under which a p-value counts as a finding.
const (
	MinReturns = 50
	MaxLags    = 500
	level      = 0.05
	// residualLags is how far the tests of a fitted model's residuals look.
	residualLags = 10
)

// Result is the first symbol's Diagnosis and, if there are more, theirs and what they share.
type Result struct {
	Diagnosis
	Others  []Diagnosis `json:"others,omitempty"`
	Factors *Factors    `json:"factors,omitempty"`
}

// Diagnosis describes one symbol's log returns, in percent. Price is their running sum.
type Diagnosis struct {
	Symbol   string   `json:"symbol"`
	Interval string   `json:"interval"`
	Verdict  []string `json:"verdict"`

	Returns int `json:"returns"`
	// Gaps counts the returns left out because bars are missing between their closes.
	Gaps           int     `json:"gaps"`
	Mean           float64 `json:"mean"`
	Deviation      float64 `json:"deviation"`
	Skew           float64 `json:"skew"`
	ExcessKurtosis float64 `json:"excess_kurtosis"`
	ZeroShare      float64 `json:"zero_share"`

	ADF             timeseries.UnitRoot `json:"adf"`
	PriceADF        timeseries.UnitRoot `json:"price_adf"`
	Trend           float64             `json:"trend"` // of the price, in a bar
	DetrendedADF    timeseries.UnitRoot `json:"detrended_adf"`
	OverDifferenced bool                `json:"over_differenced"`

	ACF             []float64            `json:"acf"`
	PACF            []float64            `json:"pacf"`
	SquaresACF      []float64            `json:"squares_acf"`
	Band            float64              `json:"band"`
	LjungBox        timeseries.Whiteness `json:"ljung_box"`
	SquaresLjungBox timeseries.Whiteness `json:"squares_ljung_box"`

	AR     AR    `json:"ar"`
	ARIMA  ARIMA `json:"arima"`
	GARCH  GARCH `json:"garch"`
	GARCHT GARCH `json:"garch_t"`

	PriceSmoothing    timeseries.Smoothing `json:"price_smoothing"`
	VarianceSmoothing timeseries.Smoothing `json:"variance_smoothing"`
}

// Run diagnoses every series, with autocorrelations up to the given lag.
func Run(ctx context.Context, all []exchange.Series, lags int) (Result, error) {
	found := make([]Diagnosis, len(all))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, series := range all {
		group.Go(func() (err error) {
			if found[i], err = diagnose(groupCtx, series, lags); err != nil {
				return fmt.Errorf("%s: %w", series.Symbol, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	r := Result{Diagnosis: found[0], Others: found[1:]}
	if len(all) > 1 {
		r.Factors = findFactors(all)
	}
	return r, nil
}

// percentReturns returns the log returns between neighbouring bars, and each later bar's open time.
func percentReturns(series exchange.Series) (returns []float64, times []exchange.Time) {
	for i := 1; i < len(series.Bars); i++ {
		if before, bar := series.Bars[i-1], series.Bars[i]; bar.OpenTime == before.OpenTime+series.Interval.Span(1) {
			returns, times = append(returns, 100*math.Log(bar.Close/before.Close)), append(times, bar.OpenTime)
		}
	}
	return returns, times
}

func diagnose(ctx context.Context, series exchange.Series, lags int) (Diagnosis, error) {
	returns, _ := percentReturns(series)
	n := len(returns)
	switch {
	case n < MinReturns:
		return Diagnosis{}, fmt.Errorf("a diagnosis needs %d returns between neighbouring bars, and has %d: give it more bars", MinReturns, n)
	case floats.Min(returns) == floats.Max(returns):
		return Diagnosis{}, errors.New("the price never changes, or always by the same share, so there is nothing to diagnose")
	case lags > n/2:
		return Diagnosis{}, fmt.Errorf("%d returns allow --lags %d at most", n, n/2)
	}
	d := Diagnosis{Symbol: series.Symbol, Interval: series.Interval.String(), Returns: n, Gaps: len(series.Bars) - 1 - n}
	d.describe(returns, lags)
	price := append([]float64{0}, returns...)
	floats.CumSum(price, price)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if d.PriceADF, err = timeseries.ADF(price); err == nil {
			d.ARIMA, err = boxJenkins(ctx, price, d.PriceADF)
		}
		return err
	})
	group.Go(func() error { return d.fit(ctx, price, returns) })
	if err := group.Wait(); err != nil {
		return Diagnosis{}, err
	}
	d.Verdict = d.verdict()
	return d, nil
}

func (d *Diagnosis) describe(returns []float64, lags int) {
	d.Mean, d.Deviation = stat.MeanStdDev(returns, nil)
	d.Skew, d.ExcessKurtosis = stat.Skew(returns, nil), stat.ExKurtosis(returns, nil)
	d.ZeroShare = float64(floats.Count(func(r float64) bool { return r == 0 }, returns)) / float64(len(returns))

	squares := timeseries.Squares(returns)
	d.ACF, d.SquaresACF, d.Band = timeseries.ACF(returns, lags), timeseries.ACF(squares, lags), timeseries.WhiteBand(len(returns))
	d.PACF = timeseries.PACF(d.ACF)
	d.LjungBox, d.SquaresLjungBox = timeseries.LjungBox(returns, lags, 0), timeseries.LjungBox(squares, lags, 0)
	d.OverDifferenced = d.ACF[0] < -0.4
}

// fit does all that needs a regression or a search, but for the ARIMA model.
func (d *Diagnosis) fit(ctx context.Context, price, returns []float64) error {
	var detrended []float64
	detrended, d.Trend = timeseries.Detrend(price)
	for _, step := range []func() error{
		func() (err error) { d.ADF, err = timeseries.ADF(returns); return err },
		func() (err error) { d.DetrendedADF, err = timeseries.ADF(detrended); return err },
		func() (err error) { d.AR, err = fitAR(returns); return err },
		func() (err error) { d.GARCH, err = fitGARCH(returns, timeseries.NormalErrors); return err },
		func() (err error) { d.GARCHT, err = fitGARCH(returns, timeseries.StudentErrors); return err },
		func() (err error) { d.PriceSmoothing, err = timeseries.FitSmoothing(price); return err },
		func() (err error) {
			d.VarianceSmoothing, err = timeseries.FitSmoothing(timeseries.Squares(returns))
			return err
		},
	} {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
