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

// ScaleTarget is the log size of a move in units, as a regression should learn it. The plain
// log would make outliers of the smallest moves, which matter least. So the log is expanded
// about expected, the log size in units that was forecast (or 0), as in one step of Fisher
// scoring: the target is expected + (ρᵖ − 1)/p, where ρ is the size over the one expected.
func ScaleTarget(m Move, unit, expected float64) float64 {
	size := max(bodyShare*math.Abs(m.Return)+(1-bodyShare)*m.Range, m.Tick/4)
	expected = clamp(expected, maxExpected)
	return expected + (math.Pow(min(size/(unit*math.Exp(expected)), maxSurprise), targetPower)-1)/targetPower
}
