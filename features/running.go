package features

import (
	"math"

	"gptui/exchange"
)

// maxUnits bounds an input that is a number of typical moves.
const maxUnits = 4

// drift is a fading sum of returns.
type drift struct{ Sum float64 }

// next returns the sum, scaled to the deviation of one return if returns are independent.
func (d *drift) next(ret, rate float64) float64 {
	d.Sum = d.Sum*(1-rate) + ret
	return d.Sum * math.Sqrt(rate*(2-rate))
}

// channel holds the distances from the close up to the recent high and down to the
// recent low. An extreme that is not renewed fades toward the price.
type channel struct{ Above, Below float64 }

func (c *channel) add(m Move, rate float64) {
	above := logRatio(m.High, m.Close)
	c.Above = max(above, (c.Above-m.Return)*(1-rate))
	c.Below = max(m.Range-above, (c.Below+m.Return)*(1-rate), 0)
}

var surpriseRate = Rate(7)

// surprise compares the log of an amount, such as volume, with its recent average.
type surprise struct{ Amount, Log Average }

// next is 0 for an amount that is unknown, or has always been zero.
func (s *surprise) next(amount float64, known bool) float64 {
	if !known {
		return 0
	}
	s.Amount.Add(amount, floorRate)
	level := math.Log(amount/2 + s.Amount.Mean/100)
	if math.IsInf(level, 0) {
		return 0
	}
	usual := s.Log
	s.Log.Add(level, surpriseRate)
	if usual.Weight == 0 {
		return 0
	}
	return Clamp(level-usual.Mean, 2*maxUnits)
}

// imbalance is (bought − sold)/(bought + sold) by takers, or 0 if that is unknown.
func imbalance(bar exchange.Bar) float64 {
	if !bar.Has(exchange.FieldVolume|exchange.FieldTakerBuyVolume) || bar.Volume == 0 {
		return 0
	}
	return Clamp(bar.TakerBuyVolume/bar.Volume*2-1, 1)
}
