package tui

import (
	"math"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/ticket"
	"gptui/risk"
	"gptui/risk/calibration"
)

// horizon is a holding time that the screen names.
type horizon struct {
	name  string
	bars  int
	major bool // shown even where there is little room
}

// horizons lists the holding times that are at least a bar long: three major ones, or all.
func (s *scene) horizons(all bool) (horizons []horizon) {
	majors := 0
	for _, h := range []struct {
		name   string
		length exchange.Interval
		major  bool
	}{
		{"15 min", 15 * exchange.Minute, false}, {"hour", exchange.Hour, true}, {"4 hours", 4 * exchange.Hour, false},
		{"day", exchange.Day, true}, {"week", exchange.Week, true}, {"month", 30 * exchange.Day, true},
	} {
		if h.length >= s.Interval && majors < 3 && (all || h.major) {
			horizons = append(horizons, horizon{h.name, int(h.length / s.Interval), h.major})
			majors += pick(h.major, 1, 0)
		}
	}
	return horizons
}

// barsIn is how many whole bars a length of time holds, and at least one.
func (s *scene) barsIn(length exchange.Interval) int { return max(int(length/s.Interval), 1) }

// roughly marks a figure that rests on too little history, or on bands that are in doubt.
func roughly(outlook *ticket.Outlook, figure string) span {
	marked := pick(strings.ContainsAny(figure, "<>"), "", "~") + figure
	switch {
	case outlook.Doubt != "" || outlook.Unreliable:
		return warn.Text(marked)
	case outlook.Young:
		return dim.Text(marked)
	}
	return plain.Text(figure)
}

// caveat explains the mark that roughly makes.
func caveat(outlook *ticket.Outlook) line {
	switch {
	case outlook.Doubt != "":
		return line{warn.Text("~ " + shutWords(outlook.Doubt))}
	case outlook.Unreliable:
		return line{warn.Text("~ lately too narrow")}
	case outlook.Young:
		return line{dim.Text("~ from little history")}
	}
	return nil
}

// outlookCard says how far the price may go, how lively the market is, and when it usually gets busy.
func outlookCard(s *scene, width int, roomy bool) card {
	c, last := card{title: titled("Outlook"), aside: line{dim.Text("95% ranges")}}, s.symbol.Last()
	if last.Forecast == nil {
		c.lines = paragraph(dim.Text("No forecast yet: the model needs a few hundred bars first."), width)
		return c
	}
	var rows []line
	var decimals int
	for i, h := range s.horizons(roomy) {
		outlook := s.outlook(h.bars)
		lo, hi := last.Close*math.Exp(outlook.Bands.Lo(2)), last.Close*math.Exp(outlook.Bands.Hi(2))
		if i == 0 {
			decimals = s.decimalsFor(hi - lo)
		}
		rows = append(rows, line{
			dim.Text(h.name), roughly(outlook, page.Fixed(lo, decimals)+" – "+page.Fixed(hi, decimals)),
			plusOrMinus(outlook.Bands.Lo(2), outlook.Bands.Hi(2)),
		})
		if words := caveat(outlook); c.footer == nil || outlook.Unreliable {
			c.footer = words
		}
	}
	c.lines = spacedTable(width-cardMargin, 1, []column{{left: true}, {}, {spare: 1}}, rows)[1:]
	if s.frozen() || s.volatility() > 0 {
		c.lines = append(c.lines, append(line{dim.Text("volatility ")}, volatilityWords(s)...))
	}
	if busy := busyWords(s); busy != nil {
		c.lines = append(c.lines, busy)
	}
	return c
}

// decimalsFor is how many decimals show three digits of a range, which are all that mean anything.
func (s *scene) decimalsFor(width float64) int {
	return clamp(2-int(math.Floor(math.Log10(max(width, 1e-20)))), 0, s.decimals)
}

// reachCard lists the prices that the market has some round chances of touching, above and below.
func reachCard(s *scene, width int) card {
	last := s.symbol.Last()
	if last.Forecast == nil {
		return card{}
	}
	const levels = len(calibration.TouchChances)
	columns, rows := []column{{left: true}}, make([]line, 2*levels)
	for k, given := range calibration.TouchChances {
		odds := "1 in " + page.Fixed(1/given, 0)
		rows[levels-1-k], rows[levels+k] = line{good.Text("↑ " + odds)}, line{bad.Text("↓ " + odds)}
	}
	var decimals int
	for i, h := range s.horizons(false) {
		outlook := s.outlook(h.bars)
		if i == 0 {
			decimals = s.decimalsFor(last.Close * (outlook.Highs[0] - outlook.Lows[0]))
		}
		columns = append(columns, column{title: h.name, spare: i})
		for k := range levels {
			rows[levels-1-k] = append(rows[levels-1-k], plain.Text(page.Fixed(last.Close*math.Exp(outlook.Highs[k]), decimals)))
			rows[levels+k] = append(rows[levels+k], plain.Text(page.Fixed(last.Close*math.Exp(outlook.Lows[k]), decimals)))
		}
	}
	columns[0].title = "within the"
	return card{title: titled("Chance of touching"), lines: table(width-cardMargin, columns, rows)}
}

// volatility is the width of the coming hour's bands over their normal, or zero if the forecast does not say.
func (s *scene) volatility() float64 {
	if f := s.symbol.Last().Forecast; f != nil && len(f.Outlook.Spreads) > 0 {
		return f.Over(s.barsIn(exchange.Hour)).Volatility
	}
	return 0
}

// mood names a volatility, and gives its colour.
func mood(volatility float64) span {
	switch {
	case volatility >= 2.5:
		return bad.Bold("wild")
	case volatility >= 1.4:
		return warn.Text("lively")
	case volatility <= 0.7:
		return dim.Text("calm")
	}
	return plain.Text("")
}

func volatilityWords(s *scene) line {
	if s.frozen() {
		return line{bad.Bold("none: frozen")}
	}
	volatility := s.volatility()
	words := mood(volatility)
	words.Text += pick(words.Text == "", "", ": ")
	return line{words, plain.Bold(times(volatility)), dim.Text(" normal")}
}

// times writes a volatility, and nothing for one that is not known.
func times(volatility float64) string {
	return pick(volatility == 0, "", page.Fixed(volatility, pick(volatility < 10, 1, 0))+"×")
}

// frozen reports whether bars keep closing with no trades in them.
func (s *scene) frozen() bool {
	last := s.symbol.Last()
	return last.Has(exchange.FieldVolume) && last.Volume == 0 && last.Doubt() == risk.RuleSettled
}

func busyWords(s *scene) line {
	last := s.symbol.Last()
	busy := last.Forecast.Outlook.Busy
	if busy.Minutes == 0 {
		return nil
	}
	start := s.closeOf(last).Add(time.Duration(busy.InMinutes) * time.Minute)
	end := start.Add(time.Duration(busy.Minutes) * time.Minute)
	if start <= s.now() {
		return line{dim.Text("busy hours "), warn.Text("now"), dim.Text(", until "), plain.Text(s.format(end, "15:04"))}
	}
	return line{dim.Text("busy hours "), plain.Text(s.format(start, "15:04") + " to " + s.format(end, "15:04"))}
}
