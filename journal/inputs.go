package journal

import (
	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/risk"
)

// Input is a record that the engine consumes. What it caused follows it directly.
type Input interface {
	Record
	input()
}

// Start begins each run of a session, the first included.
type Start struct {
	Time     exchange.Time
	Program  string // version
	Revision int    // forecast.Revision
	Settings Settings
	Notice   string // the simulator's, such as that its edge is planted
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
	Time       exchange.Time
	Symbol     string
	Why        string
	Revision   int
	Model      forecast.Settings // with the model's own defaults filled in
	InputNames []string          // of the forecasts that follow
}

// Checkpoint is a symbol's whole model state after the bar that opened at Time.
type Checkpoint struct {
	Time   exchange.Time
	Symbol string
	State  []byte
}

// Bar is a closed bar. It is followed by its Outcome, Forecast and Decision, where there are any.
type Bar struct {
	Symbol string
	Phase  Phase
	exchange.Bar
}

// Quote is a quote that filled or expired something. One that is not Valid says that there was none.
type Quote struct {
	Symbol string
	exchange.Quote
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
	forecast.Fit
}

// Command is something that the operator asked for.
type Command struct {
	Time   exchange.Time // the session sets it
	Action Action
	Symbol string
	Book   string
	Ticket risk.Ticket
	Bar    exchange.Time // open time of the bar that a note is about
	Text   string
}

// Action is the kind of a Command.
type Action string

// The actions, with the fields that each one reads.
const (
	ActionTicket        Action = "ticket"         // Symbol, Ticket
	ActionClose         Action = "close"          // Symbol: the manual book's position
	ActionFlatten       Action = "flatten"        // every position of every book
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
func (Bar) record()        {}
func (Quote) record()      {}
func (Status) record()     {}
func (Fit) record()        {}
func (Command) record()    {}

func (Start) input()      {}
func (Listing) input()    {}
func (Boundary) input()   {}
func (Checkpoint) input() {}
func (Bar) input()        {}
func (Quote) input()      {}
func (Status) input()     {}
func (Fit) input()        {}
func (Command) input()    {}
