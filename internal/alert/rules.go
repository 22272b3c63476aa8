package alert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gptui/internal/strategy"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/internal/direction"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

// rule is a rule alert's expression, compiled as a strategy that is long while it holds.
type rule struct {
	config.RuleAlert
	plan *direction.Plan
}

func compileRules(configured []config.RuleAlert, session exchange.Interval) (rules []rule, err error) {
	for i, c := range configured {
		interval, err := exchange.ParseInterval(cmp.Or(c.Interval, session.String()))
		if err != nil {
			return nil, fmt.Errorf("alerts.rule %d: %w", i+1, err)
		}
		long := risk.Strategy{Long: c.When, Interval: risk.Period{Duration: interval.Duration()}}
		plan, err := direction.Compile(risk.Policy{Role: risk.RoleRule, Strategy: long}, session)
		if mistake, ok := errors.AsType[*strategy.Error](err); ok {
			mistake.Expression.Name = "when"
		}
		if err != nil {
			return nil, fmt.Errorf("alerts.rule %d: %w", i+1, err)
		}
		rules = append(rules, rule{c, plan})
	}
	return rules, nil
}

// barClose is the bars of one close, with their forecasts.
type barClose struct {
	open    exchange.Time
	markets map[string]direction.Market
	live    map[string]bool
}

// ruleWatch follows one rule in each of its symbols.
type ruleWatch struct {
	rule
	reader   *journal.Reader
	trackers map[string]*direction.Tracker
	held     map[string]bool // whether the rule held when it was last judged
}

func newRuleWatch(r rule, reader *journal.Reader, spell func(string) string) *ruleWatch {
	r.Symbols = slices.Clone(r.Symbols)
	for i, symbol := range r.Symbols {
		r.Symbols[i] = spell(symbol)
	}
	return &ruleWatch{r, reader, map[string]*direction.Tracker{}, map[string]bool{}}
}

// step takes a close, and returns one event for all the symbols in which the rule turned true, or nil.
func (w *ruleWatch) step(c barClose) (*record.Event, error) {
	others := make([]direction.Market, len(w.plan.Others))
	for i, symbol := range w.plan.Others {
		others[i] = c.markets[symbol]
	}
	var turned []string
	for _, symbol := range slices.Sorted(maps.Keys(c.markets)) {
		if !c.live[symbol] || len(w.Symbols) > 0 && !slices.Contains(w.Symbols, symbol) {
			delete(w.trackers, symbol) // the next live bar reads what it has missed from the journal
			continue
		}
		tracker, err := w.trackerBefore(symbol, c.open)
		if err != nil {
			return nil, err
		}
		tracker.Step(c.markets[symbol], others)
		if holds(tracker) && !w.held[symbol] {
			turned = append(turned, symbol)
		}
		w.held[symbol] = holds(tracker)
	}
	if len(turned) == 0 {
		return nil, nil
	}
	return &record.Event{Time: c.open + w.plan.Session.Span(1), Symbol: turned[0], Cause: record.CauseRuleMet, Particulars: record.Particulars{
		Price: risk.Price(c.markets[turned[0]].Bar.Close), Detail: cmp.Or(w.Name, w.When), With: turned[1:],
	}}, nil
}

func holds(tracker *direction.Tracker) bool { return tracker.Advise(nil).Enter == risk.Long }

// trackerBefore returns a symbol's tracker as it stood before the bar that opened at a time.
// A rule that held before this run began has not turned true in it.
func (w *ruleWatch) trackerBefore(symbol string, open exchange.Time) (*direction.Tracker, error) {
	if tracker := w.trackers[symbol]; tracker != nil {
		return tracker, nil
	}
	at, err := w.reader.BarEnd(symbol, open-1)
	if err != nil {
		return nil, err
	}
	tracker, err := direction.Replay{Reader: w.reader, Plan: w.plan, Symbol: symbol, At: at}.FromScratch()
	if err != nil {
		return nil, err
	}
	if _, judged := w.held[symbol]; !judged {
		w.held[symbol] = holds(tracker)
	}
	w.trackers[symbol] = tracker
	return tracker, nil
}
