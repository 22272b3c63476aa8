package horizon

import (
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

const (
	// settleBars pass before anything is learned, so that the averages behind the inputs mean something.
	settleBars = 100
	// maxLogScale bounds a forecast scale, and a target, as the log of a number of units.
	maxLogScale = 3
)

// level learns some horizons on the bars of one interval.
type level struct {
	interval exchange.Interval
	inputs   *features.Ahead
	clock    clock
	rungs    []rung
}

// rung learns one horizon.
type rung struct {
	bars, stride int
	worth        float64 // of one outcome, in independent ones
	prior        features.AheadRow
	shapePrior   shapeWeights
	state        struct {
		Scale  scaleGP
		Shape  shape
		Latest estimate
		Open   [maxOpen]openEstimate
	}
}

// estimate is a forecast of one horizon.
type estimate struct {
	Quantiles record.Quantiles
	// Scale is near the standard deviation of the end, and Volatility is that over its long-run level.
	Scale, Volatility float64
}

// openEstimate is a forecast that will be learned from when it ends.
type openEstimate struct {
	Excursion   excursion
	Row         features.AheadRow
	Quantiles   record.Quantiles
	Unit        float64
	Sizes, Bars float64 // summed since
}

func newLevel(interval exchange.Interval, horizons []int) *level {
	l := &level{interval: interval, inputs: features.NewAhead(interval), rungs: make([]rung, len(horizons))}
	for i, bars := range horizons {
		r := &l.rungs[i]
		r.bars, r.stride = bars, calibration.Stride(bars)
		r.worth = calibration.Worth(bars, r.stride)
		r.state.Scale = newScaleGP()
		r.prior, r.shapePrior = fitted.at(interval, bars)
	}
	return l
}

func (l *level) horizons() (bars []int) {
	for i := range l.rungs {
		bars = append(bars, l.rungs[i].bars)
	}
	return bars
}

// step learns from the forecasts that end with a move, and forecasts again.
func (l *level) step(m *features.Move) {
	missing := l.clock.next(m, l.interval)
	l.inputs.Next(m)
	var borrowed shapeWeights
	for i := range l.rungs {
		r := &l.rungs[i]
		r.learn(&m.Bar, l.inputs.Size(), missing)
		var row features.AheadRow
		r.forecast(l.inputs, &row, r.weights(&borrowed))
		if at, followed := l.clock.place(r.stride); followed && l.clock.Bars > settleBars {
			r.state.Open[at] = openEstimate{Excursion: newExcursion(m.Close, r.bars), Row: row, Quantiles: r.state.Latest.Quantiles, Unit: l.inputs.Unit()}
		}
	}
}

func (r *rung) learn(bar *exchange.Bar, size float64, missing int32) {
	for i := range r.state.Open {
		l := &r.state.Open[i]
		if l.Excursion.BarsLeft == 0 {
			continue
		}
		l.Sizes, l.Bars = l.Sizes+size, l.Bars+1
		if !l.Excursion.add(bar, missing) {
			continue
		}
		logSize := features.Clamp(math.Log(l.Sizes/l.Bars/l.Unit), maxLogScale)
		r.state.Scale.learn(&l.Row, logSize-dot(&r.prior, &l.Row), r.worth)
		went := l.Excursion.reached(bar.Close)
		r.state.Shape.learn(&l.Row, &l.Quantiles, &went, r.worth)
	}
}

// borrowedShare is how much of what a horizon has learned of its shape is taken to hold for the next longer one,
// which has too few outcomes to find it out soon.
const borrowedShare = 0.4

// weights returns the shape's. It takes what the rung below has to lend, and leaves there its own for the one above.
func (r *rung) weights(borrowed *shapeWeights) (weights shapeWeights) {
	for i, shift := range r.state.Shape.Shift {
		shift += borrowed[i]
		weights[i], borrowed[i] = r.shapePrior[i]+shift, borrowedShare*shift
	}
	return weights
}

func (r *rung) forecast(inputs *features.Ahead, row *features.AheadRow, weights shapeWeights) {
	jumpVariance := inputs.Over(r.bars, row)
	units := math.Exp(features.Clamp(dot(&r.prior, row)+dot(&r.state.Scale.Shift, row), maxLogScale))
	e := &r.state.Latest
	e.Scale = inputs.Unit() * math.Sqrt(float64(r.bars)*(units*units+jumpVariance))
	e.Quantiles, e.Volatility = weights.quantiles(row, e.Scale), inputs.Unit()*units/inputs.Normal()
}

func (l *level) persist(a *archive.Archive) {
	a.Values(&l.clock)
	a.Object(l.inputs)
	for i := range l.rungs {
		a.Values(&l.rungs[i].state)
	}
}
