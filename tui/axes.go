package tui

import (
	"math"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// drawPriceAxis labels round prices, the manual position's levels and the last price.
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
	for _, level := range c.levels() {
		for x := range c.plot.W {
			c.plot.Set(x, c.scale.Step(level.price, 1), "╌", canvas.Style{Fg: faint})
		}
		label(level.price, canvas.Style{Fg: level.fg})
	}
	ground := accent
	if c.stale() {
		ground = dim
	}
	label(c.lastPrice(), canvas.Style{Fg: onBadge, Bg: ground, Bold: true})
}

// level is a price that matters to the manual position.
type level struct {
	name  string
	price float64
	fg    canvas.Color
}

func (c *chart) levels() []level {
	p := c.manual().Position(c.symbol.Symbol)
	all := []level{{"stop", p.Exits.Stop, bad}, {"target", p.Exits.Target, good}, {"entry", p.Entry.Float(), warn}}
	return slices.DeleteFunc(all, func(l level) bool { return l.price <= 0 })
}

func (c *chart) nameLevels() {
	for _, level := range c.levels() {
		c.plot.Write(0, c.scale.Step(level.price, 1), level.fg.Text(level.name+" "))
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
func (c *chart) drawTimeAxis(r region, selected int) {
	width := len(c.barTime(0))
	every := tickSpans[len(tickSpans)-1]
	for _, candidate := range tickSpans {
		if int(candidate/c.Interval)*c.pitch >= width+5 {
			every = candidate
			break
		}
	}
	chosen := -2 * width
	if selected >= 0 {
		open := c.symbol.Bars[selected].OpenTime
		chosen = c.middle(c.slotOf(open))
		for y := range c.plot.H {
			c.plot.Set(chosen, y, "┊", canvas.Style{Fg: accent})
		}
		chosen = max(min(chosen-width/2, r.W-width), 0)
		r.Write(chosen, 0, accent.Bold(c.barTime(open)))
	}
	free := 0
	for i, s := range c.slots {
		x := c.middle(i) - width/2
		crowded := x < free || x+width > r.W || max(x-chosen, chosen-x) <= width
		if s.open != 0 && c.isRound(s.open, every) && !crowded {
			free = r.Write(x, 0, dim.Text(c.barTime(s.open))) + 2
		}
	}
	c.drawPhases()
}

// isRound reports whether a time is a multiple of every on the operator's clock.
// Bars of hours open on UTC's.
func (c *chart) isRound(t exchange.Time, every exchange.Interval) bool {
	if c.Interval < 30*exchange.Minute {
		_, offset := t.UTC().In(c.zone).Zone()
		t = t.Add(time.Duration(offset) * time.Second)
	}
	return every.Floor(t) == t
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
		if label := " " + string(phase) + " "; len(label) < run.W {
			run.Write(run.W-len(label)-1, 0, dim.Text(label))
		}
	}
}
