package view

import (
	"slices"

	"gptui/exchange"
	"gptui/internal/trades"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// Curves are samples of a whole session up to Seq.
type Curves struct {
	Seq journal.Seq
	// Net is each book's result as a share of its capital, and Drawdown its distance from its peak.
	Net, Drawdown map[string]Curve
	// Hold is what trades.BuyAndHold has made.
	Hold Curve
	// Tallies are Symbol's running scores, oldest first.
	Tallies []record.Tally
	Symbol  string
}

// Curve is a value that holds from each point's time until the next. It is zero before the first.
type Curve []Point

// Point is one sample of a Curve.
type Point struct {
	Time  exchange.Time
	Value float64
}

func readCurves(r *journal.Reader, at journal.Seq, symbol string) (*Curves, error) {
	entries, err := r.Curves(at, symbol)
	c := &Curves{Seq: at, Symbol: symbol, Net: map[string]Curve{}, Drawdown: map[string]Curve{}}
	var hold trades.BuyAndHold
	for _, entry := range entries {
		hold.Add(entry.Record)
		switch rec := entry.Record.(type) {
		case record.Equity:
			if rec.Interim {
				continue
			}
			share := rec.Net().Float() / rec.Capital.Float()
			c.Net[rec.Book] = append(c.Net[rec.Book], Point{rec.Time, share})
			c.Drawdown[rec.Book] = append(c.Drawdown[rec.Book], Point{rec.Time, -rec.UnderPeak()})
		case record.Bar:
			c.Hold = append(c.Hold, Point{rec.OpenTime + r.Header().Interval.Span(1), hold.Gain()})
		case record.Tally:
			c.Tallies = append(c.Tallies, rec)
		}
	}
	symbols := float64(max(len(hold.Symbols()), 1))
	for i := range c.Hold {
		c.Hold[i].Value /= symbols
	}
	return c, err
}

// Sample returns the curve's values at n even steps between two times, both included.
func (c Curve) Sample(from, to exchange.Time, n int) []float64 {
	values, value := make([]float64, n), 0.0
	for i := range values {
		at := to - (to-from)*exchange.Time(n-1-i)/exchange.Time(max(n-1, 1))
		for len(c) > 0 && c[0].Time <= at {
			value, c = c[0].Value, c[1:]
		}
		values[i] = value
	}
	return values
}

// Period scores a stretch of a symbol's bars.
type Period struct {
	Until exchange.Time
	calibration.Tally
}

// Periods cuts a symbol's past into at most n stretches.
func (c Curves) Periods(symbol string, n int) []Period {
	if symbol != c.Symbol {
		return nil
	}
	// The first may hold a handful of outcomes, and would set the scale of a plot.
	tallies := slices.DeleteFunc(slices.Clone(c.Tallies), func(t record.Tally) bool { return t.All.Model.Count < calibration.MinBars })
	periods := make([]Period, max(min(n, len(tallies)), 0))
	var before calibration.Tally
	for i := range periods {
		tally := tallies[(i+1)*len(tallies)/len(periods)-1]
		periods[i], before = Period{tally.Time, tally.All.Minus(before)}, tally.All
	}
	return periods
}
