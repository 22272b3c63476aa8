package exchange

import "strconv"

// Aggregator builds longer bars from shorter ones as they come. The longer bars open where
// To.Floor says. A period with no part stays a gap, and one that lacks some is built from the
// rest, so start at a time that To.Floor gives if the first bar must be whole.
type Aggregator struct {
	From, To Interval // To is a multiple of From

	forming Bar
	begun   bool
}

// Add takes the next shorter bar and appends to closed the longer bars that it completes: its
// own if it is the last part, and before that the previous one if its last part never came.
func (a *Aggregator) Add(closed []Bar, part Bar) []Bar {
	opens := a.To.Floor(part.OpenTime)
	if opens != a.forming.OpenTime {
		closed = a.Flush(closed)
	}
	if a.begun {
		a.forming = a.forming.Extend(part)
	} else {
		a.forming, a.begun = part, true
		a.forming.OpenTime = opens
	}
	if part.OpenTime+a.From.Span(1) >= opens+a.To.Span(1) {
		closed = a.Flush(closed)
	}
	return closed
}

// Forming returns the longer bar so far. It reports false between bars.
func (a *Aggregator) Forming() (Bar, bool) { return a.forming, a.begun }

// Flush appends the forming bar, if there is one, to closed.
func (a *Aggregator) Flush(closed []Bar) []Bar {
	if !a.begun {
		return closed
	}
	bar := a.forming
	bar.Volume, bar.TakerBuyVolume = tidySum(bar.Volume), tidySum(bar.TakerBuyVolume)
	a.forming, a.begun = Bar{}, false
	return append(closed, bar)
}

// Aggregate builds longer bars from all of parts, the last one included though it may lack its end.
// If the intervals are equal it returns parts.
func Aggregate(parts []Bar, from, to Interval) []Bar {
	if from == to {
		return parts
	}
	var bars []Bar
	aggregator := Aggregator{From: from, To: to}
	for _, part := range parts {
		bars = aggregator.Add(bars, part)
	}
	return aggregator.Flush(bars)
}

// Extend returns b with the bar that follows it added on. A sum with a missing term is missing.
func (b Bar) Extend(next Bar) Bar {
	b.High, b.Low, b.Close = max(b.High, next.High), min(b.Low, next.Low), next.Close
	b.Volume += next.Volume
	b.TakerBuyVolume += next.TakerBuyVolume
	b.Trades += next.Trades
	return b.Without(next.Missing)
}

// Without returns b as a source that lacks the given fields would have it.
func (b Bar) Without(fields Field) Bar {
	b.Missing |= fields
	if !b.Has(FieldVolume) {
		b.Volume = 0
	}
	if !b.Has(FieldTakerBuyVolume) {
		b.TakerBuyVolume = 0
	}
	if !b.Has(FieldTrades) {
		b.Trades = 0
	}
	return b
}

// tidySum drops the rounding error that would print 0.1 + 0.2 as 0.30000000000000004.
func tidySum(sum float64) float64 {
	var digits [24]byte
	tidy, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], sum, 'e', 13, 64)), 64)
	return tidy
}
