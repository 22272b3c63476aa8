package engine

import (
	"math"
	"slices"

	"gptui/internal/direction"
	"gptui/journal/record"
	"gptui/risk"
)

// entry is a position that a book with a strategy wants to open.
type entry struct {
	symbol  *symbol
	verdict record.Verdict
	// decision is where the verdict is recorded, if anywhere.
	decision *record.Decision
}

// adoptDirection gives a book the tracker that a state holds. One that does not fit its plan leaves it none.
func (p *Portfolio) adoptDirection(in record.DirectionState) {
	b := p.book(in.Book)
	var tracker *direction.Tracker
	if b.plan != nil && b.plan.Key == in.Key {
		if restored, err := b.plan.Restore(in.State); err == nil {
			tracker = restored
		}
	}
	b.setTracker(p.symbols[in.Symbol], tracker)
}

// followPlan takes a close through a book's trackers, and acts on those of its own bars that have closed.
func (p *Portfolio) followPlan(b *book, bars []ClosedBar, decisions []record.Decision) {
	others := p.others[:0]
	for _, name := range b.plan.Others {
		var market direction.Market
		if at := slices.IndexFunc(bars, func(bar ClosedBar) bool { return bar.Symbol == name }); at >= 0 {
			market = p.closing[at].latest()
		}
		others = append(others, market)
	}
	p.others = others

	var entries []entry
	for i, s := range p.closing {
		tracker := b.tracker(s)
		if tracker == nil {
			continue
		}
		if tracker.Step(s.latest(), others); !tracker.Due {
			continue
		}
		var decision *record.Decision
		if p.Detail != BooksOnly {
			decision = &decisions[i]
		}
		if e, enters := p.act(b, s, bars[i].Phase == record.PhaseLive, decision); enters {
			entries = append(entries, e)
		}
	}
	if entries != nil {
		p.enter(b, entries, risk.ReasonRule)
	}
}

// decideAfterClosure acts, before the market opens again, on the longer bars that ended while it was closed.
func (p *Portfolio) decideAfterClosure(bars []ClosedBar) {
	if !slices.ContainsFunc(bars, func(bar ClosedBar) bool { return bar.followsClosure() }) {
		return
	}
	for _, b := range p.books {
		var entries []entry
		for i, s := range p.closing {
			tracker := b.tracker(s)
			if tracker == nil || !bars[i].followsClosure() || !tracker.CloseBefore(bars[i].OpenTime) {
				continue
			}
			if e, enters := p.act(b, s, bars[i].Phase == record.PhaseLive, nil); enters {
				entries = append(entries, e)
			}
		}
		if entries != nil {
			p.enter(b, entries, risk.ReasonRule)
		}
	}
}

// act orders any exit that a book's tracker calls for, and returns the entry if the gate lets one through.
// A missed bar starts nothing, and stays due for the next live one. An exit that it triggered takes the first fresh price.
func (p *Portfolio) act(b *book, s *symbol, live bool, decision *record.Decision) (e entry, enters bool) {
	name, tracker := s.market.Symbol, b.tracker(s)
	held := b.Positions[name]
	advice := tracker.Advise(held)
	if side, locked := b.Lockouts[name]; locked && tracker.Lapsed(side) {
		p.lockOut(b, name, risk.Flat)
	}
	if advice.Leave && (live || advice.Triggered) {
		p.closePosition(b, name, risk.ReasonRule, !live)
	}
	if !live {
		return e, false
	}
	tracker.Due = false
	staying := held != nil && (held.Side() == advice.Enter || !advice.Leave)
	if advice.Enter == risk.Flat || staying || !p.mayEnter(b, s, advice.Enter) {
		return e, false
	}
	e = entry{s, record.Verdict{Book: b.Name, Side: advice.Enter, Halted: b.Halts.Any(), Mean: advice.Mean}, decision}
	checksCost := b.policy.Role == risk.RoleHorizon && !b.policy.Skips(risk.RuleCost)
	switch failed, shut := p.failedCheck(b, s); {
	case shut:
		tracker.Due, e.verdict.Reason = true, failed.Rule // it asks again at each close
	case checksCost && math.Abs(advice.Mean) < p.holdingCost(b, s, advice.Enter):
		e.verdict.Reason = risk.RuleCost
	default:
		return e, true
	}
	e.verdict.Side = risk.Flat
	e.record()
	return e, false
}

func (p *Portfolio) mayEnter(b *book, s *symbol, side risk.Side) bool {
	return p.trades(b, s) && b.Lockouts[s.market.Symbol] != side && !b.entering(s.market.Symbol)
}

func (e *entry) record() {
	if e.decision != nil {
		e.decision.Others = append(e.decision.Others, e.verdict)
	}
}

// holdingCost is the round trip and the funding of a position held for a book's horizon, as a share of its value.
func (p *Portfolio) holdingCost(b *book, s *symbol, side risk.Side) float64 {
	until := p.now + p.interval.Span(b.policy.HorizonBars(p.interval))
	return p.costsIn(s).RoundTrip() + s.funding.Cost(side == risk.Short, p.now, until)
}

func (p *Portfolio) lockOut(b *book, symbol string, side risk.Side) {
	b.LockOut(symbol, side)
	p.out = append(p.out, record.Lockout{Time: p.now, Book: b.Name, Symbol: symbol, Side: side})
}

// overrules reports whether an exit goes against what a book's plan still asks for.
func overrules(reason risk.Reason) bool {
	return slices.Contains([]risk.Reason{risk.ReasonStop, risk.ReasonTarget, risk.ReasonOperator, risk.ReasonLiquidation}, reason)
}

// failedCheck finds the first check of health that keeps a strategy from entering.
func (p *Portfolio) failedCheck(b *book, s *symbol) (failed risk.Check, found bool) {
	for _, check := range p.checks(b, s, true) {
		indispensable := check.Rule == risk.RuleModel && s.forecast == nil && b.policy.NeedsForecast()
		if !check.Pass && !check.Rule.OfSignal() && (indispensable || !b.policy.Skips(check.Rule)) {
			return check, true
		}
	}
	return risk.Check{}, false
}

// trades reports whether a book with a strategy may hold a symbol.
func (p *Portfolio) trades(b *book, s *symbol) bool {
	return s.watched && s.market.TradesIn(p.currency) && b.policy.Covers(s.market.Symbol)
}
