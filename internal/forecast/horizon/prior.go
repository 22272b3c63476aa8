package horizon

import (
	"math"

	"gptui/exchange"
	"gptui/features"
)

// priors holds the weights that learning starts from, each a smooth function of the horizon and the interval.
type priors struct {
	scale [features.AheadWidth]curve
	shape [len(terms)]curve
}

// curve holds the coefficients of basis.
type curve [4]float64

// basis is 1, the log of the horizon in bars, its square, and the log of the interval.
// Each is centred, and held to the range that the priors were fitted on.
func basis(interval exchange.Interval, bars int) curve {
	horizon := (math.Log(float64(min(bars, 720))) - 3) / 3
	hours := float64(max(exchange.Minute, min(interval, exchange.Day))) / float64(exchange.Hour)
	return curve{1, horizon, horizon * horizon, math.Log(hours) / 4}
}

func (c curve) at(b curve) float64 { return c[0]*b[0] + c[1]*b[1] + c[2]*b[2] + c[3]*b[3] }

func (p *priors) at(interval exchange.Interval, bars int) (scale features.AheadRow, shape shapeWeights) {
	b := basis(interval, bars)
	for i, c := range p.scale {
		scale[i] = c.at(b)
	}
	for i, c := range p.shape {
		shape[i] = c.at(b)
	}
	return scale, shape
}
