package forecast

import (
	"math"

	"gptui/features"
)

// tailSkew learns how far the tails lean with the price's momentum, by online quantile regression
// on which side of the 2-sigma band outcomes leave by.
type tailSkew features.MomentumRow

var tailSkewPrior = tailSkew{0.15, 0.1, 0.1}

const (
	// skewStep gives a memory of several thousand bars.
	skewStep = 0.003
	maxSkew  = 0.7
)

func (s *tailSkew) at(momentum features.MomentumRow) float64 {
	return features.Clamp(dot(s[:], momentum[:]), maxSkew)
}

func (s *tailSkew) learn(momentum features.MomentumRow, miss float64) {
	if math.Abs(miss) <= 2 {
		return
	}
	for i, x := range momentum {
		s[i] = features.Clamp(s[i]+math.Copysign(skewStep, miss)*x, maxSkew)
	}
}
