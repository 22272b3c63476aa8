package tui

import (
	"strings"

	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/risk"
	"gptui/risk/calibration"
)

// judgement is the one verdict on a symbol's bands that the screen gives: on every horizon, over the
// whole session, unless the next bar's have lately been worse.
func judgement(s *scene) (verdict calibration.Verdict, bars int) {
	verdict, bars = s.symbol.Tally.All.Judge()
	if recent := s.symbol.Recent().Model.Verdict(); recent == calibration.TooNarrow || recent == calibration.TooWide && verdict == calibration.Good {
		return recent, 1
	}
	return verdict, bars
}

// trustWords says in a few words whether a bar's bands can be believed. A failed check outranks a good record.
func trustWords(s *scene, bar view.Bar) line {
	if doubt := s.doubt(bar); doubt != "" {
		return line{bad.Text(map[risk.Rule]string{
			risk.RuleFeed: "out of date", risk.RuleSettled: "unsure after a break", risk.RuleModel: "from an old fit",
			risk.RuleInput: "unsure: unfamiliar market", risk.RuleCalibration: "wrong just now",
		}[doubt])}
	}
	verdict, bars := judgement(s)
	words := verdictSpan(verdict)
	words.Text = strings.TrimPrefix(words.Text, "bands ")
	switch verdict {
	case calibration.TooFew:
		return line{dim.Text("not judged yet")}
	case calibration.Good:
		return line{words, dim.Text(" up to " + s.barsAhead(bars))}
	}
	return line{words, dim.Text(" for " + s.barsAhead(bars))}
}

// trustCard is the desk's summary of calibration.
func trustCard(s *scene, bar view.Bar, width int) card {
	recent := s.symbol.Recent()
	c := card{title: append(titled("Bands "), trustWords(s, bar)...)}
	if recent.Model.Count == 0 {
		c.lines = paragraph(dim.Text("No forecast has been scored yet."), width)
		return c
	}
	c.footer = line{dim.Text("last " + page.Counted(recent.Model.Count, "bar"))}
	c.lines = []line{
		{dim.Text("95% band missed "), share(recent.Model, 2), dim.Text(", " + nominal(2).Text + " due")},
	}
	if recent.Model.Count >= calibration.MinBars {
		c.lines = append(c.lines, sharpness(recent))
	}
	return c
}

func verdictCard(s *scene, width int) card {
	words := "Each forecast is scored when its time is up. Right bands are left as often as is due."
	if doubt := s.doubt(s.symbol.Last()); doubt != "" {
		words = "Whatever their record below, do not trust the present bands: " + shutWords(doubt) + "."
	}
	return card{title: append(titled("Bands "), trustWords(s, s.symbol.Last())...), lines: paragraph(dim.Text(words), width)}
}

func interval(low, high float64) span {
	return dim.Text(page.Fixed(100*low, 1) + "–" + page.Percent(high, 1))
}

// horizonsCard shows how often each holding time's bands were left.
func horizonsCard(s *scene, t *calibration.Tally, width int) card {
	var rows []line
	for _, h := range t.Horizons() {
		rows = append(rows, line{
			plain.Text(s.barsAhead(h.Bars)), share(h.Ends, 1), share(h.Ends, 2), interval(h.Interval(2)), share(h.Ends, 3),
			dim.Text(page.Count(int(h.Independent))), verdictSpan(h.Verdict()),
		})
		if last := rows[len(rows)-1]; h.Verdict() == calibration.TooFew {
			last[6].Text = "too few"
		} else {
			last[6].Text = strings.TrimPrefix(last[6].Text, "bands ")
		}
	}
	rows = append(rows, line{dim.Text("due"), nominal(1), nominal(2), {}, nominal(3), {}, {}})
	return card{
		title: titled("Ended outside the band"), footer: line{dim.Text("cases that overlap count for less")},
		lines: table(width-cardMargin, []column{
			{title: "held", left: true}, {title: bandNames[0], spare: 1}, {title: bandNames[1]}, {title: "could be", spare: 3},
			{title: bandNames[2], spare: 2}, {title: "cases", spare: 4}, {left: true},
		}, rows),
	}
}

// touchesCard shows how often the prices that were given some chance of being touched were.
func touchesCard(s *scene, t *calibration.Tally, width int) card {
	c := card{title: titled("Touched on the way"), aside: line{dim.Text("by the chance given")}}
	columns := []column{{title: "held", left: true}}
	for level, given := range calibration.TouchChances {
		columns = append(columns, column{title: page.Percent(given, 0)}, column{title: "could be", spare: 1 + (level+2)%3})
	}
	var rows []line
	for _, h := range t.Horizons() {
		if !h.HasPaths {
			continue
		}
		row := line{plain.Text(s.barsAhead(h.Bars))}
		for level, given := range calibration.TouchChances {
			low, high := h.TouchedInterval(level)
			row = append(row, pick(given < low || given > high, warn, plain).Text(page.Percent(h.Touched[level], 1)), interval(low, high))
		}
		rows = append(rows, row)
	}
	if c.lines = table(width-cardMargin, columns, rows); rows == nil {
		c.lines = []line{{dim.Text("No path has been scored yet.")}}
	}
	return c
}

// racesCard sets the chance that was given to a stop's coming first beside how often it did.
func racesCard(t *calibration.Tally, width int) card {
	c := card{title: titled("Stop first"), aside: line{dim.Text("trial stops and targets")}}
	var rows []line
	for _, race := range t.Races {
		if race.Count > 0 {
			rows = append(rows, line{
				plain.Text(page.Percent(race.Forecast(), 0)), plain.Text(page.Percent(race.Observed(), 0)),
				dim.Text(page.Count(race.Count)), gauge(race.Observed(), 20, accent)[0],
			})
		}
	}
	columns := []column{{title: "chance given"}, {title: "happened"}, {title: "trials"}, {left: true, width: 20, spare: 1}}
	if c.lines = table(width-cardMargin, columns, rows); rows == nil {
		c.lines = []line{{dim.Text("No trial has ended yet.")}}
	}
	return c
}
