package diagnose

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"gptui/internal/research/timeseries"
)

// AR is the autoregression of the returns whose order, from 1 to residualLags, has the least AIC.
type AR struct {
	LeastSquares timeseries.AR `json:"least_squares"`
	YuleWalker   timeseries.AR `json:"yule_walker"`
	InverseRoot  float64       `json:"inverse_root"` // of the least-squares fit; under 1 is stationary
}

func fitAR(returns []float64) (AR, error) {
	order, aic, least := 0, 0.0, math.Inf(1)
	for k, partial := range timeseries.PACF(timeseries.ACF(returns, residualLags)) {
		aic += float64(len(returns))*math.Log1p(-partial*partial) + 2
		if aic < least {
			order, least = k+1, aic
		}
	}
	ar, err := timeseries.LeastSquaresAR(returns, order)
	if err != nil {
		return AR{}, err
	}
	return AR{ar, timeseries.YuleWalkerAR(returns, order), ar.InverseRoot()}, nil
}

// Residuals tests what a model left over.
type Residuals struct {
	LjungBox        timeseries.Whiteness `json:"ljung_box"`
	SquaresLjungBox timeseries.Whiteness `json:"squares_ljung_box"`
	ARCHLM          timeseries.Whiteness `json:"arch_lm"`
}

func testResiduals(residuals []float64, fitted int) (Residuals, error) {
	arch, err := timeseries.ARCHLM(residuals, residualLags)
	return Residuals{
		timeseries.LjungBox(residuals, residualLags, fitted), timeseries.LjungBox(timeseries.Squares(residuals), residualLags, 0), arch,
	}, err
}

// ARIMA is the model of the price that the Box-Jenkins loop ends on.
type ARIMA struct {
	timeseries.ARIMA
	P         int       `json:"p"`
	Q         int       `json:"q"`
	Residuals Residuals `json:"residuals"`
	// Forecast is the change from the last price over each of the next bars, and Errors its standard errors.
	Forecast []float64 `json:"forecast"`
	Errors   []float64 `json:"errors"`
	// Tried is every model that was fitted, by rising AIC.
	Tried []timeseries.ARIMA `json:"tried"`
}

// The orders that the loop starts and ends with, and the bars that it forecasts.
const (
	firstOrder, lastOrder = 2, 3
	arimaBars             = 20
)

// boxJenkins differences the price unless it is stationary, picks the order by AIC and
// tests the residuals. While those are not white it tries higher orders.
func boxJenkins(ctx context.Context, price []float64, root timeseries.UnitRoot) (a ARIMA, err error) {
	d := 1
	if root.P < level {
		d = 0
	}
	for most := firstOrder; most <= lastOrder && a.Residuals.LjungBox.P < level; most++ {
		if a.Tried, err = timeseries.SelectARIMA(ctx, price, timeseries.Order{P: most, D: d, Q: most}); err != nil {
			return ARIMA{}, err
		}
		a.ARIMA = a.Tried[0]
		a.P, a.Q = len(a.AR), len(a.MA)
		residuals, _ := a.ARIMA.Residuals(price)
		if a.Residuals, err = testResiduals(residuals, a.P+a.Q); err != nil {
			return ARIMA{}, err
		}
	}
	a.Forecast, a.Errors = a.ARIMA.Forecast(price, arimaBars)
	floats.AddConst(-price[len(price)-1], a.Forecast)
	return a, nil
}

// GARCH is a fitted model of the returns' variance and what follows from it.
type GARCH struct {
	timeseries.GARCH
	LongRunVariance float64 `json:"long_run_variance"`
	HalfLife        float64 `json:"half_life"` // bars
	// Integrated is true if α+β ended on its bound, so that the two figures above mean nothing.
	Integrated bool `json:"integrated"`
	// Forecast is the standard deviation of each of the next returns.
	Forecast  []float64 `json:"forecast"`
	Residuals Residuals `json:"residuals"` // standardised
}

const garchBars = 200

func fitGARCH(returns []float64, errors timeseries.Errors) (GARCH, error) {
	model, err := timeseries.FitGARCH(returns, errors, timeseries.GARCH{})
	if err != nil {
		return GARCH{}, err
	}
	g := GARCH{
		GARCH: model, LongRunVariance: model.LongRun(), HalfLife: model.HalfLife(),
		Integrated: model.Persistence() > timeseries.MaxPersistence-1e-12,
	}
	variances, standardised := model.Variances(returns), make([]float64, len(returns))
	for t, r := range returns {
		standardised[t] = r / math.Sqrt(variances[t])
	}
	for step := range garchBars {
		g.Forecast = append(g.Forecast, math.Sqrt(model.Ahead(variances[len(returns)], step)))
	}
	g.Residuals, err = testResiduals(standardised, 0)
	return g, err
}
