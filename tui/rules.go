package tui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/tui/canvas"
)

// chartable lists the books whose indicators and fills a chart can show: the operator's rules first.
func chartable(settings *record.Settings) []string {
	rank := func(name string) int {
		return slices.Index([]risk.Role{risk.RoleRule, risk.RoleSignal, risk.RoleModel, risk.RoleHorizon}, settings.Books[name].Role)
	}
	names := slices.DeleteFunc(settings.BookNames(), func(name string) bool {
		return !settings.Books[name].Role.HasStrategy() && name != settings.FirstBook(risk.RoleModel)
	})
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

// mostTracedBars is how many of a rule's own bars a candle may hold. On longer ones its lines are only noise.
const mostTracedBars = 15

var traceColors = []canvas.Color{warn, special, accent, plain}

// isTraced reports whether the charted rule's indicators have been read for a timeframe.
func (s *scene) isTraced(frame exchange.Interval) bool {
	return s.Trace.Traced == view.Traced{Book: s.rule, Timeframe: view.Timeframe{Symbol: s.symbol.Symbol, Interval: frame}}
}

// traced returns the value of each of the charted rule's lines in each slot, with NaN where it has none.
func (c *chart) traced() (lines [][]float64) {
	if !c.isTraced(c.frame) {
		return nil
	}
	for range c.Trace.Names {
		lines = append(lines, slices.Repeat([]float64{math.NaN()}, len(c.slots)))
	}
	for i, s := range c.slots {
		at, found := slices.BinarySearchFunc(c.Trace.Points, s.open, func(p view.TracePoint, t exchange.Time) int { return cmp.Compare(p.Open, t) })
		if !found {
			at-- // a value holds until the next
		}
		for k := 0; s.candle != nil && at >= 0 && k < len(lines); k++ {
			lines[k][i] = c.Trace.Points[at].Values[k]
		}
	}
	return lines
}

func (c *chart) drawTrace() {
	for k, values := range c.lines {
		for from, to := 0, 0; from < len(values); from = to + 1 {
			for to = from; to < len(values) && !math.IsNaN(values[to]); {
				to++
			}
			if to-from > 1 {
				run := c.plot.Sub(c.middle(from), 0, c.middle(to-1)-c.middle(from)+1, c.plot.H)
				run.Curve(values[from:to], c.scale, traceColors[k%len(traceColors)])
			}
		}
	}
}

// traceLegend names the charted rule's lines, with their latest values.
func traceLegend(s *scene, frame exchange.Interval, width int) line {
	trace := &s.Trace
	if !s.isTraced(frame) || len(trace.Points) == 0 {
		return nil
	}
	var parts []line
	for k, name := range trace.Names {
		value := trace.Points[len(trace.Points)-1].Values[k]
		parts = append(parts, line{traceColors[k%len(traceColors)].Text("  " + name), dim.Text(" " + s.price(value))})
	}
	for _, reading := range trace.Readings {
		parts = append(parts, line{dim.Text("  " + reading.Text + " "), plain.Text(page.Digits(reading.Value))})
	}
	return fitting(line{dim.Text(trace.Book)}, width, parts...)
}

// strategyLines say in a line each where the books with a strategy stand in the symbol after a bar.
// With little room, only the charted one does.
func strategyLines(s *scene, bar view.Bar, roomy bool) (lines []line) {
	const most = 4
	for _, name := range chartable(bar.Settings) {
		policy := bar.Settings.Books[name]
		if policy.Role.HasStrategy() && policy.Covers(s.symbol.Symbol) && len(lines) < most && (roomy || name == s.rule) {
			lines = append(lines, append(line{dim.Text(name + " ")}, stance(s, bar, name)...))
		}
	}
	return lines
}

// stance is what a book with a strategy holds after a bar, or wanted to.
func stance(s *scene, bar view.Bar, book string) line {
	held := s.Question(book, s.symbol.Symbol, bar).Held
	if bar.OpenTime == s.symbol.Last().OpenTime {
		held = s.Book(book).Positions[s.symbol.Symbol]
	}
	switch verdict := bar.Decision.VerdictOf(book, *bar.Settings); {
	case held != nil:
		return line{sideWord(risk.SideOf(held.Quantity.Float())), dim.Text(" since " + s.briefly(held.OpenedAt))}
	case verdict.Side != risk.Flat:
		return line{plain.Text("enters "), sideWord(verdict.Side)}
	case verdict.Reason == risk.RuleDirection:
		return line{plain.Text("waits"), dim.Text(" for " + awaited[bar.Settings.Books[book].Role])}
	default:
		return line{plain.Bold("shut"), plain.Text(": " + shutWords(verdict.Reason))}
	}
}

var awaited = map[risk.Role]string{risk.RoleRule: "its rule", risk.RoleSignal: "a signal", risk.RoleHorizon: "a clear trend"}

// ruleCard shows the value of each part of a book's rule at a bar's close, or its forecast of the trend.
func ruleCard(s *scene, bar view.Bar, book string, width int) card {
	policy, e := bar.Settings.Books[book], &s.Explanation
	c := card{title: titled("Direction"), aside: line{dim.Text("at the last " + policy.BarInterval(s.Interval).String() + " close")}}
	switch {
	case policy.Role == risk.RoleSignal:
		c.aside, c.lines = nil, paragraph(dim.Text("It comes from outside, by gptui signal or from a file."), width)
	case e.Asked != view.Asked{Book: book, Symbol: s.symbol.Symbol, Bar: bar.OpenTime}:
		c.lines = []line{{dim.Text("Reading…")}}
	case e.Problem != nil:
		c.lines = paragraph(bad.Text(e.Problem.Error()), width)
	case e.Trend != nil:
		c.lines = paragraph(plain.Textf("Over %s the trend is expected to bring %s, with a sigma of %s.",
			s.barsAhead(policy.HorizonBars(s.Interval)), page.SignedPercent(e.Trend.Mean, 2), percent(e.Trend.Sigma)), width)
	case e.Rule == nil:
		c.lines = paragraph(dim.Text("It has too little history to say."), width)
	}
	if c.lines != nil {
		return c
	}
	shown := map[string]bool{}
	for _, expression := range e.Rule {
		for _, part := range expression.Parts {
			if shown[part.Text] && part.Depth > 0 {
				continue
			}
			shown[part.Text] = true
			value := pick(part.Condition, pick(part.Value == 1, good, dim), plain).Text(part.ValueText())
			label := line{accent.Text(pick(part.Depth == 0, expression.Name+" ", "")), spaces(2 * part.Depth)}
			room := width - cardMargin - label.Width() - len(value.Text) - 1
			text := ansi.Truncate(strings.Join(strings.Fields(part.Text), " "), max(room, 1), "…")
			c.lines = append(c.lines, append(label, plain.Text(text), spaces(room-canvas.Width(text)+1), value))
		}
	}
	return c
}
