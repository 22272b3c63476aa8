package features

import (
	"math"
)

// The target of ScaleTarget.
const (
	// bodyShare is the weight of the absolute return; the range has the rest.
	bodyShare = 0.7
	// targetPower is 0 for the mean of the log size and 1 for the log of the mean size.
	targetPower = 0.85
	// maxSurprise bounds a size as a multiple of the one expected.
	maxSurprise = 8
	// maxExpected keeps a long lull from dragging each target below the one before.
	maxExpected = 1.5
)

// ScaleTarget is what a regression learns in place of the log of a move's size in units, since the plain
// log makes outliers of the smallest moves, which matter least. Expected is the log size that was forecast, or 0.
// With ρ the size over the one expected and p the targetPower, the target is
//
//	expected + (ρᵖ − 1)/p
//
// Near ρ = 1 that is the log size, and it stays bounded as the size falls to zero. It is one step of Fisher scoring.
func ScaleTarget(m Move, unit, expected float64) float64 {
	size := max(bodyShare*math.Abs(m.Return)+(1-bodyShare)*m.Range, m.Tick/4)
	expected = Clamp(expected, maxExpected)
	return expected + (math.Pow(min(size/(unit*math.Exp(expected)), maxSurprise), targetPower)-1)/targetPower
}
