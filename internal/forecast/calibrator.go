package forecast

import (
	"math"

	"gptui/internal/calibration"
)

// The correction moves by these shares of each outcome's scale error: gently while the bands
// are sound, since it adds noise, and fast while they are not. It fades as the shape catches up.
const soundRate, alarmRate, correctionFade = 0.001, 0.008, 0.002

// calibrator turns a model's mean and scale into distributions, and learns from their outcomes.
type calibrator struct {
	Shape  shape
	Health calibration.Health
	// Correction is the log of the factor by which recent misses have widened the bands.
	Correction float64
	// The forecast that awaits its outcome.
	At                 setting
	Shown, Uncorrected distribution
}

func newCalibrator() calibrator { return calibrator{Shape: shape{Weights: nextBarPrior}} }

func (c *calibrator) issue(mean, scale float64, at setting) {
	c.At = at
	c.Uncorrected = distribution{mean, c.Shape.widths(at).times(scale)}
	c.Shown = distribution{mean, c.Uncorrected.Widths.times(math.Exp(c.Correction))}
}

// settle scores the forecast that was shown, and learns from it.
func (c *calibrator) settle(o outcome) calibration.Mark {
	mark := c.Shown.mark(o)
	c.Health.Add(mark.Miss)
	e, rate := excessOf(mark.Miss), soundRate
	if c.Health.Evidence() > 1 {
		rate = alarmRate
	}
	c.Shape.learn(c.At, e, 1)
	c.Correction = clamp(c.Correction*(1-correctionFade)+rate*e.scaleError(), maxLogFactor)
	return mark
}
