// Package trades folds records into round trips, and into the buy and hold that they are judged
// against. The screen, reports and exports all take both from here.
package trades

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk"
)

// Trade is one position from the fill that opened it to the fill that left nothing. It goes on through
// a split, and is then told in the new units.
type Trade struct {
	Book, Symbol string
	Side         risk.Side
	// ExitTime and ExitReason are those of the last fill, and zero while the trade is open.
	EntryTime, ExitTime     exchange.Time
	EntryReason, ExitReason risk.Reason
	// Quantity is all that was entered, and the prices are the means of the fills each way.
	// What an open trade still holds counts at its last price.
	Quantity              decimal.Decimal
	EntryPrice, ExitPrice float64
	// Net is the result after Costs, of which Funding is a part.
	Net, Costs, Funding decimal.Decimal
	// Value is the most that the position was worth at a fill that added to it.
	Value float64
	// Stop is the stop that it began with, or zero.
	Stop float64
	// RiskShare is the move against it that counts as one R, as a share of the first price: to Stop or,
	// with none, to the edge of the 3-sigma band that it was sized from. It is zero if neither is known.
	RiskShare float64
	// Worst and Best are the furthest that the price certainly went against it and for it, as shares
	// of the first price. Worst is never over zero, and Best never under.
	Worst, Best float64
	// FixedReturn is what one unit of money made, after costs, held from the first fill to the last.
	FixedReturn float64
	// Note is the text of its tickets. Notes.On adds what was written on its bars.
	Note string
}

// IsOpen reports whether the position is still held.
func (t *Trade) IsOpen() bool { return t.ExitReason == "" }

// Return is Net as a share of Value.
func (t *Trade) Return() float64 { return t.Net.Float() / t.Value }

// R is Net as a multiple of what the trade risked, if that is known.
func (t *Trade) R() (multiple float64, known bool) {
	if t.RiskShare == 0 {
		return 0, false
	}
	return t.Return() / t.RiskShare, true
}
