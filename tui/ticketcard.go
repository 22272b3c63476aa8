package tui

import (
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/risk"
	"gptui/tui/canvas"
)

const (
	ticketLabel = 10
	// dockedWidth is the ticket's beside a chart of at least leastChart columns.
	dockedWidth, leastChart = 64, 50
)

func (t *ticketDialog) covers(r region) bool { return r.W >= dockedWidth+leastChart }

func (t *ticketDialog) draw(r region, s *scene) {
	s = s.about(s.Symbol(t.about.symbol))
	w := t.work(s)
	if !t.covers(r) {
		width := min(dockedWidth+16, r.W)
		overlay(r, width, t.card(s, w, width, r.H))
		return
	}
	holdings := (&deskView{chosen: pick(t.protects || t.about.order != 0, t.about, holding{})}).holdingsCard(s, r.W, r.H/8)
	if r.H >= 30 {
		var bottom region
		r, bottom = r.CutBottom(holdings.height())
		holdings.keys = nil
		holdings.draw(bottom)
	}
	left, right := r.CutRight(dockedWidth)
	chartCard(s, &t.look, -1, draftLevels(w)...).draw(left)
	c := t.card(s, w, right.W, right.H)
	c.border = accent
	stack(right, c, outlookCard(s, right.W, true), newsCard(s))
}

// draftLevels are the prices that a ticket sets.
func draftLevels(w worked) []level {
	levels := []level{
		{"new entry", w.Price, accent, draftPull}, {"new stop", w.Stop, bad, draftPull}, {"new target", w.Target, good, draftPull},
	}
	return slices.DeleteFunc(levels, func(l level) bool { return l.price <= 0 })
}

func (t *ticketDialog) card(s *scene, w worked, width, height int) card {
	c := card{title: t.title(s, w), aside: line{dim.Text("on paper")}}
	if quote := s.ticker().Quote; quote.Valid() {
		c.aside = line{dim.Text("bid "), plain.Text(s.price(quote.Bid)), dim.Text("  ask "), plain.Text(s.price(quote.Ask))}
	}
	fields, examples := t.fieldLines(s, w, width-cardMargin), paragraph(accent.Text(t.examples(s)), width-2)
	for i := range examples {
		examples[i] = append(line{spaces(2)}, examples[i]...)
	}
	var warnings, stakes []line
	for _, warning := range t.warnings(s, w) {
		warnings = append(warnings, paragraph(warn.Text("! "+warning), width)...)
	}
	if w.Problem != nil {
		warnings = append(paragraph(bad.Text("✗ "+w.Problem.Error()), width), warnings...)
	} else {
		stakes, c.footer = t.stakeLines(s, w, width-cardMargin), hintLine(t.hints()[:1], width)
	}
	// A short screen loses the spacing, then the examples, and never a warning.
	gap := []line{nil}
	c.lines = slices.Concat(fields, examples, gap, stakes, pick(stakes != nil && warnings != nil, gap, nil), warnings)
	if c.height() > height {
		c.lines = slices.Concat(fields, examples, stakes, warnings)
	}
	if c.height() > height {
		c.lines = slices.Concat(fields, warnings, stakes)
	}
	return c
}

func (t *ticketDialog) title(s *scene, w worked) line {
	symbol := plain.Bold(t.about.symbol)
	switch {
	case t.protects:
		return line{accent.Bold("EXITS "), symbol, plain.Text(" " + sideName(w.Held))}
	case t.about.order != 0:
		return line{accent.Bold("AMEND "), pick(t.short, bad.Bold("SELL "), good.Bold("BUY ")), symbol}
	case t.short:
		return line{bad.Bold("SELL "), symbol, warn.Text(pick(w.After.IsNegative() && s.symbol.Kind != exchange.Perpetual, " simulated short", ""))}
	}
	return line{good.Bold("BUY "), symbol}
}

func (t *ticketDialog) fieldLines(s *scene, w worked, width int) (lines []line) {
	const valueWidth = 13
	for _, i := range t.order {
		mark, text := spaces(2), pick(t.typed[i] && t.fields[i].text() != "", t.fields[i].text(), t.shown(s, w, i))
		value := line{pick(text == "", dim.Text("none"), plain.Text(text))}
		if i == t.focus {
			mark, value[0].Style = accent.Text("▸ "), canvas.Style{Bg: selection, Bold: true}
			if t.editing {
				value = t.fields[i].line(width - ticketLabel - 2)
			}
		}
		l := slices.Concat(line{mark}, labelled(fieldNames[i], ticketLabel, value...))
		if remark := t.remark(s, w, i); remark != "" {
			l = append(l, spaces(max(valueWidth-value.Width(), 1)), dim.Text(remark))
		}
		lines = append(lines, l)
	}
	return lines
}

// remark says what a field comes to.
func (t *ticketDialog) remark(s *scene, w worked, i int) string {
	held := s.Book(t.about.book).Position(t.about.symbol).Exits
	switch {
	case w.Entry == 0 || i == fieldNote:
		return ""
	case i == fieldEntry && w.Rests:
		words := string(w.Type) + " at " + s.price(w.Price)
		return words + pick(w.Outlook == nil, "", ", "+chance(w.FillChance)+" in a day")
	case i == fieldEntry:
		return "fills now"
	case i == fieldSize:
		value := w.Quantity.Abs().Float() * w.Entry
		words := s.amount(value) + " " + s.Currency() + ", " + page.Percent(value/s.Book(t.about.book).Equity.Float(), 1) + " of equity"
		if typed := w.form.Size; typed != "" && typed != w.Quantity.Abs().String() {
			return s.quantity(w.Quantity.Abs()) + " = " + s.amount(value)
		}
		return words
	case w.Reduces():
		return "not used"
	case i == fieldHold && w.Exits.Until == 0:
		return "no deadline; odds are for a day"
	case i == fieldHold && w.Rests && w.Hold > 0:
		return "from the fill"
	case i == fieldHold:
		return pick(w.Hold == 0, "stays: ", "") + "closes at " + s.briefMoment(w.Exits.Until)
	case i == fieldStop:
		return levelRemark(s, w, w.Exits.Stop, held.Stop)
	case i == fieldTarget:
		return levelRemark(s, w, w.Exits.Target, held.Target)
	case w.Exits.Trail > 0:
		return "follows " + percent(w.Exits.Trail) + " behind the best price"
	}
	return ""
}

func levelRemark(s *scene, w worked, price, was float64) string {
	if price == 0 {
		return ""
	}
	words := s.price(price) + "  " + page.SignedPercent(price/w.Entry-1, 2)
	switch {
	case was == 0 || w.Afresh || w.After.Sign() != w.Held.Sign():
		return words
	case was == price:
		return words + ", stays"
	}
	return words + ", was " + s.price(was)
}

// stakeLines shows how the whole position may end, and what it and the book become.
func (t *ticketDialog) stakeLines(s *scene, w worked, width int) (lines []line) {
	add := func(label string, value ...span) {
		lines = append(lines, labelled("  "+label, ticketLabel+2, value...))
	}
	if !w.Reduces() {
		lines = oddsLines(s, w, s.Book(t.about.book).Equity.Float(), width)
	}
	if !t.protects {
		add("position", plain.Text(positionWords(s, w.Held)+" → "+positionWords(s, w.After)))
		add("costs", plain.Text(s.amount(w.Cost)), dim.Text(" "+s.Currency()+costWords(w)))
	}
	if w.After.IsZero() {
		add("result", s.gain(w.Net), dim.Text(" "+s.Currency()+" since it opened"))
	}
	if funding := fundingWords(s, w); funding != nil {
		add("funding", funding...)
	}
	budget := pick(w.RiskAfter.Budget > 0, " of a budget of "+s.amount(w.RiskAfter.Budget), "")
	add("book risk", plain.Text(s.amount(w.RiskBefore.TailLoss)+" → "+s.amount(w.RiskAfter.TailLoss)), dim.Text(budget))
	if w.form.Size == "" && w.Cap != "" && !w.Reduces() {
		add("sized", dim.Text("to the most that "+capWords(w.Cap)+" allows"))
	}
	return lines
}

func costWords(w worked) string {
	switch {
	case w.After.IsZero():
		return ""
	case w.Reduces():
		return " for this, and to close the rest"
	}
	return " in and out, counted above"
}

func positionWords(s *scene, quantity decimal.Decimal) string {
	if quantity.IsZero() {
		return "flat"
	}
	return sideName(quantity) + " " + s.quantity(quantity.Abs())
}

func oddsLines(s *scene, w worked, equity float64, width int) []line {
	var rows []line
	add := func(label string, odds, net float64) {
		row := line{dim.Text("  " + label), {}, s.gain(net), dim.Text(page.SignedPercent(net/equity, 2))}
		if w.Outlook != nil && odds >= 0 {
			row[1] = roughly(w.Outlook, chance(odds))
		}
		rows = append(rows, row)
	}
	const noChance = -1
	if w.Exits.Target > 0 {
		add("target first", w.Odds.TargetFirst, w.AtTarget)
	}
	if w.StopsAt() > 0 {
		add(pick(w.Limit == "", "stop first", "loss limit first"), w.Odds.StopFirst, w.AtStop)
	}
	if w.Outlook != nil {
		if rows != nil {
			rows = append(rows, line{dim.Text("  neither"), roughly(w.Outlook, chance(w.Odds.Neither)), {}, {}})
		}
		add("expected", noChance, w.Expected)
		rows = append(rows, line{dim.Text("  a shock that no stop catches"), dim.Text("0.1%"), s.gain(w.AtTail), dim.Text(page.SignedPercent(w.AtTail/equity, 2))})
	}
	if rows == nil {
		return nil
	}
	whole := pick(w.Held.Sign() == w.After.Sign(), "  the whole position", "")
	return table(width, []column{{title: whole, left: true}, {title: "chance"}, {title: "net"}, {title: "of equity", spare: 1}}, rows)
}

// fundingWords says what a perpetual's position would pay at the present rate, or is nil.
func fundingWords(s *scene, w worked) line {
	ticker := s.ticker()
	if s.symbol.Kind != exchange.Perpetual || w.After.IsZero() {
		return nil
	}
	if ticker.FundingTime == 0 {
		return line{dim.Text("the rate is not known yet")}
	}
	return line{
		s.gain(-w.Funding), dim.Textf(" %s; next rate %s at %s", pick(w.Exits.Until == 0, "a day", "while held"), page.SignedPercent(ticker.FundingRate, 4), s.format(ticker.FundingTime, "15:04")),
	}
}

func (t *ticketDialog) warnings(s *scene, w worked) (warnings []string) {
	if o := w.Outlook; o != nil && !w.Reduces() && !s.stale() {
		switch {
		case o.Doubt != "":
			warnings = append(warnings, "Do not trust these odds: "+shutWords(o.Doubt)+". They and the size use the widest recent bands.")
		case o.Unreliable:
			warnings = append(warnings, "Bands for this holding time have lately been too narrow.")
		}
	}
	if w.Problem == nil && w.Reduces() && w.Rests {
		warnings = append(warnings, "If the position has closed by then, this opens one the other way, with no stop. A stop or target set with o ends with its position.")
	}
	if w.Problem != nil || w.Reduces() {
		return warnings
	}
	if w.Afresh {
		warnings = append(warnings, "Your position meets its stop or target before this fills, so this opens a new one.")
	}
	if w.Limit != "" && w.Exits.Stop > 0 {
		warnings = append(warnings, "The "+string(w.Limit)+" limit closes the book near "+s.price(w.LimitPrice)+", before your stop.")
	}
	if w.Exits.Target > 0 && w.AtTarget <= 0 {
		warnings = append(warnings, "Even at its target this loses money.")
	}
	if w.Cap != "" && w.Quantity.Abs().GreaterThan(w.Largest) {
		warnings = append(warnings, "This is over the "+s.quantity(w.Largest)+" that "+capWords(w.Cap)+" allows.")
	}
	if w.Exits.Trail > 0 && w.Outlook != nil {
		warnings = append(warnings, "The odds take the stop where it starts; a trail is hit more often.")
	}
	return warnings
}

// capWords names a limit on size.
func capWords(limit risk.Cap) string {
	words, known := map[risk.Cap]string{
		risk.CapConfidence: "its confidence", risk.CapSize: "its set size", risk.CapLeverage: "the leverage limit", risk.CapTail: "the risk budget",
		risk.CapVolume: "recent volume", ticket.CapLossLimit: "the loss limit",
	}[limit]
	return pick(known, words, string(limit))
}
