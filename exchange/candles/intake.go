package candles

import (
	"cmp"
	"errors"
	"fmt"

	"gptui/exchange"
	"gptui/internal/table"
)

// readTable adds the bars of one table to the runs.
func (r *reading) readTable(t *table.Table) error {
	layouts, err := findLayouts(t)
	if err != nil {
		return err
	}
	r.summary.Files++
	r.places = append(r.places, t.Place(0))
	in := intake{reading: r, table: t, runs: map[string]*run{}}
	var failed error
	err = t.Rows(func(row table.Row) bool {
		for at := 0; at < len(layouts) && failed == nil; at++ {
			failed = in.add(&layouts[at], row)
		}
		return failed == nil
	})
	for _, note := range t.Notes {
		r.warnings.add(note, t.Name+": "+note)
	}
	return errors.Join(err, failed)
}

// intake sorts one table's bars into a run for each symbol.
type intake struct {
	*reading
	table    *table.Table
	runs     map[string]*run // by the symbol's spelling in the table
	spelling string          // of the last row's symbol
	current  *run
}

func (in *intake) add(l *layout, row table.Row) error {
	bar, err := l.bar(row)
	if errors.Is(err, errNoPrices) {
		in.table.Note("left out rows that have a time but no prices")
		return nil
	} else if err != nil {
		return in.badRow(fmt.Errorf("%s: %w", in.table.Place(row.Line), err))
	}
	if spelling := cmp.Or(row.Cell(l.columns[fieldSymbol]).String(), l.symbol); in.current == nil || spelling != in.spelling {
		in.spelling, in.current = spelling, in.run(spelling, l)
	}
	in.current.bars = append(in.current.bars, bar)
	in.current.origins = append(in.current.origins, origin{int32(len(in.places) - 1), int32(row.Line)})
	if in.bars++; in.bars > maxBars || len(in.runs) > maxSymbols {
		return fmt.Errorf("%s: past the limit of %d bars in all or %d symbols in a file: read less at once", in.table.Name, maxBars, maxSymbols)
	}
	return nil
}

func (in *intake) run(spelling string, l *layout) *run {
	if known := in.runs[spelling]; known != nil {
		return known
	}
	next := &run{name: in.table.Name}
	if len(in.runs) == 0 { // nearly always the only one, so it gets room for every row
		room := in.table.RowsHint + in.table.RowsHint/16
		next.bars, next.origins = make([]exchange.Bar, 0, room), make([]origin, 0, room)
	}
	symbol := l.symbolOf(spelling)
	in.runs[spelling], in.reading.runs[symbol] = next, append(in.reading.runs[symbol], next)
	return next
}

// badRow counts a bad row if they are being skipped, and otherwise makes it the error.
func (r *reading) badRow(err error) error {
	if !r.options.SkipBadRows {
		return fmt.Errorf("%w (correct it, or pass --skip-bad-rows)", err)
	}
	r.summary.BadRows++
	r.warnings.add("bad row", err.Error())
	return nil
}
