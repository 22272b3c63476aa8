package journal

import (
	"fmt"
	"sort"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// Symbols lists every symbol that was ever listed, the first one first.
func (r *Reader) Symbols() ([]string, error) {
	s := r.search(End)
	return s.symbols(), s.failure()
}

// Latest returns, whole, a symbol's last record of any of the given types that is not after
// rec at. With no symbol it looks at all records. If there is none, the Entry is zero.
// It is indexed for a symbol's Listings, Boundaries, Checkpoints, Bars, Statuses, Fits, Fills and Tallies.
func (r *Reader) Latest(types Types, symbol string, at Seq) (Entry, error) {
	s := r.search(at)
	var seq Seq
	for _, t := range r.tables(types) {
		seq = max(seq, s.seq(fmt.Sprintf("SELECT max(seq) FROM %s WHERE seq <= ?1 AND %s", t.name, anyOr(t, symbol)), symbol))
	}
	if s.err != nil {
		return Entry{}, s.failure()
	}
	return r.whole(types, seq)
}

// anyOr is the condition that picks a symbol, given as ?2, or all rows if there is none to pick.
func anyOr(t *table, symbol string) string {
	if symbol == "" || !t.has("symbol") {
		return "TRUE"
	}
	return ofSymbol
}

// BarEnd returns the Seq at which the symbol's bar that holds the given time is complete:
// the last one before that symbol's next Bar, so its fills are in. A time in a gap means the bar
// before the gap, and one before all bars the first. It is 0 if the symbol has no bar.
func (r *Reader) BarEnd(symbol string, at exchange.Time) (Seq, error) {
	s := r.search(End)
	const firstAfter = " FROM bars WHERE symbol = ?2 AND seq > ?3 AND seq <= ?1 ORDER BY seq LIMIT 1"
	first := s.seq("SELECT seq"+firstAfter, symbol, 0)
	if first == 0 {
		return 0, s.failure()
	}
	// A symbol's bars are in order of time, so its index by sequence serves for time too.
	bar := first + Seq(sort.Search(int(s.at-first), func(i int) bool {
		return s.number("SELECT time_ms <= ?4"+firstAfter, symbol, int64(first)+int64(i), int64(at)) == 0
	}))
	if next := s.seq("SELECT seq"+firstAfter, symbol, int64(bar)); next > 0 {
		return next - 1, s.failure()
	}
	return s.at, s.failure()
}

// Landmark is a kind of moment that a replay can jump to.
type Landmark int

// The landmarks, and the record that marks each.
const (
	AtLiveBar    Landmark = iota // a Bar of PhaseLive
	AtFill                       // a Fill
	AtGateChange                 // a Decision whose Side is not that of the one before; the gate starts flat
	AtRefit                      // a Fit
	AtMiss                       // an Event of KindMiss
	AtNote                       // an Event of KindNote
)

// Next returns the Seq of the first landmark after from, or 0. No symbol means any.
func (r *Reader) Next(landmark Landmark, symbol string, from Seq) (Seq, error) {
	s := r.search(End)
	if landmark != AtGateChange {
		return s.seq("SELECT min(seq) "+landmark.rows(symbol)+" AND seq > ?3", symbol, int64(from)), s.failure()
	}
	var next Seq
	for _, symbol := range s.symbolsOr(symbol) {
		side, _ := s.gateAt(symbol, from)
		next = earlier(next, s.nextDecision(symbol, from, side))
	}
	return next, s.failure()
}

// Previous returns the Seq of the last landmark before from, or 0. No symbol means any.
func (r *Reader) Previous(landmark Landmark, symbol string, from Seq) (Seq, error) {
	s := r.search(from - 1)
	if landmark != AtGateChange {
		return s.seq("SELECT max(seq) "+landmark.rows(symbol), symbol), s.failure()
	}
	var previous Seq
	for _, symbol := range s.symbolsOr(symbol) {
		if side, other := s.gateAt(symbol, s.at); other > 0 || side != risk.Flat {
			previous = max(previous, s.firstOfSide(symbol, side, other))
		}
	}
	return previous, s.failure()
}

func (l Landmark) rows(symbol string) string {
	t, condition := Events.table(), "TRUE"
	switch l {
	case AtLiveBar:
		t, condition = Bars.table(), fmt.Sprintf("phase = '%s'", record.PhaseLive)
	case AtFill:
		t = Fills.table()
	case AtRefit:
		t = Fits.table()
	case AtMiss:
		condition = fmt.Sprintf("kind = '%s'", record.KindMiss)
	case AtNote:
		condition = fmt.Sprintf("kind = '%s'", record.KindNote)
	}
	return fmt.Sprintf("FROM %s WHERE seq <= ?1 AND %s AND %s", t.name, anyOr(t, symbol), condition)
}

func (s *search) symbolsOr(symbol string) []string {
	if symbol == "" {
		return s.symbols()
	}
	return []string{symbol}
}

var sides = [...]risk.Side{risk.Flat, risk.Long, risk.Short}

// gateAt returns the gate's side at a record, and the latest Decision by then for another side.
func (s *search) gateAt(symbol string, at Seq) (side risk.Side, other Seq) {
	side, same := risk.Flat, Seq(0)
	for _, candidate := range sides {
		seq := s.seq("SELECT max(seq) FROM decisions WHERE symbol = ?2 AND side = ?3 AND seq <= min(?1, ?4)", symbol, string(candidate), int64(at))
		if seq > same {
			side, same, seq = candidate, seq, same
		}
		other = max(other, seq)
	}
	return side, other
}

func (s *search) firstOfSide(symbol string, side risk.Side, after Seq) Seq {
	return s.seq("SELECT min(seq) FROM decisions WHERE symbol = ?2 AND side = ?3 AND seq > ?4 AND seq <= ?1", symbol, string(side), int64(after))
}

// nextDecision finds the first Decision for any side but one.
func (s *search) nextDecision(symbol string, after Seq, but risk.Side) (next Seq) {
	for _, side := range sides {
		if side != but {
			next = earlier(next, s.firstOfSide(symbol, side, after))
		}
	}
	return next
}

// earlier is min where 0 means none.
func earlier(a, b Seq) Seq {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
