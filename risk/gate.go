package risk

import (
	"cmp"
	"math"
	"slices"
)

// Rule names one of the gate's checks.
type Rule string

// The rules, with what each one's value and limit measure.
const (
	RuleFeed        Rule = "feed"        // 1 if the feed is fresh
	RuleSettled     Rule = "settled"     // traded bars since a gap or a lull
	RuleModel       Rule = "model"       // bars since the fit's window ended
	RuleInput       Rule = "input"       // novelty of the inputs, from 0 to 1
	RuleCalibration Rule = "calibration" // evidence that recent bands were wrong
	RuleConfidence  Rule = "confidence"  // |mean|/sigma
	RuleCost        Rule = "cost"        // |mean| against the round trip, in basis points
	RuleHalt        Rule = "halt"        // 1 if the book is halted
)

// Why else a book with a strategy does not enter. These have no check.
const (
	RuleDirection Rule = "direction" // it wants no new position, as on most bars
	RuleRoom      Rule = "room"      // its other positions use up its leverage or its tail budget
)

// OfSignal reports whether r measures the forecast's strength.
func (r Rule) OfSignal() bool { return r == RuleConfidence || r == RuleCost }

// OfHealth reports whether r is a check that guards every book's entries.
func (r Rule) OfHealth() bool { return slices.Contains(Rules(), r) && !r.OfSignal() }

// Check is one rule's verdict on one bar.
type Check struct {
	Rule  Rule    `json:"rule"`
	Value float64 `json:"value"`
	Limit float64 `json:"limit"`
	Pass  bool    `json:"pass"`
}

// Facts are what the gate judges.
type Facts struct {
	FeedFresh, Halted         bool
	SettledBars, ModelAgeBars int
	Novelty, Miscalibration   float64
	Mean, Sigma               float64
	Tick                      float64 // as a share of the price
	Funding                   float64 // that the position would pay, as a share of its value
}

// Confidence is z = |mean|/sigma.
func (f Facts) Confidence() float64 { return math.Abs(f.Mean) / f.Sigma }

// Gate is everything that one book's checks compare with.
type Gate struct {
	Limits Limits
	Costs  Costs
	Policy Policy
}

// Checks applies every rule. The first that fails is the reason for staying flat.
func (g Gate) Checks(f Facts) []Check {
	return []Check{
		atLeast(RuleFeed, indicator(f.FeedFresh), 1),
		atLeast(RuleSettled, float64(f.SettledBars), float64(g.Limits.SettleBars)),
		atMost(RuleModel, float64(f.ModelAgeBars), float64(g.Limits.MaxModelAgeBars)),
		atMost(RuleInput, f.Novelty, g.Limits.MaxNovelty),
		atMost(RuleCalibration, f.Miscalibration, 1),
		atLeast(RuleConfidence, f.Confidence(), g.Policy.Confidence),
		atLeast(RuleCost, 1e4*math.Abs(f.Mean), 1e4*(g.Costs.WithSpread(f.Tick).RoundTrip()+f.Funding)),
		atMost(RuleHalt, indicator(f.Halted), 0),
	}
}

// Rules lists the rules in the order in which they are applied.
func Rules() []Rule {
	var rules []Rule
	for _, check := range (Gate{}).Checks(Facts{}) {
		rules = append(rules, check.Rule)
	}
	return rules
}

// CompareRules orders rules as they are applied. Any that only another version of the gate has come last, by name.
func CompareRules(a, b Rule) int {
	lastFirst := Rules()
	slices.Reverse(lastFirst)
	return cmp.Or(slices.Index(lastFirst, b)-slices.Index(lastFirst, a), cmp.Compare(a, b))
}

// SkippableRules lists the rules that a book may ignore. None trades on a stale feed or through a halt.
func SkippableRules() []Rule {
	return slices.DeleteFunc(Rules(), func(rule Rule) bool { return rule == RuleFeed || rule == RuleHalt })
}

// Recheck returns a check as it stands for a book with this policy.
func (p Policy) Recheck(check Check, halted bool) Check { return check.forBook(p.Confidence, halted) }

// forBook applies the only two things in which books differ.
func (c Check) forBook(confidence float64, halted bool) Check {
	switch c.Rule {
	case RuleConfidence:
		return atLeast(RuleConfidence, c.Value, confidence)
	case RuleHalt:
		return atMost(RuleHalt, indicator(halted), 0)
	}
	return c
}

// Skips reports whether the book ignores a rule.
func (p Policy) Skips(rule Rule) bool { return slices.Contains(p.Skip, rule) }

// Decide returns the side that the gate opens to, or Flat and the rule that shut it.
// The checks may be those of any book on the same forecast.
func (p Policy) Decide(checks []Check, halted bool, mean float64) (Side, Rule) {
	for _, check := range checks {
		if !check.forBook(p.Confidence, halted).Pass && !slices.Contains(p.Skip, check.Rule) {
			return Flat, check.Rule
		}
	}
	if mean == 0 {
		return Flat, RuleConfidence
	}
	return SideOf(mean), ""
}

// Side is the gate's decision.
type Side string

// The sides. Spot has no shorts, so Short is simulated.
const (
	Flat  Side = "flat"
	Long  Side = "long"
	Short Side = "short"
)

// SideOf is the side that gains from a signed move.
func SideOf(move float64) Side {
	switch {
	case move > 0:
		return Long
	case move < 0:
		return Short
	}
	return Flat
}

func atLeast(rule Rule, value, limit float64) Check { return Check{rule, value, limit, value >= limit} }

func atMost(rule Rule, value, limit float64) Check { return Check{rule, value, limit, value <= limit} }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
