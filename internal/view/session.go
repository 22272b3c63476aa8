// Package view folds a journal's records into what a screen shows, in bounded memory.
// The fold is the same for a live session and for a replay, and depends only on the
// records up to one Seq, however they were reached.
package view

import (
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/joint"
)

// How much of the past a Session keeps, none of it more than journal.Reader.Context
// returns. Anything older is reached by seeking.
const (
	KeepBars    = 400 // for each symbol; well over journal.TallyEveryBars
	OutlineBars = 20  // for a symbol that is known only in outline
)

// Session is a journal as of one record.
type Session struct {
	record.Header
	Seq   journal.Seq
	Start record.Start // of the latest run
	// Focus, if set, is the one symbol that is known in full. Of the others only the market, the
	// status, the last OutlineBars prices and the newest forecast and decision can be relied on.
	Focus string
	// LastEvent is the latest time of any event.
	LastEvent exchange.Time
	// Fills and Events are oldest first.
	Fills  []Fill
	Events []Event
	// PriceAlerts are those that the latest event of their kind lists.
	PriceAlerts []record.PriceAlert
	// Curves are read only on demand, so they may be empty or earlier than Seq, but never later.
	Curves Curves
	// Candles are read on demand too, and then follow the session.
	Candles Candles
	// Trace and Explanation are read on demand.
	Trace       Trace
	Explanation Explanation
	// Returns has the recent returns of the symbols that are known in full, and of those that a book holds.
	Returns joint.Window

	settings *record.Settings // of Start
	symbols  map[string]*Symbol
	books    record.Books
	kinds    map[record.Kind]int // how many of Events
}

// Fill is a fill and its place in the journal.
type Fill struct {
	Seq journal.Seq
	record.Fill
}

// Event is an event and its place in the journal.
type Event struct {
	Seq journal.Seq
	record.Event
}

// New returns a session before its first record.
func New(header record.Header) *Session {
	return &Session{Header: header, settings: &record.Settings{}, symbols: map[string]*Symbol{}, books: record.Books{}, kinds: map[record.Kind]int{}}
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
	if u.Candles != nil {
		s.Candles = *u.Candles
	}
	if u.Trace != nil {
		s.Trace = *u.Trace
	}
	if u.Explanation != nil {
		s.Explanation = *u.Explanation
	}
	for symbol, price := range u.DayAgo {
		s.enlist(symbol).DayAgo = price
	}
}

func (s *Session) fold(entry journal.Entry) {
	s.books.Fold(entry.Record, s.Interval)
	switch r := entry.Record.(type) {
	case record.Start:
		s.Start, s.settings = r, &r.Settings
		for _, symbol := range s.symbols {
			symbol.Status = record.Status{}
		}
	case record.Listing:
		symbol := s.enlist(r.Market.Symbol)
		symbol.Market, symbol.Watched, symbol.Status = r.Market, r.Watched, record.Status{}
	case record.Status:
		if r.Symbol != "" {
			s.enlist(r.Symbol).Status = r
		}
	case record.Boundary:
		s.enlist(r.Symbol).addBoundary(r)
	case record.Fit:
		s.enlist(r.Symbol).addFit(r)
	case record.Bar:
		limit := OutlineBars
		if s.Knows(r.Symbol) {
			limit = KeepBars
		}
		s.enlist(r.Symbol).addBar(r, s.settings, limit)
		if r.Symbol == s.Candles.Symbol {
			s.Candles.Add(r.Bar)
		}
	case record.Forecast:
		s.enlist(r.Symbol).addForecast(r)
	case record.Decision:
		s.enlist(r.Symbol).addDecision(r)
	case record.Outcome:
		s.enlist(r.Symbol).addOutcome(r)
		s.Returns.Add(r.Time, r.Symbol, r.Model.Miss)
	case record.Tally:
		s.enlist(r.Symbol).addTally(r)
	case record.History:
		s.Candles = Candles{} // to be read again
	case record.Fill:
		s.Fills = keep(s.Fills, Fill{entry.Seq, r}, journal.ContextFills)
	case record.Event:
		s.addEvent(Event{entry.Seq, r})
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
	s.Events, s.LastEvent = append(s.Events, event), max(s.LastEvent, event.Time)
	switch event.Kind {
	case record.KindNote:
		s.Symbol(event.Symbol).addNote(event.Event)
	case record.KindAlert:
		s.PriceAlerts = event.Standing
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
func (s *Session) Book(name string) *risk.Book {
	if book := s.books[name]; book != nil {
		return book
	}
	return &risk.Book{Name: name}
}

// FirstBook returns the first book that has a role.
func (s *Session) FirstBook(role risk.Role) *risk.Book {
	return s.Book(s.Start.Settings.FirstBook(role))
}

// Books lists the books in their usual order.
func (s *Session) Books() []*risk.Book { return s.books.Sorted() }
