package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/tui/canvas"
)

// modelView shows the fit in force: its age, what it uses, and how sure it is of itself.
type modelView struct{ board }

func (v *modelView) draw(r region, s *scene) {
	if r.H >= 48 {
		var bottom region
		r, bottom = r.CutBottom(r.H - 32)
		sigmaCard(s).draw(bottom)
		v.drawFit(r, s)
	} else {
		v.drawFit(r, s, sigmaCard(s))
	}
}

func (v *modelView) drawFit(r region, s *scene, more ...card) {
	fit := cmp.Or(s.symbol.GoodFit, &record.Fit{})
	count := pick(r.W >= 150 && len(fit.Parts) > 1, 3, 2)
	v.layOut(r, count, func(width int) [][]card {
		columns := make([][]card, count)
		columns[0] = []card{fitCard(s, width), doubtCard(s, width)}
		if !needsNoFit(s) {
			columns[0] = append(columns[0], historyCard(s, width))
		}
		for i, part := range fit.Parts {
			at := 1 + i%(count-1)
			cards := []card{relevanceCard(part, width), hyperparametersCard(part, width)}
			columns[at] = append(columns[at], slices.DeleteFunc(cards, func(c card) bool { return len(c.lines) == 0 })...)
		}
		if len(columns[1]) == 0 {
			columns[1] = []card{{title: titled("Relevance"), lines: paragraph(dim.Text(pick(s.symbol.GoodFit == nil && !needsNoFit(s), "There is no fit yet.", "This model weighs no inputs.")), width)}}
		}
		columns[count-1] = append(columns[count-1], more...)
		return columns
	})
}

func fitCard(s *scene, width int) card {
	settings := s.symbol.Boundary.Model
	c := card{title: append(titled("Model "), plain.Bold(settings.Name)), aside: line{dim.Textf("revision %d", s.symbol.Boundary.Revision)}}
	const label = 9
	add := func(name, value string) { c.lines = append(c.lines, labelled(name, label, plain.Text(value))) }
	if fit := s.symbol.GoodFit; fit != nil {
		age := "at " + s.stamp(fit.Time)
		if f := s.symbol.Last().Forecast; f != nil {
			age = page.Counted(f.ModelAgeBars, "bar") + " ago"
		}
		add("fitted", age+" in "+milliseconds(*fit))
	} else if needsNoFit(s) {
		c.lines = paragraph(dim.Text("It follows each bar, and has nothing to fit."), width)
		return c
	} else {
		add("fitted", "not yet")
	}
	add("refits", "every "+page.Counted(settings.RefitEvery, "bar")+", lag "+strconv.Itoa(settings.RefitLag))
	add("window", page.Counted(settings.Window, "bar")+pick(settings.Anchored, ", anchored", ", rolling"))
	if settings.Inducing > 0 {
		add("inducing", page.Counted(settings.Inducing, "point"))
	}
	if settings.Kernel != "" {
		for i, l := range paragraph(plain.Text(settings.Kernel), width-label) {
			add(pick(i == 0, "kernel", ""), l[0].Text)
		}
	}
	if n := len(s.symbol.Fits); n > 0 && s.symbol.Fits[n-1].Failure != "" {
		c.lines = append(c.lines, paragraph(bad.Text("✗ The last refit failed: "+s.symbol.Fits[n-1].Failure), width)...)
	}
	return c
}

func needsNoFit(s *scene) bool { return len(s.symbol.Fits) == 0 && s.symbol.Last().Forecast != nil }

func milliseconds(fit record.Fit) string { return page.Fixed(1e3*fit.Seconds, 0) + " ms" }

// doubtCard sets what the model does not know apart from the market's own noise.
func doubtCard(s *scene, width int) card {
	c := card{title: titled("Uncertainty"), aside: line{dim.Text("next bar")}}
	f := s.symbol.Last().Forecast
	if f == nil {
		c.lines = []line{{dim.Text("No forecast yet.")}}
		return c
	}
	const label = 15
	add := func(name, value string, share float64) {
		l := labelled(name, label, spaces(9-canvas.Width(value)), plain.Text(value+" "))
		c.lines = append(c.lines, append(l, gauge(share, min(width-cardMargin-l.Width(), 30), accent)...))
	}
	noise := math.Sqrt(max(f.Sigma*f.Sigma-f.MeanError*f.MeanError, 0))
	add("market noise", bps(noise)+" bp", noise/f.Sigma)
	add("doubt in mean", "±"+page.Fixed(1e4*f.MeanError, 2)+" bp", f.MeanError/f.Sigma)
	add("doubt in sigma", "±"+page.Percent(math.Expm1(f.ScaleError), 1), math.Expm1(f.ScaleError))
	add("unfamiliarity", page.Fixed(f.Novelty, 2), f.Novelty)
	return c
}

func historyCard(s *scene, width int) card {
	var rows []line
	for _, fit := range slices.Backward(s.symbol.Fits) {
		outcome := good.Text("✓")
		if fit.Failure != "" {
			outcome = bad.Text("✗ failed")
		} else if fit.LateBars > 0 {
			outcome = warn.Textf("%d late", fit.LateBars)
		}
		rows = append(rows, line{dim.Text(s.stamp(fit.Time)), plain.Text(milliseconds(fit)), plain.Text(page.Count(fit.Evaluations)), outcome})
	}
	columns := []column{{title: "window ended", left: true}, {title: "took"}, {title: "evaluations", spare: 1}, {left: true}}
	lines := table(width-cardMargin, columns, rows)
	return card{title: titled("Refits"), plotRows: min(len(lines), 5), plot: func(r region) { r.WriteLines(lines) }}
}

func relevanceCard(part record.FitPart, width int) card {
	c := card{title: append(titled("Relevance "), plain.Text(part.Name)), aside: line{dim.Text(page.Counted(part.Rows, "row"))}}
	inputs := slices.SortedStableFunc(slices.Values(part.Relevance), func(a, b record.Named) int { return cmp.Compare(b.Value, a.Value) })
	nameWidth := 0
	for _, input := range inputs {
		nameWidth = max(nameWidth, canvas.Width(input.Name)+1)
	}
	for _, input := range inputs {
		share := page.Percent(input.Value, 1)
		l := labelled(input.Name, nameWidth, spaces(6-len(share)), plain.Text(share+" "))
		c.lines = append(c.lines, append(l, gauge(input.Value/inputs[0].Value, width-cardMargin-l.Width(), accent)[0]))
	}
	return c
}

func hyperparametersCard(part record.FitPart, width int) card {
	var pairs []line
	for _, parameter := range part.Hyperparameters {
		pairs = append(pairs, line{dim.Text(parameter.Name), plain.Text(page.Digits(parameter.Value))})
	}
	return card{title: append(titled("Hyperparameters "), plain.Text(part.Name)), lines: twoColumns(width-cardMargin, pairs)}
}

// sigmaCard plots the forecast size of each recent move over the size that came.
func sigmaCard(s *scene) card {
	return card{title: titled("Sigma and what came"), plotRows: 7, plot: func(r region) {
		var sigmas, moves []float64
		bars := s.symbol.Bars[max(len(s.symbol.Bars)-max(r.W-curveAxis, 1), 0):]
		for _, bar := range bars {
			if bar.Forecast != nil && bar.Outcome != nil {
				sigmas, moves = append(sigmas, bar.Forecast.Sigma), append(moves, math.Abs(bar.Outcome.Return))
			}
		}
		if sigmas != nil {
			plot, axis := r.CutBottom(1)
			drawCurves(plot, 0, series{"sigma", accent, sigmas}, series{"move", dim, moves})
			drawSpan(axis, s, bars[0].OpenTime, s.symbol.Last().OpenTime)
		}
	}}
}
