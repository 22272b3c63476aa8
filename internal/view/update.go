package view

import (
	"cmp"
	"slices"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/joint"
)

// Update takes a Session from one Seq to another. Reading it is I/O and applying it is not,
// so a screen can read on one goroutine and fold on another.
type Update struct {
	Seq     journal.Seq
	Reset   bool   // the entries replace the state instead of extending it
	Focus   string // with Reset: see Session.Focus
	Entries []journal.Entry
	DayAgo  map[string]float64 // by symbol; see Symbol.DayAgo

	// Each of these that is not nil replaces the session's.
	Curves      *Curves
	Candles     *Candles
	Trace       *Trace
	Explanation *Explanation
}

// Empty reports whether applying the update changes nothing that is shown.
func (u Update) Empty() bool {
	return !u.Reset && len(u.Entries) == 0 && u.Curves == nil && u.Candles == nil && u.Trace == nil && u.Explanation == nil
}

// Want says what an Update is for.
type Want struct {
	Symbol string // the one in focus; empty for the session's first
	// MostInFull is how many symbols a fresh start may read in full. If there are more, all
	// but the one in focus are read in outline, which keeps time and memory small.
	MostInFull int
	Curves     bool
	// Timeframe is the chart's. If it is longer than the session's bars, it asks for Candles.
	Timeframe exchange.Interval
	// Rule, if set, names the book whose Trace is wanted, and Policy is that book's.
	Rule   string
	Policy risk.Policy
	// Question, if it names a book, asks for an Explanation.
	Question Question
}

// Cursor is where a Session stands: all that reading its next Update needs to know of it.
type Cursor struct {
	seq, curvesSeq      journal.Seq
	focus, curvesSymbol string
	symbols             int
	candles             Timeframe
	trace               Trace
	explained           Asked
}

// Cursor returns where the session stands.
func (s *Session) Cursor() Cursor {
	return Cursor{s.Seq, s.Curves.Seq, s.Focus, s.Curves.Symbol, len(s.symbols), s.Candles.Timeframe, s.Trace, s.Explanation.Asked}
}

// recordsPerBar is about how many records a bar brings.
const recordsPerBar = 5

// Read returns the update from a place to a Seq: the records between them, or a fresh
// start if that is backward, less to read, or about a symbol that is known only in outline.
func Read(r *journal.Reader, from Cursor, to journal.Seq, want Want) (u Update, err error) {
	u.Seq = to
	contextBars := KeepBars * max(from.symbols, 1)
	if from.symbols > want.MostInFull {
		contextBars = KeepBars + OutlineBars*from.symbols
	}
	u.Reset = to < from.seq || int(to-from.seq) > contextBars*recordsPerBar || from.focus != "" && from.focus != want.Symbol
	switch {
	case u.Reset:
		u.Entries, u.Focus, err = readContext(r, to, want)
	case to > from.seq:
		u.Entries, err = collect(r, from.seq, to, journal.Filter{Light: true})
	}
	if err != nil {
		return u, err
	}
	if u.Reset {
		from = Cursor{}
	}
	err = u.readOnDemand(r, from, want)
	return u, err
}

// readOnDemand adds what cannot be folded from the entries.
func (u *Update) readOnDemand(r *journal.Reader, from Cursor, want Want) (err error) {
	if u.DayAgo, err = readDayAgo(r, u.Entries); err != nil {
		return err
	}
	if want.Curves && (u.Reset || from.curvesSeq != u.Seq || from.curvesSymbol != want.Symbol) {
		if u.Curves, err = readCurves(r, u.Seq, want.Symbol); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(u.Entries, isHistory) {
		from.candles, from.trace = Timeframe{}, Trace{}
	}
	frame := Timeframe{want.Symbol, max(want.Timeframe, r.Header().Interval)}
	if frame.Interval > r.Header().Interval && from.candles != frame {
		if u.Candles, err = readCandles(r, u.Seq, frame); err != nil {
			return err
		}
	}
	_, hasNewBar := u.DayAgo[want.Symbol]
	if traced := (Traced{want.Rule, frame}); want.Rule != "" && (hasNewBar || from.trace.Traced != traced) {
		if from.trace.Traced != traced {
			from.trace = Trace{Traced: traced}
		}
		if u.Trace, err = readTrace(r, u.Seq, from.trace, want.Policy); err != nil {
			return err
		}
	}
	if want.Question.Book != "" && want.Question.Asked != from.explained {
		u.Explanation, err = readExplanation(r, u.Seq, want.Question)
	}
	return err
}

func isHistory(entry journal.Entry) bool {
	_, is := entry.Record.(record.History)
	return is
}

func readContext(r *journal.Reader, at journal.Seq, want Want) (entries []journal.Entry, focus string, err error) {
	symbols, err := r.Symbols()
	switch {
	case err != nil:
	case len(symbols) > want.MostInFull:
		focus = cmp.Or(want.Symbol, symbols[0])
		entries, err = r.FocusedContext(at, KeepBars, focus, OutlineBars)
		if err == nil {
			entries, err = withHeldOutcomes(r, at, entries, focus)
		}
	default:
		entries, err = r.Context(at, KeepBars)
	}
	return entries, focus, err
}

// withHeldOutcomes adds the recent outcomes of the symbols in outline in which there is a
// position or an order, since joint risk needs their correlations.
func withHeldOutcomes(r *journal.Reader, at journal.Seq, entries []journal.Entry, focus string) ([]journal.Entry, error) {
	books, newest, interval := record.Books{}, map[string]exchange.Time{}, r.Header().Interval
	for _, entry := range entries {
		books.Fold(entry.Record, interval)
		if bar, isBar := entry.Record.(record.Bar); isBar && bar.Symbol != focus {
			newest[bar.Symbol] = bar.OpenTime
		}
	}
	for symbol, open := range newest {
		if !slices.ContainsFunc(books.Sorted(), func(b *risk.Book) bool { return b.Involves(symbol) }) {
			continue
		}
		first, err := barAt(r, symbol, open-interval.Span(joint.Closes-1))
		if err != nil {
			return nil, err
		}
		outcomes, err := collect(r, first.Seq, at, journal.Filter{Types: journal.Outcomes, Symbol: symbol})
		if err != nil {
			return nil, err
		}
		entries = append(entries, outcomes...)
	}
	slices.SortFunc(entries, func(a, b journal.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(entries, func(a, b journal.Entry) bool { return a.Seq == b.Seq }), nil
}

func collect(r *journal.Reader, after, through journal.Seq, filter journal.Filter) (entries []journal.Entry, err error) {
	for entry, err := range r.Range(after, through, filter) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
