package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// Page lays the report out for people.
func (r Result) Page() page.Page {
	p := page.Page{Title: r.title(), Verdict: r.Verdict}
	if r.WhatIf != nil {
		p.Add("What-if against the original, in hindsight", r.WhatIf.blocks(r)...)
	}
	if r.Race != nil {
		p.Add("Race", r.Race.blocks(r)...)
	}
	p.Add(strings.TrimSuffix("Books, in "+r.Currency, ", in "), r.money()...)
	for _, name := range r.Reviewed {
		if v := r.Books[name].Review; v != nil {
			if v.Closed > 0 {
				p.Add("Review of "+name, r.reviewBlocks(name, v)...)
			}
			p.Add("Trades of "+name, r.tradeBlocks(v)...)
		}
	}
	if r.Bars > 0 {
		p.Add("Risk and return", r.risk()...)
	}
	if len(r.Interruptions) > 0 {
		p.Add("Halts and outages", r.interruptions()...)
	}
	if reasons := slices.Concat(r.blockedEntries(), r.reasons()); len(reasons) > 0 {
		p.Add("Reasons for not trading", reasons...)
	}
	if r.live().Tally.Model.Count > 0 {
		p.Add("Direction of the next bar", r.direction()...)
	}
	if len(r.Calibration) > 0 {
		p.Add("Calibration of the next bar", r.calibration()...)
	}
	if len(r.live().Horizons) > 0 {
		p.Add("Calibration by holding time", r.horizons()...)
	}
	p.Add("Assumptions", r.assumptions()...)
	return p
}

func (r Result) title() string {
	kind := "Backtest"
	if r.Mode != record.ModeBacktest {
		kind = fmt.Sprintf("Session %s (%s, %s)", r.Session, r.Mode, r.Venue)
	}
	symbols := strings.Join(r.Symbols, " ")
	if len(r.Symbols) > 6 {
		symbols = page.Counted(len(r.Symbols), "symbol")
	}
	title := fmt.Sprintf("%s: %s %s, model %s", kind, symbols, r.Interval, r.Settings.Model.Name)
	if r.From == "" {
		return title + ", no live bar yet"
	}
	return fmt.Sprintf("%s, %s from %s to %s UTC", title, page.Counted(r.Bars, "bar"), minute(r.begin), minute(r.end))
}

func minute(t exchange.Time) string { return t.UTC().Format("2006-01-02 15:04") }

// timeAxis labels the times of a plot that begins at from.
func (r Result) timeAxis(from exchange.Time) func(x float64) string {
	if r.end.Sub(from) > 30*24*time.Hour {
		return func(x float64) string { return exchange.Time(x).UTC().Format(time.DateOnly) }
	}
	return func(x float64) string { return minute(exchange.Time(x)) }
}

func seconds[T ~float64](count T) string {
	if !stats.Number(count).Defined() {
		return "-"
	}
	return page.Duration(time.Duration(count) * time.Second)
}

// some lists names, or the first of them and how many more there are.
func some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, " ")
}

// last returns the end of a list.
func last[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

func (r Result) money() []page.Block {
	table := page.NewTable(1, "book", "trades", "gross", "costs", "net", "return", "break-even fee")
	var notes []page.Block
	for _, name := range r.bookNames() {
		b := r.Books[name]
		table.Add(name, page.Count(b.Trades), r.signed(b.Gross), r.fixed(b.Costs), r.signed(b.Net),
			page.SignedPercent(b.Net/b.Capital, 2), b.breakEven())
		if b.Away != 0 && b.role == risk.RoleModel {
			notes = append(notes, page.Notef("Of %s's gross, %s came while the session was away, when it had meant to hold for one bar. "+
				"Its Sharpe ratios, break-even fee and verdict leave that out.", name, r.signed(b.Away)))
		}
	}
	held := r.BuyAndHold.Return
	table.Add("buy and hold", "", r.signed(held*r.capital()), "", "", page.SignedPercent(held, 2))
	if r.Bars > 1 {
		notes = append(notes, r.curves()...)
	}
	others := slices.DeleteFunc(r.bookNames(), func(name string) bool { return r.Books[name].Review == nil || slices.Contains(r.Reviewed, name) })
	if len(others) > 0 {
		notes = append(notes, page.Notef("For a review of the trades of %s, add --book NAME.", strings.Join(others, " or ")))
	}
	return append([]page.Block{table}, notes...)
}

func (r Result) capital() float64 { return r.Settings.Capital }

func (b Book) breakEven() string {
	switch {
	case b.Turnover == 0:
		return "-"
	case b.BreakEvenFeeBps < 0:
		return "loses anyway"
	case b.BreakEvenFeeBps >= 100:
		return page.Fixed(b.BreakEvenFeeBps, 0) + " bp"
	}
	return page.Fixed(b.BreakEvenFeeBps, 2) + " bp"
}

// curve sums changes by period, each worth so much money.
func (r Result) curve(name string, style page.Style, changes []float64, unit float64) page.Series {
	y := append([]float64{0}, changes...)
	floats.Scale(unit, floats.CumSum(y, y))
	x := page.Steps(float64(r.begin), float64(r.step), len(y))
	for i := range x {
		x[i] = min(x[i], float64(r.end))
	}
	return page.Series{Name: name, Style: style, X: x, Y: y}
}

// flattening is how many times taller one curve may be than another on the same plot.
const flattening = 4

// curves plots the books and buy and hold. Those of very different heights get different plots.
func (r Result) curves() (plots []page.Block) {
	var all []page.Series
	for _, name := range slices.Concat(r.Reviewed, r.bookNames()) {
		if b := r.Books[name]; b.Review != nil && !slices.ContainsFunc(all, func(s page.Series) bool { return s.Name == name }) {
			all = append(all, r.curve(name, page.Line, b.curve, 1))
		}
	}
	all = append(all, r.curve("buy and hold", page.Guide, r.BuyAndHold.curve, r.capital()))
	for len(all) > 0 {
		plot := page.Plot{Title: "Net result", Rows: 7, XLabel: r.timeAxis(r.begin)}
		if plots == nil {
			plot.Rows = 11
		}
		plot.Series, all = ofLikeHeight(all)
		slices.Reverse(plot.Series) // the first goes on top
		plots = append(plots, plot)
	}
	return plots
}

// ofLikeHeight parts curves into those that can share a plot with the first, and the rest.
func ofLikeHeight(curves []page.Series) (like, rest []page.Series) {
	least, most := math.Inf(1), 0.0
	for _, s := range curves {
		height := slices.Max(s.Y) - slices.Min(s.Y)
		if like == nil || max(most, height) <= flattening*min(least, height) {
			like, least, most = append(like, s), min(least, height), max(most, height)
		} else {
			rest = append(rest, s)
		}
	}
	return like, rest
}

func (r Result) risk() []page.Block {
	activity := page.NewTable(1, "book", "drawdown", "turnover", "in market", "win rate")
	costs := page.NewTable(1, "costs", "fees", "spread", "slippage")
	funded := slices.ContainsFunc(r.bookNames(), func(name string) bool { return r.Books[name].Funding != 0 })
	if funded {
		costs.Head = append(costs.Head, "funding paid")
	}
	ratios := page.NewTable(1, "Sharpe ratio", "net", "95% interval", "before costs", "95% interval")
	for _, name := range r.bookNames() {
		if b := r.Books[name]; b.Turnover > 0 || b.TimeInMarket > 0 {
			activity.Add(name, page.Percent(b.MaxDrawdown, 2), page.Fixed(b.Turnover, 1)+"x", page.Percent(b.TimeInMarket, 1), page.Percent(b.HitRate, 1))
			costs.Add([]string{name, r.fixed(b.Fees), r.fixed(b.Spread), r.fixed(b.Slippage), r.fixed(b.Funding)}[:len(costs.Head)]...)
			ratios.Add(slices.Concat([]string{name}, sharpeCells(b.Sharpe), sharpeCells(b.GrossSharpe))...)
		}
	}
	ratios.Add(append([]string{"buy and hold", "", ""}, sharpeCells(r.BuyAndHold.Sharpe)...)...)
	blocks := []page.Block{activity, costs, ratios, page.Note("Sharpe ratios are yearly, with intervals from a block bootstrap. " +
		"Over a few days they are large and say little: look at whether the interval holds zero.")}
	if len(activity.Rows) == 0 {
		return blocks[2:]
	}
	return blocks
}

func sharpeCells(e stats.SharpeEstimate) []string {
	if !e.Value.Defined() {
		return []string{"-", "-"}
	}
	return []string{page.Signed(e.Value, 1), page.Signed(e.Lo, 1) + " to " + page.Signed(e.Hi, 1)}
}

// blockedEntries lists what stood between a strategy's or the operator's wish and a position.
func (r Result) blockedEntries() []page.Block {
	table := page.NewTable(2, "book", "stopped by", "times")
	for _, name := range r.bookNames() {
		b := r.Books[name]
		for _, rule := range slices.SortedFunc(maps.Keys(b.Blocked), risk.CompareRules) {
			table.Add(name, "the "+string(rule)+" check", page.Count(b.Blocked[rule]))
		}
		for _, cause := range slices.Sorted(maps.Keys(b.Refused)) {
			table.Add(name, "a refusal", page.Count(b.Refused[cause].Count))
			table.Remark(b.Refused[cause].Latest)
		}
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return []page.Block{table}
}

// reasons are those of the books that follow the next bar's gate.
func (r Result) reasons() []page.Block {
	table := page.NewTable(2, "book", "shut by", "bars", "share", "gross a bar")
	for _, name := range r.bookNames() {
		b, label := r.Books[name], name
		add := func(reason string, bars record.Skipped) {
			if bars.Bars > 0 {
				table.Add(label, reason, page.Count(bars.Bars), page.Percent(b.shareOf(bars), 1), page.Signed(bars.GrossBps/float64(bars.Bars), 2)+" bp")
				label = ""
			}
		}
		for _, rule := range b.shutBy() {
			add(string(rule), b.Skipped[rule])
		}
		add("(open)", b.Open)
	}
	if len(table.Rows) == 0 {
		return nil
	}
	return []page.Block{table, page.Notef("Each bar counts under the first check that failed. Gross is what trading the "+
		"forecast's direction would have made on those bars, before costs; a round trip costs %s bp.", page.Digits(1e4*r.Settings.Costs.RoundTrip()))}
}

func (r Result) assumptions() []page.Block {
	costs := r.Settings.Costs
	fills := "Paper fills are at the live quote after each decision: buys at the ask, sells at the bid."
	if r.Mode == record.ModeBacktest {
		fills = fmt.Sprintf("Fills are at the open of the bar after each decision, plus half of a spread of %g bp, or of one tick if that is more.", costs.SpreadBps)
	}
	blocks := []page.Block{page.Notef("%s Each pays a %g bp fee and %g bp of slippage, fills whole and moves no price. "+
		"Open positions count at their last price, with no cost to leave. "+
		"Buy and hold splits the capital equally when the books can first trade, and pays nothing.", fills, costs.FeeBps, costs.SlippageBps)}
	note := func(applies bool, format string, args ...any) {
		if applies {
			blocks = append(blocks, page.Notef(format, args...))
		}
	}
	note(r.hasSpot, "Shorts of what is not a perpetual are simulated, and pay no interest.")
	note(costs.MakerBps() != costs.FeeBps, "A limit order that has rested pays %g bp, and no spread or slippage.", costs.MakerBps())
	note(r.Simulated, "%s.", strings.TrimSuffix("The market is simulated: "+r.Notice, ": "))
	note(r.LateFills > 0, "%s came while the session was away.", page.Counted(r.LateFills, "fill"))
	note(r.Fits.Failed+r.Fits.Late > 0, "Of %s, %d failed and %d came late.", page.Counted(r.Fits.Count, "refit"), r.Fits.Failed, r.Fits.Late)
	note(r.SettingsChanged, "The settings changed during this period. Those named here are the last.")
	return blocks
}
