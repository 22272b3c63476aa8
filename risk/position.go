package risk

import (
	"math"

	"github.com/shopspring/decimal"

	"gptui/exchange"
)

// Position is one book's holding of one symbol. The zero value is flat.
type Position struct {
	Quantity decimal.Decimal // negative is a simulated short
	Entry    decimal.Decimal // mean price paid
	Mark     decimal.Decimal
	Result   decimal.Decimal // since it opened, after costs so far
	TailMove float64         // see TailMove
	Plan     Plan
	// Closing says why it must close at the next fresh quote, if it must.
	Closing Reason
	// Late marks a close that was called for while nobody could act.
	Late bool
}

// Value is the position's absolute worth at its mark.
func (p Position) Value() float64 { return math.Abs(p.Quantity.Mul(p.Mark).InexactFloat64()) }

// Plan is when a ticket ends. Zero fields do not apply.
type Plan struct {
	Stop, Target float64
	From, Until  exchange.Time
}

// Reason says why a fill happened.
type Reason string

// The reasons.
const (
	ReasonGate      Reason = "gate" // it opened, shut or changed sides
	ReasonResize    Reason = "resize"
	ReasonTicket    Reason = "ticket"
	ReasonStop      Reason = "stop"
	ReasonTarget    Reason = "target"
	ReasonTime      Reason = "time"
	ReasonOperator  Reason = "operator"
	ReasonLossLimit Reason = "loss limit"
	ReasonAbsence   Reason = "absence"
	ReasonQuit      Reason = "quit"
)

// EndedByQuote returns the part of the plan that a quote triggers, if any.
func (p Position) EndedByQuote(q exchange.Quote) Reason {
	exit := q.Bid
	if p.Quantity.IsNegative() {
		exit = q.Ask
	}
	return p.ended(exit, exit, q.Time)
}

// EndedByBar does the same for a bar, unless some of the bar came before the plan.
func (p Position) EndedByBar(bar exchange.Bar) Reason {
	if bar.OpenTime < p.Plan.From {
		return ""
	}
	return p.ended(bar.Low, bar.High, bar.OpenTime)
}

func (p Position) ended(low, high float64, now exchange.Time) Reason {
	stopped, reached := low <= p.Plan.Stop, high >= p.Plan.Target
	if p.Quantity.IsNegative() {
		stopped, reached = high >= p.Plan.Stop, low <= p.Plan.Target
	}
	switch {
	case p.Plan.Stop > 0 && stopped:
		return ReasonStop
	case p.Plan.Target > 0 && reached:
		return ReasonTarget
	case p.Plan.Until > 0 && now >= p.Plan.Until:
		return ReasonTime
	}
	return ""
}
