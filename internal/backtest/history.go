package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"gptui/exchange"
	"gptui/journal"
	"gptui/journal/record"
)

// History is what a backtest walks through. The books count in the quote asset of its first series.
type History struct {
	Interval exchange.Interval
	Series   []Series
}

// Series is one symbol's part of a History.
type Series struct {
	Market exchange.Market
	// Bars are in order. They may be ranged over more than once, and beside another series'.
	Bars iter.Seq2[record.Bar, error]
}

// HistoryOfCandles takes series from candle files. Files hold no trading rules, so none apply.
func HistoryOfCandles(all []exchange.Series) (History, error) {
	if len(all) == 0 || len(all) > exchange.MaxSymbols {
		return History{}, fmt.Errorf("a backtest takes 1 to %d symbols, not %d", exchange.MaxSymbols, len(all))
	}
	history := History{Interval: all[0].Interval}
	for _, series := range all {
		if series.Interval != history.Interval {
			return History{}, fmt.Errorf("%s has %s bars but %s has %s bars: run them apart, or resample with --interval",
				all[0].Symbol, history.Interval, series.Symbol, series.Interval)
		}
		history.Series = append(history.Series, Series{Market: exchange.GuessMarket(series.Symbol), Bars: liveBars(series)})
	}
	if history.Interval <= 0 {
		return History{}, errors.New("too few bars to tell their interval")
	}
	putCommonCurrencyFirst(history.Series)
	return history, nil
}

func liveBars(series exchange.Series) iter.Seq2[record.Bar, error] {
	return func(yield func(record.Bar, error) bool) {
		for _, bar := range series.Bars {
			if !yield(record.Bar{Symbol: series.Symbol, Phase: record.PhaseLive, Bar: bar}, nil) {
				return
			}
		}
	}
}

// putCommonCurrencyFirst has the books count in the quote asset of the most symbols, so that
// neither a name nor the order of the files decides which of them trade.
func putCommonCurrencyFirst(all []Series) {
	count := map[string]int{}
	for _, series := range all {
		if quote := series.Market.QuoteAsset; quote != "" {
			count[quote]++
		}
	}
	slices.SortStableFunc(all, func(a, b Series) int {
		x, y := a.Market.QuoteAsset, b.Market.QuoteAsset
		return cmp.Or(count[y]-count[x], exchange.CompareCurrencies(x, y))
	})
}

// HistoryOfJournal walks a journal's bars again. Those that were not live start no trade.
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
		listing, err := reader.Latest(journal.Listings, symbol, journal.End)
		if err != nil {
			return History{}, err
		}
		bars := func(yield func(record.Bar, error) bool) {
			for entry, err := range reader.Range(0, last, journal.Filter{Types: journal.Bars, Symbol: symbol}) {
				bar, _ := entry.Record.(record.Bar)
				if !yield(bar, err) {
					return
				}
			}
		}
		history.Series = append(history.Series, Series{Market: listing.Record.(record.Listing).Market, Bars: bars})
	}
	return history, nil
}

// Between returns the history with only the bars that open in [from, to) live, and the one whose forecast
// trades the first of them. Earlier bars warm the models up. Zero is no bound.
func (h History) Between(from, to exchange.Time) History {
	h.Series = slices.Clone(h.Series)
	for i, series := range h.Series {
		h.Series[i].Bars = func(yield func(record.Bar, error) bool) {
			for bar, err := range series.Bars {
				if from != 0 && bar.OpenTime+h.Interval.Span(1) < from {
					bar.Phase = record.PhaseWarmUp
				}
				if err == nil && to != 0 && bar.OpenTime >= to || !yield(bar, err) {
					return
				}
			}
		}
	}
	return h
}

// Count is the number of bars in all the series.
func (h History) Count() (bars int, err error) {
	for _, series := range h.Series {
		for _, err := range series.Bars {
			if err != nil {
				return 0, err
			}
			bars++
		}
	}
	return bars, nil
}

func (h History) firstOpen() (exchange.Time, error) {
	var opens []exchange.Time
	for _, series := range h.Series {
		for bar, err := range series.Bars {
			if err != nil {
				return 0, err
			}
			opens = append(opens, bar.OpenTime)
			break
		}
	}
	if opens == nil {
		return 0, errNoBars
	}
	return slices.Min(opens), nil
}
