package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/strategy/signals"
	"gptui/journal/record"
)

// History is what a backtest walks through. The books count in the quote asset of its first series.
type History struct {
	Interval exchange.Interval
	Series   []Series
	Cues     []Cue // in order
}

// Series is one symbol's part of a History.
type Series struct {
	Market exchange.Market
	// Bars are in order. They may be ranged over more than once, and beside another series'.
	Bars iter.Seq2[record.Bar, error]
	// Count is how many there are at most, and First when the first opens.
	Count int
	First exchange.Time
	// WarmUpEnds is the Time of the model's Boundary. Zero is the start of the history.
	WarmUpEnds exchange.Time
	// Longer has the longer bars that a session loaded, in the order in which it did.
	Longer []record.History

	signals []signals.Signal
}

// longerBars returns the first History that the series has at an interval.
func (s Series) longerBars(interval exchange.Interval) []exchange.Bar {
	for _, history := range s.Longer {
		if history.Interval == interval {
			return history.Bars
		}
	}
	return nil
}

// candleSeries is one symbol's bars from a file, which holds no trading rules.
type candleSeries struct {
	symbol   string
	interval exchange.Interval
	count    int
	bars     iter.Seq2[exchange.Bar, error]
}

// HistoryOfCandles takes series that are in memory.
func HistoryOfCandles(all []exchange.Series) (History, error) {
	var files []candleSeries
	for _, series := range all {
		files = append(files, candleSeries{series.Symbol, series.Interval, len(series.Bars), func(yield func(exchange.Bar, error) bool) {
			for i := 0; i < len(series.Bars) && yield(series.Bars[i], nil); i++ {
			}
		}})
	}
	return historyOf(files)
}

// HistoryOfFiles streams candle files. With a time to trade from, all their earlier bars warm the models up.
func HistoryOfFiles(streams []*candles.Stream, from exchange.Time) (History, error) {
	var files []candleSeries
	for _, stream := range streams {
		warmUp := 0
		if from != 0 {
			warmUp = stream.Earlier
		}
		files = append(files, candleSeries{stream.Symbol, stream.Interval, warmUp + stream.Count, stream.Bars(warmUp)})
	}
	history, err := historyOf(files)
	for _, stream := range streams {
		if stream.Perpetual {
			history = history.AsPerpetual(stream.Symbol)
		}
	}
	if err != nil || from == 0 {
		return history, err
	}
	return history.Between(from, 0), nil
}

func historyOf(all []candleSeries) (History, error) {
	if len(all) == 0 || len(all) > exchange.MaxSymbols {
		return History{}, fmt.Errorf("a backtest takes 1 to %d symbols, not %d", exchange.MaxSymbols, len(all))
	}
	history := History{Interval: all[0].interval}
	for _, file := range all {
		if file.interval != history.Interval {
			return History{}, fmt.Errorf("%s has %s bars but %s has %s bars: run them apart, or resample with --interval",
				all[0].symbol, history.Interval, file.symbol, file.interval)
		}
		series := Series{Market: exchange.GuessMarket(file.symbol), Count: file.count, Bars: file.liveBars}
		for bar, err := range file.bars {
			if err != nil {
				return History{}, err
			}
			series.First = bar.OpenTime
			break
		}
		history.Series = append(history.Series, series)
	}
	if history.Interval <= 0 {
		return History{}, errors.New("too few bars to tell their interval")
	}
	putCommonCurrencyFirst(history.Series)
	return history, nil
}

func (c candleSeries) liveBars(yield func(record.Bar, error) bool) {
	for bar, err := range c.bars {
		if !yield(record.Bar{Symbol: c.symbol, Phase: record.PhaseLive, Bar: bar}, err) {
			return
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

// Between returns the history with only the bars that open in [from, to) live, and the one whose forecast
// trades the first of them. Earlier bars warm the models up. Zero is no bound.
func (h History) Between(from, to exchange.Time) History {
	h.Series = slices.Clone(h.Series)
	h.Cues = slices.DeleteFunc(slices.Clone(h.Cues), func(cue Cue) bool {
		_, isCommand := cue.Input.(record.Command)
		return isCommand && cue.At < from || to != 0 && cue.At >= to
	})
	for i, series := range h.Series {
		h.Series[i].Bars = func(yield func(record.Bar, error) bool) {
			// A bar before from waits here, until the next shows whether it was the last such.
			var early *record.Bar
			for bar, err := range series.Bars {
				if err == nil && to != 0 && bar.OpenTime >= to {
					break
				}
				isEarly := err == nil && from != 0 && bar.OpenTime < from
				if early != nil && isEarly {
					early.Phase = record.PhaseWarmUp
				}
				if early != nil && !yield(*early, nil) {
					return
				}
				if early = nil; isEarly {
					early = new(bar)
				} else if !yield(bar, err) {
					return
				}
			}
			if early != nil {
				yield(*early, nil)
			}
		}
	}
	return h
}

// Count is the number of bars in all the series.
func (h History) Count() (bars int) {
	for _, series := range h.Series {
		bars += series.Count
	}
	return bars
}

// Symbols names the series.
func (h History) Symbols() (symbols []string) {
	for _, series := range h.Series {
		symbols = append(symbols, series.Market.Symbol)
	}
	return symbols
}

func (h History) firstOpen() (exchange.Time, error) {
	var opens []exchange.Time
	for _, series := range h.Series {
		if series.Count > 0 {
			opens = append(opens, series.First)
		}
	}
	if opens == nil {
		return 0, errors.New("no bars to walk through")
	}
	return slices.Min(opens), nil
}
