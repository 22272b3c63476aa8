package backtest

import (
	"cmp"
	"errors"

	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// HistoryOfJournal walks a journal's bars again, with its funding and the operator's commands.
// Bars that were not live start no trade.
func HistoryOfJournal(reader *journal.Reader) (History, error) {
	last, err := reader.Last()
	if err != nil {
		return History{}, err
	}
	symbols, err := reader.Symbols()
	if err != nil {
		return History{}, err
	}
	history := History{Interval: reader.Header().Interval}
	for _, symbol := range symbols {
		series, err := seriesOf(reader, symbol, last)
		if err != nil {
			return History{}, err
		}
		history.Series = append(history.Series, series)
	}
	cues, err := history.cuesOf(reader, last)
	return history.withCues(cues), err
}

func seriesOf(reader *journal.Reader, symbol string, last journal.Seq) (series Series, err error) {
	series.Bars = func(yield func(record.Bar, error) bool) {
		for entry, err := range reader.Range(0, last, journal.Filter{Types: journal.Bars, Symbol: symbol}) {
			bar, _ := entry.Record.(record.Bar)
			if !yield(bar, err) {
				return
			}
		}
	}
	for bar, err := range series.Bars {
		if err != nil {
			return series, err
		}
		if series.Count++; series.Count == 1 {
			series.First = bar.OpenTime
		}
	}
	for entry, err := range reader.Range(0, last, journal.Filter{Types: journal.Listings | journal.Boundaries | journal.Histories, Symbol: symbol}) {
		switch r := entry.Record.(type) {
		case record.Listing:
			series.Market = r.Market
		case record.Boundary:
			series.WarmUpEnds = cmp.Or(series.WarmUpEnds, r.Time)
		case record.History:
			series.Longer = append(series.Longer, r)
		default:
			return series, err
		}
	}
	return series, nil
}

// ErrSplit refuses a journal whose bars are in two units.
var ErrSplit = errors.New("a symbol in this journal was split: export its bars, and backtest those with --split")

func (h History) cuesOf(reader *journal.Reader, last journal.Seq) (cues []Cue, err error) {
	working := map[risk.OrderID]*record.Order{}
	for entry, err := range reader.Range(0, last, journal.Filter{Types: journal.Commands | journal.Orders | journal.Fundings | journal.FineBars}) {
		switch r := entry.Record.(type) {
		case record.Order:
			if working[r.ID] = &r; !r.Status.Works() {
				delete(working, r.ID)
			}
		case record.Funding:
			cues = append(cues, h.fundingCue(r))
		case record.FineBar:
			cues = append(cues, Cue{At: h.Interval.Floor(r.OpenTime) + h.Interval.Span(1) - 1, Input: r})
		case record.Command:
			switch {
			case r.Action == record.ActionSplit && r.NewPerOld != 1:
				return nil, ErrSplit
			case r.Action != record.ActionQuit && (r.Order == 0 || working[r.Order] != nil):
				cues = append(cues, Cue{At: r.Time, Input: r, Order: working[r.Order]})
			}
		default:
			return nil, err
		}
	}
	return cues, nil
}
