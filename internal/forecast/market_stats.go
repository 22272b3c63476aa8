package forecast

import (
	"math"

	"gptui/features"
	"gptui/risk/calibration"
)

var sizeRate, levelRate = features.Rate(300), features.Rate(2500)

const (
	// regimeStep is how fast, in log volatility, the bounds between regimes follow the market.
	regimeStep    = 0.003
	maxShapeInput = 2
)

// marketStats is what is known of the market apart from any model.
type marketStats struct {
	Size, Level features.Average // of moves, over the long run and the very long run
	Tick        float64
	// Thirds are running estimates of the quantiles 1/3 and 2/3 of log volatility.
	Thirds [2]float64
	Bars   int64
}

func (s *marketStats) add(m features.Move) {
	s.Size.Add(m.Size(), sizeRate)
	s.Level.Add(m.Size(), levelRate)
	s.Tick = m.Tick
}

// floor keeps a scale from vanishing while the price stands still.
func (s *marketStats) floor(scale float64) float64 { return max(scale, s.Tick/4, s.Size.Mean/50) }

// shapeInputs describes a forecast of the given scale, made at the given recent deviation of returns.
func (s *marketStats) shapeInputs(scale, deviation float64) shapeInputs {
	return shapeInputs{1, features.Clamp(math.Log(deviation/s.floor(s.Level.Mean)), maxShapeInput), features.Clamp(math.Log(deviation/scale), maxShapeInput)}
}

// regime places a volatility among the recent ones, and counts it as one of them.
func (s *marketStats) regime(volatility float64) calibration.Regime {
	level := math.Log(volatility)
	s.Bars++
	if s.Bars == 1 {
		s.Thirds = [2]float64{level, level}
	}
	regime, step := calibration.Calm, max(regimeStep, 1/float64(s.Bars+3))
	for i := range s.Thirds {
		if level > s.Thirds[i] {
			regime++
			s.Thirds[i] += step * float64(i+1) / 3
		} else {
			s.Thirds[i] -= step * float64(2-i) / 3
		}
	}
	return regime
}
