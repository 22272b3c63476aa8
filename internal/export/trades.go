package export

import (
	"bufio"
	"io"

	"gptui/internal/trades"
	"gptui/journal"
	"gptui/journal/record"
)

// roundTrips can only be copied from a journal, since a trade's notes may come after it.
var roundTrips = Table{
	"trades",
	journal.Listings | journal.Closes | journal.Bars | journal.FineBars | journal.Quotes | journal.Commands | journal.Orders | journal.Fills | journal.Positions | journal.Payments,
	newTradeWriter,
}

const tradeHeader = "book,symbol,side,entry_time,entry_price,exit_time,exit_price,quantity,net,reason," +
	"entry_reason,costs,funding,return,r,worst,best,stop,note"

// tradeWriter writes each trade as it closes, and at the end those that are open.
type tradeWriter struct {
	*bufio.Writer
	session
	fold *trades.Fold
}

func newTradeWriter(w io.Writer, s session) Writer {
	return tradeWriter{start(w, tradeHeader), s, trades.NewFold(s.interval)}
}

func (w tradeWriter) Write(rec record.Record) (err error) {
	w.fold.Add(rec, func(t trades.Trade) { err = w.row(&t) })
	return err
}

func (w tradeWriter) finish() {
	write := func(t trades.Trade) { _ = w.row(&t) } // the writer's Flush reports a failure
	w.fold.Flush(write)
	for _, t := range w.fold.Open() {
		write(t)
	}
}

func (w tradeWriter) row(t *trades.Trade) error {
	l := line(w.AvailableBuffer()).text(t.Book, t.Symbol, string(t.Side)).time(t.EntryTime).floats(t.EntryPrice)
	if t.IsOpen() {
		l = l.text("", "").decimals(t.Quantity, t.Net).text("open")
	} else {
		l = l.time(t.ExitTime).floats(t.ExitPrice).decimals(t.Quantity, t.Net).text(string(t.ExitReason))
	}
	return l.text(string(t.EntryReason)).decimals(t.Costs, t.Funding).floats(t.Return()).optional(t.R()).floats(t.Worst, t.Best).
		optional(t.Stop, t.Stop > 0).text(w.notes.On(t, w.interval)).end(w.Writer)
}
