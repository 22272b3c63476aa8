package tui

import (
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal"
	"gptui/risk"
	"gptui/tui/canvas"
)

// booksView shows what each book has made. A small screen has room for only one of its
// sheets at a time, and a large one for all.
type booksView struct {
	why   whyPane // what enter opens
	fills cursor[journal.Seq]
	sheet int
}

var sheetNames = []string{"curves", "fills", "held and skipped"}

func fillKey(s *scene) func(int) journal.Seq {
	return func(i int) journal.Seq { return s.Fills[i].Seq }
}

func (v *booksView) selected(s *scene) (fill view.Fill, row int, found bool) {
	if len(s.Fills) == 0 {
		return fill, -1, false
	}
	row = v.fills.row(len(s.Fills), fillKey(s))
	return s.Fills[len(s.Fills)-1-row], row, true
}

func (v *booksView) move(s *scene, rows int) reaction {
	v.sheet = 1
	v.fills.move(rows, len(s.Fills), fillKey(s))
	return reaction{}
}

func (v *booksView) press(s *scene, k tea.KeyMsg) reaction {
	switch fill, _, found := v.selected(s); {
	case key.Matches(k, keySheet):
		v.sheet = (v.sheet + 1) % len(sheetNames)
	case key.Matches(k, keyOpen) && found:
		return explainFill(s, v.why, fill)
	}
	return reaction{}
}

func (v *booksView) hints(*scene) []binding { return []binding{saying(keyDown, "fills"), keyOpen} }

func (v *booksView) draw(r region, s *scene) {
	books := booksCard(s, s.Books(), r.W, max(r.H/4, 4))
	top, r := r.CutTop(books.height())
	books.draw(top)
	if r.W >= 130 && r.H >= 32 {
		left, right := r.CutRight(r.W / 2)
		stack(left, equityCard(s), drawdownCard(s), skippedCard(s, left.W))
		stack(right, v.fillsCard(s), v.auditCard(s, right.W), allPositionsCard(s, right.W, r.H/4))
		return
	}
	cards := [][]card{
		{equityCard(s), drawdownCard(s)},
		{v.fillsCard(s), v.auditCard(s, r.W)},
		{allPositionsCard(s, r.W, r.H/2), skippedCard(s, r.W)},
	}[v.sheet]
	cards[0].aside = hintLine([]binding{saying(keySheet, sheetNames[(v.sheet+1)%len(sheetNames)])}, r.W)
	stack(r, cards...)
}

var bookColumns = []column{
	{title: "book", left: true}, {title: "position", left: true, width: 12}, {title: "trades", spare: 3},
	{title: "gross", width: 8, spare: 2}, {title: "costs", width: 7, spare: 1}, {title: "net", width: 8},
	{title: "today", spare: 4}, {title: "equity", spare: 5}, {title: "under peak", spare: 6},
	{title: "funding", spare: 9}, {title: "fees", spare: 8}, {title: "spread", spare: 8}, {title: "slippage", spare: 8}, {title: "while away", spare: 7},
}

// booksCard sums up some books in at most the given number of lines.
func booksCard(s *scene, books []*risk.Book, width, most int) card {
	var rows []line
	for _, book := range books {
		net := s.result(book.Net())
		net.Bold = true
		rows = append(rows, line{
			plain.Text(book.Name), heldWords(book), plain.Text(page.Count(book.Trades)), s.result(book.Gross()), plain.Text(s.money(book.Costs())), net,
			s.today(book), plain.Text(s.money(book.Equity)), dim.Text(page.Percent(book.UnderPeak(), 2)),
			dim.Text(s.money(book.Funding)), dim.Text(s.money(book.Fees)), dim.Text(s.money(book.Spread)), dim.Text(s.money(book.Slippage)), s.result(book.Away),
		})
	}
	columns := slices.Clone(bookColumns)
	if slices.ContainsFunc(books, func(b *risk.Book) bool { return !b.Funding.IsZero() }) {
		columns[slices.IndexFunc(columns, func(c column) bool { return c.title == "funding" })].spare = 5
	}
	lines := table(width-cardMargin, columns, rows[:min(len(rows), max(most, 3))])
	c := card{title: titled("Books"), heading: lines[0], lines: lines[1:]}
	if more := len(rows) - len(c.lines); more > 0 {
		c.footer = line{dim.Textf("and %d more", more)}
	} else {
		c.footer = line{special.Text(s.Start.Notice + pick(s.Start.Notice == "", "", "  ")), dim.Text(strings.TrimSpace(s.Currency() + " at the last close"))}
	}
	return c
}

// heldWords sums up what a book holds, as a share of its equity.
func heldWords(book *risk.Book) span {
	held := book.Symbols()
	share := page.Percent(book.Exposure().Value/book.Equity.Float(), 0)
	switch {
	case len(held) == 0 && book.Halts.Any():
		return warn.Text("halted")
	case len(held) == 0:
		return dim.Text("flat")
	case len(held) > 1:
		return plain.Textf("%s in %d", share, len(held))
	case book.Positions[held[0]].Quantity.IsNegative():
		return bad.Text("▼ " + share + " short")
	}
	return good.Text("▲ " + share + " long")
}

// netsLine gives as many of the books' results as fit, the operator's first, and then those that have traded.
func netsLine(s *scene, width int) line {
	books := s.Books()
	rank := func(b *risk.Book) int { return slices.Index([]bool{b == s.manual(), b.Trades > 0, true}, true) }
	slices.SortStableFunc(books, func(a, b *risk.Book) int { return rank(a) - rank(b) })
	var parts []line
	for _, book := range books {
		parts = append(parts, line{dim.Text(book.Name + " "), s.result(book.Net()), spaces(2)})
	}
	unit := dim.Text(s.Currency() + " net")
	return append(fitting(nil, width-2-canvas.Width(unit.Text), parts...), unit)
}

func allPositionsCard(s *scene, width, most int) card {
	c := positionsCard(s, holdingsOf(s.Books()), -1, width, max(most, 1))
	if c.lines == nil {
		c.lines = []line{{dim.Text("Every book is flat.")}}
	}
	return c
}

var bookColors = []canvas.Color{accent, warn, special, good, bad, plain}

// bookCurves plots something of each book over the whole session.
func bookCurves(s *scene, curves map[string]view.Curve, withHold bool) func(region) {
	return func(r region) {
		hold := s.Curves.Hold
		if len(hold) < 2 || r.W <= curveAxis {
			r.Write(0, 0, dim.Text("The curves start after two live bars."))
			return
		}
		from, to, n := hold[0].Time, hold[len(hold)-1].Time, 2*(r.W-curveAxis)
		for _, curve := range s.Curves.Net {
			to = max(to, curve[len(curve)-1].Time)
		}
		var all []series
		for _, book := range s.Books() {
			if book.Trades > 0 {
				all = append(all, series{book.Name, bookColors[len(all)%len(bookColors)], curves[book.Name].Sample(from, to, n)})
			}
		}
		if withHold {
			var axis region
			r, axis = r.CutBottom(1)
			drawSpan(axis, s, from, to)
			held := series{"buy and hold", dim, hold.Sample(from, to, n)}
			if all == nil || r.H < 6 || extent(held) < 3*extent(all...) {
				all = append(all, held)
			} else { // on one scale it would flatten the books
				var own region
				r, own = r.CutBottom(max(r.H/3, 3))
				drawCurves(own, 0, held)
			}
		}
		drawCurves(r, 0, all...)
	}
}

// extent is the furthest that any of some curves goes from zero.
func extent(all ...series) (furthest float64) {
	for _, s := range all {
		furthest = max(furthest, slices.Max(s.values), -slices.Min(s.values))
	}
	return furthest
}

func equityCard(s *scene) card {
	return card{title: titled("Net result"), plotRows: 8, plot: bookCurves(s, s.Curves.Net, true)}
}

func drawdownCard(s *scene) card {
	return card{title: titled("Drawdown"), plotRows: 4, plot: bookCurves(s, s.Curves.Drawdown, false)}
}

// skippedCard shows what following the forecast would have earned on the bars that each rule kept flat.
func skippedCard(s *scene, width int) card {
	var rows []line
	roundTrip := 1e4 * s.Start.Settings.Costs.RoundTrip()
	for _, rule := range slices.SortedFunc(maps.Keys(s.symbol.Tally.Skipped), risk.CompareRules) {
		if skipped := s.symbol.Tally.Skipped[rule]; skipped.Bars > 0 {
			each := skipped.GrossBps / float64(skipped.Bars)
			rows = append(rows, line{
				plain.Text(shutWords(rule)), plain.Text(page.Count(skipped.Bars)), dim.Text(page.Signed(skipped.GrossBps, 0)),
				bySign(each).Text(page.Signed(each, 2)), bySign(each - roundTrip).Text(page.Signed(each-roundTrip, 2)),
			})
		}
	}
	return card{
		title: append(titled("Bars skipped "), plain.Text(s.symbol.Symbol)), aside: line{dim.Text("had " + s.leader().Name + " followed the mean, in bp")},
		footer: line{dim.Text("warm-up included; a round trip on every bar")},
		lines: table(width-cardMargin, []column{
			{title: "why", left: true}, {title: "bars"}, {title: "gross", spare: 2}, {title: "a bar", spare: 1}, {title: "after costs"},
		}, rows),
	}
}
