package record

import (
	"slices"

	"gptui/exchange"
	"gptui/risk"
)

// Decision is what the gates made of the Forecast with the same Time. Side, Reason, Checks and Size
// are those of the first model-driven book. VerdictOf and ChecksOf explain any other.
type Decision struct {
	Time   exchange.Time
	Symbol string
	Side   risk.Side
	Reason risk.Rule // empty if the gate is open
	Checks []risk.Check
	Size   risk.Size
	// Others has the verdicts that do not follow from Checks: those of a book whose gate is open,
	// or that is halted when the first is not, or the reverse, and that of a strategy that wants to enter.
	Others []Verdict
}

// Verdict is one book's side on one bar.
type Verdict struct {
	Book   string     `json:"book"`
	Side   risk.Side  `json:"side"`
	Reason risk.Rule  `json:"reason"`
	Halted bool       `json:"halted,omitempty"`
	Size   *risk.Size `json:"size,omitempty"` // nil if none was worked out
	// Mean and Sigma are what a book with a strategy expected over its horizon, where it knew.
	Mean  float64 `json:"mean,omitzero"`
	Sigma float64 `json:"sigma,omitzero"`
}

// Halted reports whether the first book was halted.
func (d *Decision) Halted() bool {
	return slices.ContainsFunc(d.Checks, func(c risk.Check) bool { return c.Rule == risk.RuleHalt && !c.Pass })
}

// VerdictOf returns a book's verdict, given the settings that were in force.
func (d *Decision) VerdictOf(book string, settings Settings) Verdict {
	if book == settings.FirstBook(risk.RoleModel) {
		return Verdict{Book: book, Side: d.Side, Reason: d.Reason, Halted: d.Halted(), Size: &d.Size}
	}
	return d.OtherVerdict(book, settings.Books[book])
}

// OtherVerdict is VerdictOf for a book that is not the first.
func (d *Decision) OtherVerdict(book string, policy risk.Policy) Verdict {
	if at := slices.IndexFunc(d.Others, func(v Verdict) bool { return v.Book == book }); at >= 0 {
		return d.Others[at]
	}
	if policy.Role.HasStrategy() {
		return Verdict{Book: book, Side: risk.Flat, Reason: risk.RuleDirection}
	}
	v := Verdict{Book: book, Halted: d.Halted()}
	v.Side, v.Reason = policy.Decide(d.Checks, v.Halted, 0) // an open gate would have been recorded
	return v
}

// ChecksOf returns the checks as they stood for a book. Confidence and cost are the next bar's, so a strategy has neither.
func (d *Decision) ChecksOf(book string, settings Settings) []risk.Check {
	verdict := d.VerdictOf(book, settings)
	checks := make([]risk.Check, len(d.Checks))
	for i, check := range d.Checks {
		checks[i] = settings.Books[book].Recheck(check, verdict.Halted || verdict.Reason == risk.RuleHalt)
	}
	if settings.Books[book].Role.HasStrategy() {
		return slices.DeleteFunc(checks, func(c risk.Check) bool { return c.Rule.OfSignal() })
	}
	return checks
}
