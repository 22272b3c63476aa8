package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
}

// ReadNumeric reads the first maxRows rows of the table at path, or all if maxRows is 0.
// It leaves out the row numbers that pandas and R put first. Any other cell that is not a
// number or a date is an error.
func ReadNumeric(ctx context.Context, path string, maxRows int, options Options) (Numeric, error) {
	var n Numeric
	walker := Walker{Options: options, Skip: func(error) {}, Visit: func(t *Table) error {
		if n.Rows > 0 {
			return fmt.Errorf("%s holds more than one table: name a single file", path)
		}
		return n.read(t, maxRows)
	}}
	if err := walker.Walk(ctx, path); err != nil {
		return Numeric{}, err
	}
	if n.Rows == 0 {
		return Numeric{}, fmt.Errorf("%s: %w", path, ErrNoTable)
	}
	return n, nil
}

func (n *Numeric) read(t *Table, maxRows int) error {
	readers, err := n.columnReaders(t)
	if err != nil {
		return err
	}
	var bad error
	err = t.Rows(func(row Row) bool {
		bad = row.Err
		if len(n.Values) >= maxNumericValues {
			bad = fmt.Errorf("more than the limit of %d values", maxNumericValues)
		}
		for at := 0; at < len(readers) && bad == nil; at++ {
			var value float64
			value, bad = readers[at](row)
			n.Values = append(n.Values, value)
		}
		if bad != nil {
			bad = fmt.Errorf("%s: %w", t.Place(row.Line), bad)
		}
		n.Rows++
		return bad == nil && n.Rows != maxRows
	})
	n.Notes = t.Notes
	return errors.Join(err, bad)
}

// columnReaders names the columns and returns a function to read each.
func (n *Numeric) columnReaders(t *Table) ([]func(Row) (float64, error), error) {
	var columns []int
	for column := range t.Width {
		if t.isRowNumbers(column) {
			t.Note(fmt.Sprintf("left out column %d, which numbers the rows", column+1))
		} else if len(t.Labels(column)) > 0 || slices.ContainsFunc(t.Sample, func(row Row) bool { return !row.Cell(column).Blank() }) {
			columns = append(columns, column)
		}
	}
	mark, err := t.DecimalMark(columns)
	if err != nil {
		return nil, err
	}
	names := t.distinctNames()
	var readers []func(Row) (float64, error)
	for _, column := range columns {
		name := names[column]
		n.Columns = append(n.Columns, name)
		if !t.HoldsDates(column) {
			readers = append(readers, func(row Row) (float64, error) {
				value, ok := mark.Number(row.Cell(column))
				if !ok {
					return 0, fmt.Errorf("%.40s is %s, not a number: correct it, or remove that row or column", name, row.Cell(column).Quote())
				}
				return value, nil
			})
			continue
		}
		times, err := t.Times(column, NoColumn)
		if err != nil {
			return nil, err
		}
		n.Dates = append(n.Dates, len(readers))
		t.Note(fmt.Sprintf("read the dates in %.40s as days since 1970", name))
		readers = append(readers, func(row Row) (float64, error) {
			millis, err := times.At(row)
			return float64(millis) / dayMillis, err
		})
	}
	if len(readers) == 0 {
		return nil, fmt.Errorf("%s: %w", t.Name, ErrNoTable)
	}
	return readers, nil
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
