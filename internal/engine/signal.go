package engine

import (
	"cmp"
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// signal takes a signal book to a side, at the next price. The entries of one moment's signals are sized together.
func (p *Portfolio) signal(in record.Command) error {
	b := p.book(cmp.Or(in.Book, p.settings.FirstBook(risk.RoleSignal)))
	if b == nil || b.policy.Role != risk.RoleSignal {
		return risk.Refusal{Cause: risk.NotSignal}
	}
	refusal := p.takeSignal(b, in)
	if in.MoreFollow || b.signalled == nil {
		return refusal
	}
	entries := b.signalled
	b.signalled = nil
	p.enter(b, entries, risk.ReasonSignal)
	for _, e := range entries {
		if e.verdict.Reason == risk.RuleRoom {
			p.emitRefusal(e.symbol.market.Symbol, b.Name, 0, risk.Refusal{Cause: risk.NoRoom})
		}
	}
	return refusal
}

// takeSignal orders any exit, and adds any entry to those that wait.
func (p *Portfolio) takeSignal(b *book, in record.Command) error {
	s := p.symbols[in.Symbol]
	switch {
	case !slices.Contains([]risk.Side{risk.Long, risk.Short, risk.Flat}, in.Side):
		return risk.Refusal{Cause: risk.BadSide}
	case !p.Watches(in.Symbol) || !b.policy.Covers(in.Symbol):
		return risk.Refusal{Cause: risk.NotWatched}
	case !s.market.TradesIn(p.currency):
		return risk.Refusal{Cause: risk.OtherCurrency, Unit: p.currency}
	}
	// It replaces an earlier signal that is still waiting for a price.
	p.cancelWhere(b, risk.ReasonSignal, func(o risk.Order) bool { return o.Symbol == in.Symbol && o.Reason == risk.ReasonSignal })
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
	b.signalled = append(b.signalled, entry{symbol: s, verdict: record.Verdict{Side: in.Side}})
	return nil
}
