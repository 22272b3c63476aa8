package candles

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gptui/internal/table"
)

// column is a column with what a header says of it.
type column struct {
	meaning
	at     int
	label  string
	symbol string // the other label, where a header has two levels
}

// pairLabel is how pandas flattens two levels: ('Close', 'BTC-USD').
var pairLabel = regexp.MustCompile(`^\('(.*)', '(.*)'\)$`)

// namedColumns gives each of width columns the best meaning among its labels.
func namedColumns(header [][]string, width int) []column {
	columns, symbols := make([]column, width), symbolRow(header)
	for at := range columns {
		c := column{at: at, meaning: meaning{field: fieldCount}}
		for level, row := range header {
			if at >= len(row) {
				continue
			}
			label := row[at]
			if pair := pairLabel.FindStringSubmatch(label); pair != nil {
				label, c.symbol = pair[1], pair[2]
				if m := meaningOf(c.symbol); m.field != fieldCount && m.rank == 0 {
					label, c.symbol = c.symbol, label
				}
			}
			if m := meaningOf(label); level == symbols {
				c.symbol = label
			} else if c.label == "" || c.field == fieldCount && m.field != fieldCount || m.field == fieldTime {
				c.label, c.meaning = label, m
			}
		}
		columns[at] = c
	}
	return columns
}

// symbolRow finds the level of a header that gives each column's symbol, as yfinance writes one. It is -1 if none does.
func symbolRow(header [][]string) int {
	isOpen := func(label string) bool { return strings.EqualFold(label, "open") }
	names := slices.IndexFunc(header, func(row []string) bool { return slices.ContainsFunc(row, isOpen) })
	for level, row := range header {
		ticker := slices.ContainsFunc(row, func(label string) bool { return meaningOf(label).field == fieldSymbol })
		if names >= 0 && level != names && len(row) >= 4 && (ticker || table.Count(header[names], isOpen) > 1) {
			return level
		}
	}
	return -1
}

// meant returns the columns that could hold f, best first.
func meant(columns []column, f field) []column {
	found := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.field != f })
	slices.SortStableFunc(found, func(a, b column) int { return a.rank - b.rank })
	return found
}

// withTimeLabel puts back a label that a header leaves out, which shifts the rest: that of
// an index of dates, as R writes one, or of the time of day after a date.
func withTimeLabel(t *table.Table, header [][]string) [][]string {
	labels := header[0]
	for at, holdsTime := range []bool{t.HoldsDates(0), t.HoldsClocks(1, false)} {
		if holdsTime && len(header) == 1 && at < len(labels) && len(labels) < t.Width && meaningOf(labels[at]).field <= fieldClose {
			return [][]string{slices.Insert(slices.Clone(labels), at, "time")}
		}
	}
	return header
}

func labelsOf(columns []column) string {
	var labels []string
	for _, c := range columns {
		labels = append(labels, cmp.Or(c.label, "-"))
	}
	return strings.Join(labels, ", ")
}

func missingColumn(t *table.Table, columns []column, f field) error {
	list, advice := labelsOf(columns), ""
	if !utf8.ValidString(list) {
		advice = "this header is not UTF-8, so save the file as UTF-8 or "
	}
	return notCandles{fmt.Errorf("%s: no %s column among %.200q; candles need time, open, high, low and close: %s%s",
		t.Name, strings.TrimPrefix(f.String(), "open "), list, advice, columnsAdvice)}
}

const columnsAdvice = "name the columns in order, as in --columns time,open,high,low,close,volume"

// notCandles is a sound table of something else, which a folder may hold beside its candles.
type notCandles struct{ error }

func (notCandles) Is(target error) bool { return target == table.ErrNoTable }

var closingLabel = regexp.MustCompile(`(?i)clos|end`)

// findTimes picks the best-named column that holds times, or else a column of dates by any
// name, such as a data frame's index. A time of day may be in a second column.
func findTimes(t *table.Table, columns []column) (table.Times, error) {
	named := meant(columns, fieldTime)
	candidates := slices.Clone(named)
	for _, c := range columns {
		index := c.at == 0 || strings.HasPrefix(c.label, "__index")
		if c.field != fieldTime && !closingLabel.MatchString(c.label) && (t.HoldsDates(c.at) || index && t.HoldsInstants(c.at)) {
			candidates = append(candidates, c)
		}
	}
	if len(candidates) == 0 {
		return table.Times{}, missingColumn(t, columns, fieldTime)
	}
	best := slices.IndexFunc(candidates, func(c column) bool { return t.HoldsTimes(c.at) })
	dates := candidates[max(best, 0)].at // if none holds times, its first row will say why
	for _, c := range named {
		if c.at != dates && t.HoldsWholeDays(dates) && t.HoldsClocks(c.at, true) {
			return t.Times(dates, c.at)
		} else if t.HoldsWholeDays(dates) && t.HoldsInstants(c.at) && t.HoldsTimes(c.at) && !t.HoldsWholeDays(c.at) {
			dates = c.at
		}
	}
	return t.Times(dates, table.NoColumn)
}
