package calibration

import (
	"cmp"
	"slices"
)

const (
	// overlapWorth is how many independent outcomes all the overlapping ones of one horizon's length count as.
	overlapWorth = 1.5
	// minIndependent is the fewest of those that get a verdict.
	minIndependent = 30
)

// Horizon is the record of the forecasts for one holding time. Its intervals and verdict allow for their overlap.
type Horizon struct {
	Bars int
	Ends Coverage
	// Independent is how many separate outcomes those are worth.
	Independent float64
	// HasPaths says whether the extremes were scored too. Touched is then the share of paths that passed
	// the levels of TouchChances, lows and highs together.
	HasPaths bool
	Touched  [3]float64
}

// Worth is the share of an independent outcome that one counts as, if a horizon is forecast every stride bars.
func Worth(horizonBars, stride int) float64 {
	return min(1, overlapWorth*float64(stride)/float64(horizonBars))
}

func newHorizon(bars, stride int, ends Coverage) Horizon {
	return Horizon{Bars: bars, Ends: ends, Independent: Worth(bars, stride) * float64(ends.Count)}
}

// Horizons lists every holding time with a scored forecast, shortest first.
func (t *Tally) Horizons() []Horizon {
	var all []Horizon
	for _, p := range t.Paths {
		if p.Bars > 0 {
			h := newHorizon(p.Bars, Stride(p.Bars), p.Ends)
			h.HasPaths = true
			for k, passed := range p.Passed {
				h.Touched[k] = ratio(float64(passed), float64(2*p.Ends.Count))
			}
			all = append(all, h)
		}
	}
	for i, bars := range Horizons {
		if t.Ahead[i].Count > 0 && !slices.ContainsFunc(all, func(h Horizon) bool { return h.Bars == bars }) {
			all = append(all, newHorizon(bars, 1, t.Ahead[i]))
		}
	}
	slices.SortFunc(all, func(a, b Horizon) int { return cmp.Compare(a.Bars, b.Bars) })
	return all
}

// Interval is the 95% interval around the share of ends outside the k-sigma band.
func (h Horizon) Interval(k int) (low, high float64) {
	return wilson(h.Ends.Share(k), h.Independent, z95)
}

// TouchedInterval is the 95% interval around Touched[level].
func (h Horizon) TouchedInterval(level int) (low, high float64) {
	return wilson(h.Touched[level], h.Independent, z95)
}

// Verdict judges the bands as Coverage.Verdict does.
func (h Horizon) Verdict() Verdict {
	if h.Independent < minIndependent {
		return TooFew
	}
	return h.Ends.judge(h.Independent)
}

// Judge gives one verdict on the bands of the next bar and of every longer horizon. With a fault, bars
// is the shortest horizon that has it; with Good, the longest that has been scored enough to judge.
func (t *Tally) Judge() (verdict Verdict, bars int) {
	verdict, bars = t.Model.Verdict(), 1
	for _, h := range t.Horizons() {
		if h.Bars == 1 {
			continue
		}
		own := h.Verdict()
		worse := own == TooNarrow && verdict != TooNarrow || own == TooWide && verdict == Good
		if worse || own == Good && verdict == Good {
			verdict, bars = own, h.Bars
		}
	}
	return verdict, bars
}

// Verdict is that of Judge.
func (t Tally) Verdict() Verdict {
	verdict, _ := t.Judge()
	return verdict
}
