package forecast

import (
	"math"

	"gptui/internal/calibration"
)

// setting is what the shape of a forecast may depend on. Its first entry is 1.
type setting [3]float64

var (
	// priorWidths are those of Student's t with 5 degrees of freedom and unit variance.
	priorWidths = widths{0.41, 0.86, 2.05, 4.27}
	// knotShare is the share of outcomes that belongs outside each knot.
	knotShare = func() (share widths) {
		for k, z := range knots {
			share[k] = 2 * calibration.Normal(-z)
		}
		return share
	}()
	// knotDensity is how fast that share falls as the log of the prior's width rises.
	knotDensity = widths{0.34, 0.43, 0.14, 0.011}
)

const (
	shapePriorBars, shapeMemoryBars = 100, 4000
	// minWidthRatio keeps each width clear of the one before it.
	minWidthRatio = 1.1
	// maxLogFactor bounds what is learned, for markets that stand still.
	maxLogFactor = 5
)

// shape learns the widths of a model's standardised errors by online quantile regression.
type shape struct {
	Weights [len(knots)]setting
	Bars    float64
}

func (s *shape) widths(at setting) (w widths) {
	for k, weights := range s.Weights {
		var sum float64
		for i, x := range at {
			sum += weights[i] * x
		}
		w[k] = priorWidths[k] * math.Exp(clamp(sum, maxLogFactor))
		if k > 0 {
			w[k] = max(w[k], minWidthRatio*w[k-1])
		}
	}
	return w
}

// learn takes in the miss of a forecast made at a setting. Overlap is how many
// forecasts share their outcome's bars.
func (s *shape) learn(at setting, miss, overlap float64) {
	s.Bars = min(s.Bars+1, shapeMemoryBars)
	for k := range s.Weights {
		surprise := -knotShare[k]
		if math.Abs(miss) > knots[k] {
			surprise++
		}
		step := surprise / (knotDensity[k]*(s.Bars+shapePriorBars*overlap) + 5*overlap)
		for i, x := range at {
			s.Weights[k][i] = clamp(s.Weights[k][i]+step*x, maxLogFactor)
		}
	}
}

const (
	correctionRate, correctionDecay = 0.004, 0.002
)

// calibrator turns a model's mean and scale into distributions, and learns from their outcomes.
type calibrator struct {
	Shape shape
	// Correction is the log of the factor by which recent misses have widened the bands.
	Correction float64
	// The forecast that awaits its outcome.
	At                 setting
	Shown, Uncorrected distribution
}

func (c *calibrator) issue(mean, scale float64, at setting) {
	c.At = at
	c.Uncorrected = distribution{mean, c.Shape.widths(at).times(scale)}
	c.Shown = distribution{mean, c.Uncorrected.Widths.times(math.Exp(c.Correction))}
}

func (c *calibrator) settle(o outcome) (shown, uncorrected calibration.Mark) {
	shown, uncorrected = c.Shown.mark(o), c.Uncorrected.mark(o)
	c.Shape.learn(c.At, uncorrected.Miss, 1)
	c.Correction += correctionRate*(math.Abs(shown.Miss)-math.Sqrt(2/math.Pi)) - correctionDecay*c.Correction
	return shown, uncorrected
}
