package risk

import (
	"math"

	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Position is one book's holding of one symbol. The zero value is flat.
type Position struct {
	Quantity decimal.Decimal // negative is a simulated short
	Entry    decimal.Decimal // mean price paid
	OpenedAt exchange.Time   // zero in a run from before it was recorded
	Mark     decimal.Decimal
	MarkedAt exchange.Time   // the close or the fill that Mark is from
	Result   decimal.Decimal // since it opened, after costs so far
	TailMove float64         // see TailMove
	Exits    Exits
}

// Exits sums up the orders that would close a position. A zero field means that there is no such order.
type Exits struct {
	Stop, Target float64
	Trail        float64       // of the stop
	From         exchange.Time // when the stop or the target was last set
	Until        exchange.Time // the deadline
	// Closing is the reason of a market order that waits for a price.
	Closing Reason
	// Late marks one that was called for while nobody could act.
	Late bool
}

// Side is the way that the position points.
func (p *Position) Side() Side { return SideOf(float64(p.Quantity.Sign())) }

// Value is the position's absolute worth at its mark.
func (p Position) Value() float64 { return math.Abs(p.Quantity.Mul(p.Mark).Float()) }

// Revalue moves the mark, and returns what the position made by that.
func (p *Position) Revalue(price decimal.Decimal, at exchange.Time) (change decimal.Decimal) {
	change = p.Quantity.Mul(price.Sub(p.Mark))
	p.Mark, p.MarkedAt, p.Result = price, at, p.Result.Add(change)
	return change
}

// MarkAtClose marks the position at a close, unless a fill has given it a later price.
func (p *Position) MarkAtClose(price decimal.Decimal, closed exchange.Time) (change decimal.Decimal) {
	if closed < p.MarkedAt {
		return decimal.Zero
	}
	return p.Revalue(price, closed)
}

// Reduces reports whether an order for quantity would only make held smaller, or close it.
func Reduces(held, quantity decimal.Decimal) bool {
	return held.Sign()*quantity.Sign() < 0 && !quantity.Abs().GreaterThan(held.Abs())
}
