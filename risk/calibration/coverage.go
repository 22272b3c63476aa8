package calibration

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Normal is Φ, the standard normal distribution function.
func Normal(z float64) float64 { return distuv.UnitNormal.CDF(z) }

// Nominal is the share of outcomes that belongs outside the k-sigma band.
func Nominal(k int) float64 { return 2 * Normal(-float64(k)) }

// Outside is the widest band that the outcome left, 0 to 3.
func (m Mark) Outside() int { return max(0, min(int(math.Ceil(math.Abs(m.Miss)))-1, 3)) }

// Coverage counts outcomes outside the 1, 2 and 3 sigma bands.
type Coverage struct {
	Count   int    `json:"count"`
	Outside [3]int `json:"outside"`
}

func (c *Coverage) add(outside int) {
	c.Count++
	for k := range c.Outside {
		if outside > k {
			c.Outside[k]++
		}
	}
}

func (c *Coverage) merge(d Coverage, sign int) {
	c.Count += sign * d.Count
	for k := range c.Outside {
		c.Outside[k] += sign * d.Outside[k]
	}
}

// Share is the share of outcomes outside the k-sigma band, or 0 if there are none.
func (c Coverage) Share(k int) float64 { return ratio(float64(c.Outside[k-1]), float64(c.Count)) }

// Interval is the 95% Wilson interval around Share(k). It takes outcomes to be
// independent, which those of overlapping horizons are not.
func (c Coverage) Interval(k int) (low, high float64) {
	return wilson(c.Share(k), float64(c.Count), z95)
}

// The normal deviates of two-sided intervals.
const z95, z99 = 1.96, 2.576

// wilson is the interval around the share p of n independent outcomes.
func wilson(p, n, z float64) (low, high float64) {
	centre := (n*p + z*z/2) / (n + z*z)
	half := z * math.Sqrt(n*p*(1-p)+z*z/4) / (n + z*z)
	return max(0, centre-half), min(1, centre+half)
}

// Verdict is a plain judgement of a Coverage, fit to print.
type Verdict string

// The verdicts.
const (
	TooFew    Verdict = "too few bars to say"
	Good      Verdict = "good"
	TooNarrow Verdict = "bands too narrow"
	TooWide   Verdict = "bands too wide"
)

// MinBars is the fewest outcomes that get a verdict.
const MinBars = 200

// tolerance is how far each band's share may stray from nominal, relative to it, and not matter.
var tolerance = [...]float64{0.03, 0.1, 0.3}

// Verdict faults the bands if a share is off by more than both chance (a 99% interval)
// and the tolerance allow. Too narrow comes first, since that is the dangerous fault.
func (c Coverage) Verdict() Verdict {
	if c.Count < MinBars {
		return TooFew
	}
	return c.judge(float64(c.Count))
}

// judge takes the outcomes to be worth so many independent ones.
func (c Coverage) judge(independent float64) Verdict {
	verdict := Good
	for k := 1; k <= len(c.Outside); k++ {
		low, high := wilson(c.Share(k), independent, z99)
		switch slack := Nominal(k) * tolerance[k-1]; {
		case low > Nominal(k)+slack:
			return TooNarrow
		case high < Nominal(k)-slack:
			verdict = TooWide
		}
	}
	return verdict
}

// ratio is a/b, or 0 where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}
