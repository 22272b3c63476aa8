package view

import (
	"cmp"

	"gptui/journal"
)

// Update takes a Session from one Seq to another. Reading it is I/O and applying it is not,
// so a screen can read on one goroutine and fold on another.
type Update struct {
	Seq     journal.Seq
	Reset   bool   // the entries replace the state instead of extending it
	Focus   string // with Reset: see Session.Focus
	Entries []journal.Entry
	Curves  *Curves
}

// Empty reports whether applying the update changes nothing that is shown.
func (u Update) Empty() bool { return !u.Reset && len(u.Entries) == 0 && u.Curves == nil }

// Want says what an Update is for.
type Want struct {
	Symbol string // the one in focus; empty for the session's first
	// MostInFull is how many symbols a fresh start may read in full. If there are more, all
	// but the one in focus are read in outline, which keeps time and memory small.
	MostInFull int
	Curves     bool
}

// Cursor is where a Session stands: all that reading its next Update needs to know of it.
type Cursor struct {
	seq, curvesSeq      journal.Seq
	focus, curvesSymbol string
	symbols             int
}

// Cursor returns where the session stands.
func (s *Session) Cursor() Cursor {
	return Cursor{s.Seq, s.Curves.Seq, s.Focus, s.Curves.Symbol, len(s.symbols)}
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
		u.Entries, err = between(r, from.seq, to)
	}
	if err == nil && want.Curves && (u.Reset || from.curvesSeq != to || from.curvesSymbol != want.Symbol) {
		u.Curves, err = readCurves(r, to, want.Symbol)
	}
	return u, err
}

func readContext(r *journal.Reader, at journal.Seq, want Want) (entries []journal.Entry, focus string, err error) {
	symbols, err := r.Symbols()
	switch {
	case err != nil:
	case len(symbols) > want.MostInFull:
		focus = cmp.Or(want.Symbol, symbols[0])
		entries, err = r.FocusedContext(at, KeepBars, focus, OutlineBars)
	default:
		entries, err = r.Context(at, KeepBars)
	}
	return entries, focus, err
}

func between(r *journal.Reader, after, through journal.Seq) (entries []journal.Entry, err error) {
	for entry, err := range r.Range(after, through, journal.Filter{Light: true}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
