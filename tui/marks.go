package tui

import (
	"math"

	"gptui/tui/canvas"
)

// drawMarks puts misses, fills and notes beside their candles.
func (c *chart) drawMarks() {
	above, below := make([]int, len(c.slots)), make([]int, len(c.slots))
	mark := func(i int, up bool, glyph string, fg canvas.Color) {
		if i < 0 {
			return
		}
		high, low := c.symbol.Last().Close, c.symbol.Last().Close
		if candle := c.slots[i].candle; candle != nil {
			high, low = candle.High, candle.Low
		}
		var y int
		if up {
			above[i]++
			y = c.scale.Step(high, 1) - above[i]
		} else {
			below[i]++
			y = c.scale.Step(low, 1) + below[i]
		}
		c.plot.Set(c.middle(i), max(min(y, c.plot.H-1), 0), glyph, canvas.Style{Fg: fg})
	}
	for i, s := range c.slots {
		if size := math.Abs(s.miss); size > 3 {
			mark(i, s.miss > 0, "◆", special)
		} else if size > 2 {
			mark(i, s.miss > 0, "◇", special)
		}
		if s.noted {
			mark(i, true, "¶", special)
		}
	}
	// A reversal is two fills, and gets one mark.
	type trade struct {
		slot int
		book string
		sold bool
	}
	marked := map[trade]bool{}
	// The other books trade too often to read.
	fillMarks := map[string]fillMark{c.rule: {"▲", "▼", accent}, c.manual().Name: {"B", "S", warn}}
	for _, fill := range c.Fills {
		look, shown := fillMarks[fill.Book]
		if !shown || fill.Symbol != c.symbol.Symbol {
			continue
		}
		if t := (trade{c.slotOf(fill.Time), fill.Book, fill.Quantity.IsNegative()}); !marked[t] {
			marked[t] = true
			mark(t.slot, t.sold, pick(t.sold, look.sell, look.buy), look.fg)
		}
	}
}

// fillMark is how a book's fills are drawn.
type fillMark struct {
	buy, sell string
	fg        canvas.Color
}
