package forecast

import (
	"cmp"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/features"
	"gptui/gp"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

const (
	// startUpBars pass before the first row is made, so that the averages behind it mean something.
	startUpBars = 20
	// maxLogScale bounds the forecast scale, as the log of a number of units.
	maxLogScale = 2.5
	// maxStandardReturn bounds the direction's target, since a GP's noise has thin tails.
	maxStandardReturn = 3
)

// twoGP learns the log size of the next move, and then the next return divided by the size forecast.
type twoGP struct {
	scaleInputs     *features.Scale
	directionInputs features.Direction
	scale           sizer
	direction       *learner
	inputs          []float64
	// last is the last forecast, in whose terms its outcome becomes a target.
	last struct {
		Unit, LogScale float64
		Bars           int64
	}
	// logLatent is the usual log of the scale's latent variance.
	logLatent features.Average
	// clipped is the average of what maxStandardReturn has cut from the direction's targets.
	clipped features.Average
}

// sizer learns the log size of the next move, in units. That has a variance near 0.5.
type sizer interface {
	// size predicts what follows m, whose row of features.Scale is given. Until it is ready it returns zeros.
	size(m features.Move, row []float64, unit float64) (p gp.Prediction, ready bool)
	// learn takes in the outcome of the last prediction.
	learn(target float64) error
	// refitted returns the learners that a refit searches.
	refitted() []*learner
	persist(a *archive.Archive)
}

// rowSizer is a learner of the size from the row.
type rowSizer struct{ *learner }

func (r rowSizer) refitted() []*learner { return []*learner{r.learner} }

func (r rowSizer) size(_ features.Move, row []float64, _ float64) (gp.Prediction, bool) {
	return r.predict(row), r.fit != nil
}

// newRowModel returns the model whose scale a regressor learns, and any fault in the kernel setting.
func newRowModel(s record.Model, interval exchange.Interval, method regressor) (forecaster, error) {
	l := newLearner(task{name: "scale", inputs: features.ScaleNames(), method: method, centred: true}, s)
	return newTwoGP(s, interval, rowSizer{l}), l.checkKernel(s.Kernel)
}

// newTwoGP adds the direction, whose target has a variance near 1 and almost no signal.
func newTwoGP(s record.Model, interval exchange.Interval, scale sizer) *twoGP {
	return &twoGP{
		scaleInputs: features.NewScale(interval), scale: scale,
		direction: newLearner(task{name: "direction", inputs: features.DirectionNames(), method: directionGP}, s),
	}
}

func (t *twoGP) step(m features.Move) (prediction, bool, error) {
	last := &t.last
	var err error
	last.Bars++
	if m.Follows && last.Bars > startUpBars {
		standard := m.Return / (last.Unit * math.Exp(last.LogScale))
		target := features.Clamp(standard, maxStandardReturn)
		t.clipped.Add(features.Clamp(standard-target, maxClipped), clippedRate)
		// Each must learn even if the other fails.
		scaleErr := t.scale.learn(features.ScaleTarget(m, last.Unit, last.LogScale))
		directionErr := t.direction.learn(target)
		err = cmp.Or(scaleErr, directionErr)
	}
	scaleRow := t.scaleInputs.Next(m)
	size, ready := t.scale.size(m, scaleRow, t.scaleInputs.Unit())
	last.Unit, last.LogScale = t.scaleInputs.Unit(), features.Clamp(size.Mean, maxLogScale)
	scale := last.Unit * math.Exp(last.LogScale)
	directionRow := t.directionInputs.Next(m, scale)
	drift := t.direction.predict(directionRow)
	t.inputs = append(append(t.inputs[:0], scaleRow...), directionRow...)
	p := prediction{
		median: scale * features.Clamp(drift.Mean, maxStandardReturn), scale: scale, inputs: t.inputs,
		meanError: scale * math.Sqrt(drift.Latent), scaleError: math.Sqrt(size.Latent), novelty: t.novelty(size),
	}
	p.skew = unclipped(p.median, scale*(t.clipped.Mean-features.Clamp(t.clipped.Mean, usualClipped))) - p.median
	return p, ready, err
}

const (
	// maxClipped keeps one absurd bar from hiding every signal for the rest of the session.
	maxClipped = 200
	// usualClipped is the average that chance leaves in a market with no skew. It is far too small to open the gate.
	usualClipped = 0.025
)

var clippedRate = features.Rate(2500)

// unclipped turns the mean of the clipped return, which lies near the median, into that of the return.
// In a market of small gains and rare crashes the two differ by all of a seeming edge. What was cut off is
// known only on average and from a few bars, so whatever is left within its size of zero counts as zero.
func unclipped(median, cutOff float64) float64 {
	mean := median + cutOff
	return mean - features.Clamp(mean, math.Abs(cutOff))
}

// novelty adds a second test to latentShare, which a linear kernel blinds, since its prior grows
// with the distance from the data: the share of the latent variance that is more than usual.
func (t *twoGP) novelty(p gp.Prediction) float64 {
	if p.Latent <= 0 {
		return 0
	}
	t.logLatent.Add(math.Log(p.Latent), usualLatentRate)
	return max(latentShare(p), 1-math.Exp(t.logLatent.Mean)/p.Latent)
}

var usualLatentRate = features.Rate(200)

func (t *twoGP) refit() Refit { return refitLearners(append(t.scale.refitted(), t.direction)...) }

func (t *twoGP) inputNames() []string {
	return slices.Concat(features.ScaleNames(), t.direction.inputs)
}

func (t *twoGP) persist(a *archive.Archive) {
	a.Values(&t.last, &t.logLatent, &t.clipped)
	a.Object(t.scaleInputs)
	a.Object(&t.directionInputs)
	t.scale.persist(a)
	t.direction.persist(a)
}
