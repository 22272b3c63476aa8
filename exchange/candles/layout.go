package candles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gptui/internal/table"
)

// layout says where a table keeps each field of a bar, and how it spells them.
type layout struct {
	columns [fieldTime]int // table.NoColumn for a field that is absent
	symbol  string         // for rows that name none
	times   table.Times
	mark    table.DecimalMark
}

// findLayouts works out how to read a table: one layout, or one for each symbol side by side.
// Any names stand in for its header.
func findLayouts(t *table.Table, names []string) (layouts []layout, err error) {
	// A data frame whose columns have no names has the header ",0,1,2".
	header, allLabels := t.Header, strings.Join(slices.Concat(t.Header...), "")
	unnamed := names == nil && strings.Trim(allLabels, "0123456789") == ""
	if unnamed {
		if names, err = guessNames(t); err != nil {
			return nil, err
		}
	}
	if names != nil {
		header = [][]string{names}
	}
	columns := namedColumns(withTimeLabel(t, header), t.Width)
	opens := meant(columns, fieldOpen)
	if len(opens) == 0 {
		return nil, missingColumn(t, columns, fieldOpen)
	}
	times, err := findTimes(t, columns)
	if err == nil && unnamed {
		err = orderPrices(t, columns, opens[0].at, times)
	}
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, open := range opens {
		if seen[open.symbol] {
			continue
		}
		seen[open.symbol] = true
		own := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.symbol != open.symbol })
		l, err := newLayout(t, own, times)
		if err != nil {
			return nil, err
		}
		layouts = append(layouts, l)
	}
	return layouts, nil
}

// newLayout maps the columns of one symbol.
func newLayout(t *table.Table, columns []column, times table.Times) (l layout, err error) {
	l = layout{times: times, symbol: cmp.Or(ReadSymbol(columns[0].symbol), symbolFromPath(t.Name))}
	for f := range fieldTime {
		found := slices.DeleteFunc(meant(columns, f), func(c column) bool { return t.HoldsDates(c.at) })
		l.columns[f] = table.NoColumn
		if len(found) > 0 {
			l.columns[f] = found[0].at
		} else if f <= fieldClose {
			return l, missingColumn(t, columns, f)
		}
		if len(found) > 1 && found[0].meaning == found[1].meaning && f != fieldVolume {
			t.Note(fmt.Sprintf("two columns could be %s; used the first", f))
		}
	}
	l.chooseVolume(t, columns)
	l.mark, err = t.DecimalMark(l.columns[:fieldAdjustedClose])
	return l, err
}

// sampleNumber reads a number before the table's decimal mark is known. Anything else is zero.
func sampleNumber(row table.Row, at int) float64 {
	value, _ := table.AnyNumber(row.Cell(at))
	return value
}
