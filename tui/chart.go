package tui

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// pitches are the zoom levels, in columns to a bar.
var pitches = []int{1, 2, 4, 6}

const defaultZoom = 1

// slot is one bar's place on the chart: a closed bar, the forming one, or one still to come.
type slot struct {
	open   exchange.Time
	candle *exchange.Bar
	phase  record.Phase // empty unless it has closed
	// bands were forecast for it, as log returns from base. Base is zero if there were none.
	bands    record.Bands
	base     float64
	miss     float64
	afterGap bool
	noted    bool
}

func (s slot) edge(logReturn float64) float64 { return s.base * math.Exp(logReturn) }

// chart draws candles over the bands that were forecast for them.
type chart struct {
	*scene
	slots []slot
	pitch int
	scale canvas.Scale
	plot  region
}

// chartCard shows the bars around the selected one, which is an index into the symbol's bars or -1.
func chartCard(s *scene, zoom, selected int) card {
	inner, outer := span{Text: "  ", Style: canvas.Style{Bg: innerBand}}, span{Text: "  ", Style: canvas.Style{Bg: outerBand}}
	if !s.shaded {
		inner, outer = dim.Text("░░"), dim.Text("··")
	}
	return card{
		title: line{accent.Bold(s.symbol.Symbol), dim.Text(" " + s.Interval.String())},
		aside: line{inner, dim.Text(" 1σ "), outer, dim.Text(" 2σ forecast")},
		footer: line{
			special.Text("◇"), dim.Text(" past 2σ  "), special.Text("◆"), dim.Text(" past 3σ  "),
			accent.Text("▲▼"), dim.Text(" main  "), warn.Text("B S"), dim.Text(" manual  "), special.Text("¶"), dim.Text(" note"),
		},
		plotRows: 6,
		plot:     func(r region) { drawChart(r, s, pitches[zoom], selected) },
	}
}

func drawChart(r region, s *scene, pitch, selected int) {
	if len(s.symbol.Bars) == 0 {
		r.Write(0, 0, dim.Text("Waiting for the first bar."))
		return
	}
	upper, timeAxis := r.CutBottom(min(r.H/4, 1))
	left, priceAxis := upper.CutRight(2 + len(s.price(1.2*s.lastPrice())))
	plot, volume := left.CutBottom(min(left.H/16, 1) * 2)
	if plot.W < pitch {
		return
	}
	c := chart{scene: s, pitch: pitch, plot: plot}
	c.choose(plot.W/pitch, selected)
	c.fit()
	c.drawBands()
	c.drawPriceAxis(priceAxis.Sub(0, 0, priceAxis.W, plot.H))
	c.drawTimeAxis(timeAxis.Sub(0, 0, plot.W, timeAxis.H), selected)
	c.drawVolume(volume)
	c.drawCandles()
	c.drawMarks()
	c.nameLevels()
}

// choose picks the slots: the newest bars and a few to come, or older ones if the selection is among them.
func (c *chart) choose(room, selected int) {
	bars := c.symbol.Bars
	end := len(bars) + max(room/12, 1)
	if selected >= 0 {
		end = min(end, selected+room-room/8)
	}
	for i := end - room; i < end; i++ {
		c.slots = append(c.slots, c.slotAt(i))
	}
}

func (c *chart) slotAt(i int) (s slot) {
	bars := c.symbol.Bars
	switch ahead := i - len(bars) + 1; {
	case i < 0:
	case ahead > 0:
		last := c.symbol.Last()
		s.open = last.OpenTime + c.Interval.Span(ahead)
		if last.Forecast != nil {
			s.bands, s.base = last.Forecast.BandsAhead(ahead), last.Close
		}
		if forming, ok := c.forming(); ok && ahead == 1 {
			s.candle = &forming
		}
	default:
		s = slot{open: bars[i].OpenTime, candle: &bars[i].Bar, phase: bars[i].Phase, noted: bars[i].Notes != nil}
		if i == 0 {
			break
		}
		before := bars[i-1]
		s.afterGap = s.open > c.closeOf(before)
		if before.Forecast != nil && before.Outcome != nil {
			s.bands, s.base, s.miss = before.Forecast.Bands, before.Close, before.Outcome.Model.Miss
		}
	}
	return s
}

// fit scales the chart to its candles and their bands. The bands further ahead may run off it.
func (c *chart) fit() {
	lo, hi := math.Inf(1), 0.0
	for _, s := range c.slots {
		if s.candle != nil {
			lo, hi = min(lo, s.candle.Low), max(hi, s.candle.High)
		}
		if s.base > 0 && s.open <= c.closeOf(c.symbol.Last()) {
			lo, hi = min(lo, s.edge(s.bands.Lo(2))), max(hi, s.edge(s.bands.Hi(2)))
		}
	}
	if lo > hi {
		lo, hi = c.lastPrice(), c.lastPrice()
	}
	margin := max((hi-lo)/float64(2*c.plot.H), math.Pow10(-c.decimals))
	c.scale = canvas.Scale{Lo: lo - margin, Hi: hi + margin, Rows: c.plot.H}
}

// left is the first column of slot i; the slots end at the plot's right edge.
func (c *chart) left(i int) int { return c.plot.W - (len(c.slots)-i)*c.pitch }

// middle is the column of slot i's wick.
func (c *chart) middle(i int) int { return c.left(i) + (c.pitch-1)/2 }

// slotOf returns the slot of the bar that holds a time, or -1.
func (c *chart) slotOf(t exchange.Time) int {
	if t < c.slots[0].open {
		return -1
	}
	return slices.IndexFunc(c.slots, func(s slot) bool { return s.open <= t && t < s.open+c.Interval.Span(1) })
}

func (c *chart) drawBands() {
	for i, s := range c.slots {
		if s.base == 0 {
			continue
		}
		for k, band := range []struct {
			ground canvas.Color
			glyph  string
		}{{outerBand, "·"}, {innerBand, "░"}} {
			top, bottom := c.scale.Step(s.edge(s.bands.Hi(2-k)), 1), c.scale.Step(s.edge(s.bands.Lo(2-k)), 1)
			for y := top; y <= bottom; y++ {
				for x := c.left(i); x < c.left(i+1); x++ {
					if c.shaded {
						c.plot.Set(x, y, " ", canvas.Style{Bg: band.ground})
					} else {
						c.plot.Set(x, y, band.glyph, canvas.Style{Fg: faint})
					}
				}
			}
		}
	}
}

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
			c.plot.Write(c.left(i)+1, 0, warn.Text("gap"))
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

// barKey orders bars for a cursor.
func barKey(bars []view.Bar) func(int) exchange.Time {
	return func(i int) exchange.Time { return bars[i].OpenTime }
}
