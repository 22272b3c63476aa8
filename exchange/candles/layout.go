package candles

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"gptui/exchange"
	"gptui/internal/table"
)

// layout says where a table keeps each field of a bar, and how it spells them.
type layout struct {
	columns     [fieldCount]int // table.NoColumn for a field that is absent
	clockColumn int
	volumes     []column // candidates for fieldVolume, each with its asset as symbol
	symbol      string   // for rows that name none
	width       int      // the fewest cells that hold every field
	times       table.Times
	mark        table.DecimalMark
}

func newLayout(t *table.Table, timeColumn, clockColumn int) layout {
	l := layout{clockColumn: clockColumn, symbol: symbolFromPath(t.Name)}
	for f := range l.columns {
		l.columns[f] = table.NoColumn
	}
	l.columns[fieldTime] = timeColumn
	return l
}

// fundingRates matches the files that freqtrade keeps beside futures candles, in the same columns.
var fundingRates = regexp.MustCompile(`-funding_rate\.[a-z.]+$`)

// findLayouts works out how to read a table: one layout, or one for each symbol side by side.
func findLayouts(t *table.Table) (layouts []layout, err error) {
	if fundingRates.MatchString(t.Name) {
		return nil, notCandles{fmt.Errorf("%s: holds funding rates, not candles", t.Name)}
	}
	if slices.ContainsFunc(t.Header, hasWords) {
		layouts, err = layoutsByName(t, namedColumns(t))
	} else {
		layouts = make([]layout, 1)
		layouts[0], err = layoutByPosition(t)
	}
	if err != nil {
		return nil, err
	}
	return layouts, settle(t, layouts)
}

// hasWords is false for the header ",0,1,2" of a data frame whose columns have no names.
func hasWords(labels []string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return label != "" && (label[0] < '0' || label[0] > '9') })
}

// settle finds out from the table's content how its times and numbers are written.
func settle(t *table.Table, layouts []layout) error {
	timeColumn := layouts[0].columns[fieldTime]
	if t.HoldsRoundedTimes(timeColumn) {
		row := t.Sample[0]
		return fmt.Errorf("%s: time %s %w", t.Place(row.Line), row.Cell(timeColumn).Quote(), table.ErrRoundedTime)
	}
	times, err := t.Times(timeColumn, layouts[0].clockColumn)
	if err != nil {
		return err
	}
	var numbers []int
	for at := range layouts {
		l := &layouts[at]
		if err := l.chooseVolume(t); err != nil {
			return err
		}
		l.times, l.width = times, slices.Max(l.columns[:fieldVolume+1])+1
		numbers = append(numbers, l.columns[:fieldTickVolume]...)
	}
	mark, err := t.DecimalMark(numbers)
	for at := range layouts {
		layouts[at].mark = mark
	}
	return err
}

func (l *layout) symbolOf(cell string) string { return cmp.Or(normalSymbol(cell), l.symbol) }

// inRange reports whether price is within a hundredth of a row's low and high.
func (l *layout) inRange(row table.Row, price float64) bool {
	return price >= 0.99*sampleNumber(row, l.columns[fieldLow]) && price <= 1.01*sampleNumber(row, l.columns[fieldHigh])
}

// errNoPrices marks a row that only holds a place, as pandas and Yahoo write for a holiday.
var errNoPrices = errors.New("no prices")

// optional is the flag in Bar.Missing for each field that a bar may lack.
var optional = [fieldTickVolume]exchange.Field{
	fieldVolume: exchange.FieldVolume, fieldTrades: exchange.FieldTrades, fieldTakerBuyVolume: exchange.FieldTakerBuyVolume,
}

// bar reads one row.
func (l *layout) bar(row table.Row) (bar exchange.Bar, err error) {
	if row.Err != nil {
		return bar, row.Err
	}
	if len(row.Cells) < l.width {
		return bar, fmt.Errorf("only %d of %d cells", len(row.Cells), l.width)
	}
	millis, err := l.times.At(row)
	if err != nil {
		return bar, err
	}
	var values [fieldTickVolume]float64
	for f := range fieldTickVolume {
		if l.columns[f] == table.NoColumn {
			bar.Missing |= optional[f]
			continue
		}
		cell := row.Cell(l.columns[f])
		value, ok := l.mark.Number(cell)
		switch {
		case ok:
			values[f] = value
		case optional[f] != 0 && cell.Blank():
			bar.Missing |= optional[f]
		case !slices.ContainsFunc(l.columns[:fieldVolume], func(at int) bool { return !row.Cell(at).Blank() }):
			return bar, errNoPrices
		default:
			return bar, fmt.Errorf("%s %s is not a number", f, cell.Quote())
		}
	}
	if trades := values[fieldTrades]; trades != math.Trunc(trades) || math.Abs(trades) > 1<<53 {
		return bar, fmt.Errorf("trade count %v is not a whole number", trades)
	}
	bar.OpenTime = exchange.Time(millis)
	bar.Open, bar.High, bar.Low, bar.Close = values[fieldOpen], values[fieldHigh], values[fieldLow], values[fieldClose]
	bar.Volume, bar.Trades, bar.TakerBuyVolume = values[fieldVolume], int64(values[fieldTrades]), values[fieldTakerBuyVolume]

	// Adjusting prices for dividends can leave a close one rounding error outside the range.
	const rounding = 1e-14
	if top := max(bar.Open, bar.Close); top > bar.High && top < bar.High*(1+rounding) {
		bar.High = top
	}
	if bottom := min(bar.Open, bar.Close); bottom < bar.Low && bottom > bar.Low*(1-rounding) {
		bar.Low = bottom
	}
	return bar, bar.Validate()
}
