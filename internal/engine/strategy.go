package engine

import (
	"cmp"
	"errors"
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
		side, mean := p.advise(b, s, tracker, bars[i].Phase == record.PhaseLive)
		if side == risk.Flat {
			continue
		}
		e := entry{symbol: s, verdict: record.Verdict{Book: b.Name, Side: side, Halted: b.Halts.Any(), Mean: mean}}
		if p.Detail != BooksOnly {
			e.decision = &decisions[i]
		}
		if failed, shut := p.failedCheck(b, s); shut {
			tracker.Due = true // it asks again at each close
			e.verdict.Side, e.verdict.Reason = risk.Flat, failed.Rule
		} else if b.policy.Role == risk.RoleHorizon && !b.policy.Skips(risk.RuleCost) && math.Abs(mean) < p.holdingCost(b, s, side) {
			e.verdict.Side, e.verdict.Reason = risk.Flat, risk.RuleCost
		}
		if e.verdict.Side == risk.Flat {
			e.record()
		} else {
			entries = append(entries, e)
		}
	}
	if entries != nil {
		p.enter(b, entries, risk.ReasonRule)
	}
}

func (e *entry) record() {
	if e.decision != nil {
		e.decision.Others = append(e.decision.Others, e.verdict)
	}
}

// advise orders any exit that a tracker calls for, and returns the side to enter. A missed bar starts
// nothing, and stays due for the next live one. An exit that it triggered takes the first fresh price.
func (p *Portfolio) advise(b *book, s *symbol, tracker *direction.Tracker, live bool) (side risk.Side, mean float64) {
	name := s.market.Symbol
	held := b.Positions[name]
	advice := tracker.Advise(held)
	lockout, locked := b.Lockouts[name]
	if locked && tracker.Lapsed(lockout) {
		p.lockOut(b, name, risk.Flat)
	}
	if advice.Leave && (live || advice.Triggered) {
		p.closePosition(b, name, risk.ReasonRule, !live)
	}
	if !live {
		return risk.Flat, 0
	}
	tracker.Due = false
	if advice.Enter == lockout || held != nil && (held.Side() == advice.Enter || !advice.Leave) || b.entering(name) || !p.trades(b, s) {
		return risk.Flat, 0
	}
	return advice.Enter, advice.Mean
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

// enter sizes some entries together, once, and orders them.
func (p *Portfolio) enter(b *book, entries []entry, reason risk.Reason) {
	policy, wanted := b.policy, make([]risk.Opportunity, len(entries))
	if policy.Sizing.Percent > 0 {
		policy.TailBudget = 0 // the operator has chosen the size
	}
	for i, e := range entries {
		wanted[i] = p.strategyOpportunity(b, e.symbol, e.verdict.Side == risk.Short)
	}
	leaving := slices.DeleteFunc(b.Symbols(), func(name string) bool { return b.closing(name) < 0 })
	others := p.exposure(b, leaving...)
	for i, size := range policy.Allocate(b.Stake(policy), others, wanted) {
		e, w := &entries[i], wanted[i]
		// A position is sized once, so a crumb would keep it from ever getting its part.
		crumb := math.Abs(size.Share) < w.Most.Share/4/float64(len(entries))
		if crumb && others.Value > 0 && size.Cap != risk.CapVolume {
			e.verdict.Side, e.verdict.Reason = risk.Flat, risk.RuleRoom
			e.record()
			continue
		}
		e.verdict.Size, e.verdict.Sigma = &size, p.horizonPath(b, e.symbol).Sigma
		e.record()
		o := risk.Order{
			Symbol: w.Market.Symbol, Type: risk.Market, Reason: reason, Quantity: size.Quantity, From: p.now,
			Reference: w.Price, TailMove: w.TailMove, Plan: b.policy.Exits(w.Price, e.verdict.Sigma, w.Short),
		}
		if refusal, refused := errors.AsType[risk.Refusal](risk.CheckSize(o.Quantity, w.Price, o.Type, w.Market)); refused {
			p.reject(b, o, record.OrderRefused, refusal)
		} else {
			p.place(b, o)
		}
	}
}

// horizonPath is the forecast over a book's horizon. It is zero if there is none.
func (p *Portfolio) horizonPath(b *book, s *symbol) record.Path {
	if s.forecast == nil {
		return record.Path{}
	}
	return s.forecast.Over(b.policy.HorizonBars(p.interval))
}

// strategyOpportunity asks for the book's chosen share, or for one symbol's equal part of its tail
// budget, so that the first to enter leaves room for the rest.
func (p *Portfolio) strategyOpportunity(b *book, s *symbol, short bool) risk.Opportunity {
	bands := p.horizonPath(b, s).Bands
	o := risk.Opportunity{
		Market: s.market, Price: s.last().Close, Recent: s.recent, Short: short, Confidence: risk.Unlimited,
		TailMove: risk.TailMove(short, bands.Lo(3), bands.Hi(3)), Cost: p.costsIn(s).RoundTrip(),
	}
	whole := b.policy.MaxLeverage
	if b.policy.TailBudget > 0 {
		whole = b.policy.TailBudget / (o.TailMove + o.Cost)
	}
	parts := 0.0
	for _, other := range p.symbols {
		if p.trades(b, other) {
			parts++
		}
	}
	o.Most = risk.Bound{Cap: risk.CapSize, Share: cmp.Or(b.policy.Sizing.Percent/100, whole/math.Max(parts, 1))}
	return o
}

// trades reports whether a book with a strategy may hold a symbol.
func (p *Portfolio) trades(b *book, s *symbol) bool {
	return s.watched && s.market.TradesIn(p.currency) && b.policy.Covers(s.market.Symbol)
}

// signal takes a signal book to a side, at the next price.
func (p *Portfolio) signal(in record.Command) error {
	b, s := p.book(cmp.Or(in.Book, p.settings.FirstBook(risk.RoleSignal))), p.symbols[in.Symbol]
	switch {
	case b == nil || b.policy.Role != risk.RoleSignal:
		return risk.Refusal{Cause: risk.NotSignal}
	case in.Side != risk.Long && in.Side != risk.Short && in.Side != risk.Flat:
		return risk.Refusal{Cause: risk.BadSide}
	case !p.Watches(in.Symbol) || !b.policy.Covers(in.Symbol):
		return risk.Refusal{Cause: risk.NotWatched}
	case !s.market.TradesIn(p.currency):
		return risk.Refusal{Cause: risk.OtherCurrency, Unit: p.currency}
	}
	// A later signal for the same moment replaces an earlier one.
	p.cancelWhere(b, risk.ReasonSignal, func(o risk.Order) bool { return o.Symbol == in.Symbol && (!o.Exit || o.Reason == risk.ReasonSignal) })
	if held := b.Positions[in.Symbol]; held != nil && held.Side() != in.Side {
		p.closePosition(b, in.Symbol, risk.ReasonSignal, false)
	}
	if in.Side == risk.Flat || !kept(b, in.Symbol).IsZero() {
		return nil
	}
	if len(s.recent) == 0 {
		return risk.Refusal{Cause: risk.NoQuote}
	}
	if failed, shut := p.failedCheck(b, s); shut {
		return risk.Refusal{Cause: risk.GateShut, Unit: string(failed.Rule), Value: failed.Value, Limit: failed.Limit}
	}
	entries := []entry{{symbol: s, verdict: record.Verdict{Side: in.Side}}}
	if p.enter(b, entries, risk.ReasonSignal); entries[0].verdict.Reason == risk.RuleRoom {
		return risk.Refusal{Cause: risk.NoRoom}
	}
	return nil
}
