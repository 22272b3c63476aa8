package view

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/trades"
	"gptui/journal"
	"gptui/journal/record"
)

const (
	// KeepCandles is how many longer bars a chart can show.
	KeepCandles = 240
	// mostBarsRead bounds the wait for them.
	mostBarsRead = 100_000
)

// Timeframe is a symbol's bars at a length that is a multiple of the session's.
type Timeframe struct {
	Symbol   string
	Interval exchange.Interval
}

// Candles are a Timeframe's latest bars, oldest first. The last may be unfinished.
type Candles struct {
	Timeframe
	Bars []exchange.Bar
}

// Add takes in a later bar of a length that divides the candles' own.
func (c *Candles) Add(bar exchange.Bar) {
	bar.OpenTime = c.Interval.Floor(bar.OpenTime)
	if len(c.Bars) == 0 || c.Bars[len(c.Bars)-1].OpenTime < bar.OpenTime {
		c.Bars = keep(c.Bars, bar, KeepCandles)
		return
	}
	c.Bars[len(c.Bars)-1] = c.Bars[len(c.Bars)-1].Extend(bar)
}

// readCandles builds a timeframe from the session's bars, and from the venue's longer ones before those.
func readCandles(r *journal.Reader, at journal.Seq, frame Timeframe) (*Candles, error) {
	c, session := &Candles{Timeframe: frame}, r.Header().Interval
	now, found, err := newestBar(r, frame.Symbol, at)
	if err != nil || !found {
		return c, err
	}
	histories, err := r.Histories(frame.Symbol, at)
	if err != nil {
		return nil, err
	}
	from := frame.Interval.Floor(now) - frame.Interval.Span(KeepCandles-1)
	for _, history := range slices.Backward(histories) {
		if frame.Interval%history.Interval == 0 && len(history.Bars) > 0 {
			for _, bar := range history.Bars {
				if bar.OpenTime >= from && bar.OpenTime+history.Interval.Span(1) <= now+session.Span(1) {
					c.Add(bar)
					from = bar.OpenTime + history.Interval.Span(1)
				}
			}
			break
		}
	}
	if earliest := frame.Interval.Floor(now - session.Span(mostBarsRead)); from < earliest {
		from, c.Bars = earliest, nil
	}
	before, err := barAt(r, frame.Symbol, from)
	if err != nil {
		return nil, err
	}
	for entry, err := range r.Range(before.Seq-1, at, journal.Filter{Types: journal.Bars, Symbol: frame.Symbol}) {
		if err != nil {
			return nil, err
		}
		if bar := entry.Record.(record.Bar); bar.OpenTime >= from {
			c.Add(bar.Bar)
		}
	}
	return c, nil
}

// newestBar is the open time of a symbol's last bar as of a record.
func newestBar(r *journal.Reader, symbol string, at journal.Seq) (open exchange.Time, found bool, err error) {
	entry, err := r.Latest(journal.Bars, symbol, at)
	bar, found := entry.Record.(record.Bar)
	return bar.OpenTime, found, err
}

// barAt finds a symbol's bar that holds a time, or the nearest before it, or else its first.
func barAt(r *journal.Reader, symbol string, t exchange.Time) (journal.Entry, error) {
	end, err := r.BarEnd(symbol, t)
	if err != nil {
		return journal.Entry{}, err
	}
	return r.Latest(journal.Bars, symbol, end)
}

// readDayAgo finds, for each symbol that has a bar among entries, its close a day before the newest.
// It is zero if the journal does not go back that far.
func readDayAgo(r *journal.Reader, entries []journal.Entry) (map[string]float64, error) {
	newest := map[string]journal.Entry{}
	for _, entry := range entries {
		if bar, isBar := entry.Record.(record.Bar); isBar {
			newest[bar.Symbol] = entry
		}
	}
	closes := map[string]float64{}
	for symbol, last := range newest {
		then := last.Record.(record.Bar).OpenTime - exchange.Day.Span(1)
		entry, err := barAt(r, symbol, then)
		if err != nil {
			return nil, err
		}
		closes[symbol] = 0
		if bar, found := entry.Record.(record.Bar); found && bar.OpenTime <= then {
			newPerOld, err := splitBetween(r, symbol, entry.Seq, last.Seq)
			if err != nil {
				return nil, err
			}
			closes[symbol] = bar.Close / newPerOld
		}
	}
	return closes, nil
}

// splitBetween is how many units each of a symbol's has become between two records.
func splitBetween(r *journal.Reader, symbol string, after, through journal.Seq) (newPerOld float64, err error) {
	commands, err := collect(r, after, through, journal.Filter{Types: journal.Commands, Symbol: symbol})
	newPerOld = 1
	for _, entry := range commands {
		command := entry.Record.(record.Command)
		if ratio, splits := trades.SplitOf(&command); splits {
			newPerOld *= ratio
		}
	}
	return newPerOld, err
}
