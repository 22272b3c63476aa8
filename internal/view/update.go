package view

import "gptui/journal"

// Update takes a Session from one Seq to another. Reading it is I/O and applying it is not,
// so a screen can read on one goroutine and fold on another.
type Update struct {
	Seq     journal.Seq
	Reset   bool // the entries replace the state instead of extending it
	Entries []journal.Entry
	Curves  *Curves
}

// Empty reports whether applying the update changes nothing that is shown.
func (u Update) Empty() bool { return !u.Reset && len(u.Entries) == 0 && u.Curves == nil }

// Place is where a Session stands: all that reading its next Update needs to know of it.
type Place struct {
	Seq     journal.Seq
	curves  journal.Seq
	symbols int
}

// Place returns where the session stands.
func (s *Session) Place() Place { return Place{s.Seq, s.Curves.Seq, len(s.symbols)} }

// recordsPerBar is about how many records a bar brings.
const recordsPerBar = 5

// Read returns the update from a place to a Seq: the records between them, or a fresh
// start if that is backward or less to read.
func Read(r *journal.Reader, from Place, to journal.Seq, withCurves bool) (u Update, err error) {
	u.Seq = to
	u.Reset = to < from.Seq || int(to-from.Seq) > KeepBars*recordsPerBar*max(from.symbols, 1)
	if u.Reset {
		u.Entries, err = stateAt(r, to)
	} else if to > from.Seq {
		u.Entries, err = between(r, from.Seq, to)
	}
	if err == nil && withCurves && (u.Reset || from.curves != to) {
		u.Curves, err = readCurves(r, to)
	}
	return u, err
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

// stateAt adds to the journal's context the earlier tallies from which Symbol.Recent counts.
func stateAt(r *journal.Reader, at journal.Seq) ([]journal.Entry, error) {
	entries, err := r.Context(at, KeepBars)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		latest, isTally := entry.Record.(journal.Tally)
		for i := 1; isTally && i < recentTallies; i++ {
			if entry, err = r.Latest(journal.Tallies, latest.Symbol, entry.Seq-1); err != nil {
				return nil, err
			}
			if entry.Seq == 0 {
				break
			}
			entries = append(entries, entry)
		}
	}
	return journal.InSequence(entries), nil
}
