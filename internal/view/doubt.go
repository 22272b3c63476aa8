package view

import (
	"slices"

	"gptui/exchange"
	"gptui/risk"
)

// bandChecks are the gate's checks that say whether a forecast's bands can be believed.
var bandChecks = []risk.Rule{risk.RuleSettled, risk.RuleModel, risk.RuleInput, risk.RuleCalibration}

// Doubt names the first check of its bands that the bar's forecast failed, or is empty.
func (b Bar) Doubt() risk.Rule {
	if b.Decision == nil {
		return ""
	}
	for _, check := range b.Decision.Checks {
		if !check.Pass && slices.Contains(bandChecks, check.Rule) {
			return check.Rule
		}
	}
	return ""
}

// Doubt names the check that a symbol's newest forecast fails at a moment, or is empty.
// It is RuleFeed if prices have stopped, or a whole bar is overdue.
func (s *Session) Doubt(symbol *Symbol, now exchange.Time) risk.Rule {
	last, state := symbol.Last(), symbol.Status.State
	if state == exchange.StateStale || state == exchange.StateHalted || now > last.OpenTime+s.Interval.Span(3) {
		return risk.RuleFeed
	}
	return last.Doubt()
}
