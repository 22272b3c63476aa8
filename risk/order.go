package risk

import (
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
)

// OrderID numbers a session's orders from 1.
type OrderID int64

// OrderType says at what price an order fills.
type OrderType string

// The types of order.
const (
	Market OrderType = "market" // the next price
	Limit  OrderType = "limit"  // its own price, once the market has traded through it
	Stop   OrderType = "stop"   // the market's price, once that has reached its own
)

// Order is an instruction that works until it fills or is cancelled. A position's stop, target
// and deadline are orders too: a Stop, a Limit, and a Market order that starts in the future.
type Order struct {
	ID       OrderID
	Symbol   string
	Type     OrderType
	Reason   Reason
	Quantity decimal.Decimal // positive buys, negative sells
	Price    float64         // zero for a market order
	// Trail has a stop follow the best price of each closed bar, at this share of that price.
	Trail float64
	// Exit marks an order that closes a whole position. It keeps that position's size, and ends with it.
	Exit bool
	// From is when it starts to work, and Seen what the bar of that moment had traded by then.
	From exchange.Time
	Seen Range
	// Late marks an exit that was called for while nobody could act.
	Late bool

	// Reference is the price at which a book's market entry was sized, and its Plan laid out.
	Reference float64

	// An entry passes these on to its position.
	Plan     Plan
	TailMove float64
}

// Range is the lowest and the highest price of some time. Zero means that they are not known.
type Range struct{ Low, High float64 }

// Plan is the exits that an entry asks for. A zero field asks for none, and leaves any that the position has.
type Plan struct {
	Stop, Target float64       // prices
	Trail        float64       // see Order.Trail
	Hold         time.Duration // from the fill
}

// ExitSet is some of a Plan's exits.
type ExitSet int

// The exits.
const (
	ExitStop ExitSet = 1 << iota // and its trail
	ExitTarget
	ExitTrail
	ExitDeadline
)

// Without returns the plan less some of its exits.
func (p Plan) Without(exits ExitSet) Plan {
	if exits&ExitStop != 0 {
		p.Stop = 0
	}
	if exits&ExitTarget != 0 {
		p.Target = 0
	}
	if exits&(ExitStop|ExitTrail) != 0 {
		p.Trail = 0
	}
	if exits&ExitDeadline != 0 {
		p.Hold = 0
	}
	return p
}

// Reason says why an order was placed, and so why a fill happened.
type Reason string

// The reasons.
const (
	ReasonGate        Reason = "gate" // it opened, shut or changed sides
	ReasonResize      Reason = "resize"
	ReasonRule        Reason = "rule"
	ReasonSignal      Reason = "signal"
	ReasonTicket      Reason = "ticket"
	ReasonStop        Reason = "stop"
	ReasonTarget      Reason = "target"
	ReasonTime        Reason = "time"
	ReasonOperator    Reason = "operator"
	ReasonLossLimit   Reason = "loss limit"
	ReasonAbsence     Reason = "absence"
	ReasonQuit        Reason = "quit"
	ReasonFinerBars   Reason = "finer bars" // only ever of an amendment
	ReasonWriteOff    Reason = "write-off"
	ReasonLiquidation Reason = "liquidation"
	ReasonSplit       Reason = "split" // out in the old units and in again in the new, at no cost
)

// Buys reports whether the order buys.
func (o Order) Buys() bool { return o.Quantity.IsPositive() }

// Closing reports whether the order is an exit that takes the next price.
func (o Order) Closing() bool { return o.Exit && o.Type == Market && o.Reason != ReasonTime }

// PlanAt is the Plan of an entry that filled at a price. Exits that were laid out from a Reference keep their distance.
func (o Order) PlanAt(price float64) Plan {
	plan := o.Plan
	if o.Reference > 0 {
		plan.Stop, plan.Target = plan.Stop/o.Reference*price, plan.Target/o.Reference*price
	}
	return plan
}
