package engine

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/journal/record"
	"gptui/risk"
)

// book is a paper account and the policy that trades it.
type book struct {
	*risk.Book
	policy   risk.Policy
	plan     *direction.Plan      // nil unless its direction comes from bars
	trackers []*direction.Tracker // by symbol.index

	// These last for one close.
	liquidateAt map[string]float64 // see liquidationPrices
	liquidated  bool
	signalled   []entry // entries that wait for the rest of their moment's signals

	tested  bool     // its limits have been tested at its present equity
	changed bool     // the account differs from its last record
	touched []string // symbols whose position differs from its last record by more than its mark
}

// keeps reports whether the book's position in a symbol goes on after a restart: it rests on more than
// one bar's forecast, and the settings still have the book trade that symbol.
func (b *book) keeps(symbol string) bool {
	return b.policy.Role == risk.RoleManual || b.policy.Role.HasStrategy() && b.policy.Covers(symbol)
}

// tracker is nil until the book has been given one for the symbol.
func (b *book) tracker(s *symbol) *direction.Tracker {
	if s.index >= len(b.trackers) {
		return nil
	}
	return b.trackers[s.index]
}

func (b *book) setTracker(s *symbol, tracker *direction.Tracker) {
	for len(b.trackers) <= s.index {
		b.trackers = append(b.trackers, nil)
	}
	b.trackers[s.index] = tracker
}

// entering reports whether the book has a working entry in a symbol.
func (b *book) entering(symbol string) bool {
	return slices.ContainsFunc(b.Orders, func(o risk.Order) bool { return o.Symbol == symbol && !o.Exit })
}

// touch notes that the position in a symbol must be recorded.
func (b *book) touch(symbol string) {
	if !slices.Contains(b.touched, symbol) {
		b.touched = append(b.touched, symbol)
	}
}

// exit returns the index in Orders of a position's stop, target or deadline, or -1.
func (b *book) exit(symbol string, reason risk.Reason) int {
	return slices.IndexFunc(b.Orders, func(o risk.Order) bool { return o.Exit && o.Symbol == symbol && o.Reason == reason })
}

// closing returns the index in Orders of the market order that is closing a position, or -1.
func (b *book) closing(symbol string) int {
	return slices.IndexFunc(b.Orders, func(o risk.Order) bool { return o.Symbol == symbol && o.Closing() })
}

func (b *book) exitsOf(symbol string) (exits risk.Exits) {
	for _, o := range b.Orders {
		switch {
		case o.Symbol != symbol || !o.Exit:
		case o.Closing():
			exits.Closing, exits.Late = o.Reason, o.Late
		case o.Type == risk.Stop:
			exits.Stop, exits.Trail, exits.From = o.Price, o.Trail, max(exits.From, o.From)
		case o.Type == risk.Limit:
			exits.Target, exits.From = o.Price, max(exits.From, o.From)
		default:
			exits.Until = o.From
		}
	}
	return exits
}

// flush appends a record of everything that has changed.
func (b *book) flush(out []record.Record, now exchange.Time) []record.Record {
	for _, symbol := range b.touched {
		if position := b.Positions[symbol]; position != nil {
			position.Exits = b.exitsOf(symbol)
		}
		out = append(out, record.Position{Time: now, Book: b.Name, Symbol: symbol, Position: b.Position(symbol)})
	}
	if b.changed {
		out = append(out, record.Equity{Time: now, Book: b.Name, Account: b.Account})
	}
	b.touched, b.changed = b.touched[:0], false
	return out
}
