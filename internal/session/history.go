package session

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"gptui/exchange"
	"gptui/journal"
)

// History is what a backtest walks through.
type History struct {
	Interval exchange.Interval
	Markets  []exchange.Market
	// Bars has each symbol's bars in order. It may be ranged over more than once.
	Bars iter.Seq2[journal.Bar, error]
	// LastBars has the open time of each symbol's last bar.
	LastBars map[string]exchange.Time
}

// HistoryOfSeries merges candle series by time. Files hold no trading rules, so none apply.
func HistoryOfSeries(all []exchange.Series) (History, error) {
	if len(all) == 0 || len(all) > exchange.MaxSymbols {
		return History{}, fmt.Errorf("a backtest takes 1 to %d symbols, not %d", exchange.MaxSymbols, len(all))
	}
	history := History{Interval: all[0].Interval, Bars: merged(all), LastBars: map[string]exchange.Time{}}
	for _, series := range all {
		if series.Interval != history.Interval {
			return History{}, fmt.Errorf("%s has %s bars but %s has %s bars: run them apart, or resample with --interval",
				all[0].Symbol, history.Interval, series.Symbol, series.Interval)
		}
		history.Markets = append(history.Markets, exchange.GuessMarket(series.Symbol))
		if n := len(series.Bars); n > 0 {
			history.LastBars[series.Symbol] = series.Bars[n-1].OpenTime
		}
	}
	if history.Interval <= 0 {
		return History{}, errors.New("too few bars to tell their interval")
	}
	return history, nil
}

func merged(all []exchange.Series) iter.Seq2[journal.Bar, error] {
	return func(yield func(journal.Bar, error) bool) {
		rest := slices.Clone(all)
		for {
			var next *exchange.Series
			for i := range rest {
				if s := &rest[i]; len(s.Bars) > 0 && (next == nil || s.Bars[0].OpenTime < next.Bars[0].OpenTime) {
					next = s
				}
			}
			if next == nil || !yield(journal.Bar{Symbol: next.Symbol, Phase: journal.PhaseLive, Bar: next.Bars[0]}, nil) {
				return
			}
			next.Bars = next.Bars[1:]
		}
	}
}

// HistoryOfJournal walks a journal's bars again. Those that were not live do not trade.
func HistoryOfJournal(reader *journal.Reader) (History, error) {
	last, err := reader.Last()
	if err != nil {
		return History{}, err
	}
	symbols, err := reader.Symbols()
	if err != nil {
		return History{}, err
	}
	history := History{Interval: reader.Header().Interval, LastBars: map[string]exchange.Time{}}
	for _, symbol := range symbols {
		listing, err := reader.Latest(journal.Listings, symbol, last)
		if err != nil {
			return History{}, err
		}
		history.Markets = append(history.Markets, listing.Record.(journal.Listing).Market)
		latest, err := reader.Latest(journal.Bars, symbol, last)
		if err != nil {
			return History{}, err
		}
		if bar, found := latest.Record.(journal.Bar); found {
			history.LastBars[symbol] = bar.OpenTime
		}
	}
	history.Bars = func(yield func(journal.Bar, error) bool) {
		for entry, err := range reader.Range(0, last, journal.Filter{Types: journal.Bars}) {
			bar, _ := entry.Record.(journal.Bar)
			if !yield(bar, err) {
				return
			}
		}
	}
	return history, nil
}
