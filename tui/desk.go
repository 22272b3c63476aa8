package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
)

// deskView is the main view: the chart, the outlook, the next bar, and the positions and orders.
type deskView struct {
	bars *cursor[exchange.Time] // shared with the why pane and notes
	look *chartLook
	// chosen is the position or the order that the keys act on. While there is none, they move among the bars.
	chosen holding
}

// selectedBar returns the index of the bar under the cursor, or -1 if there are no bars.
func selectedBar(s *scene, c *cursor[exchange.Time]) int {
	bars := s.symbol.Bars
	return len(bars) - 1 - c.row(len(bars), barKey(bars))
}

// moveAmongBars moves the cursor, and says how to go on from the oldest bar kept.
func moveAmongBars(s *scene, c *cursor[exchange.Time], rows int) reaction {
	bars := s.symbol.Bars
	if rows > 0 && len(bars) == view.KeepBars && selectedBar(s, c) == 0 {
		return reaction{say: "Older bars are in the journal: press t to go to a time."}
	}
	c.move(rows, len(bars), barKey(bars))
	return reaction{}
}

// selection returns the holdings on the desk, and the place of the chosen one or -1.
// If that has gone, none takes its place, so that a key meant for it cannot close another.
func (p *deskView) selection(s *scene) ([]holding, int) {
	holdings := holdingsOf(s.deskBooks())
	return holdings, slices.Index(holdings, p.chosen)
}

func (p *deskView) choosing() bool { return p.chosen != holding{} }

func (p *deskView) choose(h holding) reaction {
	p.chosen = h
	return reaction{focus: h.symbol}
}

func (p *deskView) move(s *scene, rows int) reaction {
	if holdings, at := p.selection(s); p.choosing() && len(holdings) > 0 {
		return p.choose(holdings[clamp(at+rows, 0, len(holdings)-1)])
	}
	p.chosen = holding{}
	return moveAmongBars(s, p.bars, rows)
}

// claims takes x for the chosen position or order, which is otherwise about the symbol in focus.
func (p *deskView) claims(k tea.KeyMsg) bool { return p.choosing() && key.Matches(k, keyClose) }

func (p *deskView) press(s *scene, k tea.KeyMsg) reaction {
	holdings, at := p.selection(s)
	switch {
	case key.Matches(k, keyBack), key.Matches(k, keyOrders) && at >= 0:
		*p.bars, p.chosen = cursor[exchange.Time]{}, holding{}
	case key.Matches(k, keyOrders) && len(holdings) == 0:
		p.chosen = holding{}
		return reaction{say: "There is no position or order."}
	case key.Matches(k, keyOrders):
		return p.choose(holdings[max(slices.IndexFunc(holdings, func(h holding) bool { return h.symbol == s.symbol.Symbol }), 0)])
	case key.Matches(k, keySheet):
		return reaction{nextRule: true}
	case p.choosing() && at < 0 && key.Matches(k, keyOpen, keyClose, keyWhy):
		p.chosen = holding{}
		return reaction{say: "That position or order has ended."}
	case at >= 0 && key.Matches(k, keyWhy):
		return explainHolding(s, p.bars, p.look, p.chosen)
	case at >= 0 && key.Matches(k, keyOpen, keyClose):
		return p.actOnChosen(s, key.Matches(k, keyClose))
	case key.Matches(k, keyOpen, keyWhy):
		return reaction{open: &whyPane{bars: p.bars, look: p.look, book: s.rule}}
	}
	return reaction{}
}

// actOnChosen ends the chosen position or order, or opens it for amending.
func (p *deskView) actOnChosen(s *scene, end bool) reaction {
	h := p.chosen
	switch s = s.about(s.Symbol(h.symbol)); {
	case !s.tradable:
		return reaction{say: readOnly}
	case s.liveState == nil:
		return reaction{say: viewPaused}
	case s.policy(h.book).Role != risk.RoleManual && (!end || h.order != 0):
		return reaction{say: h.book + " sets its own exits. x closes its position."}
	case !end:
		return reaction{ask: amendTicket(s, p.look, h)}
	}
	p.chosen = holding{}
	if h.order != 0 {
		return sending(record.Command{Action: record.ActionCancel, Order: h.order})
	}
	return closePosition(s, h.book)
}

func (p *deskView) hints(s *scene) []binding {
	if p.choosing() {
		return []binding{keyBack, keyDown}
	}
	hints := []binding{keyOpen, saying(keyDown, "bars"), keyZoomOut}
	if s.tradable {
		hints = []binding{keyBuy, keyOpen, keyAlert, haltKey(s), saying(keyDown, "bars"), keyFlatten, keyNote, keyZoomOut}
	}
	if _, held := s.manual().Positions[s.symbol.Symbol]; held && s.tradable {
		hints = slices.Insert(hints, 1, keyClose)
	}
	if p.bars.held {
		hints = slices.Insert(hints, 0, saying(keyBack, "newest"))
	}
	return hints
}

func (p *deskView) draw(r region, s *scene) {
	selected, bar := selectedBar(s, p.bars), view.Bar{}
	if selected >= 0 {
		bar = s.symbol.Bars[selected]
	}
	chart := chartCard(s, p.look, pick(p.bars.held, selected, -1))
	chart.keys = []binding{keyCursor, keyLonger}
	if books := chartable(&s.Start.Settings); len(books) > 0 && s.policy(books[0]).Role != risk.RoleModel {
		chart.keys = append(chart.keys, saying(keySheet, "rule"))
	}
	if r.W < 72 {
		p.drawNarrow(r, s, bar, chart)
		return
	}
	sideWidth := max(clamp(r.W*3/10, 36, 52), min(17+2*len(s.price(1.1*s.lastPrice())), r.W*2/3))
	roomy, looksBack := r.H >= 32, p.bars.held || s.liveState == nil
	under := func(width int) []card {
		holdings := p.holdingsCard(s, width, r.H/6)
		if traded := slices.DeleteFunc(s.Books(), func(b *risk.Book) bool { return b.Trades == 0 }); roomy && len(traded) > 0 {
			return []card{holdings, booksCard(s, traded, width, r.H/8)}
		}
		holdings.footer = netsLine(s, width-cardMargin-hintLine(holdings.keys, width).Width())
		return []card{holdings}
	}

	// The positions need most of 80 columns, so they lie under the chart only if that is as wide.
	left, right := r.CutRight(sideWidth)
	cards := under(pick(left.W >= 110, left.W, r.W))
	var bottom region
	if left.W >= 110 {
		left, bottom = left.CutBottom(stackHeight(cards))
	} else {
		r, bottom = r.CutBottom(stackHeight(cards))
		left, right = r.CutRight(sideWidth)
	}
	stack(bottom, cards...)
	stack(right, sideCards(s, bar, right)...)
	if chart.plotRows = 8; looksBack || left.H >= 44 {
		chart.plotRows = pick(left.H >= 24, 16, 6)
		stack(left, chart, barsCard(s, selected))
	} else {
		chart.draw(left)
	}
}

// sideCards fills the desk's right column.
func sideCards(s *scene, bar view.Bar, r region) []card {
	roomy := r.H >= 26
	cards := []card{outlookCard(s, r.W, roomy), nextBarCard(s, bar, r.W, roomy)}
	if roomy {
		cards = append(cards, trustCard(s, bar, r.W))
	}
	news := newsCard(s)
	if others := othersCard(s, r.W, r.H-stackHeight(cards)-news.height()-6); len(others.lines) > 1 {
		cards = append(cards, others)
	}
	if reach := reachCard(s, r.W); reach.lines != nil && stackHeight(cards)+reach.height()+news.height()+4 <= r.H {
		cards = slices.Insert(cards, 1, reach)
	}
	return append(cards, news)
}

// holdingsCard has the positions and orders, and under them the manual book's risk.
func (p *deskView) holdingsCard(s *scene, width, most int) card {
	holdings, at := p.selection(s)
	c := positionsCard(s, holdings, at, width, max(most, 1))
	if len(holdings) == 0 {
		c.title = append(c.title, dim.Text(" none"))
	}
	switch {
	case at >= 0 && s.tradable:
		c.keys = []binding{saying(keyOpen, "amend"), saying(keyClose, pick(p.chosen.order == 0, "close", "cancel")), keyWhy}
	case len(holdings) > 0 && at < 0:
		c.keys = []binding{saying(keyOrders, "choose")}
	}
	c.lines = append(c.lines, riskLine(s, width-cardMargin, len(holdings) == len(holdingsOf([]*risk.Book{s.manual()}))))
	return c
}

// drawNarrow has one column, and drops the chart before anything that can be acted on.
func (p *deskView) drawNarrow(r region, s *scene, bar view.Bar, chart card) {
	holdings := p.holdingsCard(s, r.W, 3)
	holdings.footer = netsLine(s, r.W-cardMargin-hintLine(holdings.keys, r.W).Width())
	cards := []card{holdings, nextBarCard(s, bar, r.W, false), outlookCard(s, r.W, false)}
	if chart.plotRows = 5; r.H >= stackHeight(cards)+chart.height() {
		cards = slices.Insert(cards, 0, chart)
	}
	stack(r, cards...)
}
