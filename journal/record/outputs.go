package record

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk"
	"gptui/risk/calibration"
)

// Forecast describes the return from the close of the bar that opened at Time to the next close.
type Forecast struct {
	Time         exchange.Time
	Symbol       string
	Phase        Phase
	ModelAgeBars int
	Prediction
}

// Outcome scores the Forecast with the same Time, and has that forecast's Phase.
// A forecast that is followed by a gap has none.
type Outcome struct {
	Time   exchange.Time
	Symbol string
	Phase  Phase
	calibration.Score
}

// Order is an order's whole state at one step of its life.
type Order struct {
	Time   exchange.Time
	Book   string
	Status OrderStatus
	// Cause says why it was amended, cancelled, expired or refused: a risk.Reason or a risk.Cause.
	Cause string
	risk.Order
	// Working lists the book's orders in this symbol that work after this step.
	Working []risk.OrderID
}

// OrderStatus is a step in an order's life.
type OrderStatus string

// An order works after the first two, and ends with any other.
const (
	OrderPlaced    OrderStatus = "placed"
	OrderAmended   OrderStatus = "amended"
	OrderFilled    OrderStatus = "filled"
	OrderCancelled OrderStatus = "cancelled"
	OrderExpired   OrderStatus = "expired"
	OrderRefused   OrderStatus = "refused"
)

// Works reports whether an order goes on working after this step.
func (s OrderStatus) Works() bool { return s == OrderPlaced || s == OrderAmended }

// Fill is a paper trade.
type Fill struct {
	Time   exchange.Time
	Book   string
	Symbol string
	Order  risk.OrderID // zero in a run from before orders were recorded
	Reason risk.Reason
	Late   bool // nobody was watching
	risk.Execution
	Held   decimal.Decimal // the position after it
	Result decimal.Decimal // of that position since it opened, after costs; final if Held is zero
}

// Position is a holding's whole state, recorded when anything but its mark changes: each later
// Bar of the symbol marks it. A zero quantity ends it.
type Position struct {
	Time   exchange.Time
	Book   string
	Symbol string
	risk.Position
}

// Equity is an account's whole state, recorded whenever it changes.
type Equity struct {
	Time exchange.Time
	Book string
	risk.Account
}

func (Forecast) record() {}
func (Decision) record() {}
func (Outcome) record()  {}
func (Order) record()    {}
func (Fill) record()     {}
func (Position) record() {}
func (Equity) record()   {}
func (Event) record()    {}
func (Tally) record()    {}
