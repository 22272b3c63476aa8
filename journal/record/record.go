// Package record says what a session's facts can be. The engine makes them, the journal stores
// them, and every screen and report reads them. It knows nothing of storage.
package record

import "gptui/exchange"

// Record is one fact in a journal: an Input, or something that the engine made of one.
// Records are passed by value and never changed.
type Record interface{ record() }

// Header says which session a journal holds. It never changes.
type Header struct {
	Name      string
	Venue     string // exchange.Venue.Name, or "files" for a backtest
	Mode      Mode
	Simulated bool
	Interval  exchange.Interval
}

func (Header) record() {}

// Mode is how a session is driven.
type Mode string

// The modes.
const (
	ModePaper    Mode = "paper"
	ModeDemo     Mode = "demo"
	ModeBacktest Mode = "backtest"
)

// Phase says whether a bar could be acted on when it was seen.
type Phase string

// Only PhaseLive starts a decision. Resting orders work in every phase.
const (
	PhaseLive    Phase = "live"
	PhaseWarmUp  Phase = "warm-up"
	PhaseCatchUp Phase = "catch-up"
)
