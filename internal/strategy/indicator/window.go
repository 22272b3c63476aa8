package indicator

import "math"

// The windows here never subtract the value that leaves, so they cannot drift, and one wild value
// does no harm once it is gone. They cut the series into blocks of n, as van Herk's running
// maximum does. A window is then the end of the last block and the start of the present one. The
// starts are totalled as values arrive, and the ends all at once when a block is complete.
//
// One array serves both: before `at` it has the present block's values, and from `at` on it has
// the total from that place to the last block's end. Those are NaN until a block is complete.

func unknowns(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = unknown
	}
	return values
}

// Sum is the total of the last n values.
type Sum struct {
	block []float64
	at    int
	start float64
}

// NewSum returns a Sum of n values.
func NewSum(n int) *Sum { return &Sum{block: unknowns(n)} }

// Next adds a value.
func (s *Sum) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	s.block[s.at] = x
	s.start += x
	s.at++
	if s.at < len(s.block) {
		return s.start + s.block[s.at]
	}
	for i := len(s.block) - 2; i >= 0; i-- {
		s.block[i] += s.block[i+1]
	}
	s.at, s.start = 0, 0
	return s.block[0]
}

// Walk saves or loads the state.
func (s *Sum) Walk(c *Codec) {
	c.floats(s.block)
	c.count(&s.at, len(s.block)-1)
	c.Float(&s.start)
}

// SMA is the mean of the last n values. It sums their distances from a pivot, the last block's
// last value, which is always in the window. So the mean of equal values is exactly that value,
// and two averages do not cross by rounding in a market that stands still.
type SMA struct {
	block        []float64
	at           int
	start, pivot float64
	weight       float64 // 1/n
}

// NewSMA returns an SMA of n values.
func NewSMA(n int) *SMA { return &SMA{block: unknowns(n), weight: 1 / float64(n)} }

// Next adds a value.
func (m *SMA) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	m.block[m.at] = x
	m.start += x - m.pivot
	m.at++
	if m.at == len(m.block) {
		end := 0.0
		for i := len(m.block) - 1; i >= 0; i-- {
			end += m.block[i] - x
			m.block[i] = end
		}
		m.at, m.start, m.pivot = 0, 0, x
	}
	return m.pivot + float64((m.start+m.block[m.at])*m.weight)
}

// Walk saves or loads the state.
func (m *SMA) Walk(c *Codec) {
	c.floats(m.block)
	c.count(&m.at, len(m.block)-1)
	c.Float(&m.start)
	c.Float(&m.pivot)
}

// Stdev is the standard deviation of the last n values, dividing by n. It sums distances from a
// pivot as SMA does, so that it keeps its digits where the spread is tiny beside the level.
type Stdev struct {
	block, squares             []float64
	at                         int
	start, startSquares, pivot float64
	weight                     float64 // 1/n
}

// NewStdev returns a Stdev of n values.
func NewStdev(n int) *Stdev {
	return &Stdev{block: unknowns(n), squares: unknowns(n), weight: 1 / float64(n)}
}

// Next adds a value.
func (s *Stdev) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	s.block[s.at] = x
	s.start += x - s.pivot
	s.startSquares += square(x - s.pivot)
	s.at++
	if s.at == len(s.block) {
		end, endSquares := 0.0, 0.0
		for i := len(s.block) - 1; i >= 0; i-- {
			end += s.block[i] - x
			endSquares += square(s.block[i] - x)
			s.block[i], s.squares[i] = end, endSquares
		}
		s.at, s.start, s.startSquares, s.pivot = 0, 0, 0, x
	}
	mean := (s.start + s.block[s.at]) * s.weight
	meanSquare := float64((s.startSquares + s.squares[s.at]) * s.weight)
	return math.Sqrt(max(meanSquare-square(mean), 0))
}

// Walk saves or loads the state.
func (s *Stdev) Walk(c *Codec) {
	c.floats(s.block)
	c.floats(s.squares)
	c.count(&s.at, len(s.block)-1)
	c.Float(&s.start)
	c.Float(&s.startSquares)
	c.Float(&s.pivot)
}

func square(x float64) float64 { return float64(x * x) }

// Extreme is the highest or the lowest of the last n values.
type Extreme struct {
	block []float64
	at    int
	start float64
	sign  float64 // the lowest is the highest of the negatives
}

// NewHighest returns the Extreme that is the highest of n values.
func NewHighest(n int) *Extreme { return &Extreme{block: unknowns(n), start: math.Inf(-1), sign: 1} }

// NewLowest returns the Extreme that is the lowest of n values.
func NewLowest(n int) *Extreme { return &Extreme{block: unknowns(n), start: math.Inf(-1), sign: -1} }

// Next adds a value.
func (e *Extreme) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	e.block[e.at] = e.sign * x
	e.start = max(e.start, e.sign*x)
	e.at++
	if e.at == len(e.block) {
		for i := len(e.block) - 2; i >= 0; i-- {
			e.block[i] = max(e.block[i], e.block[i+1])
		}
		e.at, e.start = 0, math.Inf(-1)
	}
	return e.sign * max(e.start, e.block[e.at])
}

// Walk saves or loads the state.
func (e *Extreme) Walk(c *Codec) {
	c.floats(e.block)
	c.count(&e.at, len(e.block)-1)
	c.Float(&e.start)
}

// Delay is the value of n steps ago. It alone counts unknown values, and gives them back in turn.
type Delay struct {
	ring []float64
	at   int
}

// NewDelay returns a Delay of n steps, at least one.
func NewDelay(n int) *Delay { return &Delay{ring: unknowns(n)} }

// Next adds a value.
func (d *Delay) Next(x float64) float64 {
	earlier := d.ring[d.at]
	d.ring[d.at] = x
	d.at++
	if d.at == len(d.ring) {
		d.at = 0
	}
	return earlier
}

// Walk saves or loads the state.
func (d *Delay) Walk(c *Codec) {
	c.floats(d.ring)
	c.count(&d.at, len(d.ring)-1)
}

// ROC is the change over n steps, in percent. As in TA-Lib, a change from zero is zero.
type ROC struct{ Delay }

// NewROC returns a ROC over n steps.
func NewROC(n int) *ROC { return &ROC{*NewDelay(n)} }

// Next adds a value.
func (r *ROC) Next(x float64) float64 {
	earlier := r.Delay.Next(x)
	if earlier == 0 && !math.IsNaN(x) {
		return 0
	}
	return (x/earlier - 1) * 100
}
