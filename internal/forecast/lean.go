package forecast

import (
	"math"

	"gptui/features"
)

// lean learns how far the tails lean with the price's momentum, by online quantile regression
// on which side of the 2-sigma band outcomes leave by.
type lean features.MomentumRow

var leanPrior = lean{0.15, 0.1, 0.1}

const (
	// leanStep gives a memory of several thousand bars.
	leanStep = 0.003
	maxLean  = 0.7
)

func (l *lean) at(momentum features.MomentumRow) float64 {
	return clamp(dot(l[:], momentum[:]), maxLean)
}

func (l *lean) learn(momentum features.MomentumRow, miss float64) {
	if math.Abs(miss) <= 2 {
		return
	}
	for i, x := range momentum {
		l[i] = clamp(l[i]+math.Copysign(leanStep, miss)*x, maxLean)
	}
}
