package tui

import (
	"slices"

	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"

	"gptui/internal/page"
)

func fillSide(fill record.Fill) span {
	return pick(fill.Quantity.IsPositive(), good.Text("▲ buy"), bad.Text("▼ sell"))
}

// ends reports whether a fill is its position's last. A split only changes a position's units.
func ends(fill record.Fill) bool { return fill.Held.IsZero() && fill.Reason != risk.ReasonSplit }

var fillColumns = []column{
	{title: "time", left: true}, {title: "book", left: true}, {title: "symbol", left: true, spare: 4}, {left: true, width: 6},
	{title: "quantity", spare: 3}, {title: "price", spare: 1}, {title: "cost", spare: 6}, {title: "why", left: true, spare: 5}, {title: "closed", spare: 2},
}

func (v *booksView) fillsCard(s *scene) card {
	_, selected, _ := v.selected(s)
	price := s.priceColumn()
	row := func(i int) line {
		fill := s.Fills[len(s.Fills)-1-i]
		return line{
			dim.Text(s.moment(fill.Time)), plain.Text(fill.Book), plain.Text(fill.Symbol), fillSide(fill.Fill), plain.Text(fill.Quantity.Abs().String()),
			plain.Text(price(fill.Symbol, fill.Price.Float())), dim.Text(s.money(fill.Cost())),
			dim.Text(string(fill.Reason) + pick(fill.Late, ", away", "")), pick(ends(fill.Fill), s.result(fill.Result), span{}),
		}
	}
	return card{title: titled("Fills"), plotRows: 3, plot: func(r region) { list(r, fillColumns, len(s.Fills), selected, row) }}
}

// auditCard itemises the selected fill.
func (v *booksView) auditCard(s *scene, width int) card {
	fill, _, found := v.selected(s)
	if !found {
		return card{title: titled("Audit"), lines: paragraph(dim.Text("Nothing has traded yet."), width)}
	}
	fine := func(v decimal.Decimal, decimals int) string { return page.Fixed(v.Float(), decimals) }
	decimals := s.Symbol(fill.Symbol).Decimals() + 2
	costDecimals := risk.MoneyDecimals(s.Start.Settings.Capital) + 2
	opened := s.OpenOf(s.Symbol(fill.Symbol), fill.Time)
	return card{
		title: append(titled("Audit "), plain.Text(fill.Book+" "+fill.Symbol+" "), fillSide(fill.Fill)),
		aside: line{dim.Text(s.format(fill.Time, "2006-01-02 15:04:05.000 MST"))},
		lines: slices.Concat(
			paragraph(plain.Textf("%s at %s against a mid of %s, %s into the bar of %s.", fill.Quantity.Abs(),
				fine(fill.Price, decimals), fine(fill.Mid, decimals), fill.Time.Sub(opened), s.barTime(opened)), width),
			paragraph(plain.Textf("Fee %s + spread %s + slippage %s = %s %s.",
				fine(fill.Fee, costDecimals), fine(fill.Spread, costDecimals), fine(fill.Slippage, costDecimals), fine(fill.Cost(), costDecimals), s.Currency()), width),
			paragraph(dim.Textf("Held after it: %s%s. Net of that position: %s.",
				fill.Held, pick(fill.Held.IsNegative(), ", a short", ""), s.result(fill.Result).Text), width),
		),
	}
}
