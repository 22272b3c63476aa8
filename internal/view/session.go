// Package view folds a journal's records into what a screen shows, in bounded memory.
// The fold is the same for a live session and for a replay, and depends only on the
// records up to one Seq, however they were reached.
package view

import (
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/journal"
	"gptui/risk"
)

// How much of the past a Session keeps, none of it more than journal.Reader.Context
// returns. Anything older is reached by seeking.
const (
	KeepBars    = 400 // for each symbol; well over journal.TallyEveryBars
	OutlineBars = 20  // for a symbol that is known only in outline
)

// Session is a journal as of one record.
type Session struct {
	journal.Header
	Seq   journal.Seq
	Start journal.Start // of the latest run
	// Focus, if set, is the one symbol that is known in full. Of the others only the market, the
	// status, the last OutlineBars prices and the newest forecast and decision can be relied on.
	Focus string
	// Told is the latest time of any event.
	Told exchange.Time
	// Fills and Events are oldest first.
	Fills  []Fill
	Events []Event
	// Curves are read only on demand, so they may be empty or earlier than Seq, but never later.
	Curves Curves

	symbols map[string]*Symbol
	books   map[string]*Book
	kinds   map[journal.Kind]int // how many of Events
}

// Fill is a fill and its place in the journal.
type Fill struct {
	Seq journal.Seq
	journal.Fill
}

// Event is an event and its place in the journal.
type Event struct {
	Seq journal.Seq
	journal.Event
}

// Book is an account and what it holds.
type Book struct {
	Name string
	risk.Account
	Positions map[string]risk.Position
}

// New returns a session before its first record.
func New(header journal.Header) *Session {
	return &Session{Header: header, symbols: map[string]*Symbol{}, books: map[string]*Book{}, kinds: map[journal.Kind]int{}}
}

// Apply takes in an update.
func (s *Session) Apply(u Update) {
	if u.Reset {
		*s = *New(s.Header)
		s.Focus = u.Focus
	}
	for _, entry := range u.Entries {
		s.fold(entry)
	}
	s.Seq = u.Seq
	if u.Curves != nil {
		s.Curves = *u.Curves
	}
}

func (s *Session) fold(entry journal.Entry) {
	switch r := entry.Record.(type) {
	case journal.Start:
		s.Start = r
		for _, symbol := range s.symbols {
			symbol.Status = journal.Status{}
		}
	case journal.Listing:
		symbol := s.enlist(r.Market.Symbol)
		symbol.Market, symbol.Watched, symbol.Status = r.Market, r.Watched, journal.Status{}
	case journal.Status:
		if r.Symbol != "" {
			s.enlist(r.Symbol).Status = r
		}
	case journal.Boundary:
		s.enlist(r.Symbol).addBoundary(r)
	case journal.Fit:
		s.enlist(r.Symbol).addFit(r)
	case journal.Bar:
		limit := OutlineBars
		if s.Knows(r.Symbol) {
			limit = KeepBars
		}
		s.enlist(r.Symbol).addBar(r, limit)
	case journal.Forecast:
		s.enlist(r.Symbol).addForecast(r)
	case journal.Decision:
		s.enlist(r.Symbol).addDecision(r)
	case journal.Outcome:
		s.enlist(r.Symbol).addOutcome(r)
	case journal.Tally:
		s.enlist(r.Symbol).addTally(r)
	case journal.Fill:
		s.Fills = keep(s.Fills, Fill{entry.Seq, r}, journal.ContextFills)
	case journal.Event:
		s.addEvent(Event{entry.Seq, r})
	case journal.Equity:
		s.open(r.Book).Account = r.Account
	case journal.Position:
		positions := s.open(r.Book).Positions
		if positions[r.Symbol] = r.Position; r.Quantity.IsZero() {
			delete(positions, r.Symbol)
		}
	}
}

// addEvent keeps the latest of each kind, so that a busy book's fills cannot push out the notes.
func (s *Session) addEvent(event Event) {
	if s.kinds[event.Kind] < journal.ContextEvents {
		s.kinds[event.Kind]++
	} else {
		oldest := slices.IndexFunc(s.Events, func(e Event) bool { return e.Kind == event.Kind })
		s.Events = slices.Delete(s.Events, oldest, oldest+1)
	}
	s.Events, s.Told = append(s.Events, event), max(s.Told, event.Time)
	if event.Kind == journal.KindNote {
		s.Symbol(event.Symbol).addNote(event.Event)
	}
}

// keep appends an item and drops the oldest beyond limit.
func keep[T any](items []T, item T, limit int) []T {
	items = append(items, item)
	return items[max(len(items)-limit, 0):]
}

func (s *Session) enlist(name string) *Symbol {
	if s.symbols[name] == nil {
		s.symbols[name] = &Symbol{Market: exchange.Market{Symbol: name}, order: len(s.symbols)}
	}
	return s.symbols[name]
}

func (s *Session) open(name string) *Book {
	if s.books[name] == nil {
		s.books[name] = &Book{Name: name, Positions: map[string]risk.Position{}}
	}
	return s.books[name]
}

// Symbol returns what is known of a symbol, which may be nothing.
func (s *Session) Symbol(name string) *Symbol {
	if symbol := s.symbols[name]; symbol != nil {
		return symbol
	}
	return &Symbol{Market: exchange.Market{Symbol: name}}
}

// Knows reports whether a symbol is known in full.
func (s *Session) Knows(symbol string) bool { return s.Focus == "" || s.Focus == symbol }

// Watched lists the watched symbols in order of first listing.
func (s *Session) Watched() []*Symbol {
	symbols := slices.SortedFunc(maps.Values(s.symbols), func(a, b *Symbol) int { return a.order - b.order })
	return slices.DeleteFunc(symbols, func(symbol *Symbol) bool { return !symbol.Watched })
}

// Currency is what the books count in: the quote asset of the first symbol.
func (s *Session) Currency() string {
	for _, symbol := range s.symbols {
		if symbol.order == 0 {
			return symbol.QuoteAsset
		}
	}
	return ""
}

// Book returns a book, which is empty if the session has none of that name.
func (s *Session) Book(name string) *Book {
	if book := s.books[name]; book != nil {
		return book
	}
	return &Book{Name: name}
}

// Books lists the books in their usual order.
func (s *Session) Books() []*Book {
	return slices.SortedFunc(maps.Values(s.books), func(a, b *Book) int { return journal.CompareBooks(a.Name, b.Name) })
}

// Exposure sums what the book holds in every symbol but one.
func (b *Book) Exposure(except string) risk.Exposure {
	var total risk.Exposure
	for _, name := range b.Held() {
		if position := b.Positions[name]; name != except {
			total.Add(position.Value(), position.TailMove)
		}
	}
	return total
}

// Held lists the symbols in which the book has a position.
func (b *Book) Held() []string { return slices.Sorted(maps.Keys(b.Positions)) }
