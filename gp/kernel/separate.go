package kernel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gptui/gp/matrix"
)

// Separate gives the parts of k different things to explain. Parts that start alike get equal gradients, and so never part.
// It comes before Start, and leaves alone any hyperparameter that is Fixed, was Set or has a prior.
//
// Each repeat of a term in a sum starts at shorter lengths than the last. Each period starts at a peak of the periodogram that
// no other has taken, and if the target has a trend, the first component of a spectral mixture starts on that.
func Separate(k Kernel, x matrix.Dense, y []float64) {
	for input := range x.Cols {
		separatePeriods(leaves(k), x, input, y)
	}
	separateLengths(k, x, y)
}

// open reports whether nothing has yet been said of the hyperparameter.
func (p *Param) open() bool { return !p.Fixed && !p.given && p.Prior.Family == NoPrior }

// leaves returns the kernels of which k is a sum or a product.
func leaves(k Kernel) []Kernel {
	switch k := k.(type) {
	case *sum:
		return append(leaves(k.left), leaves(k.right)...)
	case *product:
		return append(leaves(k.left), leaves(k.right)...)
	}
	return []Kernel{k}
}

// terms returns the kernels of which k is a sum.
func terms(k Kernel) []Kernel {
	if s, ok := k.(*sum); ok {
		return append(terms(s.left), terms(s.right)...)
	}
	return []Kernel{k}
}

func separateLengths(k Kernel, x matrix.Dense, y []float64) {
	const shrink = 5
	seen := map[string]float64{}
	for _, term := range terms(k) {
		if p, ok := term.(*product); ok {
			separateLengths(p.left, x, y)
			separateLengths(p.right, x, y)
		}
		repeats := seen[term.String()]
		seen[term.String()]++
		params := term.Params()
		if repeats == 0 || slices.ContainsFunc(params, func(p *Param) bool { return p.Role == Period }) {
			continue
		}
		usual := term.Clone()
		usual.Start(x, y, 1)
		for i, p := range usual.Params() {
			if p.Role == Length && params[i].open() {
				length := p.Value() / math.Pow(shrink, repeats)
				params[i].Suggest(length, LogNormal(length, lengthSpread))
			}
		}
	}
}

// cycle is the part of a periodic kernel, or of a spectral component, that acts on one input.
type cycle struct {
	variance, period, length *Param
	repeats                  bool // exactly, so that it also covers the harmonics of its period
}

func cyclesOn(kernels []Kernel, input int) (cycles []cycle) {
	for _, k := range kernels {
		var c *cyclic
		var repeats bool
		switch k := k.(type) {
		case *periodic:
			c, repeats = &k.cyclic, true
		case *spectral:
			c = &k.cyclic
		default:
			continue
		}
		if j := slices.Index(c.inputs, input); j >= 0 {
			cycles = append(cycles, cycle{&c.params[0], c.period(j), &c.params[1+j], repeats})
		}
	}
	return cycles
}

func separatePeriods(kernels []Kernel, x matrix.Dense, input int, y []float64) {
	const minTrend = 0.1 // share of the variance
	const trendSpans = 8 // a period that looks like a straight line
	cycles := cyclesOn(kernels, input)
	if !slices.ContainsFunc(cycles, func(c cycle) bool { return c.period.open() }) {
		return
	}
	rest, trend := detrend(x, input, y)
	s := periodogram(x, input, rest)
	for _, c := range cycles {
		if !c.period.open() {
			s.take(c.period.start(), c.repeats)
		}
	}
	wantsTrend := trend > minTrend && len(cycles) > 1
	for rank, c := range cycles {
		if !c.period.open() {
			continue
		}
		period, variance := trendSpans*s.span, stat.Variance(rest, nil)/float64(len(cycles))
		switch {
		case c.repeats:
			period = s.highest(minCycles, rank)
		case wantsTrend:
			wantsTrend, variance = false, stat.Variance(y, nil)
		default:
			period = s.highest(0, rank)
		}
		s.take(period, c.repeats)
		c.period.Suggest(period, LogNormal(period, periodSpread))
		if !c.repeats && c.variance.open() && variance > 0 {
			c.variance.Set(variance)
		}
		if !c.repeats && c.length.open() {
			// A peak of the periodogram is a cycle that lasts through the data.
			c.length.Suggest(s.span, LogNormal(s.span, lengthSpread))
		}
	}
}

// start returns where a hyperparameter that is not open will start.
func (p *Param) start() float64 {
	trial := *p
	trial.Suggest(p.Value(), Flat())
	return trial.Value()
}

// detrend returns y less its straight line along one input, and the share of its variance that the line explains.
func detrend(x matrix.Dense, input int, y []float64) (rest []float64, share float64) {
	along := x.View(0, input, x.Rows, 1).Clone().Data
	offset, slope := stat.LinearRegression(along, y, nil, false)
	share = stat.RSquared(along, y, nil, offset, slope)
	if math.IsNaN(share) { // the input or the target is constant
		return y, 0
	}
	rest = make([]float64, len(y))
	for i, target := range y {
		rest[i] = target - offset - slope*along[i]
	}
	return rest, share
}
