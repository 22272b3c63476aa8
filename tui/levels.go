package tui

import (
	"math"
	"slices"

	"gptui/risk"
	"gptui/tui/canvas"
)

// level is a price that matters, ruled across the chart.
type level struct {
	name  string
	price float64
	fg    canvas.Color
	// pull is how far the chart stretches to show it, as a share of its own height.
	pull float64
}

// How far a chart stretches: for what stands, for what is being typed, and for the cursor.
const (
	standingPull = 0.6
	draftPull    = 2
	always       = math.MaxFloat32
)

// levels lists the entries, stops, targets and resting orders in the symbol. The model-driven books'
// positions, which have no stops and last a bar or two, are left out.
func (s *scene) levels() (levels []level) {
	symbol := s.symbol.Symbol
	for _, book := range s.deskBooks() {
		owner := pick(book == s.manual(), "", book.Name+" ")
		add := func(name string, price float64, fg canvas.Color) {
			if price > 0 {
				levels = append(levels, level{owner + name, price, fg, standingPull})
			}
		}
		if p := book.Positions[symbol]; p != nil {
			add(sideName(p.Quantity), p.Entry.Float(), warn)
			if stakes := s.desk(book).Standing(symbol); limitMatters(stakes) {
				add("loss limit", stakes.LimitPrice, bad)
			}
			add(pick(p.Exits.Trail > 0, "trailing stop", "stop"), p.Exits.Stop, bad)
			add("target", p.Exits.Target, good)
		}
		for _, o := range book.Orders {
			if o.Symbol == symbol && rests(o) {
				add(orderName(o), o.Price, accent)
				add("then stop", o.Plan.Stop, dim)
				add("then target", o.Plan.Target, dim)
			}
		}
	}
	for _, price := range s.priceAlerts() {
		levels = append(levels, level{"alert", price, special, standingPull})
	}
	return levels
}

// rests reports whether an order is an entry that waits for its price.
func rests(o risk.Order) bool { return !o.Exit && o.Type != risk.Market }

func orderName(o risk.Order) string { return pick(o.Buys(), "buy ", "sell ") + string(o.Type) }

// drawLevels rules the levels, and marks the manual position's deadline.
func (c *chart) drawLevels() {
	for _, l := range c.levels {
		y := c.scale.Step(l.price, 1)
		for x := range c.plot.W {
			c.plot.Set(x, y, "╌", canvas.Style{Fg: l.fg})
		}
	}
	if until := c.manual().Position(c.symbol.Symbol).Exits.Until; until > 0 && c.slotOf(until) >= 0 {
		for y := range c.plot.H {
			c.plot.Set(c.middle(c.slotOf(until)), y, "┊", canvas.Style{Fg: warn})
		}
	}
}

// namesAtTop reports whether any level is named in the plot's first row.
func (c *chart) namesAtTop() bool {
	return slices.ContainsFunc(c.levels, func(l level) bool { return c.scale.Step(l.price, 1) <= 0 })
}

// nameLevels labels each level at the left. One that is out of view stands at that edge, with its price.
func (c *chart) nameLevels() {
	taken := map[int]int{} // columns, by row
	for _, l := range c.levels {
		y, label := c.scale.Step(l.price, 1), l.name
		if y < 0 || y >= c.plot.H {
			label, y = pick(y < 0, "↑ ", "↓ ")+label, clamp(y, 0, c.plot.H-1)
			if priced := label + " " + c.price(l.price); taken[y]+canvas.Width(priced) < c.plot.W {
				label = priced
			}
		}
		if label != "" {
			if taken[y] > 0 {
				taken[y] = c.plot.Write(taken[y], y, dim.Text("· "))
			}
			taken[y] = c.plot.Write(taken[y], y, l.fg.Text(label+" "))
		}
	}
}
