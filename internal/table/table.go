// Package table reads rows and columns from files as people keep them: delimited text,
// JSON, xlsx, Feather or Parquet, plain or inside gzip and zip. A file's form is told from its
// content. The package finds the header and reads numbers and times in the file's own
// spelling, but knows nothing of what the columns mean.
//
// Rows stream, and a table can be walked more than once, which is how a whole column
// settles what one cell leaves ambiguous.
package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limits on input. Past one, reading stops with an error that names it.
const (
	MaxRows      = 20_000_000
	maxFileBytes = 2 << 30 // as stored, and again as decompressed
	maxExpansion = 200     // decompressed bytes per stored byte; candles reach about 10
	minExpanded  = 64 << 20
	maxLineBytes = 1 << 20
	maxNesting   = 3 // archives inside archives
	maxColumns   = 10_000
)

// sampleRows is how many rows are looked at to find the header and the kinds of column.
const sampleRows = 200

var (
	// ErrNoTable marks a file that is sound but holds nothing to read.
	ErrNoTable  = errors.New("no rows of numbers found")
	errTooLarge = fmt.Errorf("larger than the limit of %d GiB: split the file", maxFileBytes>>30)
	errRows     = fmt.Errorf("more than the limit of %d rows: split the file", MaxRows)
	errColumns  = fmt.Errorf("more than the limit of %d columns", maxColumns)
	errExpands  = fmt.Errorf("decompresses past the limit of %d GiB or %d times its size", maxFileBytes>>30, maxExpansion)
)

// Options say what a file cannot say for itself. The zero value suits most files.
type Options struct {
	Stdin     io.Reader // read for the path "-"
	DateOrder DateOrder
	Decimal   DecimalMark
	Zone      *time.Location // of times that name none; nil is UTC
}

// Cell is one value. Formats that have types supply numbers and times ready made.
type Cell struct {
	text   string
	number float64 // milliseconds since 1970 for a time
	kind   cellKind
}

type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	instantCell
	localTimeCell // a time with no zone
)

// TextCell is a cell of text, so that words from elsewhere can be read as a file's are.
func TextCell(text string) Cell { return Cell{text: text} }

// String is the cell as text, without surrounding space.
func (c Cell) String() string {
	if c.kind == textCell {
		return c.text
	}
	return strconv.FormatFloat(c.number, 'f', -1, 64)
}

// Blank reports whether the cell is empty or holds one of the usual marks for no value.
func (c Cell) Blank() bool {
	if c.kind != textCell {
		return math.IsNaN(c.number)
	}
	return !startsWithDigit(c.text) && slices.Contains([]string{"", "-", "--", "nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", `\n`}, strings.ToLower(c.text))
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

// Table is one table of one file.
type Table struct {
	Name   string     // the path, followed by the member's name in an archive
	Header [][]string // the rows that label the columns; none in a bare table
	Sample []Row      // the first rows of data; at least one
	Width  int        // the number of columns
	Notes  []string   // what the user should be told about the reading so far

	source    source
	options   Options
	format    func(yield func(Row) bool) error // yields every row from the start of the file, until yield returns false
	names     []string                         // of the columns, in a format that stores them apart from the rows
	zone      *time.Location                   // that a format stores beside its Unix times
	delimiter rune                             // zero unless the table is delimited text
	preamble  []Row                            // the titles and header above the data
	footer    []Row                            // the text below it
}

// visit finds the header of a table whose format is set, and hands the table over.
func (w Walker) visit(t *Table) error {
	t.options = w.Options
	var rows []Row
	err := t.scan(func(row Row) bool {
		rows = append(rows, Row{row.Line, slices.Clone(row.Cells[:min(len(row.Cells), maxColumns)]), row.Err})
		return len(rows) < sampleRows
	})
	if err == nil {
		err = t.findHeader(rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	return w.Visit(t)
}

// Place names a line or row of the table for a message. It ends in the number.
func (t *Table) Place(line int) string {
	if t.delimiter == 0 {
		return fmt.Sprintf("%s row %d", t.Name, line)
	}
	return fmt.Sprintf("%s line %d", t.Name, line)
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
	err := t.format(func(row Row) bool {
		switch count++; {
		case count > MaxRows:
			stopped = errRows
		case len(row.Cells) > maxColumns && extent(row) > maxColumns:
			stopped = errColumns
		case count%1024 == 1:
			stopped = t.source.ctx.Err()
		}
		return stopped == nil && (row.Err == nil && extent(row) == 0 || yield(row))
	})
	return errors.Join(err, stopped)
}

// Rows yields each row of data until yield returns false. It leaves out blank rows,
// repeats of the header, and text below the last row of data.
func (t *Table) Rows(yield func(Row) bool) error {
	var prose []Row // held back until it is known whether data follows
	skip := len(t.preamble)
	err := t.scan(func(row Row) bool {
		switch {
		case skip > 0:
			skip--
			return true
		case row.Err != nil:
		case !startsWithDigit(row.Cell(0).text) && t.repeatsPreamble(row):
			return true
		case isProse(row) && len(prose) < sampleRows:
			prose = append(prose, Row{row.Line, slices.Clone(row.Cells), fmt.Errorf("text %s in place of a row of numbers", row.Cell(0).Quote())})
			return true
		case len(row.Cells) > t.Width && extent(row) > t.Width:
			row.Err = fmt.Errorf("%d cells in a table of %d columns", extent(row), t.Width)
		}
		stopped := slices.ContainsFunc(prose, func(held Row) bool { return !yield(held) })
		prose = prose[:0]
		return !stopped && yield(row)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	if len(prose) > 0 {
		t.footer = prose
		t.Note(fmt.Sprintf("ignored the text below the table, from line %d", prose[0].Line))
	}
	return nil
}

// TextRows are the rows that Rows has left out above and below the data: titles, header and footer.
func (t *Table) TextRows() []Row { return slices.Concat(t.preamble, t.footer) }

// Preview yields the rows for a look ahead. It stops quietly at a fault, which Rows will report.
func (t *Table) Preview(yield func(Row) bool) {
	if !slices.ContainsFunc(t.Sample, func(row Row) bool { return !yield(row) }) { // most looks end within the sample
		_ = t.Rows(func(row Row) bool { return row.Line <= t.Sample[len(t.Sample)-1].Line || yield(row) })
	}
}

// extent is the number of cells up to the last that holds anything.
func extent(row Row) int {
	n := len(row.Cells)
	for n > 0 && row.Cells[n-1] == (Cell{}) {
		n--
	}
	return n
}
