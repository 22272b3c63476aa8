package engine

import (
	"maps"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"gptui/exchange"
	"gptui/journal"
	"gptui/risk"
)

// book is a policy and a paper account.
type book struct {
	name      string
	gate      risk.Gate
	retired   bool // dropped from the settings: it keeps its account and only exits
	account   risk.Account
	positions map[string]*risk.Position
	// orders last until the next quote, so a restart need not keep them.
	// An exit must last, and is a position's Closing instead.
	orders map[string]order

	changed bool     // the account differs from its last record
	touched []string // positions that differ from theirs
}

// order moves a position to a target.
type order struct {
	target   decimal.Decimal
	value    float64 // of the target, absolute
	tailMove float64
	ticket   *risk.Ticket // nil unless the operator placed it
}

func newBook(name string, account risk.Account) *book {
	return &book{name: name, account: account, positions: map[string]*risk.Position{}, orders: map[string]order{}}
}

// automatic is true of a book that follows its gate.
func (b *book) automatic() bool { return b.name != risk.Manual && !b.retired }

func (b *book) held() []string { return slices.Sorted(maps.Keys(b.positions)) }

// quantity is what the book will hold of a symbol once any exit has filled.
func (b *book) quantity(name string) decimal.Decimal {
	if p := b.positions[name]; p != nil && p.Closing == "" {
		return p.Quantity
	}
	return decimal.Zero
}

// edit returns a position, flat if there is none, and notes that it must be recorded.
func (b *book) edit(name string) *risk.Position {
	if b.positions[name] == nil {
		b.positions[name] = &risk.Position{}
	}
	if !slices.Contains(b.touched, name) {
		b.touched = append(b.touched, name)
	}
	return b.positions[name]
}

// close cancels any order in a symbol and has its position leave at the next fresh quote.
func (b *book) close(name string, reason risk.Reason, late bool) {
	delete(b.orders, name)
	if p := b.positions[name]; p != nil && p.Closing == "" {
		p = b.edit(name)
		p.Closing, p.Late = reason, late
	}
}

func (b *book) flatten(reason risk.Reason, late bool) {
	clear(b.orders)
	for _, name := range b.held() {
		b.close(name, reason, late)
	}
}

// absent handles a position that nobody was watching: a forecast's has outlived its bar,
// and an exit that was already waiting is now late.
func (b *book) absent(name string) {
	if b.name != risk.Manual {
		b.close(name, risk.ReasonAbsence, true)
	}
	if p := b.positions[name]; p.Closing != "" && !p.Late {
		b.edit(name).Late = true
	}
}

// exposure sums what the book holds or has ordered in every symbol but one.
func (b *book) exposure(symbols []string, except string) risk.Exposure {
	var total risk.Exposure
	if len(b.positions)+len(b.orders) == 0 {
		return total
	}
	for _, name := range symbols {
		if name == except {
			continue
		}
		// An order may expire and an exit may wait, so the larger of the two counts.
		o := b.orders[name]
		if p := b.positions[name]; p != nil {
			o.value, o.tailMove = math.Max(o.value, p.Value()), math.Max(o.tailMove, p.TailMove)
		}
		total.Add(o.value, o.tailMove)
	}
	return total
}

// flush appends a record of everything that has changed.
func (b *book) flush(out []journal.Record, now exchange.Time) []journal.Record {
	for _, name := range b.touched {
		p := b.positions[name]
		out = append(out, journal.Position{Time: now, Book: b.name, Symbol: name, Position: *p})
		if p.Quantity.IsZero() {
			delete(b.positions, name)
		}
	}
	if b.changed {
		out = append(out, journal.Equity{Time: now, Book: b.name, Account: b.account})
	}
	b.touched, b.changed = b.touched[:0], false
	return out
}
