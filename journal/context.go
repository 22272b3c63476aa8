package journal

import (
	"cmp"
	"fmt"
	"slices"

	"gptui/journal/record"
)

// How much of each kind of history Context returns.
const (
	ContextStarts  = 20 // so that recent bars can be explained by the settings of their own run
	ContextFits    = 24 // of each symbol
	ContextTallies = 4  // of each symbol
	ContextFills   = 300
	ContextEvents  = 300 // of each kind, so that a busy book's fills cannot push out the notes
)

// How many points Curves returns at most.
const (
	curveTallies     = 100
	curvePoints      = 300 // of each book
	leastCurvePoints = 20  // of each symbol
)

// Context returns, in sequence, the few records whose fold is the state just after record at:
//
//   - the recent Starts, Fills and Events;
//   - for each symbol its first and latest Listing, its latest Boundary, Status and two Fundings, its recent
//     Tallies and Fits and latest good Fit (without Parameters), its first live Bar, and its last
//     Bars, as many as bars, with the Outcome, Forecast and Decision after each and any notes on them;
//   - for each book its latest Equity, its latest Position and Lockout in each symbol, and its working Orders;
//   - the Order with the highest ID.
//
// The outcomes since a Tally are all there if bars is over TallyEveryBars.
// The cost depends on bars and on the number of symbols, not on the journal's length.
func (r *Reader) Context(at Seq, bars int) ([]Entry, error) {
	s := r.search(at)
	return s.context(func(symbol string) []Entry { return s.history(symbol, bars) })
}

// FocusedContext is a Context that costs little more for many symbols than for one. Of each
// symbol but focus it has only the Listings, the Status, and the last few Bars with what the newest caused.
func (r *Reader) FocusedContext(at Seq, bars int, focus string, few int) ([]Entry, error) {
	s := r.search(at)
	return s.context(func(symbol string) []Entry {
		if symbol == focus {
			return s.history(symbol, bars)
		}
		found := s.latest(Bars, few, ofSymbol, symbol)
		return append(found, s.causedBy(symbol, found[:min(len(found), 1)])...)
	})
}

func (s *search) context(history func(symbol string) []Entry) ([]Entry, error) {
	symbols := s.symbols()
	found := append(s.latest(Starts, ContextStarts, "TRUE"), s.latest(Fills, ContextFills, "TRUE")...)
	for _, kind := range record.Kinds() {
		found = append(found, s.latest(Events, ContextEvents, "kind = ?2", string(kind))...)
	}
	for _, symbol := range symbols {
		found = append(found, s.first(Listings, ofSymbol, symbol)...)
		found = append(found, s.latest(Listings, 1, ofSymbol, symbol)...)
		found = append(found, s.latest(Statuses, 1, ofSymbol, symbol)...)
		found = append(found, s.latest(Fundings, 2, ofSymbol, symbol)...)
		found = append(found, history(symbol)...)
	}
	for _, book := range s.books() {
		found = append(found, s.book(book)...)
	}
	found = append(found, s.entries(Orders, `seq >= coalesce(
		(SELECT seq FROM orders WHERE seq <= ?1 AND status = 'placed' ORDER BY seq DESC LIMIT 1), 0) ORDER BY id DESC, seq DESC LIMIT 1`)...)
	return inSequence(found), s.failure()
}

func (s *search) book(name string) []Entry {
	const ofBook, inSymbol = "book = ?2", "book = ?2 AND symbol = ?3"
	found := s.latest(Equities, 1, ofBook, name)
	for _, symbol := range s.distinct(Positions, "symbol", ofBook, name) {
		found = append(found, s.latest(Positions, 1, inSymbol, name, symbol)...)
	}
	for _, symbol := range s.distinct(Lockouts, "symbol", ofBook, name) {
		found = append(found, s.latest(Lockouts, 1, inSymbol, name, symbol)...)
	}
	for _, symbol := range s.distinct(Orders, "symbol", ofBook, name) {
		for _, last := range s.latest(Orders, 1, inSymbol, name, symbol) {
			found = append(found, last)
			for _, id := range last.Record.(record.Order).Working {
				found = append(found, s.latest(Orders, 1, inSymbol+" AND id = ?4", name, symbol, int64(id))...)
			}
		}
	}
	return found
}

// Curves returns records spread over the session up to record at, in sequence, for charts: one
// symbol's Tallies, and from the first live Bar on, each book's Equity and for buy-and-hold each
// symbol's first Listing, first live Forecast, first Fill, splits and live Bars. The latest of each is among them.
func (r *Reader) Curves(at Seq, symbol string) ([]Entry, error) {
	s := r.search(at)
	found := s.spread(Tallies, curveTallies, 0, ofSymbol, symbol)
	if symbols := s.symbols(); len(symbols) > 0 {
		live := s.seq("SELECT min(seq) "+AtLiveBar.rows(symbols[0]), symbols[0])
		// Another symbol's warm-up can take up most of a young session's records, and so most of
		// the even steps. The newest records are therefore all included.
		curve := func(of Types, points int, condition, name string) []Entry {
			return append(s.spread(of, points, live, condition, name), s.latest(of, points, condition+" AND seq >= ?3", name, int64(live))...)
		}
		for _, listed := range symbols {
			found = append(found, s.first(Listings, ofSymbol, listed)...)
			found = append(found, curve(Bars, max(curvePoints/len(symbols), leastCurvePoints), liveOfSymbol, listed)...)
			found = append(found, s.firstLiveForecast(listed)...)
			found = append(found, s.first(Fills, ofSymbol, listed)...)
		}
		found = append(found, s.entries(Commands, "action = ?2", string(record.ActionSplit))...)
		for _, book := range s.books() {
			found = append(found, curve(Equities, curvePoints, "book = ?2", book)...)
		}
	}
	return inSequence(found), s.failure()
}

// firstLiveForecast finds a symbol's first live Forecast, and its Bar.
func (s *search) firstLiveForecast(symbol string) []Entry {
	live := s.seq("SELECT min(seq) "+AtLiveBar.rows(symbol), symbol)
	if live == 0 {
		return nil
	}
	for _, forecast := range s.first(Forecasts, "+symbol = ?2 AND seq > ?3", symbol, int64(live)) {
		return append(s.latest(Bars, 1, ofSymbol+" AND seq < ?3", symbol, int64(forecast.Seq)), forecast)
	}
	return nil
}

// inSequence sorts entries in place and drops repeats.
func inSequence(entries []Entry) []Entry {
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Seq == b.Seq })
}

func (s *search) history(symbol string, count int) []Entry {
	bars := s.entries(Bars, ofSymbol+" ORDER BY seq DESC LIMIT +?3", symbol, max(count, 0))
	found := slices.Concat(
		s.latest(Boundaries, 1, ofSymbol, symbol),
		s.latest(Tallies, ContextTallies, ofSymbol, symbol),
		s.latest(Fits, ContextFits, ofSymbol, symbol),
		s.latest(Fits, 1, ofSymbol+" AND failure = ''", symbol),
		s.first(Bars, liveOfSymbol, symbol),
		bars, s.causedBy(symbol, bars),
	)
	if len(bars) == 0 {
		return found
	}
	return append(found, s.entries(Events, "kind = ?3 AND symbol = ?2 AND time_ms >= ?4",
		symbol, string(record.KindNote), int64(bars[len(bars)-1].Record.(record.Bar).OpenTime))...)
}

// causedBy finds the Outcome, Forecast and Decision after each of a symbol's latest bars, given newest first.
func (s *search) causedBy(symbol string, bars []Entry) (found []Entry) {
	if len(bars) == 0 {
		return nil
	}
	// What a bar caused follows it directly, so these tables need no index of their own.
	for _, caused := range []Types{Outcomes, Forecasts, Decisions} {
		found = append(found, s.entries(caused, fmt.Sprintf(`+symbol = ?2 AND seq IN (
			SELECT (SELECT min(seq) FROM %s WHERE seq > bar.seq)
			FROM bars AS bar WHERE symbol = ?2 AND seq BETWEEN ?3 AND ?1)`, caused.table().name),
			symbol, int64(bars[len(bars)-1].Seq))...)
	}
	return found
}

// spread finds the record in force at each of count even steps from the first such record,
// or from a later origin, to s.at.
func (s *search) spread(of Types, count int, origin Seq, condition, name string) []Entry {
	return s.entries(of, fmt.Sprintf(`seq IN (
		WITH RECURSIVE steps(i, origin) AS (
			SELECT 0, max(?3, (SELECT min(seq) FROM %[1]s WHERE %[2]s))
			UNION ALL SELECT i + 1, origin FROM steps WHERE i < %[3]d
		) SELECT (SELECT max(seq) FROM %[1]s WHERE %[2]s AND seq <= origin + (?1 - origin) * i / %[3]d) FROM steps)`,
		of.table().name, condition, count-1), name, int64(origin))
}
