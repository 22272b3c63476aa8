package journal

import (
	"cmp"
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/risk"
)

// Record is one fact in a journal: an Input, or something that the engine made of one.
// Records are passed by value and never changed.
type Record interface{ record() }

// Seq numbers a journal's records from 1, with no holes.
type Seq int64

// Entry is a record and its place in the journal.
type Entry struct {
	Seq    Seq
	Record Record
}

// Header says which session a journal holds. It never changes.
type Header struct {
	Name      string
	Venue     string // exchange.Venue.Name, or "files" for a backtest
	Mode      Mode
	Simulated bool
	Interval  exchange.Interval
}

// Mode is how a session is driven.
type Mode string

// The modes.
const (
	ModePaper    Mode = "paper"
	ModeDemo     Mode = "demo"
	ModeBacktest Mode = "backtest"
)

// Settings are everything configurable that affects a record.
type Settings struct {
	Capital float64                `toml:"capital" json:"capital"`
	Model   forecast.Settings      `toml:"model" json:"model"`
	Gate    risk.Limits            `toml:"gate" json:"gate"`
	Costs   risk.Costs             `toml:"costs" json:"costs"`
	Books   map[string]risk.Policy `toml:"books" json:"books"`
}

// BookNames lists the books in the order of CompareBooks.
func (s Settings) BookNames() []string { return slices.SortedFunc(maps.Keys(s.Books), CompareBooks) }

// CompareBooks orders books: main, eager, manual, then the rest by name.
func CompareBooks(a, b string) int {
	lastFirst := []string{risk.Manual, risk.Eager, risk.Main}
	return cmp.Or(slices.Index(lastFirst, b)-slices.Index(lastFirst, a), cmp.Compare(a, b))
}

// Phase says whether a bar could be acted on when it was seen.
type Phase string

// Only PhaseLive trades. All of a backtest's bars are PhaseLive.
const (
	PhaseLive    Phase = "live"
	PhaseWarmUp  Phase = "warm-up"
	PhaseCatchUp Phase = "catch-up"
)
