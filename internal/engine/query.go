package engine

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/journal/record"
	"gptui/risk"
)

// Settings returns those of the latest Start.
func (p *Portfolio) Settings() record.Settings { return p.settings }

// Books lists the books in their usual order. The caller must not change them.
func (p *Portfolio) Books() []*risk.Book {
	books := make([]*risk.Book, len(p.books))
	for i, b := range p.books {
		books[i] = b.Book
	}
	return books
}

// Watched lists the watched symbols in order of first listing.
func (p *Portfolio) Watched() []string {
	return slices.DeleteFunc(slices.Clone(p.listed), func(name string) bool { return !p.Watches(name) })
}

// Watches reports whether a symbol is watched.
func (p *Portfolio) Watches(name string) bool {
	return p.symbols[name] != nil && p.symbols[name].watched
}

// Market returns a listed symbol's rules.
func (p *Portfolio) Market(name string) exchange.Market { return p.symbols[name].market }

// State returns the condition of a listed symbol's feed.
func (p *Portfolio) State(name string) exchange.State { return p.symbols[name].state }

// LastBar returns the open time of a symbol's newest bar.
func (p *Portfolio) LastBar(name string) (open exchange.Time, found bool) {
	s := p.symbols[name]
	if s == nil || len(s.recent) == 0 {
		return 0, false
	}
	return s.recent[len(s.recent)-1].OpenTime, true
}

// Expects reports whether a bar is news: of a watched symbol, and later than its last.
func (p *Portfolio) Expects(name string, open exchange.Time) bool {
	last, found := p.LastBar(name)
	return p.Watches(name) && (!found || open > last)
}

// Involves reports whether any book has a position or an order in a symbol.
func (p *Portfolio) Involves(name string) bool {
	return slices.ContainsFunc(p.books, func(b *book) bool { return b.Involves(name) })
}

// WantsQuote reports whether any book has an order in a symbol.
func (p *Portfolio) WantsQuote(name string) bool {
	return slices.ContainsFunc(p.books, func(b *book) bool {
		return slices.ContainsFunc(b.Orders, func(o risk.Order) bool { return o.Symbol == name })
	})
}

// SymbolOf returns the symbol of a working order, or is empty.
func (p *Portfolio) SymbolOf(id risk.OrderID) string {
	for _, b := range p.books {
		if at := b.OrderIndex(id); at >= 0 {
			return b.Orders[at].Symbol
		}
	}
	return ""
}

// Accepts reports whether an input can follow what the portfolio has had so far.
func (p *Portfolio) Accepts(input record.Input) bool {
	switch in := input.(type) {
	case record.Start:
		return true
	case record.Bar:
		return p.Expects(in.Symbol, in.OpenTime)
	case record.FineBar:
		return p.Watches(in.Symbol)
	case record.Funding:
		return p.Watches(in.Symbol) && in.Time > p.symbols[in.Symbol].funding.Last.Time
	case record.History:
		return p.Watches(in.Symbol)
	case record.DirectionState:
		return p.Watches(in.Symbol) && p.book(in.Book) != nil
	case record.Quote:
		return p.Watches(in.Symbol)
	}
	return len(p.books) > 0
}

// Follower is a book whose direction comes from bars.
type Follower struct {
	Book string
	*direction.Plan
	policy *risk.Policy
}

// Covers reports whether the book trades a symbol.
func (f Follower) Covers(symbol string) bool { return f.policy.Covers(symbol) }

// Followers lists the books that need a record.DirectionState in each symbol that they cover.
func (p *Portfolio) Followers() (followers []Follower) {
	for _, b := range p.books {
		if b.plan != nil {
			followers = append(followers, Follower{b.Name, b.plan, &b.policy})
		}
	}
	return followers
}

// Tracker returns a book's tracker in a listed symbol, or nil. The caller must not change it.
func (p *Portfolio) Tracker(book, symbol string) *direction.Tracker {
	return p.book(book).tracker(p.symbols[symbol])
}

// LastClose returns a listed symbol's newest bar, which is zero if it has none.
func (p *Portfolio) LastClose(name string) exchange.Bar {
	if s := p.symbols[name]; len(s.recent) > 0 {
		return *s.last()
	}
	return exchange.Bar{}
}
