// Package export writes journal records as CSV, from a journal or straight from the engine.
package export

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/trades"
	"gptui/journal"
	"gptui/journal/record"
)

// Table is one of the CSV files that records can become.
type Table struct {
	Name  string
	types journal.Types
	open  func(io.Writer, session) Writer
}

// session is what a table may need to know before its first record.
type session struct {
	interval exchange.Interval
	notes    trades.Notes
}

// The tables.
var (
	Bars      = Table{"bars", journal.Bars, func(w io.Writer, _ session) Writer { return barWriter{candles.NewWriter(w)} }}
	Forecasts = Table{"forecasts", journal.Forecasts | journal.Decisions, newForecastWriter}
	Orders    = Table{"orders", journal.Orders, plain(orderHeader, orderCells)}
	Fills     = Table{"fills", journal.Fills, plain(fillHeader, fillCells)}
	Funding   = Table{"funding", journal.Payments, plain(fundingHeader, fundingCells)}
	Equity    = Table{"equity", journal.Equities, plain(equityHeader, equityCells)}
	Events    = Table{"events", journal.Events, plain(eventHeader, eventCells)}

	tables = []Table{Bars, Forecasts, Orders, Fills, roundTrips, Funding, Equity, Events}
)

// Names lists the tables, for a message or for help.
func Names() []string {
	var names []string
	for _, t := range tables {
		names = append(names, t.Name)
	}
	return names
}

// Named returns the table with one of Names.
func Named(name string) (Table, error) {
	for _, t := range tables {
		if t.Name == name {
			return t, nil
		}
	}
	return Table{}, fmt.Errorf("unknown table %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Writer turns records, given in sequence, into rows. It ignores those of other tables.
type Writer interface {
	Write(record.Record) error
	Flush() error
}

// NewWriter starts the table with its header. The caller must Flush.
func (t Table) NewWriter(w io.Writer) Writer { return t.open(w, session{}) }

// Copy writes the table from a journal: all of it, or what concerns one symbol.
func (t Table) Copy(ctx context.Context, w io.Writer, from *journal.Reader, symbol string) error {
	each := func(types journal.Types, visit func(record.Record) error) error {
		for entry, err := range from.Range(0, journal.End, journal.Filter{Types: types, Symbol: symbol, Light: true}) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := visit(entry.Record); err != nil {
				return err
			}
		}
		return nil
	}
	known := session{interval: from.Header().Interval}
	err := each(journal.Commands, func(rec record.Record) error {
		known.notes.Add(rec.(record.Command))
		return nil
	})
	if err != nil {
		return err
	}
	out := t.open(w, known)
	if err := each(t.types, out.Write); err != nil {
		_ = out.Flush() // so that the output ends on a whole row
		return err
	}
	if last, ok := out.(finisher); ok {
		last.finish()
	}
	return out.Flush()
}

// finisher is a Writer with rows that are known only after the last record.
type finisher interface{ finish() }

type barWriter struct{ *candles.Writer }

func (w barWriter) Write(rec record.Record) error {
	if bar, ok := rec.(record.Bar); ok {
		return w.Writer.Write(bar.Symbol, bar.Bar)
	}
	return nil
}

// plainWriter writes a row for each record of one type.
type plainWriter[R record.Record] struct {
	*bufio.Writer
	cells func(line, R) line
}

func plain[R record.Record](header string, cells func(line, R) line) func(io.Writer, session) Writer {
	return func(w io.Writer, _ session) Writer { return plainWriter[R]{start(w, header), cells} }
}

func (w plainWriter[R]) Write(rec record.Record) error {
	if r, ok := rec.(R); ok {
		return w.cells(w.AvailableBuffer(), r).end(w.Writer)
	}
	return nil
}
