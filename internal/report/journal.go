package report

import (
	"context"

	"gptui/journal"
	"gptui/journal/record"
)

// The types of record that a Fold needs from the whole session, and from the span alone.
const (
	accounting = journal.Starts | journal.Listings | journal.Bars | journal.FineBars | journal.Quotes | journal.Commands | journal.Fits |
		journal.Closes | journal.Statuses | journal.Orders | journal.Fills | journal.Positions | journal.Equities | journal.Events |
		journal.Fundings | journal.Payments
	scoring = journal.Forecasts | journal.Decisions | journal.Outcomes
)

// OfJournal is ReviewJournal of the usual books.
func OfJournal(ctx context.Context, reader *journal.Reader, span Span) (Result, error) {
	return ReviewJournal(ctx, reader, span, "")
}

// ReviewJournal reports on a span of a journal, as far as it has been written; for book, see Fold.Result. Forecasts
// are most of a journal, so it reads only those in the span or just before it, and each symbol's first live one.
func ReviewJournal(ctx context.Context, reader *journal.Reader, span Span, book string) (Result, error) {
	last, err := reader.Last()
	if err != nil {
		return Result{}, err
	}
	fold, step := NewFold(reader.Header(), span), reader.Header().Interval.Span(1)
	after, wanted := journal.Seq(0), accounting
	for reading := journal.Types(0); reading != wanted; {
		reading = wanted
		for entry, err := range reader.Range(after, last, journal.Filter{Types: reading, Light: true}) {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return Result{}, err
			}
			fold.Add(entry.Record)
			if bar, ok := entry.Record.(record.Bar); ok {
				wanted = accounting
				if span.holds(bar.OpenTime) || span.holds(bar.OpenTime+step) || fold.awaitsForecast(&bar) {
					wanted |= scoring
				}
			}
			after = entry.Seq
			if wanted != reading {
				break
			}
		}
	}
	return fold.Result(book)
}

func (s *Fold) awaitsForecast(bar *record.Bar) bool {
	return bar.Phase == record.PhaseLive && !s.symbol(bar.Symbol).tradable && !s.span.endsBy(bar.OpenTime)
}
