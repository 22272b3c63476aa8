package diagnose

import (
	"fmt"

	"gptui/internal/page"
)

func (d Diagnosis) verdict() []string {
	lines := []string{d.rootVerdict() + " " + d.directionVerdict(), d.volatilityVerdict()}
	if d.OverDifferenced {
		lines = append(lines, fmt.Sprintf("Warning: a lag-1 autocorrelation of %s is near -0.5, the mark of over-differencing. "+
			"The price may need no differencing, or may only bounce between bid and ask.", page.Fixed(d.ACF[0], 2)))
	}
	if d.ZeroShare > 0.25 {
		lines = append(lines, fmt.Sprintf("Warning: %s of the returns are exactly zero, which these models do not expect. "+
			"Longer bars (--interval) would suit them better.", page.Percent(d.ZeroShare, 0)))
	}
	if d.Gaps > 0 {
		lines = append(lines, fmt.Sprintf("The bars have %s. A return across a gap is left out, and the rest are joined up.", page.Counted(d.Gaps, "gap")))
	}
	return lines
}

func (d Diagnosis) rootVerdict() string {
	switch {
	case d.PriceADF.P < level:
		return "The price tests as stationary on these bars: it kept returning to one level."
	case d.ADF.P < level:
		return "The price wanders like a random walk, and its returns are stationary."
	}
	return "Neither the price nor its returns test as stationary, so trust the rest little."
}

func (d Diagnosis) directionVerdict() string {
	if d.LjungBox.P >= level {
		return "Past returns say nothing measurable about the next."
	}
	if d.ARIMA.P+d.ARIMA.Q == 0 && d.ARIMA.D == 1 {
		return "The returns test as autocorrelated, but no short ARIMA model forecasts them."
	}
	explained := max(1-d.ARIMA.Variance/(d.Deviation*d.Deviation), 0)
	return fmt.Sprintf("The returns test as autocorrelated, and %v explains %s of their variance in sample.",
		d.ARIMA.Order(), page.Percent(explained, 2))
}

func (d Diagnosis) volatilityVerdict() string {
	if d.ARIMA.Residuals.ARCHLM.P >= level {
		return "There is no sign that volatility clusters."
	}
	fades := "GARCH finds that a shock to it halves in " + page.Digits(d.GARCH.HalfLife) + " bars"
	if d.GARCH.Integrated {
		fades = "GARCH finds no level that it returns to"
	}
	return "Volatility clusters, so the size of the next move can be forecast: " + fades +
		". Clustering also makes tests of autocorrelation find more than is there."
}
