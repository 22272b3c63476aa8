package journal

import (
	"github.com/shopspring/decimal"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/internal/forecast/calibration"
	"gptui/risk"
)

// Forecast describes the return from the close of the bar that opened at Time to the next close.
type Forecast struct {
	Time         exchange.Time
	Symbol       string
	Phase        Phase
	ModelAgeBars int
	forecast.Forecast
}

// Decision is what the gate made of the Forecast with the same Time. Checks and Size are the main book's.
type Decision struct {
	Time   exchange.Time
	Symbol string
	Side   risk.Side
	Reason risk.Rule // empty if the gate is open
	Checks []risk.Check
	Size   risk.Size
	Others []Verdict // the other automatic books
}

// Verdict is one book's side on one bar.
type Verdict struct {
	Book   string    `json:"book"`
	Side   risk.Side `json:"side"`
	Reason risk.Rule `json:"reason"`
}

// Outcome scores the Forecast with the same Time, and has that forecast's Phase.
// A forecast that is followed by a gap has none.
type Outcome struct {
	Time   exchange.Time
	Symbol string
	Phase  Phase
	calibration.Score
}

// Fill is a paper trade.
type Fill struct {
	Time   exchange.Time
	Book   string
	Symbol string
	Reason risk.Reason
	Late   bool
	risk.Execution
	Held   decimal.Decimal // the position after it
	Result decimal.Decimal // of that position since it opened, after costs; final if Held is zero
}

// Position is a holding's whole state, recorded whenever it changes. A zero quantity ends it.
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

// Event is something worth telling the operator, in words.
type Event struct {
	Time   exchange.Time // for a note or a miss, the open time of its bar
	Kind   Kind
	Symbol string // empty if it concerns the whole session
	Text   string
}

// Kind sorts events, so that alerts can be chosen.
type Kind string

// The kinds of event.
const (
	KindStart   Kind = "start"
	KindStop    Kind = "stop"
	KindGate    Kind = "gate" // the main book's gate opened
	KindFill    Kind = "fill"
	KindHalt    Kind = "halt"
	KindStale   Kind = "stale" // a live feed stopped
	KindFeed    Kind = "feed"  // any other news of the feed
	KindGap     Kind = "gap"
	KindMiss    Kind = "miss" // a move beyond the 3-sigma band
	KindDaily   Kind = "daily"
	KindModel   Kind = "model"   // a boundary, or a late or failed fit
	KindRefused Kind = "refused" // an order or a command came to nothing
	KindNote    Kind = "note"
)

// Kinds lists every kind of event.
func Kinds() []Kind {
	return []Kind{
		KindStart, KindStop, KindGate, KindFill, KindHalt, KindStale, KindFeed,
		KindGap, KindMiss, KindDaily, KindModel, KindRefused, KindNote,
	}
}

func (Forecast) record() {}
func (Decision) record() {}
func (Outcome) record()  {}
func (Fill) record()     {}
func (Position) record() {}
func (Equity) record()   {}
func (Event) record()    {}
func (Tally) record()    {}
