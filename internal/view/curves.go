package view

import (
	"gptui/exchange"
	"gptui/internal/calibration"
	"gptui/journal"
)

// Curves are samples of a whole session up to Seq.
type Curves struct {
	Seq journal.Seq
	// Net is each book's result as a share of its capital.
	Net map[string]Curve
	// Hold is what buying HoldSymbol at its first live bar has made, before costs.
	Hold       Curve
	HoldSymbol string
	// Tallies are each symbol's running scores, oldest first.
	Tallies map[string][]journal.Tally
}

// Curve is a value that holds from each point's time until the next. It is zero before the first.
type Curve []Point

// Point is one sample of a Curve.
type Point struct {
	Time  exchange.Time
	Value float64
}

func readCurves(r *journal.Reader, at journal.Seq) (*Curves, error) {
	entries, err := r.Curves(at)
	c := &Curves{Seq: at, Net: map[string]Curve{}, Tallies: map[string][]journal.Tally{}}
	var bought float64
	for _, entry := range entries {
		switch record := entry.Record.(type) {
		case journal.Equity:
			share := record.Net().InexactFloat64() / record.Capital.InexactFloat64()
			c.Net[record.Book] = append(c.Net[record.Book], Point{record.Time, share})
		case journal.Bar:
			if c.Hold == nil {
				bought, c.HoldSymbol = record.Close, record.Symbol
			}
			c.Hold = append(c.Hold, Point{record.OpenTime + r.Header().Interval.Span(1), record.Close/bought - 1})
		case journal.Tally:
			c.Tallies[record.Symbol] = append(c.Tallies[record.Symbol], record)
		}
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

// Drawdown returns how far under its peak a curve of results is, as a negative share of that peak.
func (c Curve) Drawdown() Curve {
	under, peak := make(Curve, len(c)), 0.0
	for i, point := range c {
		peak = max(peak, point.Value)
		under[i] = Point{point.Time, (1+point.Value)/(1+peak) - 1}
	}
	return under
}

// Period scores a stretch of a symbol's bars.
type Period struct {
	Until exchange.Time
	calibration.Tally
}

// Periods cuts a symbol's past into at most n stretches.
func (c Curves) Periods(symbol string, n int) []Period {
	tallies := c.Tallies[symbol]
	periods := make([]Period, max(min(n, len(tallies)), 0))
	var before calibration.Tally
	for i := range periods {
		tally := tallies[(i+1)*len(tallies)/len(periods)-1]
		periods[i], before = Period{tally.Time, tally.All.Minus(before)}, tally.All
	}
	return periods
}
