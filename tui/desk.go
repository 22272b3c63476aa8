package tui

import (
	"math"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal/record"
)

// deskView is the main view: the chart, the latest bars, the forecast, the gate and the books.
type deskView struct {
	bars *cursor[exchange.Time] // shared with the why pane and notes
	zoom *int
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

func (p *deskView) move(s *scene, rows int) reaction { return moveAmongBars(s, p.bars, rows) }

func (p *deskView) press(_ *scene, k tea.KeyMsg) reaction {
	switch {
	case key.Matches(k, keyOpen):
		return reaction{open: &whyPane{bars: p.bars}}
	case key.Matches(k, keyBack):
		*p.bars = cursor[exchange.Time]{}
	}
	return reaction{}
}

func (p *deskView) hints(s *scene) []binding {
	hints := []binding{keyOpen, keyDown, keyZoomOut}
	if s.tradable {
		hints = []binding{keyBuy, keyOpen, haltKey(s), keyDown, keyFlatten, keyNote, keyZoomOut}
		if _, held := s.manual().Positions[s.symbol.Symbol]; held {
			hints = slices.Insert(hints, 0, keyClose)
		}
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
	chart := chartCard(s, *p.zoom, pick(p.bars.held, selected, -1))
	bars := barsCard(s, selected)
	if r.W < 72 {
		p.drawNarrow(r, s, bar, chart, bars)
		return
	}
	roomy := r.H >= 36
	if !roomy && r.H >= 18 {
		var bottom region
		books := booksCard(s, r.W, min(r.H-18, 6))
		r, bottom = r.CutBottom(books.height())
		books.draw(bottom)
	}
	left, right := r.CutRight(min(max(r.W*3/10, 35, 12+2*len(s.price(1.1*s.lastPrice()))), 56))
	side := []card{forecastCard(s, bar, right.W, right.H >= 24), gateCard(s, bar, right.W, right.H >= 28), trustCard(s, right.W, roomy)}
	if positions := positionsCard(s, right.W); roomy && len(positions.lines) > 1 && stackHeight(side)+positions.height() <= right.H {
		side = append(side, positions)
	}
	stack(right, append(side, newsCard(s))...)

	chart.plotRows, bars.plotRows = 7, 3
	if roomy {
		chart.plotRows = 11
		stack(left, chart, bars, booksCard(s, left.W, 7))
	} else {
		stack(left, chart, bars)
	}
}

// drawNarrow has one column, and keeps the verdict longest when it is short.
func (p *deskView) drawNarrow(r region, s *scene, bar view.Bar, chart, bars card) {
	cards := []card{gateCard(s, bar, r.W, false), forecastCard(s, bar, r.W, false), booksCard(s, r.W, 3)}
	if r.H >= stackHeight(cards)+chart.height()-3 {
		chart.plotRows = 3
		cards = slices.Insert(cards, 0, chart)
	}
	if r.H >= 34 {
		cards[0].plotRows = 8
		cards = append(cards, trustCard(s, r.W, false), bars)
	}
	stack(r, cards...)
}

var barColumns = []column{
	{title: "time", left: true}, {title: "close", spare: 4}, {title: "mean", width: 5}, {title: "sigma"},
	{title: "actual", spare: 5}, {title: "miss", width: 6, spare: 2}, {title: "gate", left: true, width: 16},
	{title: "size", width: 8, spare: 3}, {title: "", left: true, width: 8, spare: 6},
}

// barsCard lists the bars, newest first, each with the forecast made at its close.
func barsCard(s *scene, selected int) card {
	bars := s.symbol.Bars
	row := func(i int) line {
		bar := bars[len(bars)-1-i]
		l := make(line, len(barColumns))
		l[0], l[1] = dim.Text(s.barTime(bar.OpenTime)), plain.Text(s.price(bar.Close))
		if f := bar.Forecast; f != nil {
			l[2], l[3], l[4] = plain.Text(signedBps(f.Mean)), plain.Text(bps(f.Sigma)), dim.Text(pick(i == 0, "…", "gap"))
		}
		if o := bar.Outcome; o != nil {
			l[4] = bySign(o.Return).Text(signedBps(o.Return))
		}
		l[5], l[6], l[7] = missCell(bar.Outcome), shortVerdict(bar), sizeCell(bar)
		if bar.Phase != record.PhaseLive {
			l[8] = dim.Text(string(bar.Phase))
		}
		return l
	}
	return card{
		title: titled("Bars"), aside: line{dim.Text("next move, in bp")}, plotRows: 4,
		plot: func(r region) { list(r, barColumns, len(bars), len(bars)-1-selected, row) },
	}
}

// forecastCard shows the forecast made at a bar's close.
func forecastCard(s *scene, bar view.Bar, width int, roomy bool) card {
	c := card{title: titled("Next bar")}
	if bar.OpenTime != s.symbol.Last().OpenTime {
		c.title = line{accent.Bold("Forecast"), warn.Text(" after " + s.barTime(bar.OpenTime))}
	} else if s.stale() {
		c.title = append(c.title, bad.Bold(" OUT OF DATE"))
	}
	f := bar.Forecast
	if f == nil {
		c.lines = paragraph(dim.Text("No forecast yet: the model needs a few hundred bars first."), width)
		return c
	}
	c.aside = line{dim.Text("up "), plain.Text(page.Percent(f.ProbUp, 0))}
	c.lines = []line{{
		dim.Text("mean "), bySign(f.Mean).Bold(signedBps(f.Mean)), dim.Text(" bp  sigma "), plain.Bold(bps(f.Sigma)), dim.Text(" bp"),
	}}
	band := func(label string, lo, hi float64) {
		l := labelled(label, pick(roomy, 9, 5), plain.Text(s.priceRange(bar, lo, hi)))
		if half := dim.Text("  ±" + page.Percent(math.Expm1((hi-lo)/2), 2)); l.Width()+9 <= width-cardMargin {
			l = append(l, half)
		}
		c.lines = append(c.lines, l)
	}
	if !roomy {
		band("95%", f.Bands.Lo(2), f.Bands.Hi(2))
		return c
	}
	for k, label := range []string{"1σ 68%", "2σ 95%", "3σ 99.7%"} {
		band(label, f.Bands.Lo(k+1), f.Bands.Hi(k+1))
	}
	for _, ahead := range f.Ahead {
		band("2σ "+s.barsAhead(ahead.Bars), ahead.Bands.Lo(2), ahead.Bands.Hi(2))
	}
	return c
}
