// Package direction says which way a book with a strategy wants to be in a symbol. It follows the
// book's rule, or the trend over its horizon, on bars of the book's own interval.
package direction

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/internal/strategy"
	"gptui/internal/trend"
	"gptui/risk"
)

// maxParts limits how many of the session's bars make one of a strategy's.
const maxParts = 20_000

// MaxHistoryBars limits the History that is fetched for a plan.
const MaxHistoryBars = 20_000

// Plan is a strategy made ready for a session's interval. Nothing changes it.
type Plan struct {
	Session, Interval exchange.Interval
	// Key is equal for plans whose trackers hold the same state after the same bars.
	Key string
	// Others are the symbols that it reads besides its own.
	Others []string
	// WarmUpBars is how many of its own bars it wants behind it.
	WarmUpBars int

	program           *strategy.Program
	long, short, exit int // places in program, or -1
	names             []string

	// A horizon book has these in place of a program.
	horizon    time.Duration
	confidence float64
}

// Compile returns the plan of a rule or horizon book, and nil for a book whose direction does not
// come from bars. An error begins with the key at fault.
func Compile(policy risk.Policy, session exchange.Interval) (p *Plan, err error) {
	p = &Plan{Session: session}
	switch policy.Role {
	case risk.RoleRule:
		err = p.compileRule(policy.Strategy)
	case risk.RoleHorizon:
		err = p.followTrend(policy)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	described := fmt.Sprintf("%d %v %v %v %q %q %q", trend.Revision, p.Interval, p.horizon, policy.Params, policy.Long, policy.Short, policy.Exit)
	p.Key = fmt.Sprintf("%.8x", sha256.Sum256([]byte(described)))
	return p, nil
}

func (p *Plan) compileRule(s risk.Strategy) (err error) {
	switch p.Interval = s.BarInterval(p.Session); {
	case s.Long == "" && s.Short == "":
		return errors.New("long: a rule book needs a long or a short expression")
	case p.Interval%p.Session != 0 || p.Interval/p.Session > maxParts:
		return fmt.Errorf("interval is %v: it must be from 1 to %d whole bars of %v", p.Interval, maxParts, p.Session)
	}
	var expressions []strategy.Expression
	place := func(name, source string) int {
		if source == "" {
			return -1
		}
		expressions, p.names = append(expressions, strategy.Expression{Name: name, Source: source, Condition: true}), append(p.names, name)
		return len(expressions) - 1
	}
	p.long, p.short, p.exit = place("long", s.Long), place("short", s.Short), place("exit", s.Exit)
	if p.program, err = strategy.Compile(expressions, s.Params); err != nil {
		return err
	}
	for _, symbol := range p.program.Symbols() {
		p.Others = append(p.Others, exchange.NormalSymbol(symbol))
	}
	p.WarmUpBars = p.program.WarmupBars(p.Interval)
	return nil
}

// FormingFrom is how far back the session's bars must reach for the plan's bar that holds a time to be whole.
func (p *Plan) FormingFrom(now exchange.Time) exchange.Time {
	if p.program == nil { // a trend reads only closes
		return now
	}
	return p.Interval.Floor(now)
}

// ReadsForecasts reports whether the plan's direction depends on the session's model.
func (p *Plan) ReadsForecasts() bool { return p.program != nil && p.program.ReadsForecasts() }

// Overlays names the values of Tracker.Overlay.
func (p *Plan) Overlays() []string {
	if p.program == nil {
		return nil
	}
	return p.program.Overlays()
}
