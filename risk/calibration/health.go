package calibration

import "math"

const (
	// healthRatio is the error in the spread of misses, either way, that Health tests for.
	healthRatio = 1.5
	// healthAlarm is the log likelihood ratio at which Evidence reaches 1. With sound bands
	// each side is above it on at most exp(-healthAlarm) of bars.
	healthAlarm = 7
	// healthCeiling bounds the evidence, so that bands that are sound again are soon believed.
	healthCeiling = 2 * healthAlarm
	// healthMissCap keeps one jump, which says little about the bands, from raising the alarm.
	healthMissCap = 3
)

// Health watches recent misses with two CUSUM tests (Page 1954), for bands that are too
// narrow and too wide. The zero value has seen nothing wrong.
type Health struct{ Narrow, Wide float64 }

// Add takes in one Mark.Miss.
func (h *Health) Add(miss float64) {
	square := min(miss*miss, healthMissCap*healthMissCap)
	step := func(sum, spread float64) float64 {
		sum += square/2*(1-1/(spread*spread)) - math.Log(spread)
		return max(0, min(sum, healthCeiling))
	}
	h.Narrow, h.Wide = step(h.Narrow, healthRatio), step(h.Wide, 1/healthRatio)
}

// Evidence runs from 0 to 2. Over 1, the recent bands were wrong.
func (h Health) Evidence() float64 { return max(h.Narrow, h.Wide) / healthAlarm }

const (
	// A PathHealth tests for a 2-sigma band that is left four times as often as it should be. These
	// are the log likelihood ratios of an end outside it, and of one inside.
	leftEvidence, heldEvidence = 1.386, -0.154
	pathAlarm, pathCeiling     = 5, 7
)

// PathHealth watches one horizon's recent ends with a CUSUM test for bands that are too narrow.
// One large move does not fail it, however many overlapping forecasts it breaks.
type PathHealth struct{ Evidence float64 }

// Add takes in a mark.
func (h *PathHealth) Add(m PathMark) {
	evidence, bars := heldEvidence, int(m.Bars)
	if m.Outside >= 2 {
		evidence = leftEvidence
	}
	h.Evidence = max(0, min(h.Evidence+evidence*Worth(bars, Stride(bars)), pathCeiling))
}

// Failed reports whether the recent bands were too narrow.
func (h PathHealth) Failed() bool { return h.Evidence > pathAlarm }
