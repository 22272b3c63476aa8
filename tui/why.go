package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
)

// whyPane explains one bar: its checks, its size, what followed, and what the model saw.
type whyPane struct {
	bars  *cursor[exchange.Time]
	look  *chartLook
	book  string // whose gate it explains; one that the bar's run lacks means the first
	story *story // nil unless it was opened on a fill
	board
}

// explain opens a why pane on the symbol's last bar that opened by a time, and
// travels there first if that bar is no longer kept.
func explain(s *scene, pane whyPane, symbol string, at exchange.Time) reaction {
	open := func(s *scene) reaction {
		market := s.Symbol(symbol)
		after, _ := market.Find(at + 1)
		if after == 0 {
			return reaction{say: "No bar had closed by then."}
		}
		*pane.bars = cursor[exchange.Time]{key: market.Bars[after-1].OpenTime, held: true}
		if pane.story != nil {
			pane.story.bar = pane.bars.key
		}
		return reaction{open: &pane}
	}
	kept := s.Symbol(symbol).Bars
	switch {
	case !s.Symbol(symbol).Watched:
		return reaction{say: "That is not about a watched symbol."}
	case !s.Knows(symbol):
		again := func(s *scene) reaction { return pick(s.Knows(symbol), explain(s, pane, symbol, at), reaction{}) }
		return reaction{focus: symbol, seek: &seek{move: view.Stay, then: again}}
	case len(kept) == view.KeepBars && at < kept[0].OpenTime:
		return reaction{focus: symbol, seek: &seek{move: view.ToTime(at + s.Interval.Span(1)), then: open}}
	}
	r := open(s)
	r.focus = symbol
	return r
}

// move goes a bar at a time by single rows, and scrolls by more.
func (p *whyPane) move(s *scene, rows int) reaction {
	if rows != 1 && rows != -1 {
		return p.board.move(s, rows)
	}
	return moveAmongBars(s, p.bars, rows)
}

// gatedBooks lists the books that have a gate, among those of a bar's run.
func gatedBooks(bar view.Bar) []string {
	return slices.DeleteFunc(bar.Settings.BookNames(), func(name string) bool { return bar.Settings.Books[name].Role == risk.RoleManual })
}

func (p *whyPane) bookOn(bar view.Bar) string {
	_, exists := bar.Settings.Books[p.book]
	return pick(exists, p.book, bar.Settings.FirstBook(risk.RoleModel))
}

// question asks for the parts of the book's rule at the selected bar, if it has a strategy.
func (p *whyPane) question(s *scene) view.Question {
	if selected := selectedBar(s, p.bars); selected >= 0 {
		bar := s.symbol.Bars[selected]
		if book := p.bookOn(bar); bar.Settings.Books[book].Role.HasStrategy() {
			return s.Question(book, s.symbol.Symbol, bar)
		}
	}
	return view.Question{}
}

func (p *whyPane) press(s *scene, k tea.KeyMsg) reaction {
	if selected := selectedBar(s, p.bars); selected >= 0 && key.Matches(k, keySheet) {
		bar := s.symbol.Bars[selected]
		if books := bar.Settings.BookNames(); len(books) > 0 {
			p.book = books[(slices.Index(books, p.bookOn(bar))+1)%len(books)]
		}
	}
	return reaction{}
}

func (p *whyPane) hints(s *scene) []binding {
	hints := []binding{saying(keyDown, "bar"), saying(keySheet, "book"), saying(keyPageDown, "scroll")}
	if s.tradable {
		hints = append(hints, keyNote)
	}
	return hints
}

func (p *whyPane) draw(r region, s *scene) {
	selected := selectedBar(s, p.bars)
	if selected < 0 {
		card{title: titled("Why"), lines: []line{{dim.Text("There are no bars yet.")}}}.draw(r)
		return
	}
	bar := s.symbol.Bars[selected]
	book := p.bookOn(bar)
	if r.H >= 44 {
		var top region
		top, r = r.CutTop(r.H - pick(r.W >= 150, 26, 30))
		chartCard(s, p.look, selected).draw(top)
	}
	p.layOut(r, pick(r.W >= 150, 3, pick(r.W >= 100, 2, 1)), func(width int) [][]card {
		var own, gate []card
		if st := p.story; st != nil && st.bar == bar.OpenTime && st.fill.Book == book && st.fill.Symbol == s.symbol.Symbol {
			own = append(own, storyCard(s, st, width))
		}
		switch role := bar.Settings.Books[book].Role; {
		case role == risk.RoleManual:
			own = append(own, manualCard(s, bar, book, width))
		case role.HasStrategy():
			own, gate = append(own, ruleCard(s, bar, book, width)), []card{checksCard(s, bar, book, width), sizeCard(s, bar, book, width)}
		default:
			own = append(own, checksCard(s, bar, book, width), sizeCard(s, bar, book, width))
		}
		forecast, outcome, inputs := bandsCard(s, bar, width), outcomeCard(s, bar, width), inputsCard(bar, width)
		if r.W >= 150 {
			if gate != nil { // a rule takes up the first column, and uses none of the model's inputs
				return [][]card{own, gate, {forecast, outcome, candleCard(s, bar)}}
			}
			return [][]card{own, {forecast, outcome}, {candleCard(s, bar), inputs}}
		}
		return [][]card{append(own, outcome), append(gate, forecast, candleCard(s, bar), inputs)}
	})
}

// manualCard stands in for the gate that a manual book does not have: it shows whether the bands could be believed.
func manualCard(s *scene, bar view.Bar, book string, width int) card {
	c := card{title: append(titled("At "+s.barTime(bar.OpenTime)+" "), plain.Text(book+" had no gate"))}
	if bar.Decision == nil {
		c.lines = paragraph(dim.Text("You decide this book's trades. There was no forecast at this close."), width)
		return c
	}
	c.lines = paragraph(dim.Text("You decide this book's trades. A ticket trusts the bands when these pass:"), width)
	for _, check := range bar.Decision.Checks {
		if !check.Rule.OfSignal() && check.Rule != risk.RuleHalt {
			c.lines = append(c.lines, checkLine(risk.Policy{}, check, width-cardMargin, true))
		}
	}
	return c
}

func checksCard(s *scene, bar view.Bar, book string, width int) card {
	c := card{title: titled("Why " + s.barTime(bar.OpenTime) + " "), footer: hypothetical(bar)}
	if bar.Decision == nil {
		c.title = append(c.title, dim.Text("no forecast"))
		c.lines = paragraph(dim.Text("The model made no forecast at this close, so the gate had nothing to judge."), width)
		return c
	}
	c.title = slices.Concat(c.title, line{plain.Text(book + " ")}, standing(s, bar, book))
	for _, check := range bar.Decision.ChecksOf(book, *bar.Settings) {
		c.lines = append(c.lines, checkLine(bar.Settings.Books[book], check, width-cardMargin, true))
	}
	if bar.Decision.VerdictOf(book, *bar.Settings).Reason == risk.RuleRoom { // which has no check of its own
		c.lines = append(c.lines, paragraph(bad.Text("✗ Its other positions use up its leverage or its risk budget."), width)...)
	}
	for _, name := range gatedBooks(bar) {
		if name != book {
			c.lines = append(c.lines, labelled(name+" book", 14, standing(s, bar, name)...))
		}
	}
	return c
}

// standing is any gated book's verdict on a bar that has a decision.
func standing(s *scene, bar view.Bar, book string) line {
	if bar.Settings.Books[book].Role.HasStrategy() {
		return stance(s, bar, book)
	}
	verdict := bar.Decision.VerdictOf(book, *bar.Settings)
	return line{sideWord(verdict.Side), plain.Text(" " + shutWords(verdict.Reason))}
}

// sizeCard shows the sizing arithmetic: the least of the caps, rounded down to the lot.
func sizeCard(s *scene, bar view.Bar, book string, width int) card {
	c := card{title: titled("Size"), aside: line{dim.Text("the least of these")}}
	if bar.Decision == nil || bar.Forecast == nil {
		return c
	}
	verdict := bar.Decision.VerdictOf(book, *bar.Settings)
	size := verdict.Size
	if size == nil {
		c.lines = paragraph(dim.Text(pick(verdict.Side == risk.Flat, "This book made no new entry on this bar.", "It was not recorded.")), width)
		return c
	}
	var rows []line
	for _, bound := range size.Bounds {
		least := bound.Cap == size.Cap
		rows = append(rows, line{
			pick(least, accent, plain).Text(pick(least, "▸ ", "  ") + strings.TrimPrefix(strings.TrimPrefix(capWords(bound.Cap), "the "), "its ")),
			pick(least, accent, plain).Text(page.Percent(bound.Share, pick(bound.Share < 10, 1, 0))), dim.Text(arithmetic(bound, bar.Forecast, verdict, width >= 60)),
		})
	}
	c.lines = table(width-cardMargin, []column{{left: true}, {}, {left: true, spare: 1}}, rows)[1:]
	c.lines = append(c.lines, line{plain.Bold(page.SignedPercent(size.Share, 1)), dim.Text(" of equity = "), plain.Text(s.quantity(size.Quantity))})
	return c
}

// arithmetic says where a cap came from. It works from the record alone, since the settings may have changed since.
func arithmetic(bound risk.Bound, f *record.Forecast, verdict record.Verdict, roomy bool) string {
	switch bound.Cap {
	case risk.CapConfidence:
		z := math.Abs(cmp.Or(verdict.Mean, f.Mean)) / cmp.Or(verdict.Sigma, f.Sigma)
		if z == 0 {
			return "there is none"
		}
		return page.Fixed(z, 3) + " × " + pick(roomy, "risk fraction ", "") + page.Digits(bound.Share/z)
	case risk.CapTail:
		return pick(roomy, "loses what is left of it in a shock", "lost in a shock")
	case risk.CapLeverage:
		return pick(roomy, "what other symbols leave free", "what is free")
	case risk.CapVolume:
		return pick(roomy, "a share of recent turnover", "of turnover")
	}
	return ""
}

func outcomeCard(s *scene, bar view.Bar, width int) card {
	c := card{title: titled("What followed")}
	add := func(label string, value ...span) { c.lines = append(c.lines, labelled(label, 10, value...)) }
	switch o := bar.Outcome; {
	case o != nil:
		where := "inside the 68% band"
		if k := o.Model.Outside(); k > 0 {
			where = "outside the " + bandNames[k-1] + " band"
		}
		add("move", bySign(o.Return).Bold(signedBps(o.Return)), dim.Text(" bp, forecast "+signedBps(o.Mean)))
		add("surprise", missCell(o), dim.Text(", "+where))
		add("baseline", dim.Text(page.Fixed(math.Abs(o.Baseline.Miss), 1)+"σ, "+o.Regime.String()+" market"))
	case bar.OpenTime == s.symbol.Last().OpenTime:
		add("move", dim.Text("not known yet"))
	default:
		add("move", dim.Text(pick(bar.Forecast == nil, "not scored", "not scored: a gap followed")))
	}
	for _, fill := range s.Fills {
		if fill.Symbol == s.symbol.Symbol && barBefore(s.Session, fill) == bar.OpenTime {
			add(fill.Book, fillSide(fill.Fill), plain.Text(" "+fill.Quantity.Abs().String()+" at "+s.price(fill.Price.Float())))
		}
	}
	for _, note := range bar.Notes {
		c.lines = append(c.lines, paragraph(special.Text("¶ "+note), width)...)
	}
	return c
}

func candleCard(s *scene, bar view.Bar) card {
	c := card{title: titled("Bar"), aside: line{dim.Text(s.format(bar.OpenTime, "2006-01-02 15:04:05 MST"))}}
	add := func(label, value string) { c.lines = append(c.lines, labelled(label, 13, plain.Text(value))) }
	add("open, close", s.price(bar.Open)+" → "+s.price(bar.Close))
	add("low, high", s.price(bar.Low)+" – "+s.price(bar.High))
	if bar.Has(exchange.FieldVolume) {
		add("volume", page.Digits(bar.Volume)+" "+s.symbol.BaseAsset)
	}
	if bar.Has(exchange.FieldTrades) {
		add("trades", page.Count(int(bar.Trades)))
	}
	return c
}

func inputsCard(bar view.Bar, width int) card {
	c := card{title: titled("Inputs")}
	if bar.Forecast == nil || len(bar.Forecast.Inputs) == 0 {
		c.lines = []line{{dim.Text("None were recorded.")}}
		return c
	}
	var rows []line
	for i, value := range bar.Forecast.Inputs {
		name := "input " + strconv.Itoa(i+1)
		if i < len(bar.InputNames) {
			name = bar.InputNames[i]
		}
		rows = append(rows, line{dim.Text(name), plain.Text(page.Digits(float64(value)))})
	}
	c.lines = twoColumns(width-cardMargin, rows)
	return c
}
