package features

import (
	"cmp"
	"math"

	"gptui/exchange"
)

const (
	// gridDigits is how many significant digits of a price are trusted.
	gridDigits = 10
	// gridMemory is how many moving bars pass before a finer grid is forgotten, since
	// exchanges change the tick as prices change.
	gridMemory = 250
	// The tick as a share of the price: before the price has ever moved, and at most.
	unknownTick, maxTick = 1e-6, 0.5
)

// grid infers the tick as the greatest common divisor of recent price differences.
type grid struct {
	Tick, Recent float64 // over the last block and this one, and over this one alone
	Bars         int64
}

// next returns the tick as a share of bar's close; from is the price before it.
func (g *grid) next(bar exchange.Bar, from float64) float64 {
	unit := math.Pow10(max(-300, int(math.Floor(math.Log10(max(bar.High, from))))+1-gridDigits))
	divisor := func(a, b float64) float64 {
		x, y := int64(math.Round(min(a/unit, 1e15))), int64(math.Round(min(b/unit, 1e15)))
		for y != 0 {
			x, y = y, x%y
		}
		return float64(x) * unit
	}
	var step float64
	for _, price := range [...]float64{from, bar.Open, bar.High, bar.Low} {
		step = divisor(step, math.Abs(price-bar.Close))
	}
	if step > 0 {
		g.Tick, g.Recent = divisor(g.Tick, step), divisor(g.Recent, step)
		g.Bars++
		if g.Bars%gridMemory == 0 {
			g.Tick, g.Recent = g.Recent, 0
		}
	}
	return max(1e-12, min(cmp.Or(g.Tick/bar.Close, unknownTick), maxTick))
}
