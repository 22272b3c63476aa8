package forecast

import (
	"math"

	"gptui/features"
	"gptui/risk/calibration"
)

// The correction moves by a share of each outcome's scale error.
const (
	// soundRate is gentle, since correcting sound bands only adds noise.
	soundRate = 0.0003
	// alarmRate is added by a health alarm, and then loses alarmFade of itself each bar.
	alarmRate, alarmFade = 0.006, 0.01
	// handover is the share of the correction that becomes part of the shape each bar.
	handover = 0.001
)

// calibrator turns a model's mean and scale into distributions, and learns from their outcomes.
type calibrator struct {
	Shape    shape
	TailSkew tailSkew
	Health   calibration.Health
	// Correction is the log of the factor by which recent misses have widened the bands.
	Correction float64
	// AlarmRate is what is left of the last alarm's rate.
	AlarmRate float64
	// The forecast that awaits its outcome.
	At                 shapeInputs
	Momentum           features.MomentumRow
	Shown, Uncorrected distribution
}

func newCalibrator(prior shape) calibrator {
	return calibrator{Shape: prior, TailSkew: tailSkewPrior}
}

func (c *calibrator) issue(mean, scale float64, at shapeInputs, momentum features.MomentumRow) {
	c.At, c.Momentum = at, momentum
	w, skew := c.Shape.widths(at).times(scale), c.TailSkew.at(momentum)
	c.Shown, c.Uncorrected = skewed(mean, w.times(math.Exp(c.Correction)), skew), skewed(mean, w, skew)
}

// score scores the forecast that was shown, and learns from it.
func (c *calibrator) score(o outcome) calibration.Mark {
	mark := c.Shown.mark(o)
	c.Health.Add(mark.Miss)
	c.AlarmRate *= 1 - alarmFade
	if c.Health.Evidence() > 1 {
		c.AlarmRate = alarmRate
	}
	e, lasting := excessOf(mark.Miss), handover*c.Correction
	c.Shape.learn(c.At, e)
	c.Shape.widen(lasting)
	c.TailSkew.learn(c.Momentum, mark.Miss)
	c.Correction = features.Clamp(c.Correction-lasting+(soundRate+c.AlarmRate)*e.scaleError(), maxLogFactor)
	return mark
}
