package candles

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/table"
)

// intake sorts one table's bars into a run for each symbol.
type intake struct {
	*reading
	table    *table.Table
	runs     map[string]*run // by the symbol's spelling in the table
	spelling string          // of the last row's symbol
	current  *run
	tallies  map[string]tally // by what was done
}

// tally counts the rows that were mended or left out in one way.
type tally struct{ rows, firstLine int }

// readTable adds the bars of one table to the runs.
func (r *reading) readTable(t *table.Table) error {
	if fundingRates.MatchString(t.Name) {
		return notCandles{fmt.Errorf("%s: holds funding rates, not candles", t.Name)}
	}
	layouts, err := findLayouts(t, r.options.Columns)
	if err != nil {
		return err
	}
	r.summary.Files++
	r.places = append(r.places, strings.TrimSuffix(t.Place(0), "0"))
	in := intake{reading: r, table: t, runs: map[string]*run{}, tallies: map[string]tally{}}
	var failed error
	err = t.Rows(func(row table.Row) bool {
		for at := 0; at < len(layouts) && failed == nil; at++ {
			failed = in.add(&layouts[at], row)
		}
		return failed == nil
	})
	for _, run := range in.runs {
		if failed == nil {
			failed = run.flush(r.store)
		}
		run.filling = nil
	}
	for _, note := range t.Notes {
		r.warn(note, "%s: %s", t.Name, note)
	}
	for _, done := range slices.Sorted(maps.Keys(in.tallies)) {
		r.warn(done, "%s in %s, first at %s", done, page.Counted(in.tallies[done].rows, "row"), t.Place(in.tallies[done].firstLine))
	}
	return errors.Join(err, failed)
}

func (in *intake) count(done string, row table.Row) {
	in.tallies[done] = tally{in.tallies[done].rows + 1, cmp.Or(in.tallies[done].firstLine, row.Line)}
}

func (in *intake) add(l *layout, row table.Row) error {
	first, last, err := l.times.Instants(row)
	var bar exchange.Bar
	if row.Err != nil {
		err = row.Err
	} else if err == nil {
		bar, err = in.bar(l, row)
	}
	if errors.Is(err, errNoPrices) { // as pandas and Yahoo write for a holiday
		in.count("left out a time that has no prices", row)
		return nil
	} else if err != nil && !errors.Is(err, errNoClose) { // which is judged once the bars are in order
		return in.badRow(1, fmt.Errorf("%s: %w", in.table.Place(row.Line), err))
	}
	if spelling := cmp.Or(row.Cell(l.columns[fieldSymbol]).String(), l.symbol); in.current == nil || spelling != in.spelling {
		in.spelling, in.current = spelling, in.run(spelling, l)
	}
	bar.OpenTime = in.current.nextOf(exchange.Time(first), exchange.Time(last))
	from := origin{table: int32(len(in.places) - 1), line: int32(row.Line)}
	if l.columns[fieldAdjustedClose] != table.NoColumn || l.columns[fieldSplit] != table.NoColumn {
		adjusted, _ := l.mark.Number(row.Cell(l.columns[fieldAdjustedClose]))
		from.adjustment, from.split = float32(adjusted/bar.Close), float32(sampleNumber(row, l.columns[fieldSplit]))
	}
	if in.bars++; in.bars > table.MaxRows || len(in.runs) > maxSymbols {
		return fmt.Errorf("%s: past the limit of %d bars in all or %d symbols in a file: read less at once", in.table.Name, table.MaxRows, maxSymbols)
	}
	return in.current.add(in.store, bar, from)
}

func (in *intake) run(spelling string, l *layout) *run {
	if known := in.runs[spelling]; known != nil {
		return known
	}
	spelling = strings.Clone(spelling) // a cell keeps the text around it in memory
	next := &run{name: in.table.Name, market: marketOf(in.table.Name + " " + spelling)}
	symbol := cmp.Or(ReadSymbol(spelling), l.symbol)
	in.runs[spelling], in.reading.runs[symbol] = next, append(in.reading.runs[symbol], next)
	return next
}

var errNoPrices, errNoClose = errors.New("no prices"), errors.New("close is blank")

// optional is the flag in Bar.Missing for each field that a bar may lack.
var optional = [fieldAdjustedClose]exchange.Field{
	fieldVolume: exchange.FieldVolume, fieldTrades: exchange.FieldTrades, fieldTakerBuyVolume: exchange.FieldTakerBuyVolume,
}

const (
	maxSymbols  = 10_000 // in one file
	maxWidening = 0.02   // the share of a price by which an open or close from an auction or another feed may miss the range
)

// bar reads all of a row but its time.
func (in *intake) bar(l *layout, row table.Row) (bar exchange.Bar, err error) {
	var values [fieldAdjustedClose]float64
	for f := range fieldAdjustedClose {
		if l.columns[f] == table.NoColumn {
			bar.Missing |= optional[f]
			continue
		}
		cell := row.Cell(l.columns[f])
		value, ok := l.mark.Number(cell)
		switch {
		case ok && (value != -1 || optional[f] == 0):
			values[f] = value
		case optional[f] != 0 && (ok || cell.Blank()):
			bar.Missing |= optional[f]
			if f == fieldVolume && (ok || l.columns[f] >= len(row.Cells)) {
				in.count("took a volume that is absent or -1 as missing", row)
			}
		case l.columns[f] >= len(row.Cells):
			return bar, fmt.Errorf("only %d of %d cells", len(row.Cells), in.table.Width)
		case !slices.ContainsFunc(l.columns[:fieldVolume], func(at int) bool { return !row.Cell(at).Blank() }):
			return bar, errNoPrices
		case f == fieldClose && cell.Blank():
			return bar, errNoClose
		default:
			return bar, fmt.Errorf("%s %s is not a number", f, cell.Quote())
		}
	}
	if trades := values[fieldTrades]; trades != math.Trunc(trades) || math.Abs(trades) > 1<<53 {
		return bar, fmt.Errorf("trade count %v is not a whole number", trades)
	}
	bar.Open, bar.High, bar.Low, bar.Close = values[fieldOpen], values[fieldHigh], values[fieldLow], values[fieldClose]
	bar.Volume, bar.Trades, bar.TakerBuyVolume = values[fieldVolume], int64(values[fieldTrades]), values[fieldTakerBuyVolume]

	if bar.Validate() == nil {
		return bar, nil
	}
	high, low := max(bar.High, bar.Open, bar.Close), min(bar.Low, bar.Open, bar.Close)
	if outside := max(high-bar.High, bar.Low-low); outside <= maxWidening*low && bar.High >= bar.Low {
		bar.High, bar.Low = high, low
		if outside > 1e-14*high { // more than the rounding error of prices adjusted for dividends
			in.count("widened the high or low to take in the open and close", row)
		}
	}
	return bar, bar.Validate()
}

// badRow counts bad rows if they are being skipped, and otherwise makes them the error.
func (r *reading) badRow(rows int, err error) error {
	if !r.options.SkipBadRows {
		return fmt.Errorf("%w (correct it, or pass --skip-bad-rows)", err)
	}
	r.summary.BadRows += rows
	r.warn("bad row", "%v", err)
	return nil
}
