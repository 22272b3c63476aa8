package record

import (
	"cmp"

	"gptui/exchange"
	"gptui/risk"
)

// Input is a record that the engine consumes. What it caused follows it directly.
type Input interface {
	Record
	input()
}

// Start begins each run of a session, the first included.
type Start struct {
	Time          exchange.Time
	Program       string // version
	Revision      int    // of the session's model
	RulesRevision int    // of the trading rules, for this run
	Settings      Settings
	Notice        string // the simulator's, such as that its edge is planted
}

// Listing adds a symbol to the session, renews its rules, or removes it.
type Listing struct {
	Time    exchange.Time
	Market  exchange.Market
	Watched bool
}

// Boundary starts a symbol's model afresh. Every symbol has one before its first bar.
// If the new model was warmed up on bars already recorded, a Checkpoint follows.
type Boundary struct {
	Time       exchange.Time // bars that close by then are its warm-up
	Symbol     string
	Why        string
	Revision   int
	Model      Model    // with the model's own defaults filled in
	InputNames []string // of the forecasts that follow
}

// WhySplit is the Why of a Boundary whose next bar is in other units than the last.
const WhySplit = "its units changed"

// Checkpoint is a symbol's whole model state after the bar that opened at Time.
type Checkpoint struct {
	Time   exchange.Time
	Symbol string
	State  []byte
}

// Close says that the next Bars bar records closed together, and were one input. A bar that no
// Close announces closed alone, with nothing awaited.
type Close struct {
	Time exchange.Time // when the bars opened
	Bars int
	// Awaited lists the symbols whose bar for this time is late, and may still come.
	Awaited []string
}

// Bar is a closed bar. It is followed by its Outcome, Forecast and Decision, where there are any.
type Bar struct {
	Symbol string
	Phase  Phase
	exchange.Bar
	Mark float64 // a perpetual's mark price at the close, where that is known
}

// MarkPrice is the price at which the bar values a position.
func (b *Bar) MarkPrice() float64 { return cmp.Or(b.Mark, b.Close) }

// FineBar is a short bar that filled an order. It is part of the session's bar in which that order
// began to work, whose own high and low may be from before the order.
type FineBar struct {
	Symbol   string
	Interval exchange.Interval
	Phase    Phase // of the session's bar
	exchange.Bar
}

// Quote is a quote that filled or expired something. One that is not Valid says that there was none.
type Quote struct {
	Symbol string
	exchange.Quote
	Seen risk.Range // what the forming bar had traded
}

// Status is a change in the feed.
type Status struct {
	Time exchange.Time
	exchange.Status
}

// Fit is a refit at the moment that it takes effect, or fails to.
type Fit struct {
	Time     exchange.Time // open time of the last bar in its window
	Symbol   string
	Seconds  float64 // on the wall clock
	LateBars int     // past the refit lag
	Failure  string  // empty if it succeeded
	FitResult
}

// Command is something that the operator asked for.
type Command struct {
	Action Action
	Symbol string
	Book   string // for an order, empty means the first manual book
	Order  risk.OrderID
	Ticket risk.Ticket
	// Drop has ActionProtect, or ActionAmend of an entry, remove exits. If the command is refused, they stay.
	Drop risk.ExitSet
	Bar  exchange.Time // open time of the bar that a note is about
	Text string
	Side risk.Side // of a signal
	// MoreFollow marks a signal that is not the last of its moment.
	MoreFollow bool
	// NewPerOld is how many units a split gives for each old one.
	NewPerOld float64

	// The session adds the time, and the market in Symbol as it then stood.
	Time     exchange.Time
	Bid, Ask float64
	Seen     risk.Range
}

// Quote is the market in the command's symbol when it was given.
func (c Command) Quote() Quote {
	return Quote{Symbol: c.Symbol, Quote: exchange.Quote{Time: c.Time, Bid: c.Bid, Ask: c.Ask}, Seen: c.Seen}
}

// Action is the kind of a Command.
type Action string

// The actions, with the fields that each one reads.
const (
	ActionTicket Action = "ticket" // Book, Symbol, Ticket
	// ActionAmend changes an order by the fields of Ticket that are not zero: an entry's Type, Quantity, Price
	// and Plan; a stop's Price and Trail; a target's Price; a deadline's Hold, counted from now.
	ActionAmend         Action = "amend"          // Order, Ticket
	ActionProtect       Action = "protect"        // Book, Symbol, Ticket.Plan: sets exits of a position
	ActionCancel        Action = "cancel"         // Order
	ActionClose         Action = "close"          // Book, Symbol
	ActionWriteOff      Action = "write-off"      // Symbol, Ticket.Price: every book's position in a halted symbol
	ActionSignal        Action = "signal"         // Book, Symbol, Side: a signal book's direction
	ActionSplit         Action = "split"          // Symbol, NewPerOld: answers a jump that looks like one; 1 says that it was real
	ActionFlatten       Action = "flatten"        // every position and order of every book
	ActionHalt          Action = "halt"           // entries, in every book
	ActionResume        Action = "resume"         // lifts ActionHalt
	ActionClearDrawdown Action = "clear-drawdown" // Book
	ActionNote          Action = "note"           // Symbol, Bar, Text
	ActionWatch         Action = "watch"          // Symbol; recorded as a Listing
	ActionUnwatch       Action = "unwatch"        // Symbol; recorded as a Listing
	ActionQuit          Action = "quit"           // sent by the session as it ends
)

// MaxNoteBytes limits a note's text.
const MaxNoteBytes = 1000

func (Start) record()      {}
func (Listing) record()    {}
func (Boundary) record()   {}
func (Checkpoint) record() {}
func (Close) record()      {}
func (Bar) record()        {}
func (FineBar) record()    {}
func (Quote) record()      {}
func (Status) record()     {}
func (Fit) record()        {}
func (Command) record()    {}

func (Start) input()      {}
func (Listing) input()    {}
func (Boundary) input()   {}
func (Checkpoint) input() {}
func (Close) input()      {}
func (Bar) input()        {}
func (FineBar) input()    {}
func (Quote) input()      {}
func (Status) input()     {}
func (Fit) input()        {}
func (Command) input()    {}
