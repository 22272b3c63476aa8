package tui

import (
	"math"

	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
)

var barColumns = []column{
	{title: "time", left: true}, {title: "close", spare: 4}, {title: "mean", width: 5}, {title: "sigma"},
	{title: "actual", spare: 5}, {title: "surprise", spare: 2}, {title: "gate", left: true, width: 14},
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
		title: titled("Bars"), aside: line{dim.Text("next move, in bp")}, plotRows: 3,
		plot: func(r region) { list(r, barColumns, len(bars), len(bars)-1-selected, row) },
	}
}

// forecastCard starts a card with the mean and the sigma that were forecast at a bar's close.
func forecastCard(s *scene, bar view.Bar, width int) card {
	c := card{title: titled("Next bar")}
	if bar.OpenTime != s.symbol.Last().OpenTime {
		c.title = line{accent.Bold("Forecast"), warn.Text(" after " + s.barTime(bar.OpenTime))}
	} else if s.outdated(bar) {
		c.title = append(c.title, bad.Bold(" OUT OF DATE"))
	}
	f := bar.Forecast
	if f == nil {
		c.lines = paragraph(dim.Text("There is no forecast for it."), width)
		return c
	}
	c.aside = line{plain.Text(page.Percent(f.ProbUp, 0)), dim.Text(" up")}
	c.lines = []line{{
		dim.Text("mean "), bySign(math.Round(1e5 * f.Mean)).Bold(signedBps(f.Mean)), dim.Text(" bp  sigma "), plain.Bold(bps(f.Sigma)), dim.Text(" bp"),
	}}
	return c
}

// nextBarCard is the desk's account of a bar: its forecast, the first book's gate and size, and each strategy's side.
func nextBarCard(s *scene, bar view.Bar, width int, roomy bool) card {
	c := forecastCard(s, bar, width)
	if bar.Forecast == nil || bar.Decision == nil {
		return c
	}
	width -= cardMargin
	c.footer = hypothetical(bar)
	c.lines = append(c.lines, gateLines(s, bar, width, roomy)...)
	if !roomy {
		c.lines = append(c.lines, append(line{dim.Text("bands ")}, trustWords(s, bar)...))
	}
	c.lines = append(c.lines, strategyLines(s, bar, roomy)...)
	return c
}

// bandsCard is forecastCard with each band, for the next bar and further ahead.
func bandsCard(s *scene, bar view.Bar, width int) card {
	c := forecastCard(s, bar, width)
	f := bar.Forecast
	if f == nil {
		return c
	}
	var rows []line
	add := func(label string, lo, hi float64) {
		rows = append(rows, line{dim.Text(label), plain.Text(s.priceRange(bar, lo, hi)), plusOrMinus(lo, hi)})
	}
	for k, label := range bandNames {
		add(label+" band", f.Bands.Lo(k+1), f.Bands.Hi(k+1))
	}
	for _, h := range s.horizons(false) {
		if path := f.Over(s.Traded(s.symbol, h.bars)); h.bars > 1 {
			add("95%, "+h.name, path.Bands.Lo(2), path.Bands.Hi(2))
		}
	}
	c.lines = append(c.lines, table(width-cardMargin, []column{{left: true}, {}, {spare: 1}}, rows)[1:]...)
	return c
}

// bandNames are those of the 1, 2 and 3 sigma bands.
var bandNames = [3]string{"68%", "95%", "99.7%"}

// doubt names the check of its bands that a bar's forecast fails, or is empty. The newest may also have gone stale.
func (s *scene) doubt(bar view.Bar) risk.Rule {
	if bar.OpenTime == s.symbol.Last().OpenTime {
		return s.Doubt(s.symbol, s.now())
	}
	return bar.Doubt()
}

// outdated reports whether a bar is the newest, and prices have stopped since.
func (s *scene) outdated(bar view.Bar) bool { return s.doubt(bar) == risk.RuleFeed }
