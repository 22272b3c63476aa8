package diagnose

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gptui/internal/page"
	"gptui/internal/research/timeseries"
)

// Page lays out one symbol in full, or several side by side.
func (r Result) Page() page.Page {
	if r.Factors == nil {
		return r.page()
	}
	all := append([]Diagnosis{r.Diagnosis}, r.Others...)
	p := page.Page{Title: fmt.Sprintf("Diagnosis of %d symbols", len(all)), Verdict: []string{r.Factors.Verdict}}
	if len(r.Factors.Shares) > 0 {
		p.Add("Principal components of "+page.Counted(r.Factors.Returns, "standardised return"), r.Factors.table())
	}
	table := page.NewTable(1, "symbol", "returns", "deviation", "price ADF p", "ACF(1)", "model", "half-life")
	for _, d := range all {
		table.Add(d.Symbol, page.Count(d.Returns), page.Digits(d.Deviation)+"%", page.PValue(d.PriceADF.P),
			page.Signed(d.ACF[0], 3), d.ARIMA.Order().String(), d.GARCH.unlessIntegrated(d.GARCH.HalfLife))
	}
	p.Add("Each symbol", table, page.Note("Name one file, or pick one symbol with --symbol, to see all of its diagnosis."))
	for _, d := range all {
		p.Add(d.Symbol, page.Note(strings.Join(d.Verdict, " ")))
	}
	return p
}

func (d Diagnosis) page() page.Page {
	p := page.Page{Title: fmt.Sprintf("Diagnosis of %s %s: %s, in percent", d.Symbol, d.Interval, page.Counted(d.Returns, "log return")), Verdict: d.Verdict}
	moments := page.NewTable(0, "mean", "deviation", "skew", "excess kurtosis", "exactly zero")
	moments.Add(page.Digits(d.Mean), page.Digits(d.Deviation), page.Signed(d.Skew, 2), page.Fixed(d.ExcessKurtosis, 1), page.Percent(d.ZeroShare, 1))
	p.Add("Returns", moments)
	p.Add("Stationarity", d.roots(), page.Notef("The trend is %s%% a bar. A fitted trend flatters the test of what it leaves.", page.Digits(d.Trend)))

	whiteness := page.NewTable(1, "Ljung-Box", "lags", "Q", "p")
	addTest(whiteness, "returns", d.LjungBox)
	addTest(whiteness, "squared returns", d.SquaresLjungBox)
	p.Add("Autocorrelation", d.correlogram("ACF", d.ACF), d.correlogram("PACF", d.PACF), d.correlogram("ACF of squares", d.SquaresACF), whiteness)
	p.Add(fmt.Sprintf("AR(%d) of the returns", len(d.AR.LeastSquares)), d.AR.blocks()...)
	p.Add(d.ARIMA.Order().String()+" of the log price", d.ARIMA.blocks()...)
	p.Add("GARCH(1,1)", d.garchBlocks()...)

	smoothing := page.NewTable(1, "series", "alpha", "half-life, bars")
	smoothing.Add("log price", page.Fixed(d.PriceSmoothing.Alpha, 4), page.Fixed(d.PriceSmoothing.HalfLife, 2))
	smoothing.Add("squared returns", page.Fixed(d.VarianceSmoothing.Alpha, 4), page.Fixed(d.VarianceSmoothing.HalfLife, 2))
	p.Add("Exponential smoothing", smoothing, page.Note("An alpha near 1 says that the last value is the best forecast."))
	return p
}

func (d Diagnosis) roots() *page.Table {
	table := page.NewTable(1, "augmented Dickey-Fuller", "statistic", "lags", "p", "stationary")
	add := func(name string, root timeseries.UnitRoot) {
		stationary := "no"
		if root.P < level {
			stationary = "yes"
		}
		table.Add(name, page.Fixed(root.Statistic, 3), strconv.Itoa(root.Lags), page.PValue(root.P), stationary)
	}
	add("log price", d.PriceADF)
	add("log price less its trend", d.DetrendedADF)
	add("returns", d.ADF)
	return table
}

func addTest(table *page.Table, name string, test timeseries.Whiteness) {
	table.Add(name, strconv.Itoa(test.Lags), page.Fixed(test.Q, 2), page.PValue(test.P))
}

func (d Diagnosis) correlogram(title string, values []float64) page.Plot {
	last := float64(len(values))
	return page.Plot{Title: title, Rows: 9, XLabel: func(lag float64) string { return "lag " + page.Fixed(lag, 0) }, Series: []page.Series{
		page.Level("±"+page.Digits(d.Band)+", the 95% band of noise", d.Band, 1, last), page.Level("", -d.Band, 1, last),
		{Style: page.Columns, X: page.Steps(1, 1, len(values)), Y: values},
	}}
}

func (a AR) blocks() []page.Block {
	table := page.NewTable(1, "lag", "least squares", "Yule-Walker")
	for i := range a.LeastSquares {
		table.Add(strconv.Itoa(i+1), page.Signed(a.LeastSquares[i], 5), page.Signed(a.YuleWalker[i], 5))
	}
	finding := "every root lies outside the unit circle, so the fit is stationary"
	if a.InverseRoot >= 1 {
		finding = "the fit is not stationary"
	}
	return []page.Block{table, page.Notef("The largest inverse root has modulus %s: %s.", page.Fixed(a.InverseRoot, 3), finding)}
}

func (r Residuals) table(title string) *page.Table {
	table := page.NewTable(1, title, "lags", "Q", "p")
	addTest(table, "Ljung-Box", r.LjungBox)
	addTest(table, "Ljung-Box on squares", r.SquaresLjungBox)
	addTest(table, "ARCH-LM", r.ARCHLM)
	return table
}

func (a ARIMA) blocks() []page.Block {
	list := func(values []float64) string {
		var cells []string
		for _, value := range values {
			cells = append(cells, page.Signed(value, 3))
		}
		return strings.Join(cells, " ")
	}
	tried := page.NewTable(3, fmt.Sprint("best of ", len(a.Tried)), "AR", "MA", "AIC")
	for _, m := range a.Tried[:4] {
		tried.Add(m.Order().String(), list(m.AR), list(m.MA), page.Fixed(m.AIC, 1))
	}
	ahead := page.NewTable(1, "bars ahead", "change, %", "95% interval")
	for _, bars := range []int{1, 2, 5, arimaBars} {
		ahead.Add(strconv.Itoa(bars), page.Signed(a.Forecast[bars-1], 4), "±"+page.Fixed(1.96*a.Errors[bars-1], 4))
	}
	finding := page.Note("The residuals test as white, so the search stopped here.")
	if a.Residuals.LjungBox.P < level {
		finding = page.Notef("The residuals do not test as white, even with p and q up to %d.", lastOrder)
	}
	return []page.Block{tried, a.Residuals.table("residuals"), finding, ahead}
}

func (g GARCH) unlessIntegrated(x float64) string {
	if g.Integrated {
		return "none"
	}
	return page.Digits(x)
}

func (d Diagnosis) garchBlocks() []page.Block {
	table := page.NewTable(1, "errors", "omega", "alpha", "beta", "long-run σ", "half-life", "log likelihood")
	plot := page.Plot{Title: "Forecast σ, %", Rows: 9, XLabel: func(bars float64) string { return "bar " + page.Fixed(bars, 0) }}
	for i, g := range []GARCH{d.GARCH, d.GARCHT} {
		name := []string{"normal", "t(" + page.Fixed(g.Nu, 1) + ")"}[i]
		table.Add(name, page.Digits(g.Omega), page.Fixed(g.Alpha, 4), page.Fixed(g.Beta, 4),
			g.unlessIntegrated(math.Sqrt(g.LongRunVariance)), g.unlessIntegrated(g.HalfLife), page.Fixed(g.LogLikelihood, 1))
		plot.Series = append(plot.Series, page.Series{Name: name, Style: page.Line, X: page.Steps(1, 1, len(g.Forecast)), Y: g.Forecast})
	}
	return []page.Block{table, plot, d.GARCH.Residuals.table("standardised returns")}
}
