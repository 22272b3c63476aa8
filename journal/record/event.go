package record

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk"
)

// Event is something worth telling the operator. Text puts it into words, and nothing reads those back.
type Event struct {
	Time   exchange.Time // for a note or a miss, the open time of its bar
	Kind   Kind
	Symbol string // empty if it concerns the whole session
	Book   string // empty if it concerns no one book
	// Cause says which event of its kind it is. With none, Detail is all that there is to say.
	Cause Cause
	Particulars
}

// Particulars are an event's numbers. Kind and Cause say which apply.
type Particulars struct {
	Order    risk.OrderID    `json:"order,omitzero"`
	Quantity decimal.Decimal `json:"quantity,omitzero"`
	Price    decimal.Decimal `json:"price,omitzero"`
	Held     decimal.Decimal `json:"held,omitzero"`
	Amount   decimal.Decimal `json:"amount,omitzero"` // money
	Late     bool            `json:"late,omitzero"`
	// Value and Limit are a measure, and what it was held against.
	Value float64 `json:"value,omitzero"`
	Limit float64 `json:"limit,omitzero"`
	// Mean, Sigma and Share are a forecast and its proposed size.
	Mean  float64 `json:"mean,omitzero"`
	Sigma float64 `json:"sigma,omitzero"`
	Share float64 `json:"share,omitzero"`
	// At is a deadline, or the day that Results are for.
	At      exchange.Time `json:"at_ms,omitzero"`
	Results []BookResult  `json:"results,omitzero"`
	// Capital sets how many decimals money needs, where that is more than two.
	Capital float64 `json:"capital,omitzero"`
	// With lists the other symbols that the event is about.
	With []string `json:"with,omitempty"`
	// Standing is the whole list of price alerts after any event of KindAlert.
	Standing []PriceAlert `json:"standing,omitempty"`
	// Detail is words from elsewhere: a note, the exchange's reason, a unit.
	Detail string `json:"detail,omitzero"`
}

// BookResult is what a book made, after costs.
type BookResult struct {
	Book string          `json:"book"`
	Net  decimal.Decimal `json:"net"`
}

// Kind sorts events, so that alerts can be chosen.
type Kind string

// The kinds of event.
const (
	KindStart   Kind = "start"
	KindStop    Kind = "stop"
	KindGate    Kind = "gate"  // the first model-driven book's gate opened; the cause is the risk.Side
	KindOrder   Kind = "order" // the operator's order began to rest, or changed
	KindFill    Kind = "fill"  // the cause is the risk.Reason, and Detail the exchange.Kind
	KindHalt    Kind = "halt"
	KindStale   Kind = "stale" // a live feed stopped; the cause is the exchange.State
	KindFeed    Kind = "feed"  // any other news of the feed
	KindGap     Kind = "gap"
	KindMiss    Kind = "miss" // a move beyond the 3-sigma band
	KindDaily   Kind = "daily"
	KindModel   Kind = "model"   // a boundary, or a late or failed fit
	KindRefused Kind = "refused" // an order or a command came to nothing; the cause is the risk.Cause
	KindNote    Kind = "note"
	KindMarket  Kind = "market" // trading turned wild or froze
	KindAlert   Kind = "alert"  // one of the operator's own alerts fired, or a price alert was set or dropped
)

// Kinds lists every kind of event.
func Kinds() []Kind {
	return []Kind{
		KindStart, KindStop, KindGate, KindOrder, KindFill, KindHalt, KindStale, KindFeed,
		KindGap, KindMiss, KindDaily, KindModel, KindRefused, KindNote, KindMarket, KindAlert,
	}
}

// Cause tells apart the events of one Kind.
type Cause string

// The causes that no other type names.
const (
	CauseResting         Cause = "resting"   // Order, Quantity, Price; Detail is its type
	CauseAmended         Cause = "amended"   // Order, Price or At, and a trail as Share; Detail is its reason
	CauseCancelled       Cause = "cancelled" // Order; Detail is its reason
	CauseOperatorHalt    Cause = "operator halt"
	CauseOperatorResume  Cause = "operator resume"
	CauseDailyLoss       Cause = "daily loss"       // Limit, At
	CauseDrawdown        Cause = "drawdown"         // Limit
	CauseNoEquity        Cause = "no equity"        // Amount
	CauseDrawdownCleared Cause = "drawdown cleared" // Amount is the new peak
	CauseUnitsChanged    Cause = "units changed"    // Value is the likely new units for each old one, and At the first bar in them
	CauseNotTraded       Cause = "not traded"       // Detail is its quote asset
	CauseMissingBars     Cause = "missing bars"     // Value counts them
	CauseMove            Cause = "move"             // Value is the return, and Sigma the miss
	CauseDayEnded        Cause = "day ended"        // At, Results
	CauseNewModel        Cause = "new model"        // Detail
	CauseFitFailed       Cause = "fit failed"       // Detail
	CauseFitLate         Cause = "fit late"         // Value counts the bars
)

// Say returns an event that is only words.
func Say(at exchange.Time, kind Kind, symbol, words string) Event {
	return Event{Time: at, Kind: kind, Symbol: symbol, Particulars: Particulars{Detail: words}}
}

// Refusal is the reason of an event of KindRefused that has a Cause.
func (e Event) Refusal() risk.Refusal {
	return risk.Refusal{Cause: risk.Cause(e.Cause), Value: e.Value, Limit: e.Limit, Unit: e.Detail}
}
