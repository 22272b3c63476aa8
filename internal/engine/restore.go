package engine

import (
	"gptui/journal"
	"gptui/risk"
)

// RestoreBars is how many bars of each symbol Restore needs.
const RestoreBars = journal.TallyEveryBars + 1

// Restore rebuilds the desk from a journal's context. A Start must come next.
func (d *Desk) Restore(context []journal.Entry) {
	for _, entry := range context {
		switch r := entry.Record.(type) {
		case journal.Start:
			d.settings = r.Settings
		case journal.Listing:
			d.enlist(r)
		case journal.Bar:
			s := d.symbols[r.Symbol]
			s.remember(r.Bar)
			s.forecast = nil
		case journal.Outcome:
			s := d.symbols[r.Symbol]
			s.tally.Add(r, s.reason)
		case journal.Tally:
			s := d.symbols[r.Symbol]
			s.tally, s.barsSinceTally = r.Clone(), 0
		case journal.Forecast:
			d.symbols[r.Symbol].forecast = &r
		case journal.Decision:
			d.symbols[r.Symbol].reason = r.Reason
		case journal.Equity:
			d.restoredBook(r.Book).account = r.Account
		case journal.Position:
			b := d.restoredBook(r.Book)
			b.positions[r.Symbol] = &r.Position
			if r.Quantity.IsZero() {
				delete(b.positions, r.Symbol)
			}
		}
	}
}

func (d *Desk) restoredBook(name string) *book {
	if d.book(name) == nil {
		d.books = append(d.books, newBook(name, risk.Account{}))
	}
	return d.book(name)
}
