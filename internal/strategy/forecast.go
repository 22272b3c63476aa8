package strategy

import (
	"math"
	"time"

	"gptui/internal/portable"
	"gptui/journal/record"
)

// horizon is how far ahead a forecast looks: a length of time, or a number of the rule's bars.
// The zero horizon is the rule's next bar.
type horizon struct {
	length time.Duration
	bars   int
}

const maxHorizon = 365 * 24 * time.Hour

// forecastBars is the horizon in the forecast's own bars, to the nearest, and at least one.
func (h horizon) forecastBars(f *Frame) int {
	perBar := max(f.ForecastBars, 1)
	if h.length == 0 {
		return max(h.bars, 1) * perBar
	}
	bar := f.Interval.Duration() / time.Duration(perBar)
	return max(int((h.length+bar/2)/bar), 1)
}

// readForecast reads a forecast over some of its bars. Bands are prices, as is the level to touch.
func readForecast(m Market, f field, bars int, level float64) float64 {
	if m.Prediction == nil {
		return unknown
	}
	path := record.Path{Mean: m.Prediction.Mean, Sigma: m.Prediction.Sigma, Bands: m.Prediction.Bands}
	if bars > 1 || f == fieldVolatility || f == fieldTouch { // the next bar's are at hand
		path = m.Prediction.Over(bars)
	}
	switch f {
	case fieldMean:
		return path.Mean
	case fieldSigma:
		return path.Sigma
	case fieldVolatility:
		return path.Volatility
	case fieldTouch:
		distance := finite(portable.Log(level / m.Bar.Close))
		if math.IsNaN(distance) {
			return unknown
		}
		return path.Touch(distance)
	}
	return m.Bar.Close * portable.Exp(path.Bands[f-fieldLo3])
}
