package tui

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/risk"
	"gptui/tui/canvas"
)

// holding names a position, or with an order's ID a resting entry.
type holding struct {
	book, symbol string
	order        risk.OrderID
}

// holdingsOf lists the books' positions, each book's resting entries after its own.
func holdingsOf(books []*risk.Book) (all []holding) {
	for _, book := range books {
		for _, symbol := range book.Symbols() {
			all = append(all, holding{book: book.Name, symbol: symbol})
		}
		for _, o := range book.Orders {
			if rests(o) {
				all = append(all, holding{book.Name, o.Symbol, o.ID})
			}
		}
	}
	return all
}

// deskBooks lists the books whose positions stand on the desk, the operator's first. Those of the
// model-driven books come and go with every bar, and would never let the chart keep its size.
func (s *scene) deskBooks() []*risk.Book {
	books := slices.DeleteFunc(s.Books(), func(b *risk.Book) bool { return s.policy(b.Name).Role == risk.RoleModel })
	rank := func(b *risk.Book) int { return pick(s.policy(b.Name).Role == risk.RoleManual, 0, 1) }
	slices.SortStableFunc(books, func(a, b *risk.Book) int { return rank(a) - rank(b) })
	return books
}

func sideName(quantity decimal.Decimal) string { return pick(quantity.IsNegative(), "short", "long") }

// The columns of the table of positions.
const (
	colSymbol = iota
	colBook
	colSide
	colQuantity
	colValue
	colEntry
	colNet
	colStop
	colStopOdds
	colTarget
	colTargetOdds
	colEnds
	colAtStop
	colAtTarget
	colRiskShare
)

var positionColumns = []column{
	colSymbol: {left: true, width: 9}, colBook: {title: "book", left: true, spare: 6}, colSide: {left: true},
	colQuantity: {title: "size", spare: 5}, colValue: {title: "value", spare: 9}, colEntry: {title: "entry", spare: 4}, colNet: {title: "net", width: 6},
	colStop: {title: "stop", spare: 1}, colStopOdds: {title: "odds", spare: 1}, colTarget: {title: "target", spare: 3}, colTargetOdds: {title: "odds", spare: 3},
	colEnds: {title: "ends", spare: 2}, colAtStop: {title: "at stop", spare: 7}, colAtTarget: {title: "at target", spare: 7}, colRiskShare: {title: "of risk", spare: 8},
}

// positionsCard shows at most some rows of holdings, with the selected one, if any, in view.
func positionsCard(s *scene, holdings []holding, selected, width, most int) card {
	c := card{title: titled("Positions")}
	first := clamp(selected-most/2, 0, max(len(holdings)-most, 0))
	shown := holdings[first:min(first+most, len(holdings))]
	var rows []line
	for _, h := range shown {
		rows = append(rows, holdingRow(s.about(s.Symbol(h.symbol)), h))
	}
	if rows == nil {
		return c
	}
	if selected >= 0 {
		rows[selected-first][colSymbol].Text = "▸ " + rows[selected-first][colSymbol].Text
	}
	columns := slices.Clone(positionColumns)
	// Whose a position is must never be in doubt.
	columns[colBook].spare = pick(slices.ContainsFunc(shown, func(h holding) bool { return h.book != s.manual().Name }), 0, 10)
	if slices.ContainsFunc(shown, func(h holding) bool { return h.order != 0 }) {
		columns[colEntry].spare = 1 // an order is its price
	}
	lines := spacedTable(width-cardMargin, pick(width < 100, 1, 2), columns, rows)
	c.heading, c.lines = lines[0], lines[1:]
	if selected >= 0 {
		c.lines[selected-first], c.border = onGround(c.lines[selected-first], selection), accent
	}
	if more := len(holdings) - len(shown); more > 0 {
		c.lines = append(c.lines, line{dim.Textf("and %d more", more)})
	}
	return c
}

func onGround(l line, ground canvas.Color) line {
	for i := range l {
		l[i].Bg = ground
	}
	return l
}

func holdingRow(s *scene, h holding) line {
	book, row := s.Book(h.book), make(line, len(positionColumns))
	row[colSymbol], row[colBook] = plain.Bold(h.symbol), dim.Text(h.book)
	if h.order != 0 {
		fillOrderRow(s, row, book, book.Orders[book.OrderIndex(h.order)])
		return row
	}
	p, desk := book.Position(h.symbol), s.desk(book)
	stakes := desk.Standing(h.symbol)
	row[colSide] = pick(p.Quantity.IsNegative(), bad, good).Text(sideName(p.Quantity))
	row[colQuantity], row[colValue] = plain.Text(p.Quantity.Abs().String()), dim.Text(s.amount(p.Value()))
	row[colEntry], row[colNet] = plain.Text(s.price(p.Entry.Float())), s.gain(stakes.Net)
	row[colNet].Bold = true
	fillExits(s, row, stakes)
	switch {
	case p.Exits.Closing != "":
		row[colEnds] = warn.Text("closing")
	case p.Exits.Until > 0:
		row[colEnds] = plain.Text(timeLeft(p.Exits.Until.Sub(s.now())))
	default:
		row[colEnds] = dim.Text("open")
	}
	row[colRiskShare] = riskShare(s, book, h.symbol)
	return row
}

func riskShare(s *scene, book *risk.Book, symbol string) span {
	together := s.riskOf(book)
	if at := slices.Index(together.Symbols, symbol); at >= 0 {
		return dim.Text(page.Percent(together.Shares[at], 0))
	}
	return span{}
}

func fillOrderRow(s *scene, row line, book *risk.Book, o risk.Order) {
	row[colSide], row[colQuantity] = accent.Text(pick(o.Buys(), "buy", "sell")), plain.Text(o.Quantity.Abs().String())
	row[colValue], row[colEntry] = dim.Text(s.amount(math.Abs(o.Quantity.Float())*o.Price)), accent.Text(s.price(o.Price))
	row[colNet], row[colEnds] = accent.Text(string(o.Type)), dim.Text("waits")
	if !risk.Reduces(book.Position(o.Symbol).Quantity, o.Quantity) {
		fillExits(s, row, s.desk(book).Waiting(o))
	}
}

// limitMatters reports whether a loss limit comes before a position's stop or, if it has none, is within reach.
func limitMatters(stakes ticket.Stakes) bool {
	return stakes.Limit != "" && (stakes.Exits.Stop > 0 || stakes.Odds.StopFirst >= 0.05)
}

func fillExits(s *scene, row line, stakes ticket.Stakes) {
	row[colStop], row[colTarget] = dim.Text("none"), dim.Text("none")
	odds := func(p float64) span {
		if stakes.Outlook == nil {
			return span{}
		}
		return roughly(stakes.Outlook, chance(p))
	}
	switch {
	case limitMatters(stakes):
		row[colStop] = warn.Text("limit " + s.price(stakes.LimitPrice))
		row[colStopOdds], row[colAtStop] = odds(stakes.Odds.StopFirst), s.gain(stakes.AtStop)
	case stakes.Exits.Stop > 0:
		row[colStop] = plain.Text(s.price(stakes.Exits.Stop) + pick(stakes.Exits.Trail > 0, pick(stakes.Exits.Stop < s.lastPrice(), "↑", "↓"), ""))
		row[colStopOdds], row[colAtStop] = odds(stakes.Odds.StopFirst), s.gain(stakes.AtStop)
	}
	if stakes.Exits.Target > 0 {
		row[colTarget], row[colTargetOdds], row[colAtTarget] = plain.Text(s.price(stakes.Exits.Target)), odds(stakes.Odds.TargetFirst), s.gain(stakes.AtTarget)
	}
}

// riskLine gives the manual book's joint risk and what is left of its budget, in as many words as fit.
func riskLine(s *scene, width int, onlyManual bool) line {
	book := s.manual()
	together := s.riskOf(book)
	l := line{dim.Text(pick(width >= 90 || !onlyManual, book.Name+" ", "") + "at risk "), plain.Bold(s.amount(together.TailLoss))}
	var more []line
	if left := together.Budget - together.TailLoss; together.Budget > 0 {
		tone := pick(left < -0.02*together.Budget, warn, accent)
		l = append(l, dim.Text(" of "+s.amount(together.Budget)))
		more = append(more, line{dim.Text(", "), pick(tone == warn, warn, plain).Text(s.amount(math.Abs(left)) + pick(left < 0, " over", " left"))})
		if width >= 90 {
			more = append(more, append(line{spaces(1)}, gauge(together.TailLoss/together.Budget, 8, tone)...))
		}
	}
	if room, limit := s.desk(book).LossRoom(); limit != "" && !book.Halts.Any() {
		more = append(more, line{spaces(2), plain.Text(s.amount(max(room, 0))), dim.Text(" to the " + string(limit) + " limit")})
	}
	if together.TailLoss > 0 {
		more = append(more, line{dim.Text("  95% range "), s.gain(together.Bands[1]), dim.Text(" to "), s.gain(together.Bands[4])},
			line{dim.Text("  mean loss beyond it "), plain.Text(s.amount(together.Shortfall))})
	}
	return fitting(l, width, more...)
}

// fitting adds to a line as many of some parts, in order, as fit in width.
func fitting(l line, width int, parts ...line) line {
	for _, part := range parts {
		if l.Width()+part.Width() > width {
			break
		}
		l = append(l, part...)
	}
	return l
}

// today is what a book has made since 00:00 UTC.
func (s *scene) today(book *risk.Book) span {
	if book.Day < exchange.Day.Floor(s.closeOf(s.symbol.Last())-1) {
		return s.result(decimal.Zero)
	}
	return s.result(book.Equity.Sub(book.DayStart))
}
