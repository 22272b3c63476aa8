// Package table reads rows and columns from files as people keep them: delimited text,
// JSON, Feather or Parquet, plain or inside gzip and zip. A file's form is told from its
// content. The package finds the header and reads numbers and times in the file's own
// spelling, but knows nothing of what the columns mean.
//
// Rows stream, and a table can be walked more than once, which is how a whole column
// settles what one cell leaves ambiguous.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Limits on input. Past one, reading stops with an error that names it.
const (
	MaxRows = 20_000_000

	maxFileBytes = 2 << 30 // as stored, and again as decompressed
	maxExpansion = 200     // decompressed bytes per stored byte; candles reach about 10
	minExpanded  = 64 << 20
	maxLineBytes = 1 << 20
	maxNesting   = 3 // archives inside archives
	maxColumns   = 10_000
)

// sampleRows is how many rows are looked at to find the header and the kinds of column.
const sampleRows = 200

// ErrNoTable marks a file that is sound but holds nothing to read.
var ErrNoTable = errors.New("no rows of numbers found")

var errColumns = fmt.Errorf("more than the limit of %d columns", maxColumns)

// Options say what a file cannot say for itself. The zero value suits most files.
type Options struct {
	Stdin     io.Reader // read for the path "-"
	DateOrder DateOrder
	Decimal   DecimalMark
}

// Cell is one value. Formats that have types supply numbers and times ready made.
type Cell struct {
	text   string
	number float64 // Unix milliseconds for a time
	kind   cellKind
}

type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	timeCell
)

// String is the cell as text, without surrounding space.
func (c Cell) String() string {
	if c.kind == textCell {
		return c.text
	}
	return fmt.Sprint(c.number)
}

// Blank reports whether the cell is empty or holds one of the usual marks for no value.
func (c Cell) Blank() bool {
	if c.kind != textCell {
		return c.number != c.number
	}
	if len(c.text) > 4 || startsWithDigit(c.text) {
		return false
	}
	return slices.Contains([]string{"", "-", "--", "nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", `\n`}, strings.ToLower(c.text))
}

// Quote spells the cell for a message.
func (c Cell) Quote() string { return fmt.Sprintf("%.40q", c.String()) }

// Row is one record. Its cells are overwritten by the next row's.
type Row struct {
	Line  int // the line in delimited text, else the row's number from 1
	Cells []Cell
	Err   error // why the row cannot be split into the table's columns
}

// Cell returns the cell in a column, or a blank one if the row has none there.
func (r Row) Cell(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// format is one kind of file.
type format interface {
	// scan yields every row from the start of the file, until yield returns false.
	scan(yield func(Row) bool) error
	// columns returns the names stored apart from the rows, if any. It follows a scan.
	columns() []string
	// rowsHint estimates the number of rows. It follows a scan.
	rowsHint() int
}

// Table is one table of one file.
type Table struct {
	Name     string     // the path, followed by the member's name in an archive
	Header   [][]string // the rows that label the columns; none in a bare table
	Sample   []Row      // the first rows of data; at least one
	Width    int        // the number of columns
	RowsHint int        // roughly how many rows there are
	Notes    []string   // what the user should be told about the reading so far

	ctx       context.Context
	options   Options
	format    format
	delimiter rune  // zero unless the table is delimited text
	preamble  []Row // the titles and header above the data
}

func newTable(ctx context.Context, name string, f format, options Options) (*Table, error) {
	t := &Table{Name: name, ctx: ctx, options: options, format: f}
	if d, ok := f.(*delimited); ok {
		t.delimiter = d.delimiter
	}
	var rows []Row
	err := t.scan(func(row Row) bool {
		row.Cells = slices.Clone(row.Cells[:min(len(row.Cells), maxColumns)])
		rows = append(rows, row)
		return len(rows) < sampleRows
	})
	if err != nil {
		return nil, err
	}
	t.RowsHint = min(max(f.rowsHint(), len(rows)), MaxRows)
	return t, t.findHeader(rows)
}

// Place names a row for a message.
type Place struct {
	file, unit string
	Line       int
}

func (p Place) String() string { return fmt.Sprintf("%s %s %d", p.file, p.unit, p.Line) }

// Place returns the place of a line or row in the table.
func (t *Table) Place(line int) Place {
	if t.delimiter == 0 {
		return Place{t.Name, "row", line}
	}
	return Place{t.Name, "line", line}
}

// Note adds to Notes, once.
func (t *Table) Note(note string) {
	if !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

// scan yields the rows that are not blank.
func (t *Table) scan(yield func(Row) bool) error {
	var stopped error
	count := 0
	err := t.format.scan(func(row Row) bool {
		if count%1024 == 0 {
			stopped = t.ctx.Err()
		}
		if count++; count > MaxRows {
			stopped = fmt.Errorf("more than the limit of %d rows: split the file", MaxRows)
		}
		if len(row.Cells) > maxColumns && extent(row) > maxColumns {
			stopped = errColumns
		}
		return stopped == nil && (row.Err == nil && extent(row) == 0 || yield(row))
	})
	return errors.Join(err, stopped)
}

// Rows yields each row of data until yield returns false. It leaves out blank rows,
// repeats of the header, and text below the last row of data.
func (t *Table) Rows(yield func(Row) bool) error {
	var prose []Row // held back until it is known whether data follows
	skip, going := len(t.preamble), true
	err := t.scan(func(row Row) bool {
		switch {
		case skip > 0:
			skip--
			return true
		case row.Err != nil:
		case !startsWithDigit(row.Cell(0).text) && t.repeatsPreamble(row):
			return true
		case isProse(row) && len(prose) < sampleRows:
			prose = append(prose, Row{Line: row.Line, Err: fmt.Errorf("text %s in place of a row of numbers", row.Cell(0).Quote())})
			return true
		case len(row.Cells) > t.Width && extent(row) > t.Width:
			row.Err = fmt.Errorf("%d cells in a table of %d columns", extent(row), t.Width)
		}
		for _, held := range prose {
			going = going && yield(held)
		}
		prose = prose[:0]
		going = going && yield(row)
		return going
	})
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	if len(prose) > 0 {
		t.Note(fmt.Sprintf("ignored the text below the table, from line %d", prose[0].Line))
	}
	return nil
}

// extent is the number of cells up to the last that holds anything.
func extent(row Row) int {
	n := len(row.Cells)
	for n > 0 && row.Cells[n-1] == (Cell{}) {
		n--
	}
	return n
}
