package card

import (
	"fmt"
	"math"
	"time"

	"gptui/internal/page"
)

// Page lays the answer out as a card.
func (a Answer) Page() page.Page {
	p := page.Page{
		Title:   fmt.Sprintf("%s at %s, %s UTC: the next %s", a.Symbol, page.Price(a.Price), a.Time.Format("2006-01-02 15:04"), page.Duration(a.asked.Hold)),
		Verdict: a.verdict(),
	}
	p.Add("The path", a.fan())

	ends := page.NewTable(1, "ends within", "from", "", "to", "")
	ends.Add(a.span("68%, 1σ", a.Prices.Lo1, a.Prices.Hi1)...)
	ends.Add(a.span("95%, 2σ", a.Prices.Lo2, a.Prices.Hi2)...)
	ends.Add(a.span("99.7%, 3σ", a.Prices.Lo3, a.Prices.Hi3)...)
	p.Add("At the end", ends)

	extremes := page.NewTable(1, "chance", "falls to", "", "rises to", "")
	extremes.Add(a.span("50%", a.Prices.Low50, a.Prices.High50)...)
	extremes.Add(a.span("10%", a.Prices.Low10, a.Prices.High10)...)
	extremes.Add(a.span("2%", a.Prices.Low2, a.Prices.High2)...)
	blocks := []page.Block{extremes}
	if len(a.Levels) > 0 {
		levels := page.NewTable(0, "level", "", "touched")
		for _, level := range a.Levels {
			levels.Add(page.Price(level.Price), a.move(level.Price), chance(level.Chance))
		}
		blocks = append(blocks, levels)
	}
	p.Add("On the way", blocks...)
	return p
}

func (a Answer) span(label string, low, high float64) []string {
	return []string{label, page.Price(low), a.move(low), page.Price(high), a.move(high)}
}

func (a Answer) move(price float64) string { return page.SignedPercent(price/a.Price-1, 2) }

// length names a number of bars. Where a market closes, they do not add up to a time.
func (a Answer) length(bars int) string {
	if a.asked.Closes {
		return page.Counted(bars, "bar")
	}
	return page.Duration(time.Duration(bars) * a.asked.Series.Interval.Duration())
}

// chance claims no certainty, and no more digits than can be checked.
func chance(share float64) string {
	switch {
	case share < 0.001:
		return "under 0.1%"
	case share < 0.095:
		return page.Percent(share, 1)
	case share > 0.99:
		return "over 99%"
	}
	return page.Percent(share, 0)
}

func (a Answer) verdict() (lines []string) {
	if a.Simulated {
		lines = append(lines, "These prices are simulated.")
	}
	if a.Frozen {
		lines = append(lines, "Trading has stopped, or has only just resumed, so do not trust the price. These figures are the widest since before it stopped.")
	}
	lines = append(lines, fmt.Sprintf("With a chance of 95%% the price ends between %s and %s. Volatility is %s times its normal.",
		page.Price(a.Prices.Lo2), page.Price(a.Prices.Hi2), page.Fixed(a.Volatility, 1)))
	if a.Trade != nil {
		lines = append(lines, a.tradeVerdict())
	}
	if a.Young {
		lines = append(lines, "History is too short to know this horizon: the figures rest mostly on other markets' habits.")
	}
	if a.Unreliable {
		lines = append(lines, "Recent bands for this horizon were too narrow: expect larger moves than these.")
	}
	if a.asked.Closes {
		lines = append(lines, fmt.Sprintf("This market closes, so %s is taken as %s of trading.", page.Duration(a.asked.Hold), a.length(a.HorizonBars)))
	}
	if busy := a.asked.Forecast.Outlook.Busy; busy.Minutes > 0 && !a.Frozen {
		start := a.Time.Add(time.Duration(busy.InMinutes) * time.Minute)
		lines = append(lines, fmt.Sprintf("The busiest hours ahead are usually %s to %s UTC, with moves %s times the day's.",
			start.Format("15:04"), start.Add(time.Duration(busy.Minutes)*time.Minute).Format("15:04"), page.Fixed(busy.Ratio.Float(), 1)))
	}
	return lines
}

func (a Answer) tradeVerdict() string {
	var odds string
	switch t := a.Trade; {
	case t.Target == 0:
		odds = fmt.Sprintf("the chance of hitting the stop at %s is %s", page.Price(t.Stop), chance(t.StopFirst))
	case t.Stop == 0:
		odds = fmt.Sprintf("the chance of hitting the target at %s is %s", page.Price(t.Target), chance(t.TargetFirst))
	default:
		odds = fmt.Sprintf("%s that the stop at %s comes first, %s that the target at %s does, and %s that neither is hit",
			chance(t.StopFirst), page.Price(t.Stop), chance(t.TargetFirst), page.Price(t.Target), chance(t.Neither))
	}
	return fmt.Sprintf("A %s position: %s. Its expected result is %s after costs of %s. A stop or a target changes the odds, but makes no edge.",
		a.Side, odds, page.SignedPercent(a.Expected, 2), page.Percent(a.Cost, 2))
}

// The fan's size, and how much of the past it shows for each bar of the horizon.
const fanRows, fanPoints, pastShare, minPastBars = 15, 80, 0.5, 3

func (a Answer) fan() page.Plot {
	bars := a.asked.Series.Bars
	pastBars := min(max(int(pastShare*float64(a.HorizonBars)), minPastBars), len(bars)-1)
	past := page.Series{Name: "close", Style: page.Line}
	for point := fanPoints; point >= 0; point-- {
		back := point * pastBars / fanPoints
		past.Add(float64(-back), bars[len(bars)-1-back].Close)
	}

	wide := page.Series{Name: "95%", Style: page.Band, X: []float64{0}, Y: []float64{a.Price}, Upper: []float64{a.Price}}
	low, high := page.Series{Name: "68%", Style: page.Guide}, page.Series{Style: page.Guide}
	low.Add(0, a.Price)
	high.Add(0, a.Price)
	for point := 1; point <= fanPoints; point++ {
		ahead := math.Ceil(float64(point*a.HorizonBars) / fanPoints)
		bands := a.asked.Forecast.BandsAhead(int(ahead))
		wide.Add(ahead, a.priceAt(bands.Lo(2)))
		wide.Upper = append(wide.Upper, a.priceAt(bands.Hi(2)))
		low.Add(ahead, a.priceAt(bands.Lo(1)))
		high.Add(ahead, a.priceAt(bands.Hi(1)))
	}

	plot := page.Plot{Title: "Price", Series: []page.Series{wide, low, high, past}, Rows: fanRows, XLabel: func(x float64) string {
		if x < 0 {
			return "-" + a.length(int(math.Round(-x)))
		}
		return "+" + a.length(int(math.Round(x)))
	}}
	if a.Trade == nil {
		return plot
	}
	for _, exit := range []struct {
		name  string
		price float64
	}{{"target", a.Target}, {"stop", a.Stop}} {
		// One far outside the fan would flatten it.
		if exit.price >= a.Prices.Lo3 && exit.price <= a.Prices.Hi3 {
			line := page.Level(exit.name, exit.price, 0, float64(a.HorizonBars))
			line.Style = page.Line
			plot.Series = append(plot.Series, line)
		}
	}
	return plot
}
