package tui

import (
	"fmt"
	"math"
	"slices"

	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/risk/calibration"
	"gptui/tui/canvas"
)

// calibrationView answers whether sigma can be trusted.
type calibrationView struct{ board }

func (v *calibrationView) draw(r region, s *scene) {
	all := s.symbol.Tally.All
	count := pick(r.W >= 180, 3, pick(r.W >= 120, 2, 1))
	v.layOut(r, count, func(width int) [][]card {
		var regimes []namedCoverage
		for regime, coverage := range all.Regime {
			regimes = append(regimes, namedCoverage{calibration.Regime(regime).String(), coverage})
		}
		rivals := comparisonCard("Against the baseline", width,
			namedCoverage{"model", all.Model}, namedCoverage{"uncorrected", all.Uncorrected}, namedCoverage{"baseline", all.Baseline})
		rivals.lines = append(rivals.lines, skillLines(s, width)...)
		ahead := []card{verdictCard(s, width), horizonsCard(s, &all, width), touchesCard(s, &all, width), racesCard(&all, width)}
		next := []card{
			coverageCard("Next bar, lately", s.symbol.Recent().Model, width),
			coverageCard("Next bar, live", s.symbol.Tally.Live.Model, width),
			coverageCard("Next bar, with warm-up", all.Model, width),
		}
		rest := []card{rivals, comparisonCard("By volatility", width, regimes...)}
		if count == 3 {
			return [][]card{ahead, append(next, overTimeCard(s)), append(rest, pitCard(all))}
		}
		return [][]card{append(ahead, overTimeCard(s)), slices.Concat(next, rest, []card{pitCard(all)})}
	})
}

func verdictSpan(verdict calibration.Verdict) span {
	colors := map[calibration.Verdict]canvas.Color{
		calibration.TooFew: dim, calibration.Good: good, calibration.TooNarrow: bad, calibration.TooWide: warn,
	}
	return colors[verdict].Text(string(verdict))
}

func share(c calibration.Coverage, k int) span {
	if c.Count == 0 {
		return dim.Text("–")
	}
	return plain.Text(page.Percent(c.Share(k), pick(k == 3, 2, 1)))
}

func nominal(k int) span { return dim.Text(page.Percent(calibration.Nominal(k), pick(k == 3, 2, 1))) }

// coverageCard shows how often each band was left, with the interval that chance allows.
func coverageCard(title string, c calibration.Coverage, width int) card {
	var rows []line
	for k := 1; k <= 3; k++ {
		row := line{dim.Text(bandNames[k-1]), share(c, k), {}, nominal(k), {}}
		if c.Count > 0 {
			low, high := c.Interval(k)
			row[2] = dim.Text(page.Fixed(100*low, pick(k == 3, 2, 1)) + "–" + page.Percent(high, pick(k == 3, 2, 1)))
			row[4] = accent.Text(intervalPlot(low/calibration.Nominal(k), c.Share(k)/calibration.Nominal(k), high/calibration.Nominal(k)))
		}
		rows = append(rows, row)
	}
	columns := []column{{title: "band", left: true}, {title: "outside"}, {title: "could be"}, {title: "due"}, {title: "too wide     due  too narrow", left: true, spare: 1}}
	return card{
		title: append(titled(title+" "), verdictSpan(c.Verdict())), footer: line{dim.Text(page.Counted(c.Count, "bar"))},
		lines: table(width-cardMargin, columns, rows),
	}
}

// intervalPlot draws a share and its interval as multiples of what is due, from none to double.
func intervalPlot(low, seen, high float64) string {
	const half = 14
	at := func(multiple float64) int { return int(math.Round(min(multiple, 2) * half)) }
	cells := slices.Repeat([]rune{' '}, 2*half+1)
	for x := at(low); x <= at(high); x++ {
		cells[x] = '─'
	}
	cells[half] = '│'
	cells[at(seen)] = '●'
	return string(cells)
}

type namedCoverage struct {
	name string
	calibration.Coverage
}

// comparisonCard sets coverages side by side.
func comparisonCard(title string, width int, coverages ...namedCoverage) card {
	var rows []line
	for _, c := range coverages {
		rows = append(rows, line{
			plain.Text(c.name), share(c.Coverage, 1), share(c.Coverage, 2), share(c.Coverage, 3),
			dim.Text(page.Count(c.Count)), verdictSpan(c.Verdict()),
		})
	}
	rows = append(rows, line{dim.Text("due"), nominal(1), nominal(2), nominal(3), {}, {}})
	columns := []column{{title: "outside", left: true}, {title: bandNames[0]}, {title: bandNames[1]}, {title: bandNames[2]}, {title: "bars", spare: 1}, {left: true, spare: 2}}
	return card{title: titled(title), lines: table(width-cardMargin, columns, rows)}
}

// sharpness compares the model's quantile loss with the baseline's.
func sharpness(t calibration.Tally) line {
	if t.Model.Count < calibration.MinBars {
		return line{verdictSpan(calibration.TooFew)}
	}
	skill := t.Skill()
	return line{bySign(skill).Text(page.Percent(math.Abs(skill), 1) + pick(skill < 0, " worse", " sharper")), dim.Text(" than the baseline")}
}

func skillLines(s *scene, width int) []line {
	all := s.symbol.Tally.All
	lines := []line{nil, labelled("recent", 8, sharpness(s.symbol.Recent())...), labelled("in all", 8, sharpness(all)...)}
	if all.Model.Count < calibration.MinBars {
		return lines
	}
	return append(lines, paragraph(dim.Textf("Log score %s nats a bar over the baseline. Direction R² %s.", page.Signed(all.LogScoreGain(), 3), page.Signed(all.R2(), 4)), width)...)
}

func pitCard(t calibration.Tally) card {
	return card{
		title: titled("Where outcomes fell"), aside: line{dim.Text("right bands make it level")}, plotRows: 4,
		plot: func(r region) {
			bars, axis := r.CutBottom(1)
			pitch := max(r.W/calibration.PITBins, 1)
			left := max(r.W-pitch*calibration.PITBins, 0) / 2
			due := float64(t.Model.Count) / calibration.PITBins
			top := max(float64(slices.Max(t.PIT[:])), 1.3*due)
			level := canvas.Scale{Hi: top, Rows: bars.H}.Step(due, 1)
			for x := range r.W {
				bars.Set(x, level, "╌", canvas.Style{Fg: dim})
			}
			for bin, count := range t.PIT {
				for x := range max(pitch-1, 1) {
					bars.Column(left+bin*pitch+x, float64(count)/top, accent)
				}
			}
			axis.Write(0, 0, dim.Text("far below"))
			axis.WriteRight(0, dim.Text("far above"))
			axis.Write(r.W/2-4, 0, dim.Text("forecast"))
		},
	}
}

// overTimeCard plots coverage and skill for each stretch of the session.
func overTimeCard(s *scene) card {
	return card{title: titled("Over time"), plotRows: 7, plot: func(r region) {
		periods := s.Curves.Periods(s.symbol.Symbol, r.W/2)
		if len(periods) < 2 {
			r.Write(0, 0, verdictSpan(calibration.TooFew))
			return
		}
		plots, axis := r.CutBottom(1)
		each := func(measure func(view.Period) float64) (values []float64) {
			for _, period := range periods {
				values = append(values, measure(period))
			}
			return values
		}
		upper, lower := plots.CutTop(plots.H / 2)
		drawCurves(upper, calibration.Nominal(2), series{fmt.Sprintf("outside the 95%% band (%s due)", nominal(2).Text), accent, each(func(p view.Period) float64 { return p.Model.Share(2) })})
		drawCurves(lower, 0, series{"sharper than baseline", good, each(view.Period.Skill)})
		drawSpan(axis, s, periods[0].Until, periods[len(periods)-1].Until)
	}}
}
