package forecast

import (
	"cmp"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/features"
	"gptui/gp"
)

const (
	// settleBars pass before the first row is made, so that the averages behind it mean something.
	settleBars = 20
	// maxLogScale bounds the forecast scale, as the log of a number of units.
	maxLogScale = 2.5
	// maxStandardReturn bounds the direction's target, since a GP's noise has thin tails.
	maxStandardReturn = 3
)

// twoGP learns the log size of the next move, and then the next return divided by the size forecast.
type twoGP struct {
	scaleInputs      *features.Scale
	directionInputs  features.Direction
	scale, direction *learner
	inputs           []float64
	// last is the last forecast, in whose terms its outcome becomes a target.
	last struct {
		Unit, LogScale float64
		Bars           int64
	}
	// logLatent is the usual log of the scale's latent variance.
	logLatent features.Average
}

// newTwoGP returns the model with a regressor for each of its two parts. The scale's target is
// centred and has a variance near 0.5; the direction's has a variance near 1 and almost no signal.
func newTwoGP(s Settings, interval exchange.Interval, scale, direction regressor) *twoGP {
	return &twoGP{
		scaleInputs: features.NewScale(interval),
		scale:       newLearner(task{name: "scale", inputs: features.ScaleNames(), method: scale, centred: true}, s),
		direction:   newLearner(task{name: "direction", inputs: features.DirectionNames(), method: direction}, s),
	}
}

func (t *twoGP) step(m features.Move) (prediction, bool, error) {
	last := &t.last
	var err error
	if last.Bars++; m.Follows && last.Bars > settleBars {
		err = cmp.Or(
			t.scale.learn(features.ScaleTarget(m, last.Unit, last.LogScale)),
			t.direction.learn(clamp(m.Return/(last.Unit*math.Exp(last.LogScale)), maxStandardReturn)))
	}
	scaleRow := t.scaleInputs.Next(m)
	size := t.scale.predict(scaleRow)
	last.Unit, last.LogScale = t.scaleInputs.Unit(), clamp(size.Mean, maxLogScale)
	scale := last.Unit * math.Exp(last.LogScale)
	directionRow := t.directionInputs.Next(m, scale)
	drift := t.direction.predict(directionRow)
	t.inputs = append(append(t.inputs[:0], scaleRow...), directionRow...)
	p := prediction{
		mean: scale * clamp(drift.Mean, maxStandardReturn), scale: scale, inputs: t.inputs,
		meanError: scale * math.Sqrt(drift.Latent), scaleError: math.Sqrt(size.Latent), novelty: t.novelty(size),
	}
	return p, t.scale.fit != nil, err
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

func (t *twoGP) refit() Refit { return refitLearners(t.scale, t.direction) }

func (t *twoGP) inputNames() []string { return slices.Concat(t.scale.inputs, t.direction.inputs) }

func (t *twoGP) persist(a *archive) {
	a.values(&t.last, &t.logLatent)
	a.object(t.scaleInputs)
	a.object(&t.directionInputs)
	t.scale.persist(a)
	t.direction.persist(a)
}
