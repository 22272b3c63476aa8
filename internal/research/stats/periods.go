package stats

// maxPeriods bounds the memory of Periods.
const maxPeriods = 2048

// Periods sums amounts over equal runs of bars, in bounded memory: whenever there would
// be too many runs, neighbours merge. The zero value is empty.
type Periods struct {
	Sums      []float64
	doublings int
}

// Bars is the length of a period.
func (p *Periods) Bars() int { return 1 << p.doublings }

// Add books an amount to a bar, counted from zero. Bars may come in any order.
// Two Periods that reach the same last bar line up.
func (p *Periods) Add(bar int, amount float64) {
	for ; bar>>p.doublings >= maxPeriods; p.doublings++ {
		merged := make([]float64, (len(p.Sums)+1)/2)
		for i, sum := range p.Sums {
			merged[i/2] += sum
		}
		p.Sums = merged
	}
	at := bar >> p.doublings
	if missing := at + 1 - len(p.Sums); missing > 0 {
		p.Sums = append(p.Sums, make([]float64, missing)...)
	}
	p.Sums[at] += amount
}

// MinPeriods is the fewest periods that anything here is estimated from.
const MinPeriods = 30
