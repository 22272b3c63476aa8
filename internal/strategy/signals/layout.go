package signals

import (
	"fmt"
	"slices"
	"strings"

	"gptui/internal/table"
)

// layout says where a table keeps the parts of a signal.
type layout struct {
	times               table.Times
	dates, symbol, side int
}

// The names of each column, best first.
var (
	timeNames   = []string{"timestamp", "datetime", "date", "time"}
	symbolNames = []string{"symbol", "ticker", "pair", "instrument", "asset"}
	sideNames   = []string{"side", "direction", "position", "signal", "action"}
)

func findLayout(t *table.Table) (l layout, err error) {
	dates, clocks := 0, table.NoColumn
	l.symbol, l.side = 1, 2
	if t.Header != nil {
		dates, clocks = columnNamed(t, timeNames...), columnNamed(t, "time")
		l.symbol, l.side = columnNamed(t, symbolNames...), columnNamed(t, sideNames...)
	}
	if dates == table.NoColumn && len(t.Labels(0)) == 0 && t.HoldsInstants(0) { // a data frame's index
		dates = 0
	}
	if at := slices.Index([]int{dates, l.symbol, l.side}, table.NoColumn); at >= 0 {
		return l, fmt.Errorf("%s: no %s column: the header must name time, symbol and side", t.Name, [...]string{"time", "symbol", "side"}[at])
	}
	if t.Header == nil && t.Width != 3 {
		return l, fmt.Errorf("%s: with no header there must be three columns, of time, symbol and side, and there are %d", t.Name, t.Width)
	}
	if clocks == dates {
		clocks = table.NoColumn
	} else if clocks != table.NoColumn && !t.HoldsClocks(clocks, true) { // a whole time beside a date
		dates, clocks = clocks, table.NoColumn
	}
	if clocks == table.NoColumn && t.HoldsWholeDays(dates) && !strings.Contains(t.Sample[0].Cell(dates).String(), ":") {
		t.Note("the times are whole days, so each signal is taken as known when its day begins; one made from a day's close needs the next day's date")
	}
	l.dates = dates
	l.times, err = t.Times(dates, clocks)
	l.times.Exact()
	return l, err
}

// columnNamed finds the column with the best of some names. Case and a unit in brackets do not count.
func columnNamed(t *table.Table, names ...string) int {
	for _, name := range names {
		for column := range t.Width {
			if slices.ContainsFunc(t.Labels(column), func(label string) bool {
				label, _, _ = strings.Cut(label, "(")
				return strings.EqualFold(strings.TrimSpace(label), name)
			}) {
				return column
			}
		}
	}
	return table.NoColumn
}
