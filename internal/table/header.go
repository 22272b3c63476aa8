package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// findHeader splits the first rows of a file into titles, header and data.
func (t *Table) findHeader(rows []Row) error {
	usual := commonest(rows, countValues)
	if usual == 0 {
		return ErrNoTable
	}
	if t.names != nil {
		t.Header = [][]string{t.names}
	} else {
		t.preamble = rows[:firstDataRow(rows, usual)]
	}
	t.Sample = slices.DeleteFunc(slices.Clone(rows[len(t.preamble):]), isProse)
	if len(t.Sample) == 0 {
		return ErrNoTable
	}
	// A title fills few cells. The header is the first full row, and any between it and the data.
	for _, row := range t.preamble {
		if t.Header != nil && (countFilled(row) == 0 || countFilled(row) == 1 && len(row.Cells) < len(t.Header[0])) {
			t.Note(fmt.Sprintf("ignored line %d, below the header, which holds no numbers", row.Line))
		} else if t.Header != nil || 2*countFilled(row) > usual {
			labels := make([]string, extent(row))
			for at := range labels {
				labels[at] = row.Cells[at].String()
			}
			t.Header = append(t.Header, labels)
		}
	}
	t.Width = commonest(t.Sample, extent)
	for _, labels := range t.Header {
		t.Width = max(t.Width, len(labels))
	}
	return nil
}

// Labels returns what the rows of the header say about a column, top first.
func (t *Table) Labels(column int) (labels []string) {
	for _, row := range t.Header {
		if column >= 0 && column < len(row) && row[column] != "" {
			labels = append(labels, row[column])
		}
	}
	return labels
}

// ColumnName is a column's first label, or its position if it has none.
func (t *Table) ColumnName(column int) string {
	return cmp.Or(cmp.Or(t.Labels(column)...), "column "+strconv.Itoa(column+1))
}

// distinctNames names each column from the row of the header that best tells them apart, so that
// neither a row of groups above it nor one of units below it is taken for the names.
func (t *Table) distinctNames() []string {
	var best []string
	var uses map[string]int // of each label in best
	for _, labels := range t.Header {
		counts := map[string]int{}
		for _, label := range labels {
			counts[label]++
		}
		if delete(counts, ""); len(counts) > len(uses) {
			best, uses = labels, counts
		}
	}
	names := make([]string, t.Width)
	for column := range names {
		labels := t.Labels(column)
		switch {
		case len(labels) == 0:
			names[column] = t.ColumnName(column)
		case column == 0 && len(t.Header[len(t.Header)-1]) == 1: // pandas names its index on a row of its own
			names[column] = labels[len(labels)-1]
		case column < len(best) && uses[best[column]] == 1:
			names[column] = best[column]
		default:
			names[column] = strings.Join(labels, " ")
		}
	}
	return names
}

// firstDataRow finds where the data begins, given the usual number of values in a row.
func firstDataRow(rows []Row, usual int) int {
	start := slices.IndexFunc(rows, func(row Row) bool {
		values := countValues(row)
		return values >= usual || values >= 3 && 2*values > countFilled(row)
	})
	if isNumbering(rows[start]) {
		return start + 1
	}
	// A damaged first row must be reported as data, not passed over as a title.
	for width := len(rows[start].Cells); start > 0 && isDamagedData(rows[start-1], width, start == 1); {
		start--
	}
	return start
}

// isDamagedData judges the row above the data. The file's first row gets the benefit of the doubt as a header.
func isDamagedData(row Row, width int, first bool) bool {
	values := countValues(row)
	words := countFilled(row) - values
	switch {
	case row.Err != nil:
		return !first || values > 0
	case isValue(row.Cell(0)):
		return len(row.Cells) > 1
	}
	return len(row.Cells) == width && values > 0 && (values > words || values == words && !first)
}

// isNumbering spots 0,1,2,3, the header that pandas writes for columns with no names.
func isNumbering(row Row) bool {
	cells := row.Cells
	if cells[0] == (Cell{}) {
		cells = cells[1:]
	}
	for at, cell := range cells {
		if cell.String() != strconv.Itoa(at) {
			return false
		}
	}
	return len(cells) >= 4 || len(cells) < len(row.Cells) // a shorter run may well be data
}

// repeatsPreamble spots the header of a second file that was appended to the first.
func (t *Table) repeatsPreamble(row Row) bool {
	same := func(a, b Cell) bool { return strings.TrimPrefix(a.text, "\ufeff") == b.text && a.kind == textCell }
	return slices.ContainsFunc(t.preamble, func(above Row) bool { return slices.EqualFunc(row.Cells, above.Cells, same) })
}

// isProse is true of a row with no number or date in it, and of a spreadsheet's row of totals.
func isProse(row Row) bool {
	numeric := func(c Cell) bool { return c.kind != textCell || startsWithDigit(c.text) }
	return row.Cell(0).text == "Total" || !slices.ContainsFunc(row.Cells, numeric) && !slices.ContainsFunc(row.Cells, isValue)
}

// isValue reports whether the cell is a number or a date in any spelling.
func isValue(c Cell) bool {
	_, isNumber := AnyNumber(c)
	return isNumber || c.kind != textCell || isDate(c)
}

func countValues(row Row) int { return Count(row.Cells, isValue) }

func countFilled(row Row) int { return Count(row.Cells, func(c Cell) bool { return !c.Blank() }) }

// Count returns how many items match.
func Count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

// commonest returns the size that accounts for the most cells, so that short titles cannot outvote the data.
func commonest(rows []Row, size func(Row) int) int {
	cells, best := map[int]int{}, 0
	for _, row := range rows {
		n := size(row)
		if cells[n] += n; cells[n] > cells[best] {
			best = n
		}
	}
	return best
}

func startsWithDigit(s string) bool { return s != "" && isDigit(s[0]) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
