package candles

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gptui/internal/table"
)

// guessNames names the columns of a table with no header. After the time come four prices;
// what follows them is told from the number and kind of the remaining columns.
func guessNames(t *table.Table) ([]string, error) {
	at := slices.IndexFunc([]int{0, 1, 2}, t.HoldsInstants) // row numbers or a symbol may come first
	if at < 0 && t.HoldsTimes(0) {
		at = 0
	}
	names := append(make([]string, max(at, 0)), "time")
	if _, number := table.AnyNumber(t.Sample[0].Cell(at - 1)); at > 0 && !number {
		names[at-1] = "symbol"
	}
	if t.HoldsClocks(at+1, false) {
		names = append(names, "time")
	}
	names = append(names, "open", "high", "low", "close")
	rest, seconds := len(names), sampleNumber(t.Sample[0], at)
	switch extra := t.Width - rest; {
	case at < 0 || extra < 0:
		return nil, notCandles{fmt.Errorf("%s: with no header, a time must come before four prices: %s", t.Name, columnsAdvice)}
	case extra >= 5 && t.HoldsInstants(rest+1): // Binance, whose close time leaves no doubt
		return append(names, "volume", "close_time", "", "trades", "taker_buy_volume"), nil
	case extra == 3 && holdsAverages(t, rest) && holdsCounts(t, rest+2): // Kraken's REST
		return append(names, "average", "volume", "trades"), nil
	case extra == 2 && holdsCounts(t, rest+1) && seconds > 1e8 && seconds < 1e10: // Kraken's archive; others have turnover or spread here
		return append(names, "volume", "trades"), nil
	}
	return append(names, "volume"), nil
}

// holdsCounts is true of a column after the volume whose numbers are whole, and not all zero, nor times.
func holdsCounts(t *table.Table, at int) bool {
	mark, _ := t.DecimalMark([]int{at - 3, at - 2, at - 1}) // any doubt comes up again
	var values []float64
	for _, row := range t.Sample {
		value, _ := mark.Number(row.Cell(at))
		values = append(values, value)
	}
	return slices.Max(values) > 0 && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) || v >= 1e8 })
}

// holdsAverages is true of a column after the prices that stays within each bar, or is zero where nothing traded.
func holdsAverages(t *table.Table, at int) bool {
	return !slices.ContainsFunc(t.Sample, func(row table.Row) bool {
		value := sampleNumber(row, at)
		return value != 0 && !inRange(row, at-2, at-3, value)
	})
}

// orderPrices names the four columns from first on by how they behave: the high is the highest, the low
// the lowest, and the open follows the last close. In doubt, only the usual order is taken.
func orderPrices(t *table.Table, columns []column, first int, times table.Times) error {
	rows, rank, wide := map[int64][4]float64{}, [4]int{}, 0
	for row := range t.Preview {
		millis, _ := times.At(row)
		p := [4]float64{sampleNumber(row, first), sampleNumber(row, first+1), sampleNumber(row, first+2), sampleNumber(row, first+3)}
		high, low := slices.Max(p[:]), slices.Min(p[:])
		if low <= 0 || low == high { // a flat bar fits any order
			continue
		}
		for at, price := range p {
			rank[at] += cmp.Compare(price, high) + cmp.Compare(price, low)
		}
		if high > 2*low {
			wide++
		}
		rows[millis] = p
		if len(rows) == 500 {
			break
		}
	}
	order := []int{2, 0, 3, 1} // lowest first
	slices.SortStableFunc(order, func(a, b int) int { return rank[a] - rank[b] })
	low, open, closing, high := order[0], min(order[1], order[2]), max(order[1], order[2]), order[3]

	var jumps, swappedJumps float64 // from each close to the next open
	sorted := slices.Sorted(maps.Keys(rows))
	for at := 1; at < len(sorted); at++ {
		before, after := rows[sorted[at-1]], rows[sorted[at]]
		jumps += math.Abs(math.Log(after[open] / before[closing]))
		swappedJumps += math.Abs(math.Log(after[closing] / before[open]))
	}
	usual, clear := high == 1 && low == 2, 1.2*min(jumps, swappedJumps) < max(jumps, swappedJumps)
	if clear && swappedJumps < jumps && (!usual || len(rows) >= 10) {
		open, closing = closing, open
	}
	if !usual && (!clear || 2*wide > len(rows)) {
		return fmt.Errorf("%s: there is no header, and the four numbers after the time do not show which price each is: %s", t.Name, columnsAdvice)
	}
	for f, at := range [...]int{open, high, low, closing} {
		columns[first+at].field, columns[first+at].label = field(f), field(f).String()
	}
	if read := labelsOf(columns); !strings.Contains(read, "close_time") {
		t.Note("no header, so read the columns as " + read)
	}
	return nil
}
