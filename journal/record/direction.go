package record

import (
	"gptui/exchange"
	"gptui/risk"
)

// History is closed bars from the exchange, oldest first, that reach further back than the session's own.
// They warm up the models of longer horizons, and rules on longer bars.
type History struct {
	Time     exchange.Time // open time of the symbol's last bar when they came
	Symbol   string
	Interval exchange.Interval
	Bars     []exchange.Bar
}

// DirectionState is all that a rule or horizon book has learned of a symbol's bars. Such a book
// decides nothing in a symbol until one has come after the latest Start and Listing.
type DirectionState struct {
	Time   exchange.Time // open time of the last bar in it
	Book   string
	Symbol string
	Key    string // identifies the rule that it belongs to
	State  []byte // empty: it has seen no bar
}

// Lockout keeps a book whose position was stopped out, reached its target or was closed by the
// operator from entering on that side again until its rule has lapsed. A Side of Flat lifts it.
type Lockout struct {
	Time   exchange.Time
	Book   string
	Symbol string
	Side   risk.Side
}

func (History) record()        {}
func (DirectionState) record() {}
func (Lockout) record()        {}

func (History) input()        {}
func (DirectionState) input() {}
