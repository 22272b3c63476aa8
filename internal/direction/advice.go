package direction

import (
	"gptui/exchange"
	"gptui/internal/strategy"
	"gptui/risk"
)

// Advice is what a plan makes of the last of its bars.
type Advice struct {
	// Enter is the side to take if the book holds nothing, or Flat.
	Enter risk.Side
	// Leave says that the position should end. Triggered says that a later bar may not say so again.
	Leave, Triggered bool
	// Mean is the log return that a horizon book expects.
	Mean float64
}

// Advise judges the last bar for a book that holds a position, or nil. A rule that is unknown
// starts nothing and ends nothing, and so does one that says long and short at once.
func (t *Tracker) Advise(held *risk.Position) (advice Advice) {
	if t.trend != nil {
		return t.adviseByTrend(held)
	}
	var flat strategy.Position
	long, short := t.truth(t.plan.long, flat) == strategy.True, t.truth(t.plan.short, flat) == strategy.True
	advice.Enter = risk.Flat
	switch {
	case long == short || t.truth(t.plan.exit, flat) == strategy.True:
	case long:
		advice.Enter = risk.Long
	default:
		advice.Enter = risk.Short
	}
	if held == nil {
		return advice
	}
	side, position := held.Side(), t.position(held)
	reversed := long != short && long != (side == risk.Long)
	if t.plan.exit < 0 {
		advice.Leave = reversed || t.truth(t.entry(side), position) == strategy.False
		return advice
	}
	advice.Triggered = reversed || t.truth(t.plan.exit, position) == strategy.True
	advice.Leave = advice.Triggered
	return advice
}

// Lapsed reports whether the plan has stopped asking for a side.
func (t *Tracker) Lapsed(side risk.Side) bool {
	if t.trend != nil {
		return t.adviseByTrend(nil).Enter != side
	}
	return t.truth(t.entry(side), strategy.Position{}) == strategy.False
}

func (t *Tracker) entry(side risk.Side) int {
	if side == risk.Short {
		return t.plan.short
	}
	return t.plan.long
}

// truth is False for an expression that the rule lacks.
func (t *Tracker) truth(expression int, position strategy.Position) strategy.Truth {
	if expression < 0 {
		return strategy.False
	}
	return t.rule.Truth(expression, position)
}

func (t *Tracker) position(held *risk.Position) strategy.Position {
	if held == nil || held.Quantity.IsZero() || !t.plan.program.ReadsPosition() {
		return strategy.Position{}
	}
	return strategy.Position{Side: held.Quantity.Sign(), BarsHeld: t.barsSince(held.OpenedAt), EntryPrice: held.Entry.Float()}
}

// Explanation is one expression of a rule, part by part.
type Explanation struct {
	Name  string // long, short or exit
	Parts []strategy.Part
}

// Explain gives the value of each part of the rule at its last bar, for a book that holds a position, or nil.
func (t *Tracker) Explain(held *risk.Position) (all []Explanation) {
	for i, name := range t.plan.names {
		all = append(all, Explanation{name, t.rule.Explain(i, t.position(held))})
	}
	return all
}

// Overlay is the value at the last bar of one of the plan's Overlays, or NaN.
func (t *Tracker) Overlay(i int) float64 { return t.rule.Overlay(i) }

// run is a stretch of the plan's bars with no gap in it.
type run struct {
	From exchange.Time
	Bars int
}

// maxRuns is years of a market that closes every night.
const maxRuns = 1000

// count notes one of the plan's bars, so that barsSince can leave out the time in which there were none.
func (t *Tracker) count(open exchange.Time) {
	if n := len(t.runs); n > 0 && t.runs[n-1].From+t.plan.Interval.Span(t.runs[n-1].Bars) == open {
		t.runs[n-1].Bars++
		return
	}
	t.runs = append(t.runs[max(len(t.runs)+1-maxRuns, 0):], run{open, 1})
}

// barsSince counts the plan's bars that closed after a time.
func (t *Tracker) barsSince(at exchange.Time) (bars int) {
	span := t.plan.Interval.Span(1)
	for i := len(t.runs) - 1; i >= 0; i-- {
		r := t.runs[i]
		if at >= r.From {
			return bars + max(r.Bars-int((at-r.From)/span), 0)
		}
		bars += r.Bars
	}
	if len(t.runs) > 0 { // the position is older than the tracker
		bars += int((t.runs[0].From - t.plan.Interval.Floor(at)) / span)
	}
	return bars
}
