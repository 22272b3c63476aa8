package horizon

import (
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/journal/record"
)

// maxMissingShare is the most of a horizon that an outage may hide before its outcome is given up.
const maxMissingShare = 0.1

// excursion follows the price from the close at which a forecast was made. The zero value is not under way.
type excursion struct {
	Start, Low, High float64
	// BarsLeft counts down to the end, and MayMiss is how many more bars outages may take.
	BarsLeft, MayMiss int32
}

func newExcursion(start float64, bars int) excursion {
	return excursion{Start: start, Low: math.MaxFloat64, BarsLeft: int32(bars), MayMiss: int32(maxMissingShare * float64(bars))}
}

// add takes in a bar that came after so many missing ones, and reports whether the excursion ends with it.
func (t *excursion) add(bar *exchange.Bar, missing int32) (ended bool) {
	if t.BarsLeft == 0 {
		return false
	}
	if missing > t.MayMiss || missing >= t.BarsLeft {
		*t = excursion{}
		return false
	}
	t.MayMiss, t.BarsLeft = t.MayMiss-missing, t.BarsLeft-missing-1
	t.Low, t.High = min(t.Low, bar.Low), max(t.High, bar.High)
	return t.BarsLeft == 0
}

// reached returns, for each of a path's quantiles, how far an excursion that ended at a price went toward it.
func (t *excursion) reached(end float64) record.Quantiles {
	rise, down, up := logRatio(end, t.Start), logRatio(t.Start, t.Low), logRatio(t.High, t.Start)
	return record.Quantiles{-rise, -rise, -rise, rise, rise, rise, down, down, down, up, up, up}
}

func logRatio(a, b float64) float64 { return math.Log(a / b) }

// clock counts bars, and those that outages have taken.
type clock struct {
	Bars int64
	End  exchange.Time // of the last bar
}

// next returns how many bars are missing before a move. A closure takes none.
func (c *clock) next(m *features.Move, interval exchange.Interval) (missing int32) {
	step := interval.Span(1)
	if !m.Follows {
		missing = int32(max(1, min((m.OpenTime-c.End)/step, math.MaxInt32)))
	}
	c.Bars, c.End = c.Bars+1, m.OpenTime+step
	return missing
}

// maxOpen is the most forecasts of one horizon that calibration.Stride leaves open at a time.
const maxOpen = 7

// place says whether a horizon's forecast on the last bar is followed, and in which of its maxOpen places.
func (c *clock) place(stride int) (at int, followed bool) {
	return int(c.Bars / int64(stride) % maxOpen), c.Bars%int64(stride) == 0
}
