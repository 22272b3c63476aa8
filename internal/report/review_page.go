package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/internal/trades"
	"gptui/risk"
)

// How many of the latest trades a terminal lists and charts, and how many an HTML chart shows.
const (
	terminalTrades = 10
	chartedTrades  = 200
)

func (r Result) reviewBlocks(name string, v *Review) []page.Block {
	blocks := []page.Block{r.summary(v), page.Notef("Results are after costs. The second column holds %s in every trade, from its first fill to its last: "+
		"the difference is what the sizing was worth. One R is the loss at a trade's first stop or, with none, at the 3σ edge of the forecast. "+
		"The longest run of losses was %s.", r.fixed(float64(v.Stake)), page.Counted(v.LongestLosingRun, "trade"))}
	if v.Closed > 1 {
		blocks = append(blocks, page.Plot{Title: "Closed trades", XLabel: r.timeAxis(r.begin), Series: []page.Series{
			r.curve("at a fixed size", page.Guide, v.fixedCurve, float64(v.Stake)), r.curve("as traded", page.Line, v.curve, 1),
		}})
	}
	if random := v.RandomEntries; random.P.Defined() && v.Closed > 1 {
		blocks = append(blocks, page.Notef("Random entries with the same sides, sizes, holding times and costs would have netted %s on average, "+
			"and from %s to %s in 19 runs of 20. With %s, %s beats %s of them, where an edge takes %s.", r.signed(random.Net), r.signed(float64(random.Lo)),
			r.signed(float64(random.Hi)), r.signed(r.Books[name].Net), name, page.Percent(min(1-random.P, 0.999), 1), page.Percent(1-v.Level, 1)))
	}
	return append(blocks, r.breakdown(v)...)
}

func (r Result) summary(v *Review) page.Block {
	table := page.NewTable(1, page.Counted(v.Closed, "closed trade"), "as traded", "at a fixed size")
	add := func(label string, cell func(TradeStats) string) {
		table.Add(label, cell(v.TradeStats), cell(v.FixedSize))
	}
	pair := func(a, b stats.Number) string { return r.signed(float64(a)) + " / " + r.signed(float64(b)) }
	add("net", func(s TradeStats) string { return r.signed(s.Net) })
	add("win rate", func(s TradeStats) string { return page.Percent(s.WinRate, 1) })
	add("profit factor", func(s TradeStats) string { return page.Fixed(s.ProfitFactor, 2) })
	add("expectancy", func(s TradeStats) string { return r.signed(float64(s.Expectancy)) })
	add("expectancy in R", func(s TradeStats) string { return page.Signed(s.ExpectancyR, 2) })
	add("mean win / loss", func(s TradeStats) string { return pair(s.MeanWin, s.MeanLoss) })
	add("best / worst trade", func(s TradeStats) string { return pair(stats.Number(s.Best), stats.Number(s.Worst)) })
	add("drawdown", func(s TradeStats) string { return r.fixed(s.Drawdown) })
	add("mean holding time", func(s TradeStats) string { return seconds(s.MeanHoldSeconds) })
	return table
}

func (r Result) breakdown(v *Review) []page.Block {
	table := page.NewTable(2, "by", "", "trades", "net", "win rate", "profit factor", "expectancy")
	add := func(label string, groups []Group) {
		for _, g := range groups {
			table.Add(label, g.Name, page.Count(g.Closed), r.signed(g.Net), page.Percent(g.WinRate, 1), page.Fixed(g.ProfitFactor, 2), r.signed(float64(g.Expectancy)))
			label = ""
		}
	}
	add("symbol", v.BySymbol)
	add("side", v.BySide)
	add("exit", v.ByExitReason)
	if len(v.ByMonth) > 12 {
		return []page.Block{table, r.calendar(v.ByMonth)}
	}
	add("month", v.ByMonth)
	return []page.Block{table}
}

// calendar has a column for each year.
func (r Result) calendar(months []Group) page.HeatMap {
	net, years := map[string]float64{}, map[string]bool{}
	for _, g := range months {
		year, _, _ := strings.Cut(g.Name, "-")
		net[g.Name], years[year] = g.Net, true
	}
	heat := page.HeatMap{
		Title: "Net by month of exit, % of capital", Columns: slices.Sorted(maps.Keys(years)),
		Format: func(share float64) string { return page.Signed(100*share, 1) },
	}
	for month := time.January; month <= time.December; month++ {
		row := slices.Repeat([]float64{math.NaN()}, len(heat.Columns))
		for i, year := range heat.Columns {
			if result, traded := net[fmt.Sprintf("%s-%02d", year, month)]; traded {
				row[i] = result / r.capital()
			}
		}
		heat.Rows, heat.Values = append(heat.Rows, month.String()[:3]), append(heat.Values, row)
	}
	return heat
}

func (r Result) tradeBlocks(v *Review) (blocks []page.Block) {
	for i, symbol := range v.mostTraded() {
		own := slices.DeleteFunc(slices.Clone(v.list), func(t trades.Trade) bool { return t.Symbol != symbol })
		if i == 0 {
			blocks = append(blocks, page.InTerminal{Block: r.chart(symbol, own, terminalTrades)})
		}
		blocks = append(blocks, page.InHTML(func() page.Block { return r.chart(symbol, own, chartedTrades) }))
	}
	all := v.Closed
	for i := range v.list {
		if v.list[i].IsOpen() {
			all++
		}
	}
	legend := func(shown int) page.Note {
		note := "Worst and best are the furthest that the price went against a trade and for it."
		if shown < all {
			note += " These are the latest " + page.Count(shown) + " of " + page.Counted(all, "trade") + ": gptui export --table trades has all of a journal's."
		}
		return page.Note(note)
	}
	return append(blocks,
		page.InTerminal{Block: r.shortList(last(v.list, terminalTrades))}, page.InTerminal{Block: legend(min(len(v.list), terminalTrades))},
		page.InHTML(func() page.Block { return r.fullList(v.list) }), page.InHTML(func() page.Block { return legend(len(v.list)) }))
}

// outcome has the cells that both lists end with.
func (r Result) outcome(t *trades.Trade) []string {
	return []string{
		r.signed(t.Net.Float()), page.Signed(stats.Ratio(t.Return(), t.RiskShare), 1), excursion(t.Worst), excursion(t.Best),
	}
}

func excursion(share float64) string {
	if math.Abs(share) < 0.1 {
		return page.SignedPercent(share, 2)
	}
	return page.SignedPercent(share, 1)
}

// until is when a trade closed, or the end of the period.
func (r Result) until(t *trades.Trade) exchange.Time {
	return cmp.Or(t.ExitTime, max(r.end, t.EntryTime))
}

// held is rounded, since a fill within a bar has that bar's last millisecond as its time.
func (r Result) held(t *trades.Trade) string {
	return page.Duration(r.until(t).Sub(t.EntryTime).Round(time.Second))
}

func exitReason(t *trades.Trade) string { return string(cmp.Or(t.ExitReason, "open")) }

// shortList fits a terminal by giving a trade two lines: its entry and its exit.
func (r Result) shortList(list []trades.Trade) page.Block {
	layout := "Jan 02 15:04"
	if r.interval >= exchange.Day || r.end.Sub(list[0].EntryTime) > 300*24*time.Hour {
		layout = time.DateOnly
	}
	table := page.NewTable(3, "time", "trade", "reason", "price", "net", "R", "worst", "best")
	for i := range list {
		t := &list[i]
		table.Add(t.EntryTime.UTC().Format(layout), string(t.Side)+" "+t.Symbol, string(t.EntryReason), page.Price(t.EntryPrice))
		table.Add(append([]string{r.until(t).UTC().Format(layout), "  after " + r.held(t), exitReason(t), page.Price(t.ExitPrice)}, r.outcome(t)...)...)
		table.Remark(t.Note)
	}
	return table
}

func (r Result) fullList(list []trades.Trade) page.Block {
	table := page.NewTable(5, "entered", "symbol", "side", "entry", "exit", "held", "quantity", "from", "to", "net", "R", "worst", "best")
	for i := range slices.Backward(list) {
		t := &list[i]
		table.Add(append([]string{
			minute(t.EntryTime), t.Symbol, string(t.Side), string(t.EntryReason), exitReason(t), r.held(t),
			page.Digits(t.Quantity.Float()), page.Price(t.EntryPrice), page.Price(t.ExitPrice),
		}, r.outcome(t)...)...)
		table.Remark(t.Note)
	}
	return table
}

// chart draws a symbol's price with the latest of its trades, from a little before the first of those.
func (r Result) chart(symbol string, list []trades.Trade, most int) page.Plot {
	plot, points := page.Plot{Title: symbol, Rows: 13, XLabel: r.timeAxis(r.begin)}, r.Prices[symbol]
	if len(list) > most {
		const lead = 8 // points
		list = last(list, most)
		plot.XLabel = r.timeAxis(list[0].EntryTime)
		at, _ := slices.BinarySearchFunc(points, list[0].EntryTime, func(p PricePoint, t exchange.Time) int { return cmp.Compare(p.Time, t) })
		points, plot.Title = points[max(at-lead, 0):], symbol+", last "+page.Counted(most, "trade")
	}
	ranges := page.Series{Style: page.Band}
	for _, p := range points {
		half := float64(points[len(points)-1].Time-points[0].Time) / float64(2*len(points)) // its prices came before its time
		ranges.Add(float64(p.Time)-half, p.Low)
		ranges.Upper = append(ranges.Upper, p.High)
	}
	plot.Log = len(points) > 0 && slices.Max(ranges.Upper) > 5*slices.Min(ranges.Y)
	longs, shorts := page.Series{Name: "long", Style: page.Ups}, page.Series{Name: "short", Style: page.Downs}
	exits := page.Series{Name: "exit", Style: page.Crosses}
	for i := range list {
		t, entries := &list[i], &longs
		if t.Side == risk.Short {
			entries = &shorts
		}
		if t.IsOpen() {
			entries.Add(float64(t.EntryTime), t.EntryPrice)
			continue
		}
		entries.Add(float64(t.EntryTime), r.splits[symbol].inLatestUnits(t.EntryPrice, t.ExitTime))
		exits.Add(float64(t.ExitTime), r.splits[symbol].inLatestUnits(t.ExitPrice, t.ExitTime))
	}
	plot.Series = slices.DeleteFunc([]page.Series{ranges, exits, longs, shorts}, func(s page.Series) bool { return s.X == nil })
	return plot
}
