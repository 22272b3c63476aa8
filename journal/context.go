package journal

import (
	"cmp"
	"fmt"
	"slices"
)

// How much of each kind of history Context returns.
const (
	ContextFits    = 24 // of each symbol
	ContextTallies = 41 // of each symbol
	ContextFills   = 300
	ContextEvents  = 300 // of each kind, so that a busy book's fills cannot push out the notes
)

// How many points Curves returns at most.
const (
	curveTallies = 100 // of each symbol
	curvePoints  = 300 // of each book
)

// Context returns, in sequence, the few records whose fold is the state just after record at:
//
//   - the latest Start, and the recent Fills and Events;
//   - for each symbol its first and latest Listing, its latest Boundary and Status, its recent
//     Tallies and Fits and latest good Fit (without Parameters), its first live Bar, and its last
//     Bars, as many as bars, with the Outcome, Forecast and Decision after each and any notes on them;
//   - for each book its latest Equity, and its latest Position in each symbol.
//
// The outcomes since a Tally are all there if bars is over TallyEveryBars.
// The cost depends on bars and on the number of symbols, not on the journal's length.
func (r *Reader) Context(at Seq, bars int) ([]Entry, error) {
	s := r.search(at)
	symbols := s.symbols()
	found := append(s.latest(Starts, 1, "TRUE"), s.latest(Fills, ContextFills, "TRUE")...)
	for _, kind := range Kinds() {
		found = append(found, s.latest(Events, ContextEvents, "kind = ?2", string(kind))...)
	}
	for _, symbol := range symbols {
		found = append(found, s.symbolState(symbol)...)
		found = append(found, s.recentBars(symbol, bars)...)
	}
	for _, book := range s.books() {
		found = append(found, s.latest(Equities, 1, "book = ?2", book)...)
		for _, symbol := range symbols {
			found = append(found, s.latest(Positions, 1, "book = ?2 AND symbol = ?3", book, symbol)...)
		}
	}
	return InSequence(found), s.failure()
}

// Curves returns records spread over the session up to record at, in sequence, for charts:
// each book's Equity, each symbol's Tally, and the first symbol's live Bars for buy-and-hold.
// The first and the latest of each are among them.
func (r *Reader) Curves(at Seq) ([]Entry, error) {
	s := r.search(at)
	var found []Entry
	for _, book := range s.books() {
		found = append(found, s.spread(Equities, curvePoints, "book = ?2", book)...)
	}
	for i, symbol := range s.symbols() {
		found = append(found, s.spread(Tallies, curveTallies, ofSymbol, symbol)...)
		if i == 0 {
			found = append(found, s.spread(Bars, curvePoints, liveOfSymbol, symbol)...)
		}
	}
	return InSequence(found), s.failure()
}

// InSequence sorts entries in place and drops repeats, as when Context and Curves are folded together.
func InSequence(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Seq == b.Seq })
}

func (s *search) symbolState(symbol string) []Entry {
	return slices.Concat(
		s.first(Listings, ofSymbol, symbol),
		s.latest(Listings, 1, ofSymbol, symbol),
		s.latest(Boundaries, 1, ofSymbol, symbol),
		s.latest(Statuses, 1, ofSymbol, symbol),
		s.latest(Tallies, ContextTallies, ofSymbol, symbol),
		s.latest(Fits, ContextFits, ofSymbol, symbol),
		s.latest(Fits, 1, ofSymbol+" AND failure = ''", symbol),
		s.first(Bars, liveOfSymbol, symbol),
	)
}

func (s *search) recentBars(symbol string, count int) []Entry {
	found := s.entries(Bars, ofSymbol+" ORDER BY seq DESC LIMIT +?3", symbol, max(count, 0))
	if len(found) == 0 {
		return nil
	}
	oldest := found[len(found)-1]
	// What a bar caused follows it directly, so these tables need no index of their own.
	for _, caused := range []Types{Outcomes, Forecasts, Decisions} {
		found = append(found, s.entries(caused, fmt.Sprintf(`+symbol = ?2 AND seq IN (
			SELECT (SELECT min(seq) FROM %s WHERE seq > bar.seq)
			FROM bars AS bar WHERE symbol = ?2 AND seq BETWEEN ?3 AND ?1)`, caused.table().name),
			symbol, int64(oldest.Seq))...)
	}
	return append(found, s.entries(Events, "kind = ?3 AND symbol = ?2 AND time_ms >= ?4",
		symbol, string(KindNote), int64(oldest.Record.(Bar).OpenTime))...)
}

// spread finds the record in force at each of count even steps from the first such record to s.at.
func (s *search) spread(of Types, count int, condition string, args ...any) []Entry {
	return s.entries(of, fmt.Sprintf(`seq IN (
		WITH RECURSIVE steps(i, origin) AS (
			SELECT 0, min(seq) FROM %[1]s WHERE %[2]s
			UNION ALL SELECT i + 1, origin FROM steps WHERE i < %[3]d
		) SELECT (SELECT max(seq) FROM %[1]s WHERE %[2]s AND seq <= origin + (?1 - origin) * i / %[3]d) FROM steps)`,
		of.table().name, condition, count-1), args...)
}
