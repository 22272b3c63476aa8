package journal

import (
	"cmp"
	"iter"
	"math/bits"
)

// Filter picks records. The zero value picks all of them, whole.
type Filter struct {
	Types Types // zero: AllTypes
	// Symbol drops the records of other symbols. Those of no symbol, such as a Start, stay.
	Symbol string
	// Light leaves out what is large: Checkpoint and DirectionState records, Fit.Parameters and History.Bars.
	Light bool
}

// table is the table of a single type.
func (t Types) table() *table { return tables[bits.TrailingZeros32(uint32(t))] }

// Range yields, in order, the records that follow after, up to and including through.
// An error ends it. The loop's body may take its time, and may use the Reader.
func (r *Reader) Range(after, through Seq, filter Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		through, err := r.clamp(through)
		if err == nil {
			err = r.merge(after, through, filter, func(s stored) (bool, error) {
				entry, err := s.decode()
				return err == nil && yield(entry, nil), err
			})
		}
		if err != nil {
			yield(Entry{}, explain(r.path, err))
		}
	}
}

// merge visits the rows of all the chosen tables in sequence. A row lasts only for its visit.
func (r *Reader) merge(after, through Seq, filter Filter, visit func(stored) (more bool, err error)) error {
	if after >= through {
		return nil
	}
	types := cmp.Or(filter.Types, AllTypes)
	if filter.Light {
		types &^= Checkpoints | DirectionStates
	}
	var cursors []*cursor
	for _, t := range r.tables(types) {
		c := newCursor(t, r.Format(), through, filter)
		if err := c.fill(r, after); err != nil {
			return err
		}
		if c.seq != End {
			cursors = append(cursors, c)
		}
	}
	for len(cursors) > 0 {
		first := cursors[0]
		for _, c := range cursors[1:] {
			if c.seq < first.seq {
				first = c
			}
		}
		if first.seq == End {
			break
		}
		if more, err := visit(first.row()); !more || err != nil {
			return err
		}
		if err := first.advance(r); err != nil {
			return err
		}
	}
	return nil
}

// Rows are read a page at a time, which bounds memory and never keeps the log from restarting.
const (
	pageRows     = 256
	blobPageRows = 2
)

// cursor walks one table.
type cursor struct {
	table      *table
	query      string
	args       []any // the first is the Seq to read after
	limit      int
	page, rest []any
	seq        Seq // of the row in hand, or End
}

func newCursor(t *table, format int, through Seq, filter Filter) *cursor {
	c := &cursor{table: t, limit: pageRows}
	if t.hasLarge() && !filter.Light {
		c.limit = blobPageRows
	}
	c.query, c.args = t.selectSQL(format, filter.Light)+" WHERE seq > ?1 AND seq <= ?2", []any{nil, int64(through), c.limit}
	switch {
	case filter.Symbol == "" || !t.has("symbol"):
	case t == Bars.table() || t == Fits.table(): // each has a symbol, and an index by it
		c.query, c.args = c.query+" AND symbol = ?4", append(c.args, filter.Symbol)
	default:
		// The + keeps SQLite off an index that would make it sort the whole range for each page.
		c.query, c.args = c.query+" AND +symbol IN (?4, '')", append(c.args, filter.Symbol)
	}
	c.query += " ORDER BY seq LIMIT +?3" // and this one from compiling the query anew for each limit
	return c
}

func (c *cursor) row() stored { return stored{c.table, c.rest[:c.table.width()]} }

func (c *cursor) fill(r *Reader, after Seq) (err error) {
	c.args[0] = int64(after)
	if c.page, err = r.query(c.page[:0], c.query, c.args...); err != nil {
		return err
	}
	c.rest, c.seq = c.page, End
	if len(c.rest) > 0 {
		if c.seq = c.row().seq(); c.seq <= after {
			return &DamageError{Seq: c.seq, Table: c.table.name, Problem: "is out of order"}
		}
	}
	return nil
}

func (c *cursor) advance(r *Reader) error {
	c.rest = c.rest[c.table.width():]
	switch {
	case len(c.rest) > 0:
		c.seq = c.row().seq()
	case len(c.page) == c.limit*c.table.width():
		return c.fill(r, c.seq)
	default:
		c.seq = End
	}
	return nil
}
