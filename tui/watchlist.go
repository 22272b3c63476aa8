package tui

import (
	"cmp"
	"math"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/tui/canvas"
)

// watchlistView ranks the symbols by how near each is to its gate. Its cursor is the symbol in focus.
type watchlistView struct{ zoom *int }

func nearness(s *scene, symbol *view.Symbol) float64 {
	if s.about(symbol).stale() {
		return 0
	}
	return symbol.Last().Nearness(s.policy(s.leader().Name).Skip)
}

func ranked(s *scene) []*view.Symbol {
	symbols := s.Watched()
	slices.SortStableFunc(symbols, func(a, b *view.Symbol) int { return cmp.Compare(nearness(s, b), nearness(s, a)) })
	return symbols
}

func (v *watchlistView) move(s *scene, rows int) reaction {
	symbols := ranked(s)
	if len(symbols) == 0 {
		return reaction{}
	}
	return reaction{focus: symbols[max(min(slices.Index(symbols, s.symbol)+rows, len(symbols)-1), 0)].Symbol}
}

func (v *watchlistView) press(_ *scene, k tea.KeyMsg) reaction {
	return reaction{show: pick(key.Matches(k, keyOpen), "desk", "")}
}

func (v *watchlistView) hints(s *scene) []binding {
	hints := []binding{saying(keyOpen, "desk"), keyDown}
	if s.tradable {
		return slices.Concat([]binding{keyAdd, keyRemove}, hints, []binding{keyBuy})
	}
	return hints
}

var watchColumns = []column{
	{title: "symbol", left: true}, {title: "price", spare: 1}, {title: "bar", width: 6, spare: 7},
	{title: "last 20", left: true, spare: 11}, {title: "mean", width: 5, spare: 3}, {title: "sigma", spare: 2},
	{title: "z", spare: 6}, {title: "near", width: 6}, {left: true, width: 10, spare: 10}, {title: "gate", left: true, width: 16},
	{title: "size", width: 8, spare: 8}, {title: "held by", left: true, spare: 4},
}

func (v *watchlistView) draw(r region, s *scene) {
	symbols, price := ranked(s), s.priceColumn()
	listed := card{
		title: titled("Watchlist"), aside: line{dim.Text("nearest to the gate first; mean and sigma in bp")},
		plot: func(r region) {
			list(r, watchColumns, len(symbols), slices.Index(symbols, s.symbol), func(i int) line { return watchRow(s.about(symbols[i]), price) })
		},
	}
	if height := max(len(symbols), 3) + 3; r.H-height >= 10 {
		var top region
		top, r = r.CutTop(height)
		listed.draw(top)
		chartCard(s, *v.zoom, -1).draw(r)
	} else {
		listed.draw(r)
	}
}

func watchRow(s *scene, price func(string, float64) string) line {
	bar, row := s.symbol.Last(), make(line, len(watchColumns))
	row[0] = plain.Bold(s.symbol.Symbol)
	if len(s.symbol.Bars) > 0 {
		var closes []float64
		for _, bar := range s.symbol.Bars[max(len(s.symbol.Bars)-view.OutlineBars, 0):] {
			closes = append(closes, bar.Close)
		}
		row[1], row[2] = plain.Text(price(s.symbol.Symbol, s.lastPrice())), change(s.lastChange())
		// Short of the cell's top, so that one row's line does not run into the next.
		lo, hi := slices.Min(closes), slices.Max(closes)
		row[3] = dim.Text(canvas.Spark(closes, lo, hi+(hi-lo)/3))
	}
	if f := bar.Forecast; f != nil {
		near := nearness(s, s.symbol)
		row[4], row[5], row[6] = plain.Text(signedBps(f.Mean)), plain.Text(bps(f.Sigma)), plain.Text(page.Fixed(math.Abs(f.Mean)/f.Sigma, 2))
		row[7], row[8] = plain.Text(page.Percent(math.Floor(1000*near)/1000, 1)), gauge(near, 10, pick(near >= 1, good, warn))[0]
	}
	row[9], row[10] = shortVerdict(bar), sizeCell(bar)
	switch status := feedStatus(s); {
	case s.stale() || s.liveState != nil && s.ticker().State != exchange.StateLive:
		row[9] = status[0]
	case !s.symbol.TradesIn(s.Currency()):
		row[9] = dim.Text("not traded")
	}
	for _, book := range s.Books() {
		if position, held := book.Positions[s.symbol.Symbol]; held {
			row[11] = plain.Text(row[11].Text + pick(row[11].Text == "", "", " ") + pick(position.Quantity.IsNegative(), "▼", "▲") + book.Name)
		}
	}
	return row
}
