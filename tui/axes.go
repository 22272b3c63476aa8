package tui

import (
	"math"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// drawPriceAxis labels round prices, the levels and the last price.
func (c *chart) drawPriceAxis(r region) {
	ticks, step := c.scale.Ticks(min(2+r.H/12, 3))
	decimals := max(-int(math.Floor(math.Log10(step)+1e-9)), 0)
	for y := range r.H {
		r.Set(0, y, "│", canvas.Style{Fg: faint})
	}
	for _, tick := range ticks {
		if y := c.scale.Step(tick, 1); tick > 0 && decimals <= c.decimals {
			r.Set(0, y, "┤", canvas.Style{Fg: faint})
			r.Write(2, y, dim.Text(page.Fixed(tick, decimals)))
		}
	}
	label := func(price float64, style canvas.Style) {
		row := r.Sub(1, c.scale.Step(price, 1), r.W-1, 1)
		row.Fill(style.Bg)
		row.Write(1, 0, span{Text: c.price(price), Style: style})
	}
	for _, l := range c.levels {
		label(l.price, canvas.Style{Fg: l.fg})
	}
	ground := accent
	if c.stale() {
		ground = dim
	}
	label(c.lastPrice(), canvas.Style{Fg: onBadge, Bg: ground, Bold: true})
	for _, l := range c.levels {
		if l.name == "" { // the cursor
			label(l.price, canvas.Style{Fg: onBadge, Bg: l.fg, Bold: true})
		}
	}
}

// tickSpans are the distances that time labels may have.
var tickSpans = []exchange.Interval{
	5 * exchange.Second, 15 * exchange.Second, 30 * exchange.Second, exchange.Minute, 2 * exchange.Minute,
	5 * exchange.Minute, 10 * exchange.Minute, 15 * exchange.Minute, 30 * exchange.Minute,
	exchange.Hour, 2 * exchange.Hour, 3 * exchange.Hour, 6 * exchange.Hour, 12 * exchange.Hour,
	exchange.Day, 2 * exchange.Day, exchange.Week, 2 * exchange.Week, 4 * exchange.Week, 16 * exchange.Week,
}

// drawTimeAxis labels round times and the selected bar, and says where bars were not live.
func (c *chart) drawTimeAxis(r region, selected exchange.Time) {
	width := len(c.tickLabel(0, true))
	every := tickSpans[len(tickSpans)-1]
	for _, candidate := range tickSpans {
		if int(candidate/c.frame)*c.pitch >= width+5 {
			every = candidate
			break
		}
	}
	if c.frame >= 30*exchange.Minute && c.Closes(c.symbol) { // the same few hours would crowd out the days
		every = max(every, exchange.Day)
	}
	chosen := -2 * width
	if at := c.slotOf(selected); selected != 0 && at >= 0 {
		chosen = c.middle(at)
		for y := range c.plot.H {
			c.plot.Set(chosen, y, "┊", canvas.Style{Fg: accent})
		}
		label := c.barTime(selected)
		width = max(width, len(label))
		chosen = clamp(chosen-len(label)/2, 0, r.W-len(label))
		r.Write(chosen, 0, accent.Bold(label))
	}
	free := 0
	for i, s := range c.slots {
		before := s.open - c.frame.Span(1)
		if i > 0 && c.slots[i-1].open != 0 {
			before = c.slots[i-1].open
		}
		if s.open == 0 || !c.crosses(before, s.open, every) {
			continue
		}
		label := c.tickLabel(s.open, c.crosses(before, s.open, exchange.Day))
		x := c.middle(i) - len(label)/2
		if crowded := x < free || x+len(label) > r.W || max(x-chosen, chosen-x) <= width; !crowded {
			free = r.Write(x, 0, dim.Text(label)) + 2
		}
	}
	c.drawPhases()
}

// tickLabel writes a time on the axis: its day where one starts, and otherwise its hour.
func (c *chart) tickLabel(t exchange.Time, startsDay bool) string {
	switch {
	case c.frame >= exchange.Week:
		return c.format(t, "Jan 2006")
	case c.frame < exchange.Minute:
		return c.format(t, time.TimeOnly)
	case c.frame >= exchange.Day || startsDay:
		return c.format(t, "Jan 02")
	}
	return c.format(t, "15:04")
}

// crosses reports whether a multiple of every on the operator's clock lies after one time, and by another.
// Bars of hours open on UTC's.
func (c *chart) crosses(from, to exchange.Time, every exchange.Interval) bool {
	if c.frame < 30*exchange.Minute {
		_, offset := to.UTC().In(c.zone).Zone()
		shift := time.Duration(offset) * time.Second
		from, to = from.Add(shift), to.Add(shift)
	}
	return every.Floor(to) > from
}

// drawPhases rules a line along the top over each run of bars that could not be traded.
func (c *chart) drawPhases() {
	for from, to := 0, 0; from < len(c.slots); from = to {
		phase := c.slots[from].phase
		for to < len(c.slots) && c.slots[to].phase == phase {
			to++
		}
		if phase == "" || phase == record.PhaseLive {
			continue
		}
		run := c.plot.Sub(c.left(from), 0, c.left(to)-c.left(from), 1)
		for x := range run.W {
			run.Set(x, 0, "╌", canvas.Style{Fg: faint})
		}
		run.Set(run.W-1, 0, "╮", canvas.Style{Fg: faint})
		if label := " " + string(phase) + " "; len(label) < run.W && (run.W > narrowPlot || !c.namesAtTop()) {
			run.Write(run.W-len(label)-1, 0, dim.Text(label))
		}
	}
}
