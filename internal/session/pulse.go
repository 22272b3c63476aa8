package session

import (
	"gptui/exchange"
	"gptui/journal"
)

// Pulse is all that a screen needs and cannot read from the journal.
type Pulse struct {
	// Seq is the last record on disk.
	Seq   journal.Seq
	Now   exchange.Time
	Speed float64 // exchange seconds per wall-clock second
	// Loading is when history was last asked for or last came, in any symbol.
	Loading exchange.Time
	// Tickers has each watched symbol's quote, forming bar and state.
	Tickers map[string]Ticker
}

// Ticker is one symbol's part of a Pulse.
type Ticker struct {
	exchange.Ticker
	State exchange.State
	// LastBar is the open time of the newest closed bar, or zero.
	LastBar exchange.Time
	// Loaded is the share of the wanted history that has been walked through, 0 to 1.
	Loaded float64
}

// Desk is a running session, in this process or at the other end of a socket.
type Desk interface {
	// Pulse returns at once. It fails once the session has ended.
	Pulse() (Pulse, error)
	// Send returns when the command is in the journal, or says why it was refused.
	Send(journal.Command) error
}
