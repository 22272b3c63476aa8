package tui

import (
	"slices"

	"gptui/exchange/decimal"

	"gptui/internal/page"
	"gptui/risk"
	"gptui/tui/canvas"
)

const ticketLabel = 11

func (t *ticketDialog) draw(r region, s *scene) {
	s = s.about(s.Symbol(t.symbol))
	d, width := t.work(s), min(dialogWidth+4, r.W)
	c := card{title: line{good.Bold("BUY "), plain.Bold(t.symbol)}, aside: line{dim.Text(s.manual().Name + " book, on paper")}}
	held := d.held.Quantity
	after := held.Add(d.Quantity)
	if t.short {
		c.title = line{bad.Bold("SELL "), plain.Bold(t.symbol), warn.Text(pick(after.IsNegative(), " simulated short", ""))}
	}
	if d.quote.Valid() {
		c.lines = []line{labelled("  bid, ask", ticketLabel+2, plain.Text(s.price(d.quote.Bid)+"  "+s.price(d.quote.Ask)))}
	}
	c.lines = slices.Concat(c.lines, t.fieldLines(d, pick(width >= dialogWidth, 16, 9)), []line{nil})
	if !held.IsZero() && d.problem == nil {
		c.lines = append(c.lines, labelled("  position", ticketLabel+2, plain.Text(held.String()+" → "+s.quantity(after))))
	}
	switch {
	case d.problem != nil:
		c.lines = append(c.lines, paragraph(bad.Text("✗ "+d.problem.Error()), width)...)
	case !held.IsZero() && after.Abs().LessThan(held.Abs()) && after.Sign() != -held.Sign():
		cost := s.Start.Settings.Costs.Take(d.Quantity, d.quote, 0).Cost()
		c.lines = append(c.lines, labelled("  cost", ticketLabel+2, plain.Text(s.money(cost)+" "+s.Currency())))
		c.lines = append(c.lines, paragraph(dim.Text("This only reduces the position, so its stop, target and time stay as they are."), width)...)
	default:
		c.lines = append(c.lines, t.stakes(s, d, width)...)
	}
	if d.problem == nil {
		c.footer = hintLine(t.hints()[:1], width)
	}
	overlay(r, width, c)
}

func (t *ticketDialog) fieldLines(d *draft, valueWidth int) []line {
	var lines []line
	for i, name := range fieldNames {
		mark, value := spaces(2), line{plain.Text(d.texts[i])}
		if i == t.focus {
			mark, value = accent.Text("▸ "), line{{Text: d.texts[i], Style: canvas.Style{Bg: selection, Bold: true}}}
			if t.typed[i] {
				value = t.fields[i].line(2 * valueWidth)
			}
		}
		remark := line{spaces(max(valueWidth-value.Width(), 1)), dim.Text(d.remarks[i])}
		lines = append(lines, slices.Concat(line{mark}, labelled(name, ticketLabel, value...), remark))
	}
	return lines
}

// stakes shows what the order costs, and what the whole position after it may lose and makes at its target, all after costs.
func (t *ticketDialog) stakes(s *scene, d *draft, width int) []line {
	costs, equity := s.Start.Settings.Costs, s.manual().Equity.Float()
	entering, after := costs.Take(d.Quantity, d.quote, 0).Cost(), d.held.Quantity.Add(d.Quantity)
	cost := entering.Add(costs.Take(d.Quantity.Neg(), d.quote, 0).Cost())
	lines := []line{labelled("  cost", ticketLabel+2, spaces(10-len(s.money(cost))), plain.Text(s.money(cost)), dim.Text(" "+s.Currency()+" in and out"))}
	soFar := entering.Neg()
	if held := d.held; held.Quantity.Sign() == after.Sign() {
		held.Revalue(risk.Price(d.quote.Mid()), s.now())
		soFar = soFar.Add(held.Result)
		lines = append(lines, line{dim.Text("  for the whole position, since it opened:")})
	}
	netAt := func(label string, price float64, maker bool) decimal.Decimal {
		net := soFar.Add(costs.LeaveAt(after, d.quote, price, maker))
		amount := s.result(net)
		lines = append(lines, labelled("  "+label, ticketLabel+2, spaces(10-len(amount.Text)), amount,
			dim.Text(" net, "+signedPercent(net.Float()/equity, 2)+" of equity")))
		return net
	}
	var warnings []string
	if d.exits.Target > 0 && !netAt("at target", d.exits.Target, true).IsPositive() {
		warnings = append(warnings, "Even at its target this loses money: the costs are more than the move.")
	}
	if d.exits.Stop > 0 {
		netAt("at stop", d.exits.Stop, false)
	}
	if d.bands != nil {
		netAt("3σ against", d.edge(3, t.short), false)
		if most := t.largest(s, d); after.Abs().GreaterThan(most.Quantity.Abs()) {
			warnings = append(warnings, "This is over the "+page.Percent(max(most.Share, -most.Share), 1)+" of equity that the "+string(most.Cap)+" cap allows.")
		}
	}
	for _, warning := range warnings {
		lines = append(lines, paragraph(warn.Text("! "+warning), width)...)
	}
	return lines
}
