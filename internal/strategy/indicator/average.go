package indicator

import "math"

// EMA is an exponential average that starts from the plain mean of its first n values.
type EMA struct {
	n     int
	alpha float64
	wait  int // values still to come before the first result
	skip  int
	value float64
}

// NewEMA returns an EMA that gives each value a weight of 2/(n+1). It ignores the first skip
// values: MACD starts its two averages on the same bar.
func NewEMA(n, skip int) *EMA {
	return &EMA{n: n, alpha: 2 / float64(n+1), wait: n + skip, skip: skip}
}

// wilder returns Wilder's average, which gives each value a weight of 1/n.
func wilder(n int) EMA { return EMA{n: n, alpha: 1 / float64(n), wait: n} }

// Next adds a value.
func (e *EMA) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	if e.wait > 0 {
		return e.begin(x)
	}
	e.value += float64((x - e.value) * e.alpha)
	return e.value
}

// begin keeps a running mean, which is exact where the values are equal.
func (e *EMA) begin(x float64) float64 {
	e.wait--
	if seen := e.n - e.wait; seen > 0 {
		e.value += (x - e.value) / float64(seen)
	}
	if e.wait > 0 {
		return unknown
	}
	return e.value
}

// Walk saves or loads the state.
func (e *EMA) Walk(c *Codec) {
	c.count(&e.wait, e.n+e.skip)
	c.Float(&e.value)
}

// RSI is Wilder's relative strength index. As in TA-Lib, it is zero if nothing has ever moved.
type RSI struct {
	last       float64
	gain, loss EMA
}

// NewRSI returns an RSI of n changes.
func NewRSI(n int) *RSI { return &RSI{last: unknown, gain: wilder(n), loss: wilder(n)} }

// Next adds a value.
func (r *RSI) Next(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	change := x - r.last
	r.last = x
	gain, loss := r.gain.Next(max(change, 0)), r.loss.Next(max(-change, 0))
	return percent(gain, gain+loss)
}

// Walk saves or loads the state.
func (r *RSI) Walk(c *Codec) {
	c.Float(&r.last)
	r.gain.Walk(c)
	r.loss.Walk(c)
}

// percent is zero where the whole is.
func percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(100 * (part / whole))
}
