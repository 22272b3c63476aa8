package report

import (
	"cmp"
	"context"

	"gptui/journal"
)

// folded are the types of record that a Summary reads.
const folded = journal.Starts | journal.Listings | journal.Bars | journal.Quotes | journal.Commands | journal.Fits |
	journal.Forecasts | journal.Decisions | journal.Outcomes | journal.Fills | journal.Equities

// OfJournal reports on a span of a journal, as far as it has been written.
func OfJournal(ctx context.Context, reader *journal.Reader, span Span) (Result, error) {
	last, err := reader.Last()
	if err != nil {
		return Result{}, err
	}
	summary := NewSummary(reader.Header(), span)
	for entry, err := range reader.Range(0, last, journal.Filter{Types: folded, Light: true}) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Result{}, err
		}
		summary.Add(entry.Record)
	}
	return summary.Result()
}
