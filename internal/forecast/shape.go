package forecast

import (
	"math"

	"gptui/features"
	"gptui/risk/calibration"
)

// shapeInputs is what the shape of a forecast depends on: a constant 1, then the logs of recent
// volatility over its long-run level and over the model's scale.
type shapeInputs [3]float64

// weights give, for each knot, the log of its width over the scale as a linear function of the shapeInputs.
type weights [len(knots)]shapeInputs

// The shapes that learning starts from.
var (
	// nextBarPrior is rounded from what learning reaches on recorded markets: tails are fat, and fatter in calm times.
	nextBarPrior = shape{weights{{-0.77, -0.04, 0.08}, {-0.06, -0.07, 0.1}, {0.79, -0.12, 0.08}, {1.67, -0.15, 0}}, 300, 1500, 20}
	// closurePrior has fatter tails, since news piles up, and gives way sooner, since closures are few.
	closurePrior = shape{weights{{-0.85, -0.04, 0.08}, {-0.1, -0.07, 0.1}, {1.1, -0.12, 0.08}, {2, -0.15, 0}}, 10, 60, 5}
)

var (
	// knotShare is the share of outcomes that belongs outside each knot.
	knotShare = func() (share widths) {
		for k, z := range knots {
			share[k] = 2 * calibration.Normal(-z)
		}
		return share
	}()
	// knotDensity is how fast that share falls as the log of the width rises, and knotWorth
	// is the knot's part in an estimate of the scale. Both are near those of Student's t₅.
	knotDensity, knotWorth = widths{0.34, 0.43, 0.14, 0.011}, widths{0.8, 1.2, 1.2, 1}
)

const (
	// minWidthRatio keeps each width clear of the one before it.
	minWidthRatio = 1.1
	// maxLogFactor bounds what is learned, for markets that stand still.
	maxLogFactor = 5
)

// shape learns the widths of a model's errors over its scale, by online quantile regression:
// a width grows when an outcome falls outside it and shrinks when one does not, so in the long
// run its coverage is nominal, and its misses are uncorrelated with the shapeInputs.
type shape struct {
	Weights weights
	// Steps shrink as 1/Bars, which counts the outcomes seen and the prior's worth, up to MaxBars.
	Bars, MaxBars float64
	// Damping bounds the step after one outcome beyond a far knot, at its inverse.
	Damping float64
}

func (s *shape) widths(at shapeInputs) (w widths) {
	for k := range w {
		w[k] = math.Exp(features.Clamp(dot(s.Weights[k][:], at[:]), maxLogFactor))
		if k > 0 {
			w[k] = max(w[k], minWidthRatio*w[k-1])
		}
	}
	return w
}

// widen adds to the log of every width.
func (s *shape) widen(by float64) {
	for k := range s.Weights {
		s.Weights[k][0] += by
	}
}

// excess is, for each knot, whether a miss left it (1 or 0), less the share that should.
type excess [len(knots)]float64

func excessOf(miss float64) (e excess) {
	for k, z := range knots {
		if e[k] = -knotShare[k]; math.Abs(miss) > z {
			e[k]++
		}
	}
	return e
}

// scaleError is one outcome's estimate of the error in the log of all the widths.
func (e excess) scaleError() float64 { return dot(e[:], knotWorth[:]) }

// learn takes in the outcome of a forecast made at some shapeInputs.
func (s *shape) learn(at shapeInputs, e excess) {
	s.Bars = min(s.Bars+1, s.MaxBars)
	for k := range s.Weights {
		w, step := &s.Weights[k], e[k]/(knotDensity[k]*s.Bars+s.Damping)
		for i, x := range at {
			w[i] = features.Clamp(w[i]+step*x, maxLogFactor)
		}
	}
}

// dot is for short arrays, which gonum's assembly would force onto the heap.
func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
