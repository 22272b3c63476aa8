package tui

import (
	"gptui/exchange"
	"gptui/tui/canvas"
)

// candleGlyphs is indexed by what the upper and the lower half of a cell hold: nothing, wick or body.
var candleGlyphs = [3][3]string{{"", "╷", "╻"}, {"╵", "│", "╽"}, {"╹", "╿", "┃"}}

// wideGlyphs is the same for a body of several columns, by whether each half holds it.
var wideGlyphs = [2][2]string{{"", "▄"}, {"▀", "█"}}

func (c *chart) drawCandles() {
	for i, s := range c.slots {
		if s.afterGap {
			for y := range c.plot.H {
				c.plot.Set(c.left(i)-min(c.pitch-1, 1), y, "┊", canvas.Style{Fg: warn})
			}
			c.plot.Write(c.left(i)+1, 0, warn.Text("gap "))
		}
	}
	for i, s := range c.slots {
		if s.candle != nil {
			c.drawCandle(i, *s.candle)
		}
	}
}

func (c *chart) drawCandle(i int, bar exchange.Bar) {
	high, low := c.scale.Step(bar.High, 2), c.scale.Step(bar.Low, 2)
	top, bottom := c.scale.Step(max(bar.Open, bar.Close), 2), c.scale.Step(min(bar.Open, bar.Close), 2)
	holds := func(half int) int {
		switch {
		case top <= half && half <= bottom:
			return 2
		case high <= half && half <= low:
			return 1
		}
		return 0
	}
	fell, style := bar.Close < bar.Open, canvas.Style{Fg: good}
	if fell {
		style.Fg = bad
	}
	for y := high / 2; y <= low/2; y++ {
		upper, lower := holds(2*y), holds(2*y+1)
		glyph, reach := candleGlyphs[upper][lower], 0
		if body := wideGlyphs[upper/2][lower/2]; body != "" {
			if c.pitch > 2 {
				glyph, reach = body, (c.pitch-1)/2
			}
			if fell && !c.shaded {
				glyph = "║" // hollow, where colour may not tell
			}
		}
		for x := -reach; x <= reach; x++ {
			c.plot.Set(c.middle(i)+x, y, glyph, style)
		}
	}
}

func (c *chart) drawVolume(r region) {
	most := 0.0
	for _, s := range c.slots {
		if s.candle != nil {
			most = max(most, s.candle.Volume)
		}
	}
	for i, s := range c.slots {
		for x := 0; s.candle != nil && x < max(c.pitch-1, 1); x++ {
			r.Column(c.left(i)+x, s.candle.Volume/most, faint)
		}
	}
}
