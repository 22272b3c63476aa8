package tui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/risk"
	"gptui/tui/canvas"
)

// watchlistView ranks the symbols. Its cursor is the symbol in focus.
type watchlistView struct {
	look  *chartLook
	order int // into watchOrders
}

// watchOrder is a way to rank the symbols, by a measure that is largest first.
type watchOrder struct {
	name    string
	column  int
	measure func(*scene) float64
}

var watchOrders = []watchOrder{
	{"volatility", watchVolatility, (*scene).volatility},
	{"the day's change", watchChange, func(s *scene) float64 {
		change, known := s.dayChange()
		return pick(known, change, math.Inf(-1))
	}},
	{"the day's range", watchRange, (*scene).dayRange},
	{"surprise", watchSurprise, func(s *scene) float64 { return math.Abs(s.surprise()) }},
	{"signals", watchSignals, func(s *scene) float64 { return float64(len(s.signals())) + s.nearness() }},
}

// dayRange is the half width of the coming day's 95% band, or zero without a forecast.
func (s *scene) dayRange() float64 {
	if f := s.symbol.Last().Forecast; f != nil {
		day := f.Over(s.Traded(s.symbol, s.barsIn(exchange.Day))).Bands
		return halfWidth(day.Lo(2), day.Hi(2))
	}
	return 0
}

// surprise is the move of the last quarter of an hour, or of the last bar, in sigmas of a normal such move.
func (s *scene) surprise() float64 {
	bars, last := s.symbol.Bars, s.symbol.Last()
	back := min(s.barsIn(15*exchange.Minute), view.OutlineBars-1)
	if last.Forecast == nil || len(bars) <= back {
		return 0
	}
	return math.Log(last.Close/bars[len(bars)-1-back].Close) / (last.Forecast.NormalSigma(s.Interval) * math.Sqrt(float64(back)))
}

// nearness is how far the first book's gate is toward opening, from 0 to 1.
func (s *scene) nearness() float64 {
	if s.stale() {
		return 0
	}
	return s.symbol.Last().Nearness(s.policy(s.leader().Name).Skip)
}

// signals names the books that hold the symbol, or want to. Eager, which ignores costs, is no signal.
func (s *scene) signals() (signals []string) {
	last := s.symbol.Last()
	for _, book := range s.Books() {
		side, policy := risk.Flat, s.policy(book.Name)
		if held := book.Positions[s.symbol.Symbol]; held != nil {
			side = pick(held.Quantity.IsNegative(), risk.Short, risk.Long)
		} else if last.Decision != nil && policy.Role != risk.RoleManual && !s.stale() {
			side = last.Decision.VerdictOf(book.Name, *last.Settings).Side
		}
		if (side == risk.Long || side == risk.Short) && !policy.Skips(risk.RuleCost) {
			signals = append(signals, pick(side == risk.Short, "▼", "▲")+book.Name)
		}
	}
	return signals
}

func ranked(s *scene, order watchOrder) []*view.Symbol {
	symbols, measures := s.Watched(), map[*view.Symbol]float64{}
	for _, symbol := range symbols {
		measures[symbol] = order.measure(s.about(symbol))
	}
	slices.SortStableFunc(symbols, func(a, b *view.Symbol) int { return cmp.Compare(measures[b], measures[a]) })
	return symbols
}

func (v *watchlistView) move(s *scene, rows int) reaction {
	symbols := ranked(s, watchOrders[v.order])
	if len(symbols) == 0 {
		return reaction{}
	}
	return reaction{focus: symbols[clamp(slices.Index(symbols, s.symbol)+rows, 0, len(symbols)-1)].Symbol}
}

func (v *watchlistView) press(_ *scene, k tea.KeyMsg) reaction {
	if key.Matches(k, keySheet) {
		v.order = (v.order + 1) % len(watchOrders)
	}
	return reaction{show: pick(key.Matches(k, keyOpen), "desk", "")}
}

func (v *watchlistView) hints(s *scene) []binding {
	hints := []binding{saying(keySheet, "sort"), saying(keyOpen, "desk"), keyDown}
	if s.tradable {
		return slices.Concat([]binding{keyAdd}, hints, []binding{keyRemove, keyBuy})
	}
	return hints
}

// The columns of the watchlist.
const (
	watchSymbol = iota
	watchPrice
	watchChange
	watchSpark
	watchVolatility
	watchRange
	watchSurprise
	watchMean
	watchSigma
	watchSignals
)

var watchColumns = []column{
	watchSymbol: {title: "symbol", left: true}, watchPrice: {title: "price", spare: 1}, watchChange: {title: "24h", width: 7},
	watchSpark: {title: "last 20 bars", left: true, spare: 7}, watchVolatility: {title: "volatility"},
	watchRange: {title: "next day", spare: 3}, watchSurprise: {title: "surprise", spare: 4},
	watchMean: {title: "mean bp", spare: 6}, watchSigma: {title: "sigma bp", spare: 6}, watchSignals: {title: "signals", left: true, spare: 2},
}

func (v *watchlistView) draw(r region, s *scene) {
	order := watchOrders[v.order]
	symbols, price := ranked(s, order), s.priceColumn()
	columns := slices.Clone(watchColumns)
	columns[order.column].spare = 0
	listed := card{
		title: line{accent.Bold("Watchlist"), dim.Text(" by "), plain.Text(order.name)}, aside: hintLine([]binding{saying(keySheet, "sort")}, r.W),
		footer: line{dim.Text("volatility against normal; the next day's 95% range; surprise in sigmas")},
		plot: func(r region) {
			list(r, columns, len(symbols), slices.Index(symbols, s.symbol), func(i int) line { return watchRow(s.about(symbols[i]), price) })
		},
	}
	if height := max(len(symbols), 3) + 3; r.H-height >= 10 {
		var top region
		top, r = r.CutTop(height)
		listed.draw(top)
		chartCard(s, v.look, -1).draw(r)
	} else {
		listed.draw(r)
	}
}

func watchRow(s *scene, price func(string, float64) string) line {
	row := make(line, len(watchColumns))
	row[watchSymbol] = plain.Bold(s.symbol.Symbol)
	if len(s.symbol.Bars) > 0 {
		var closes []float64
		for _, bar := range s.symbol.RecentBars(view.OutlineBars) {
			closes = append(closes, bar.Close)
		}
		// Short of the cell's top, so that one row's line does not run into the next.
		lo, hi := slices.Min(closes), slices.Max(closes)
		row[watchPrice], row[watchSpark] = plain.Text(price(s.symbol.Symbol, s.lastPrice())), dim.Text(canvas.Spark(closes, lo, hi+(hi-lo)/3))
	}
	if moved, known := s.dayChange(); known {
		row[watchChange] = change(moved)
	}
	if f := s.symbol.Last().Forecast; f != nil {
		volatility, surprise := s.volatility(), s.surprise()
		row[watchVolatility] = span{Text: times(volatility), Style: mood(volatility).Style}
		row[watchRange] = plain.Text("±" + percent(s.dayRange()))
		row[watchSurprise] = pick(math.Abs(surprise) >= 2, special, dim).Text(page.Signed(surprise, 1))
		row[watchMean], row[watchSigma] = plain.Text(signedBps(f.Mean)), plain.Text(bps(f.Sigma))
	}
	row[watchSignals] = plain.Text(strings.Join(s.signals(), " "))
	switch {
	case s.stale() || s.liveState != nil && s.ticker().State != exchange.StateLive:
		row[watchSignals] = feedStatus(s)[0]
	case s.frozen():
		row[watchVolatility] = bad.Bold("frozen")
	case !s.symbol.TradesIn(s.Currency()):
		row[watchSignals] = dim.Text("not traded")
	}
	return row
}

// othersCard is the desk's short watchlist, in at most some rows.
func othersCard(s *scene, width, most int) card {
	symbols, price := s.Watched(), s.priceColumn()
	if most < 3 || len(symbols) < 2 {
		return card{}
	}
	if len(symbols) >= most {
		symbols = ranked(s, watchOrders[0])[:most-1]
	}
	var rows []line
	for _, symbol := range symbols {
		row := watchRow(s.about(symbol), price)
		row[watchSymbol].Style = pick(symbol == s.symbol, accent.Bold(""), span{}).Style
		rows = append(rows, row[:watchVolatility+1])
	}
	columns := slices.Clone(watchColumns[:watchVolatility+1])
	columns[watchSymbol] = column{left: true, width: 9}
	lines := table(width-cardMargin, columns, rows)
	return card{title: titled("Watchlist"), heading: lines[0], lines: lines[1:]}
}
