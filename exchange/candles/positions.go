package candles

import (
	"fmt"
	"math"

	"gptui/internal/table"
)

// layoutByPosition maps a table with no header. After the time come open, high, low and
// close; what follows them is told from the number and kind of the remaining columns.
func layoutByPosition(t *table.Table) (layout, error) {
	at := 0
	for at < 3 && !holdsInstants(t, at) { // row numbers or a symbol may come first
		at++
	}
	if at == 3 && t.HoldsTimes(0) {
		at = 0
	}
	l := newLayout(t, at, table.NoColumn)
	if _, number := table.DecimalPoint.Number(t.Sample[0].Cell(at - 1)); at > 0 && !number {
		l.columns[fieldSymbol] = at - 1
	}
	open := at + 1
	if t.HoldsClocks(open, false) {
		l.clockColumn = open
		open++
	}
	if at == 3 || t.Width < open+4 {
		return l, notCandles{fmt.Errorf("%s: with no header, the columns must be time, open, high, low, close and any volume", t.Name)}
	}
	for f := range fieldVolume {
		l.columns[f] = open + int(f)
	}
	rest, read := open+4, "time, open, high, low, close"
	switch extra := t.Width - rest; {
	case extra >= 5 && holdsInstants(t, rest+1): // Binance, whose close time leaves no doubt
		l.columns[fieldVolume], l.columns[fieldTrades], l.columns[fieldTakerBuyVolume] = rest, rest+3, rest+4
		return l, nil
	case extra == 3 && holdsAverages(t, l, rest) && holdsCounts(t, rest+2): // Kraken's REST
		l.columns[fieldVolume], l.columns[fieldTrades] = rest+1, rest+2
		read += ", average price, volume, trades"
	case extra == 2 && holdsCounts(t, rest+1) && inSeconds(t, at): // Kraken's archive; others have turnover or spread here
		l.columns[fieldVolume], l.columns[fieldTrades] = rest, rest+1
		read += ", volume, trades"
	case extra > 0:
		l.columns[fieldVolume] = rest
		read += ", volume"
	}
	t.Note("no header, so read the columns as " + read)
	return l, nil
}

func inSeconds(t *table.Table, at int) bool {
	time := sampleNumber(t.Sample[0], at)
	return time > 1e8 && time < 1e10
}

// holdsCounts is true of a column of whole numbers that are not all zero, nor times.
func holdsCounts(t *table.Table, at int) bool {
	total := 0.0
	for _, row := range t.Sample {
		value := sampleNumber(row, at)
		if value != math.Trunc(value) || value >= 1e8 {
			return false
		}
		total += value
	}
	return total > 0
}

// holdsAverages is true of a column that stays within each bar's range, or is zero where nothing traded.
func holdsAverages(t *table.Table, l layout, at int) bool {
	for _, row := range t.Sample {
		if value := sampleNumber(row, at); value != 0 && !l.inRange(row, value) {
			return false
		}
	}
	return true
}

// sampleNumber reads a number before the table's decimal mark is known. Anything else is zero.
func sampleNumber(row table.Row, at int) float64 {
	value, ok := table.DecimalPoint.Number(row.Cell(at))
	if !ok {
		value, _ = table.DecimalComma.Number(row.Cell(at))
	}
	return value
}
