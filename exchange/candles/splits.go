package candles

import (
	"fmt"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/page"
)

// Jumps says what to make of a jump from a close to the next open that looks like a change of units, where nothing settles it.
type Jumps uint8

// Only JumpsAreSplits changes the bars.
const (
	StopAtJumps Jumps = iota
	WarnOfJumps
	JumpsAreReal
	JumpsAreSplits
)

// jump is a likely change of units that nothing settles.
type jump struct {
	before, after exchange.Bar
	newPerOld     float64
}

func (j jump) String() string {
	return fmt.Sprintf("the bar of %s opens at %.10g after a close of %.10g", j.after.OpenTime, j.after.Open, j.before.Close)
}

// ratio is the change as --split takes it.
func (j jump) ratio() string {
	return fmt.Sprintf("%.5g:%.5g", max(j.newPerOld, 1), max(1/j.newPerOld, 1))
}

// split is a change of units from the bar that opens at a time.
type split struct {
	at        exchange.Time
	newPerOld float64
}

// accumulate makes each split, oldest first, take in the later ones, so that it gives the newest units.
func accumulate(splits []split) []split {
	for at := len(splits) - 2; at >= 0; at-- {
		splits[at].newPerOld *= splits[at+1].newPerOld
	}
	return splits
}

// undo puts an earlier bar in the new units.
func (s split) undo(bar exchange.Bar) exchange.Bar {
	scale := s.newPerOld
	bar.Open, bar.High, bar.Low, bar.Close = bar.Open/scale, bar.High/scale, bar.Low/scale, bar.Close/scale
	bar.Volume, bar.TakerBuyVolume = bar.Volume*scale, bar.TakerBuyVolume*scale
	return bar
}

// checkUnits adds any split or open jump between two rows to the findings.
func (r *reading) checkUnits(symbol string, before, after *row, found *findings) {
	if math.Abs(after.Open-before.Close) <= 0.02*after.Open {
		return
	}
	switch j, evidence := r.measureJump(before, after); {
	case evidence != "" && j.newPerOld != 1:
		found.splits = append(found.splits, split{after.OpenTime, j.newPerOld})
		r.warn("split", "%s: %s; %s shows a split of %s, so earlier bars are put in the new units", symbol, j, evidence, j.ratio())
	case evidence != "":
		r.warn("jump", "%s: %s; %s shows that move to be real", symbol, j, evidence)
	case j.newPerOld != 1 && r.options.Jumps != JumpsAreReal:
		found.jumps = append(found.jumps, j)
	}
}

// measureJump sizes the change of units between two rows, and says what settles it, if anything does.
func (r *reading) measureJump(earlier, later *row) (j jump, evidence string) {
	before, after := earlier.Bar, later.Bar
	guess, likely := exchange.UnitsChange(before, after)
	// The prices must bear a ratio out: many files list splits that they already allow for, and dividends move an adjusted close.
	fall := math.Log(before.Close / after.Open)
	fits := func(ratio float64) bool {
		return math.Abs(math.Log(ratio)) > 0.04 && math.Abs(fall-math.Log(ratio)) < math.Abs(fall)/2
	}
	for when, given := range r.options.Splits {
		if before.OpenTime < when && when <= after.OpenTime && (fits(given) || likely && given == 1) {
			r.usedSplits[when] = true
			return jump{before, after, given}, "--split"
		}
	}
	switch listed, adjusted := float64(later.split), float64(later.adjustment/earlier.adjustment); {
	case fits(listed):
		return jump{before, after, listed}, "the split column"
	case fits(adjusted):
		return jump{before, after, adjusted}, "the adjusted close"
	case likely && math.Abs(adjusted-1) < 0.1 && guess > 0.1 && guess < 10: // vendors miss redenominations
		return jump{before, after, 1}, "the adjusted close"
	case likely && r.options.Jumps == JumpsAreSplits:
		return jump{before, after, guess}, "--jumps"
	}
	return jump{before, after, guess}, ""
}

// reportOpenJumps stops at, or warns of, the open jumps between a stream's first bar and its end.
func (r *reading) reportOpenJumps(s *Stream, end exchange.Time, open []jump) error {
	open = slices.DeleteFunc(open, func(j jump) bool { return j.before.OpenTime < s.First || j.after.OpenTime >= end })
	if len(open) == 0 {
		return nil
	}
	flags := ""
	for _, j := range open[:min(len(open), 10)] {
		flags += fmt.Sprintf(" --split %s=%s", j.after.OpenTime, j.ratio())
	}
	err := fmt.Errorf("%s: %s, which looks like a split or redenomination (%s in all): pass --jumps split if so, --jumps real if the market moved, or new units for old at each:%s",
		s.Symbol, open[0], page.Counted(len(open), "such jump"), flags)
	if r.options.Jumps == StopAtJumps {
		return err
	}
	r.warn("jump", "%v", err)
	return nil
}
