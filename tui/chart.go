package tui

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// pitches are the zoom levels, in columns to a bar.
var pitches = []int{1, 2, 4, 6}

const (
	defaultZoom = 1
	// A plot of fewer columns than narrowPlot is zoomed out by one step.
	narrowPlot = 45
)

// chartLook is how the operator has set the chart. Every view that has one shares it.
type chartLook struct {
	zoom      int
	timeframe exchange.Interval // zero: the session's own bars
	fanShare  float64           // of the width, for the bars to come
	// scale and area are those of the plot as it was last drawn, for the price cursor and the mouse.
	scale canvas.Scale
	area  region
}

// timeframes lists the lengths of bar that a chart can have, the session's own first.
func timeframes(session exchange.Interval) []exchange.Interval {
	frames := []exchange.Interval{session}
	for _, frame := range []exchange.Interval{
		exchange.Minute, 5 * exchange.Minute, 15 * exchange.Minute, exchange.Hour, 4 * exchange.Hour, exchange.Day, exchange.Week,
	} {
		if frame > session && frame%session == 0 && (frame < exchange.Week || session >= exchange.Hour) {
			frames = append(frames, frame)
		}
	}
	return frames
}

func (l *chartLook) stepTimeframe(session exchange.Interval, by int) {
	frames := timeframes(session)
	l.timeframe = frames[clamp(slices.Index(frames, cmp.Or(l.timeframe, session))+by, 0, len(frames)-1)]
}

func (l *chartLook) stepZoom(by int) { l.zoom = clamp(l.zoom+by, 0, len(pitches)-1) }

// shown is the timeframe that can be drawn: the session's, until the chosen one has been read.
func (l *chartLook) shown(s *scene) exchange.Interval {
	if l.timeframe > s.Interval && s.Candles.Timeframe == (view.Timeframe{Symbol: s.symbol.Symbol, Interval: l.timeframe}) {
		return l.timeframe
	}
	return s.Interval
}

// slot is one bar's place on the chart: a closed bar, the forming one, or one still to come.
type slot struct {
	open   exchange.Time
	candle *exchange.Bar
	phase  record.Phase // empty unless it is one of the session's closed bars
	// bands were forecast for it, as log returns from base. Base is zero if there were none.
	bands    record.Bands
	base     float64
	miss     float64
	afterGap bool
	noted    bool
}

func (s slot) edge(logReturn float64) float64 { return s.base * math.Exp(logReturn) }

// chart draws candles over the bands that were forecast for them, and the fan of those to come.
type chart struct {
	*scene
	frame  exchange.Interval
	slots  []slot
	levels []level
	lines  [][]float64 // see traced
	pitch  int
	scale  canvas.Scale
	plot   region
}

// chartCard shows the bars around the selected one, which is an index into the symbol's bars or -1.
// More levels may be given than those of the books.
func chartCard(s *scene, look *chartLook, selected int, more ...level) card {
	inner, outer := span{Text: "  ", Style: canvas.Style{Bg: innerBand}}, span{Text: "  ", Style: canvas.Style{Bg: outerBand}}
	if !s.shaded {
		inner, outer = dim.Text("░░"), dim.Text("··")
	}
	c := card{
		title: line{accent.Bold(s.symbol.Symbol + " ")},
		aside: line{dim.Text("forecast "), inner, dim.Text(" 68% "), outer, dim.Text(" 95%")},
		footer: line{
			special.Text("◇"), dim.Text(" surprise  "), special.Text("◆"), dim.Text(" shock  "),
			warn.Text("B S"), dim.Text(" you  "), accent.Text("▲▼"), dim.Text(" " + s.rule + "  "), special.Text("¶"), dim.Text(" note"),
		},
		plotRows: 6,
		plot:     func(r region) { drawChart(r, s, look, selected, more) },
	}
	for _, frame := range timeframes(s.Interval) {
		if frame == look.shown(s) {
			c.title = append(c.title, plain.Bold("["+frame.String()+"]"))
		} else {
			c.title = append(c.title, dim.Text(" "+frame.String()+" "))
		}
	}
	return c
}

func drawChart(r region, s *scene, look *chartLook, selected int, more []level) {
	if len(s.symbol.Bars) == 0 {
		r.Write(0, 0, dim.Text("Waiting for the first bar."))
		return
	}
	if legend := traceLegend(s, look.shown(s), r.W); len(legend) > 1 && r.H >= 10 {
		var top region
		top, r = r.CutTop(1)
		top.Write(0, 0, legend...)
	}
	upper, timeAxis := r.CutBottom(min(r.H/4, 1))
	left, priceAxis := upper.CutRight(2 + len(s.price(1.2*s.lastPrice())))
	plot, volume := left.CutBottom(min(left.H/16, 1) * 2)
	c := chart{scene: s, frame: look.shown(s), pitch: pitches[look.zoom], plot: plot, levels: append(s.levels(), more...)}
	if plot.W < narrowPlot {
		c.pitch = pitches[max(look.zoom-1, 0)]
	}
	if plot.W < c.pitch {
		return
	}
	var chosen exchange.Time
	if selected >= 0 {
		chosen = s.symbol.Bars[selected].OpenTime
	}
	c.choose(plot.W/c.pitch, look.fanShare, chosen)
	c.lines = c.traced()
	c.fit()
	look.scale, look.area = c.scale, plot
	c.drawBands()
	c.drawLevels()
	c.drawPriceAxis(priceAxis.Sub(0, 0, priceAxis.W, plot.H))
	c.drawTimeAxis(timeAxis.Sub(0, 0, plot.W, timeAxis.H), chosen)
	c.drawVolume(volume)
	c.drawTrace()
	c.drawCandles()
	c.drawMarks()
	c.nameLevels()
}

// choose picks the slots: the newest bars and some to come, or older ones if the chosen time is among them.
func (c *chart) choose(room int, fanShare float64, chosen exchange.Time) {
	count, slotAt := len(c.symbol.Bars), c.sessionSlot
	if c.frame > c.Interval {
		candles := view.Candles{Timeframe: c.Candles.Timeframe, Bars: slices.Clone(c.Candles.Bars)}
		if forming, ok := c.forming(); ok {
			candles.Add(forming)
		}
		count, slotAt = len(candles.Bars), func(i int) slot { return c.longSlot(candles.Bars, i) }
	}
	if count == 0 {
		c.slots = make([]slot, room)
		return
	}
	end := count + max(int(fanShare*float64(room)), 1)
	if chosen != 0 {
		at := sort.Search(count, func(i int) bool { return chosen < slotAt(i).open+c.frame.Span(1) })
		end = min(end, at+room-room/8)
	}
	for i := end - room; i < end; i++ {
		switch {
		case i < 0:
			c.slots = append(c.slots, slot{})
		case i < count:
			c.slots = append(c.slots, slotAt(i))
		default:
			c.slots = append(c.slots, c.comingSlot(slotAt(count-1).open+c.frame.Span(i-count+1)))
		}
	}
}

func (c *chart) sessionSlot(i int) slot {
	bars := c.symbol.Bars
	s := slot{open: bars[i].OpenTime, candle: &bars[i].Bar, phase: bars[i].Phase, noted: bars[i].Notes != nil}
	if i == 0 {
		return s
	}
	before := &bars[i-1]
	s.afterGap = s.open > c.closeOf(*before) && before.Outcome == nil // a market's closure is scored, and is no gap
	if before.Forecast != nil && before.Outcome != nil {
		s.bands, s.base, s.miss = before.Forecast.Bands, before.Close, before.Outcome.Model.Miss
	}
	return s
}

func (c *chart) longSlot(candles []exchange.Bar, i int) slot {
	s := slot{open: candles[i].OpenTime}
	if i == len(candles)-1 {
		s = c.comingSlot(s.open) // it may be unfinished
	}
	s.candle = &candles[i]
	return s
}

// comingSlot has the bands for the close of a bar that is still to close.
func (c *chart) comingSlot(open exchange.Time) slot {
	s, last := slot{open: open}, c.symbol.Last()
	ahead := int((open + c.frame.Span(1) - c.closeOf(last)) / c.Interval.Span(1))
	if outlook := c.outlook(ahead); outlook != nil && ahead > 0 {
		s.bands, s.base = outlook.Bands, last.Close
	}
	if forming, ok := c.forming(); ok && forming.OpenTime == open {
		s.candle = &forming
	}
	return s
}

// fit scales the chart to its candles, their bands, the fan or on a short plot its inner part, and the levels that are near enough.
func (c *chart) fit() {
	lo, hi := math.Inf(1), 0.0
	for _, s := range c.slots {
		k := pick(c.plot.H >= 30, 2, 1)
		if s.candle != nil {
			lo, hi, k = min(lo, s.candle.Low), max(hi, s.candle.High), 2
		}
		if s.base > 0 {
			lo, hi = min(lo, s.edge(s.bands.Lo(k))), max(hi, s.edge(s.bands.Hi(k)))
		}
	}
	if lo > hi {
		lo, hi = c.lastPrice(), c.lastPrice()
	}
	bottom, top := lo, hi
	for _, l := range c.levels {
		if reach := (top - bottom) * l.pull; l.price > bottom-reach && l.price < top+reach || l.pull == always {
			lo, hi = min(lo, l.price), max(hi, l.price)
		}
	}
	for _, values := range c.lines {
		for _, v := range values {
			if reach := (top - bottom) * standingPull; v > bottom-reach && v < top+reach {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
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
	return slices.IndexFunc(c.slots, func(s slot) bool { return s.open <= t && t < s.open+c.frame.Span(1) })
}

func (c *chart) drawBands() {
	for i, s := range c.slots {
		if s.base == 0 {
			continue
		}
		// With no candle to show, a cell has room for a band's edge half way up.
		perRow := pick(c.shaded && s.candle == nil, 2, 1)
		step := func(logReturn float64) int { return c.scale.Step(s.edge(logReturn), perRow) }
		outerTop, innerTop, innerBottom, outerBottom := step(s.bands.Hi(2)), step(s.bands.Hi(1)), step(s.bands.Lo(1)), step(s.bands.Lo(2))
		ground := func(at int) canvas.Color {
			switch {
			case at < outerTop || at > outerBottom:
				return plain
			case at < innerTop || at > innerBottom:
				return outerBand
			}
			return innerBand
		}
		for y := max(outerTop, 0) / perRow; y <= outerBottom/perRow; y++ {
			glyph, style := c.bandCell(ground(perRow*y), ground(perRow*y+perRow-1))
			for x := c.left(i); x < c.left(i+1); x++ {
				c.plot.Set(x, y, glyph, style)
			}
		}
	}
}

// bandCell draws a cell whose halves lie in the given bands.
func (c *chart) bandCell(upper, lower canvas.Color) (string, canvas.Style) {
	switch {
	case upper == plain && lower == plain:
		return " ", canvas.Style{}
	case !c.shaded:
		return pick(upper == innerBand, "░", "·"), canvas.Style{Fg: faint}
	case upper == lower:
		return " ", canvas.Style{Bg: upper}
	case upper == plain || lower == innerBand:
		return "▄", canvas.Style{Fg: lower, Bg: upper}
	}
	return "▀", canvas.Style{Fg: upper, Bg: lower}
}

// barKey orders bars for a cursor.
func barKey(bars []view.Bar) func(int) exchange.Time {
	return func(i int) exchange.Time { return bars[i].OpenTime }
}
