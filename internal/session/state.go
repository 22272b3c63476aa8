package session

import (
	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

// LiveState is all that a screen needs and cannot read from the journal.
type LiveState struct {
	// Seq is the last record on disk.
	Seq   journal.Seq
	Now   exchange.Time
	Speed float64 // exchange seconds per wall-clock second
	// Loading is when history was last asked for or last came, in any symbol.
	Loading exchange.Time
	// Tickers has each watched symbol's quote, forming bar and state.
	Tickers map[string]Ticker
	// AlertFailures has the destinations whose last alert did not arrive.
	AlertFailures []AlertFailure
}

// AlertFailure says why a destination of alerts is failing. It holds no part of a URL.
type AlertFailure struct {
	Destination string `json:"destination"`
	Reason      string `json:"reason"`
	Since       string `json:"since"`
	Failures    int    `json:"failures"` // in a row
}

// Ticker is one symbol's part of a LiveState.
type Ticker struct {
	exchange.Ticker
	State exchange.State
	// LastBar is the open time of the newest closed bar, or zero.
	LastBar exchange.Time
	// Loaded is the share of the wanted history that has been walked through, 0 to 1.
	Loaded float64

	last exchange.Bar // the newest closed
}

// Control is a running session, in this process or at the other end of a socket.
type Control interface {
	// LiveState returns at once. It fails once the session has ended.
	LiveState() (LiveState, error)
	// Send returns when the command is in the journal, or says why it was refused.
	Send(record.Command) error
}
