package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxNumericValues bounds a Numeric to 800 MB.
const maxNumericValues = 100_000_000

// Numeric is a table of finite numbers.
type Numeric struct {
	Columns []string  // "column 1" and so on if the file has no header
	Rows    int       // at least 1
	Values  []float64 // Rows × len(Columns), row by row; a date is days since 1970
	Dates   []int     // the columns that hold dates
	Notes   []string  // what the user should be told about the reading

	skipped []int // for each row that was left out, how many had been kept before it
}

// Position returns where a row stands among all the table's, counted from 0, with those that were left out.
func (n Numeric) Position(row int) int {
	before, _ := slices.BinarySearch(n.skipped, row+1)
	return row + before
}

// Selection says what to read of a numeric table. A column goes by its name, or by its number from 1.
// The zero value takes everything.
type Selection struct {
	MaxRows int
	Target  string   // is put last
	Inputs  []string // if there are any, the only columns besides the target
	Drop    []string
}

// ReadNumeric reads the table at path. It leaves out the row numbers that pandas and R put first, and rows
// with a blank cell. Any other cell that is not a number or a date is an error.
func ReadNumeric(ctx context.Context, path string, selection Selection, options Options) (Numeric, error) {
	var n Numeric
	walker := Walker{Options: options, Skip: func(error) {}, Visit: func(t *Table) error {
		if n.Rows > 0 {
			return fmt.Errorf("%s holds more than one table: name a single file", path)
		}
		return n.read(t, selection)
	}}
	if err := walker.Walk(ctx, path); err != nil {
		return Numeric{}, err
	}
	if n.Rows == 0 {
		return Numeric{}, fmt.Errorf("%s: %w", path, ErrNoTable)
	}
	return n, nil
}

func (n *Numeric) read(t *Table, selection Selection) error {
	names := t.distinctNames()
	columns, err := selection.columns(t, names)
	if err != nil {
		return err
	}
	readers, err := n.cellReaders(t, columns, names)
	if err != nil {
		return err
	}
	var bad error
	var firstBlank string
	err = t.Rows(func(row Row) bool {
		blank := slices.IndexFunc(columns, func(column int) bool { return row.Cell(column).Blank() })
		if row.Err == nil && blank >= 0 {
			if firstBlank == "" {
				firstBlank = fmt.Sprintf("%.40s in %s", n.Columns[blank], t.Place(row.Line))
			}
			n.skipped = append(n.skipped, n.Rows)
			return true
		}
		if bad = n.appendRow(row, readers); bad != nil {
			bad = fmt.Errorf("%s: %w", t.Place(row.Line), bad)
		}
		return bad == nil && n.Rows != selection.MaxRows
	})
	if err := errors.Join(err, bad); err != nil {
		return err
	}
	if len(n.skipped) > n.Rows {
		return fmt.Errorf("most rows have a blank cell, the first being %s: fill them in, or leave such columns out with --drop", firstBlank)
	}
	if len(n.skipped) > 0 {
		t.Note(fmt.Sprintf("left out %d of %d rows for a blank cell, the first being %s", len(n.skipped), len(n.skipped)+n.Rows, firstBlank))
	}
	n.Notes = t.Notes
	return nil
}

func (n *Numeric) appendRow(row Row, readers []cellReader) error {
	if row.Err != nil {
		return row.Err
	}
	if len(n.Values) >= maxNumericValues {
		return fmt.Errorf("more than the limit of %d values", maxNumericValues)
	}
	for _, read := range readers {
		value, err := read(row)
		if err != nil {
			return err
		}
		n.Values = append(n.Values, value)
	}
	n.Rows++
	return nil
}

// columns returns the chosen columns of t, the target last.
func (s Selection) columns(t *Table, names []string) ([]int, error) {
	var columns []int
	for column := range t.Width {
		if t.isRowNumbers(column) {
			t.Note(fmt.Sprintf("left out column %d, which numbers the rows", column+1))
		} else if len(t.Labels(column)) > 0 || slices.ContainsFunc(t.Sample, func(row Row) bool { return !row.Cell(column).Blank() }) {
			columns = append(columns, column)
		}
	}
	dropped, err := findColumns(names, s.Drop...)
	if err != nil {
		return nil, err
	}
	columns = without(columns, dropped)
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s: %w", t.Name, ErrNoTable)
	}
	target := columns[len(columns)-1:]
	if s.Target != "" {
		if target, err = findColumns(names, s.Target); err != nil {
			return nil, err
		}
	}
	if len(s.Inputs) > 0 {
		if columns, err = findColumns(names, s.Inputs...); err != nil {
			return nil, err
		}
		if slices.Contains(columns, target[0]) {
			return nil, fmt.Errorf("%.40s is both an input and the target: name another with --target", names[target[0]])
		}
	}
	return append(without(columns, target), target...), nil
}

func without(columns, unwanted []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return slices.Contains(unwanted, column) })
}

// findColumns returns the columns with the wanted names or numbers, each once.
func findColumns(names []string, wanted ...string) (columns []int, err error) {
	for _, name := range wanted {
		name = strings.TrimSpace(name)
		column := slices.Index(names, name)
		if number, err := strconv.Atoi(name); column < 0 && err == nil {
			column = number - 1
		}
		if column < 0 || column >= len(names) {
			return nil, fmt.Errorf("there is no column %.40q: the table has %.400s", name, strings.Join(names, ", "))
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// cellReader reads one column of a row as a number.
type cellReader func(Row) (float64, error)

// cellReaders names the columns and returns a reader for each.
func (n *Numeric) cellReaders(t *Table, columns []int, names []string) ([]cellReader, error) {
	mark, err := t.DecimalMark(columns)
	if err != nil {
		return nil, err
	}
	var readers []cellReader
	for _, column := range columns {
		name := names[column]
		read, err := t.dayReader(column, name)
		if err != nil {
			return nil, err
		}
		if read == nil {
			read = numberReader(column, name, mark)
		} else {
			n.Dates = append(n.Dates, len(readers))
			t.Note(fmt.Sprintf("read the dates in %.40s as days since 1970", name))
		}
		n.Columns, readers = append(n.Columns, name), append(readers, read)
	}
	return readers, nil
}

func numberReader(column int, name string, mark DecimalMark) cellReader {
	return func(row Row) (float64, error) {
		value, ok := mark.Number(row.Cell(column))
		if !ok {
			return 0, fmt.Errorf("%.40s is %s, not a number: correct it, or leave the column out with --drop %.40q", name, row.Cell(column).Quote(), name)
		}
		return value, nil
	}
}

// dayReader reads a column of dates or of months as days since 1970. It is nil for any other column.
func (t *Table) dayReader(column int, name string) (cellReader, error) {
	if t.mostly(column, func(c Cell) bool { return !monthStart(c).IsZero() }) {
		for _, label := range t.Labels(column) {
			if !monthStart(Cell{text: label}).IsZero() { // a first row with no number passes for a header
				t.Note(fmt.Sprintf("left out the row for %s, which holds no number", label))
			}
		}
		return func(row Row) (float64, error) {
			start := monthStart(row.Cell(column))
			if start.IsZero() {
				return 0, fmt.Errorf("%.40s is %s, not a month such as 1949-01", name, row.Cell(column).Quote())
			}
			return float64(start.UnixMilli()) / dayMillis, nil
		}, nil
	}
	if !t.HoldsDates(column) {
		return nil, nil
	}
	times, err := t.Times(column, NoColumn)
	return func(row Row) (float64, error) {
		millis, err := times.At(row)
		return float64(millis) / dayMillis, err
	}, err
}

// monthStart reads a year and a month with no day. It returns the zero time for anything else.
func monthStart(c Cell) time.Time {
	for _, layout := range [...]string{"2006-1", "2006/1", "2006M01", "1/2006", "Jan 2006", "Jan-2006", "January 2006"} {
		if start, err := time.Parse(layout, c.text); err == nil {
			return start
		}
	}
	return time.Time{}
}

// isRowNumbers spots a data frame's index: whole numbers under a header that has no name for them.
func (t *Table) isRowNumbers(column int) bool {
	name := strings.Join(t.Labels(column), "")
	unnamed := t.Header != nil && column == 0 && name == "" || name == "Unnamed: 0" || name == "__index_level_0__"
	return unnamed && t.mostly(column, func(c Cell) bool {
		value, ok := DecimalPoint.Number(c)
		return ok && value == float64(int64(value))
	})
}
