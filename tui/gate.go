package tui

import (
	"math"

	"gptui/internal/page"
	"gptui/internal/view"
	"gptui/journal/record"
	"gptui/risk"
	"gptui/tui/canvas"
)

// ruleWords says of each rule why it shuts the gate, and what its value measures.
var ruleWords = map[risk.Rule]struct{ shut, measures string }{
	risk.RuleFeed:        {"prices have stopped", "prices at this close"},
	risk.RuleSettled:     {"a break in trading", "bars traded since a break"},
	risk.RuleModel:       {"the fit is too old", "bars since it was fitted"},
	risk.RuleInput:       {"an unfamiliar market", "0 familiar, 1 unknown"},
	risk.RuleCalibration: {"bands were just wrong", "evidence of wrong bands"},
	risk.RuleConfidence:  {"no clear direction", "the mean over sigma"},
	risk.RuleCost:        {"not worth its costs", "the mean against its costs"},
	risk.RuleRoom:        {shut: "no room in its limits"},
	risk.RuleDirection:   {shut: "it wants no position"},
	risk.RuleHalt:        {"entries are halted", "by you or a loss limit"},
}

// shutWords says why a rule shut the gate. One that ruleWords lacks goes by its name.
func shutWords(rule risk.Rule) string {
	if words, known := ruleWords[rule]; known || rule == "" {
		return words.shut
	}
	return string(rule) + " check failed"
}

// comparison writes a check's value against its limit, with the relation that holds.
func comparison(check risk.Check) string {
	decimals, unit := 2, ""
	switch check.Rule {
	case risk.RuleFeed:
		return pick(check.Pass, "was fresh", "was stale")
	case risk.RuleHalt:
		return pick(check.Pass, "none", "halted")
	case risk.RuleSettled, risk.RuleModel:
		decimals = 0
	case risk.RuleCost:
		decimals, unit = 1, " bp"
	}
	// A difference of less than the last digit must not read as 0.10 < 0.10.
	for check.Value != check.Limit && decimals < 6 && page.Fixed(check.Value, decimals) == page.Fixed(check.Limit, decimals) {
		decimals++
	}
	relation := pick(check.Value < check.Limit, " < ", pick(check.Value > check.Limit, " > ", " = "))
	return page.Fixed(check.Value, decimals) + relation + page.Fixed(check.Limit, decimals) + unit
}

// tick marks a check as passed, failed, or failed but ignored by the book.
func tick(policy risk.Policy, check risk.Check) span {
	switch {
	case check.Pass:
		return good.Text("✓")
	case policy.Skips(check.Rule):
		return dim.Text("–")
	}
	return bad.Text("✗")
}

// checkLine shows a check in width cells, with a gauge if it is one that measures the signal.
func checkLine(policy risk.Policy, check risk.Check, width int, explained bool) line {
	const nameWidth, valueWidth = 12, 16
	value := comparison(check)
	l := line{tick(policy, check), plain.Text(" " + string(check.Rule)), spaces(max(nameWidth-len(check.Rule), 1)), plain.Text(value)}
	room := width - 2 - nameWidth - max(valueWidth, len(value)+1)
	l = append(l, spaces(max(valueWidth-len(value), 1)))
	if measures := ruleWords[check.Rule].measures; explained && room >= canvas.Width(ruleWords[risk.RuleCost].measures) {
		return append(l, dim.Text(measures))
	}
	if check.Rule.OfSignal() && room >= 4 {
		l = append(l, gauge(check.Value/check.Limit, min(room, 20), pick(check.Pass, good, warn))...)
	}
	return l
}

func sideWord(side risk.Side) span {
	switch side {
	case risk.Long:
		return good.Bold("LONG")
	case risk.Short:
		return bad.Bold("SHORT")
	}
	return plain.Bold("FLAT")
}

// shortVerdict is the first book's decision on a bar, for a table's cell.
func shortVerdict(bar view.Bar) span {
	switch {
	case bar.Decision == nil:
		return dim.Text("–")
	case bar.Decision.Side == risk.Flat:
		return dim.Text(shutWords(bar.Decision.Reason))
	case bar.Phase != record.PhaseLive:
		return dim.Text("would be " + string(bar.Decision.Side))
	}
	return sideWord(bar.Decision.Side)
}

// sizeCell shows the proposed size, in brackets unless it was traded.
func sizeCell(bar view.Bar) span {
	if bar.Decision == nil {
		return span{}
	}
	size := page.SignedPercent(bar.Decision.Size.Share, 1)
	if bar.Decision.Side == risk.Flat || bar.Phase != record.PhaseLive {
		return dim.Text("(" + size + ")")
	}
	return plain.Text(size + " ")
}

// hypothetical warns that a bar's verdict placed no order.
func hypothetical(bar view.Bar) line {
	if bar.Phase == record.PhaseLive || bar.Phase == "" {
		return nil
	}
	return line{warn.Text(string(bar.Phase) + " bar: never traded")}
}

// gateLines say why the first book is or is not in the market, and what size it would take. With room,
// they show the two checks that measure the signal.
func gateLines(s *scene, bar view.Bar, width int, roomy bool) []line {
	decision := bar.Decision
	lines := []line{{dim.Text("gate "), plain.Bold("open: "), sideWord(decision.Side)}}
	switch {
	case s.outdated(bar):
		lines[0] = line{dim.Text("gate "), bad.Text(shutWords(risk.RuleFeed))}
	case decision.Side == risk.Flat:
		lines[0] = line{dim.Text("gate "), plain.Bold("shut"), plain.Text(": " + shutWords(decision.Reason))}
	}
	for _, check := range decision.Checks {
		if roomy && check.Rule.OfSignal() {
			lines = append(lines, checkLine(bar.Settings.Books[bar.Settings.FirstBook(risk.RoleModel)], check, width, false))
		}
	}
	size := line{dim.Text("size "), plain.Bold(page.SignedPercent(decision.Size.Share, 1)), dim.Text(" of equity")}
	if decision.Side == risk.Flat {
		size = append(size, dim.Text(" if open"))
	}
	return append(lines, fitting(size, width, line{plain.Text(" = " + s.quantity(decision.Size.Quantity.Abs()))}))
}

// missCell shows how far out an outcome lay.
func missCell(outcome *record.Outcome) span {
	if outcome == nil {
		return span{}
	}
	size := math.Abs(outcome.Model.Miss)
	text := page.Fixed(size, 1) + "σ"
	switch outcome.Model.Outside() {
	case 3:
		return special.Bold("◆ " + text)
	case 2:
		return special.Text("◇ " + text)
	}
	return dim.Text(text)
}
