// Package signals reads directions that were decided outside gptui, from a table of time, symbol and side.
package signals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/table"
)

// Signal is the side to hold in a symbol, from the time that it became known.
type Signal struct {
	Time   exchange.Time
	Symbol string
	Side   int // 1 long, -1 short, 0 flat
}

var sideWords = map[string]int{
	"long": 1, "buy": 1, "short": -1, "sell": -1, "flat": 0, "exit": 0, "close": 0, "neutral": 0, "cash": 0,
}

// ParseSide reads long, short or flat; buy or sell; exit, close, neutral or cash; or 1, -1 or 0.
func ParseSide(word string) (int, error) {
	spelling := strings.ToLower(strings.TrimSpace(word))
	if side, ok := sideWords[spelling]; ok {
		return side, nil
	}
	if number, ok := table.AnyNumber(table.TextCell(spelling)); ok && (number == 1 || number == -1 || number == 0) {
		return int(number), nil
	}
	return 0, fmt.Errorf("side %.40q is not long, short or flat, nor 1, -1 or 0", word)
}

// Read returns the signals in a file or folder, by time and then symbol, with each once.
// The warnings are set even on failure.
func Read(ctx context.Context, path string, options table.Options) (all []Signal, warnings []string, err error) {
	var r reading
	walker := table.Walker{Options: options, Visit: r.readTable, Skip: func(err error) { r.warn("skipped %v", err) }}
	err = walker.Walk(ctx, path)
	if errors.Is(err, table.ErrNoTable) || err == nil && len(r.rows) == 0 {
		err = fmt.Errorf("no signals in %s: it needs rows of time, symbol and side, such as 2024-01-31T14:00:00Z,BTCUSDT,long", path)
	}
	if err == nil {
		all, err = r.inOrder()
	}
	return all, r.warnings, err
}

type reading struct {
	rows     []row
	warnings []string
}

type row struct {
	Signal
	table *table.Table
	line  int
}

func (r *reading) warn(format string, values ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, values...))
}

func (r *reading) readTable(t *table.Table) error {
	l, err := findLayout(t)
	if err != nil {
		return err
	}
	symbols := map[string]string{} // by spelling
	var failed error
	err = t.Rows(func(cells table.Row) bool {
		if cells.Err == nil && l.side < len(cells.Cells) && cells.Cell(l.side).Blank() {
			t.Note("passed over the rows with no side")
			return true
		}
		signal, err := l.read(cells, symbols)
		if err == nil && len(r.rows) == table.MaxRows {
			err = fmt.Errorf("past the limit of %d signals", table.MaxRows)
		}
		if err != nil {
			failed = fmt.Errorf("%s: %w", t.Place(cells.Line), err)
			return false
		}
		r.rows = append(r.rows, row{signal, t, cells.Line})
		return true
	})
	for _, cells := range t.TextRows() { // a signal whose time is damaged has no number left to tell it by
		if _, notSide := ParseSide(cells.Cell(l.side).String()); notSide == nil && failed == nil {
			failed = fmt.Errorf("%s: time %s is not a date or a Unix time", t.Place(cells.Line), cells.Cell(l.dates).Quote())
		}
	}
	for _, note := range t.Notes {
		r.warn("%s: %s", t.Name, note)
	}
	return errors.Join(err, failed)
}

func (l *layout) read(cells table.Row, symbols map[string]string) (Signal, error) {
	if cells.Err != nil {
		return Signal{}, cells.Err
	}
	if l.side >= len(cells.Cells) {
		return Signal{}, errors.New("the row ends before its side")
	}
	_, millis, err := l.times.Instants(cells) // of a time that the clocks showed twice, the later
	if err != nil {
		return Signal{}, err
	}
	spelling := cells.Cell(l.symbol).String()
	if _, known := symbols[spelling]; !known {
		symbols[spelling] = candles.ReadSymbol(spelling)
	}
	if symbols[spelling] == "" {
		return Signal{}, errors.New("the symbol is blank")
	}
	side, err := ParseSide(cells.Cell(l.side).String())
	return Signal{Time: exchange.Time(millis), Symbol: symbols[spelling], Side: side}, err
}

func (r *reading) inOrder() ([]Signal, error) {
	compare := func(a, b row) int { return cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.Symbol, b.Symbol)) }
	slices.SortFunc(r.rows, func(a, b row) int { return cmp.Or(compare(a, b), a.line-b.line) })
	all := make([]Signal, 0, len(r.rows))
	for at, next := range r.rows {
		if at == 0 || compare(r.rows[at-1], next) != 0 {
			all = append(all, next.Signal)
		} else if before := r.rows[at-1]; before.Side != next.Side {
			return nil, fmt.Errorf("%s and %s give %s different sides at %s: keep the one to hold from then on",
				before.table.Place(before.line), next.table.Place(next.line), next.Symbol, next.Time)
		}
	}
	return all, nil
}
