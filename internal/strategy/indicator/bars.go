package indicator

import (
	"math"

	"gptui/exchange"
)

// trueRange is unknown on the first bar, where lastClose is.
func trueRange(bar exchange.Bar, lastClose float64) float64 {
	return max(bar.High, lastClose) - min(bar.Low, lastClose)
}

// ATR is Wilder's average true range.
type ATR struct {
	lastClose float64
	average   EMA
}

// NewATR returns an ATR of n bars.
func NewATR(n int) *ATR { return &ATR{lastClose: unknown, average: wilder(n)} }

// Next adds a bar.
func (a *ATR) Next(bar exchange.Bar) float64 {
	size := trueRange(bar, a.lastClose)
	a.lastClose = bar.Close
	return a.average.Next(size)
}

// Walk saves or loads the state.
func (a *ATR) Walk(c *Codec) {
	c.Float(&a.lastClose)
	a.average.Walk(c)
}

// DI is one of Wilder's two directional indicators: the share of the true range, in percent, by
// which highs have risen or lows have fallen.
type DI struct {
	n                            int
	minus                        bool
	lastHigh, lastLow, lastClose float64
	seen                         int // moves, up to n
	up, down, size               float64
}

// NewPlusDI returns the DI of rising highs over n bars.
func NewPlusDI(n int) *DI { return &DI{n: n, lastClose: unknown} }

// NewMinusDI returns the DI of falling lows over n bars.
func NewMinusDI(n int) *DI { return &DI{n: n, minus: true, lastClose: unknown} }

// Next adds a bar.
func (d *DI) Next(bar exchange.Bar) float64 {
	switch {
	case !d.add(bar):
		return unknown
	case d.minus:
		return percent(d.down, d.size)
	}
	return percent(d.up, d.size)
}

// add reports whether the sums are ready. They start as plain sums of n-1 moves, as in TA-Lib.
func (d *DI) add(bar exchange.Bar) (ready bool) {
	rise, fall, size := bar.High-d.lastHigh, d.lastLow-bar.Low, trueRange(bar, d.lastClose)
	d.lastHigh, d.lastLow, d.lastClose = bar.High, bar.Low, bar.Close
	if math.IsNaN(size) {
		return false
	}
	d.seen = min(d.seen+1, d.n)
	if d.seen == d.n {
		n := float64(d.n)
		d.up, d.down, d.size = d.up-d.up/n, d.down-d.down/n, d.size-d.size/n
	}
	switch {
	case rise > 0 && rise > fall:
		d.up += rise
	case fall > 0 && fall > rise:
		d.down += fall
	}
	d.size += size
	return d.seen == d.n
}

// Walk saves or loads the state.
func (d *DI) Walk(c *Codec) {
	c.count(&d.seen, d.n)
	for _, x := range []*float64{&d.lastHigh, &d.lastLow, &d.lastClose, &d.up, &d.down, &d.size} {
		c.Float(x)
	}
}

// ADX is Wilder's average directional index.
type ADX struct {
	moves   DI
	average EMA
}

// NewADX returns an ADX of n bars.
func NewADX(n int) *ADX { return &ADX{moves: *NewPlusDI(n), average: wilder(n)} }

// Next adds a bar.
func (a *ADX) Next(bar exchange.Bar) float64 {
	if !a.moves.add(bar) {
		return unknown
	}
	up, down := a.moves.up, a.moves.down
	return a.average.Next(percent(math.Abs(up-down), up+down))
}

// Walk saves or loads the state.
func (a *ADX) Walk(c *Codec) {
	a.moves.Walk(c)
	a.average.Walk(c)
}

// DailyVWAP is the mean of (high + low + close)/3, weighted by volume, since midnight UTC. It is
// unknown until the day has some volume.
type DailyVWAP struct {
	day, turnover, volume float64
}

// Next adds a bar.
func (v *DailyVWAP) Next(bar exchange.Bar) float64 {
	if !bar.Has(exchange.FieldVolume) {
		return unknown
	}
	if day := float64(exchange.Day.Floor(bar.OpenTime)); day != v.day {
		*v = DailyVWAP{day: day}
	}
	v.turnover += float64((bar.High + bar.Low + bar.Close) / 3 * bar.Volume)
	v.volume += bar.Volume
	return v.turnover / v.volume
}

// Walk saves or loads the state.
func (v *DailyVWAP) Walk(c *Codec) {
	c.Float(&v.day)
	c.Float(&v.turnover)
	c.Float(&v.volume)
}
