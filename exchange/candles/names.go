package candles

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gptui/internal/table"
)

// layoutsByName maps a table with a header. A header of two levels gives a layout for each symbol.
func layoutsByName(t *table.Table, columns []column) ([]layout, error) {
	timeColumn, clockColumn, err := findTime(t, columns)
	if err != nil {
		return nil, err
	}
	var layouts []layout
	seen := map[string]bool{}
	for _, open := range meant(columns, fieldOpen) {
		if seen[open.symbol] {
			continue
		}
		seen[open.symbol] = true
		own := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.symbol != open.symbol || c.at == timeColumn })
		l := newLayout(t, timeColumn, clockColumn)
		l.symbol = l.symbolOf(open.symbol)
		for f := range fieldTime {
			found := meant(own, f)
			if len(found) == 0 && f <= fieldClose {
				return nil, missingColumn(t, f)
			}
			if len(found) > 0 {
				l.columns[f] = found[0].at
			}
			if len(found) > 1 && found[0].meaning == found[1].meaning && f != fieldVolume {
				t.Note(fmt.Sprintf("two columns could be %s; used the first", f))
			}
		}
		l.volumes = volumeColumns(own)
		layouts = append(layouts, l)
	}
	if layouts == nil {
		return nil, missingColumn(t, fieldOpen)
	}
	return layouts, nil
}

func missingColumn(t *table.Table, f field) error {
	return notCandles{fmt.Errorf("%s: no %s column among %.200q; candles need time, open, high, low and close",
		t.Name, strings.TrimPrefix(f.String(), "open "), strings.Join(t.Header[0], ", "))}
}

// notCandles is a sound table of something else, which a folder may hold beside its candles.
type notCandles struct{ error }

func (notCandles) Is(target error) bool { return target == table.ErrNoTable }

var closingLabel = regexp.MustCompile(`(?i)clos|end`)

// findTime picks the best-named column that holds times, or else a column of dates by any
// name, such as a data frame's index. A time of day may be in a second column.
func findTime(t *table.Table, columns []column) (timeColumn, clockColumn int, err error) {
	named := meant(columns, fieldTime)
	candidates := slices.Clone(named)
	for _, c := range columns {
		index := c.at == 0 || strings.HasPrefix(c.label, "__index")
		if c.meaning.field != fieldTime && !closingLabel.MatchString(c.label) && (t.HoldsDates(c.at) || index && holdsInstants(t, c.at)) {
			candidates = append(candidates, c)
		}
	}
	best := slices.IndexFunc(candidates, func(c column) bool { return t.HoldsTimes(c.at) })
	if best < 0 && len(candidates) == 0 {
		return 0, 0, missingColumn(t, fieldTime)
	}
	timeColumn = candidates[max(best, 0)].at // if none holds times, its first row will say why
	for _, c := range named {
		if c.at != timeColumn && t.HoldsClocks(c.at, true) && t.HoldsWholeDays(timeColumn) {
			return timeColumn, c.at, nil
		}
	}
	return timeColumn, table.NoColumn, nil
}

// holdsInstants is true of times that could not be prices or row numbers, as a spreadsheet's 45292.5 could.
func holdsInstants(t *table.Table, at int) bool {
	number, _ := table.DecimalPoint.Number(t.Sample[len(t.Sample)/2].Cell(at))
	return t.HoldsDates(at) || t.HoldsRoundedTimes(at) || t.HoldsTimes(at) && (number == 0 || number > 1e7)
}
