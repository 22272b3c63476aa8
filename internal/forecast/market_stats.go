package forecast

import (
	"math"

	"gptui/features"
	"gptui/risk/calibration"
)

var sizeRate, levelRate = features.Rate(300), features.Rate(2500)

const (
	// regimeStep is how fast, in log volatility, the bounds between regimes follow the market.
	regimeStep      = 0.003
	maxLogSituation = 2
)

// marketStats is what is known of the market apart from any model.
type marketStats struct {
	Size, Level features.Average // of moves, over the long run and the very long run
	Tick        float64
	// Thirds are running estimates of the quantiles 1/3 and 2/3 of log volatility.
	Thirds [2]float64
	Bars   int64
}

func (c *marketStats) add(m features.Move) {
	c.Size.Add(m.Size(), sizeRate)
	c.Level.Add(m.Size(), levelRate)
	c.Tick = m.Tick
}

// floor keeps a scale from vanishing while the price stands still.
func (c *marketStats) floor(scale float64) float64 { return max(scale, c.Tick/4, c.Size.Mean/50) }

// shapeInputs describes a forecast of the given scale, made at the given recent deviation of returns.
func (c *marketStats) shapeInputs(scale, deviation float64) shapeInputs {
	return shapeInputs{1, clamp(math.Log(deviation/c.floor(c.Level.Mean)), maxLogSituation), clamp(math.Log(deviation/scale), maxLogSituation)}
}

// regime places a volatility among the recent ones, and counts it as one of them.
func (c *marketStats) regime(volatility float64) calibration.Regime {
	level := math.Log(volatility)
	if c.Bars++; c.Bars == 1 {
		c.Thirds = [2]float64{level, level}
	}
	regime, step := calibration.Calm, max(regimeStep, 1/float64(c.Bars+3))
	for i := range c.Thirds {
		if level > c.Thirds[i] {
			regime++
			c.Thirds[i] += step * float64(i+1) / 3
		} else {
			c.Thirds[i] -= step * float64(2-i) / 3
		}
	}
	return regime
}
