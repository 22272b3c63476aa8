package forecast

import (
	"math"

	"gptui/features"
	"gptui/internal/calibration"
)

var climateRate, textureRate = features.Rate(300), features.Rate(60)

// regimeStep is how fast, in log volatility, the bounds between regimes follow the market.
const regimeStep = 0.003

// climate is what is known of the market apart from any model.
type climate struct {
	Size            features.Average // over the long run
	Return, Texture features.Average // absolute return and size, lately
	Tick            float64
	// Thirds are running estimates of the quantiles 1/3 and 2/3 of log volatility.
	Thirds [2]float64
	Bars   int64
}

func (c *climate) add(m features.Move) {
	c.Size.Add(m.Size(), climateRate)
	c.Return.Add(math.Abs(m.Return), textureRate)
	c.Texture.Add(m.Size(), textureRate)
	c.Tick = m.Tick
}

// floor keeps a scale from vanishing while the price stands still.
func (c *climate) floor(scale float64) float64 { return max(scale, c.Tick/4, c.Size.Mean/50) }

func (c *climate) setting(scale float64) setting {
	return setting{
		1,
		clamp(math.Log(scale/c.floor(c.Size.Mean)), 2),
		clamp(3*math.Log(c.floor(c.Return.Mean)/c.floor(0.7*c.Texture.Mean)), 2),
	}
}

// regime places a volatility among the recent ones, and counts it as one of them.
func (c *climate) regime(volatility float64) calibration.Regime {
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
