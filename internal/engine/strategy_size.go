package engine

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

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
