package engine

import (
	"slices"

	"gptui/exchange"
	"gptui/journal"
)

// Settings returns those of the latest Start.
func (d *Desk) Settings() journal.Settings { return d.settings }

// Watched lists the watched symbols in order of first listing.
func (d *Desk) Watched() []string {
	return slices.DeleteFunc(slices.Clone(d.listed), func(name string) bool { return !d.Watches(name) })
}

// Watches reports whether a symbol is watched.
func (d *Desk) Watches(name string) bool { return d.symbols[name] != nil && d.symbols[name].watched }

// Market returns a listed symbol's rules.
func (d *Desk) Market(name string) exchange.Market { return d.symbols[name].market }

// State returns the condition of a listed symbol's feed.
func (d *Desk) State(name string) exchange.State { return d.symbols[name].state }

// LastBar returns the open time of a symbol's newest bar.
func (d *Desk) LastBar(name string) (open exchange.Time, found bool) {
	s := d.symbols[name]
	if s == nil || len(s.recent) == 0 {
		return 0, false
	}
	return s.recent[len(s.recent)-1].OpenTime, true
}

// Expects reports whether a bar is news: of a watched symbol, and later than its last.
func (d *Desk) Expects(name string, open exchange.Time) bool {
	last, found := d.LastBar(name)
	return d.Watches(name) && (!found || open > last)
}

// WantsQuote reports whether a quote could fill anything in a symbol.
func (d *Desk) WantsQuote(name string) bool {
	return slices.ContainsFunc(d.books, func(b *book) bool {
		_, ordered := b.orders[name]
		p := b.positions[name]
		return ordered || p != nil && (p.Closing != "" || p.Plan.Until > 0)
	})
}

// Positions lists what is open, by book and then by symbol.
func (d *Desk) Positions() []journal.Position {
	var open []journal.Position
	for _, b := range d.books {
		for _, name := range b.held() {
			open = append(open, journal.Position{Time: d.now, Book: b.name, Symbol: name, Position: *b.positions[name]})
		}
	}
	return open
}

// Accepts reports whether an input can follow what the desk has had so far.
func (d *Desk) Accepts(input journal.Input) bool {
	switch in := input.(type) {
	case journal.Start:
		return true
	case journal.Bar:
		return d.Expects(in.Symbol, in.OpenTime)
	case journal.Quote:
		return d.Watches(in.Symbol)
	}
	return len(d.books) > 0
}
