package engine

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

func barOf(bar exchange.Bar, interval exchange.Interval) broker.Bar {
	return broker.Bar{Bar: bar, End: bar.OpenTime + interval.Span(1)}
}

// lastsOnePrice reports whether an order must fill at the price that follows its decision, or expire.
func lastsOnePrice(o risk.Order) bool { return o.Type == risk.Market && !o.Exit }

// matchQuote fills the orders that a quote reaches, oldest first. Without a fresh quote,
// market entries expire and all else waits.
func (p *Portfolio) matchQuote(in record.Quote) {
	p.now = in.Time
	s := p.symbols[in.Symbol]
	fresh := in.Valid() && s.state == exchange.StateLive
	for _, b := range p.books {
		// A fill may place, amend and cancel orders, so each turn looks for the next ID.
		for after := risk.OrderID(0); ; {
			at := slices.IndexFunc(b.Orders, func(o risk.Order) bool { return o.ID > after && o.Symbol == in.Symbol })
			if at < 0 {
				break
			}
			o := b.Orders[at]
			after = o.ID
			if fresh {
				p.fillAtQuote(b, o, in)
			} else if lastsOnePrice(o) {
				p.reject(b, o, record.OrderExpired, risk.Refusal{Cause: risk.NoQuote})
				if tracker := b.tracker(s); tracker != nil {
					tracker.Due = true
				}
			}
		}
	}
}

func (p *Portfolio) fillAtQuote(b *book, o risk.Order, in record.Quote) {
	trade, fills := broker.AtQuote(o, in.Quote, p.settings.Costs)
	if !fills {
		return
	}
	// The cost check assumed a spread, and this is the real one.
	forecast := p.symbols[o.Symbol].forecast
	if b.policy.Role == risk.RoleModel && !b.policy.Skips(risk.RuleCost) && forecast != nil && enters(b, o) {
		cost, edge := p.settings.Costs.WithSpread((in.Ask-in.Bid)/in.Mid()).RoundTrip(), math.Abs(forecast.Mean)
		if cost > edge {
			p.reject(b, o, record.OrderExpired, risk.Refusal{Cause: risk.WideSpread, Value: 1e4 * cost, Limit: 1e4 * edge})
			return
		}
	}
	p.execute(b, o, trade, in.Seen, o.Late)
}

// enters reports whether an order would open a position or add to one.
func enters(b *book, o risk.Order) bool {
	return !risk.Reduces(b.Position(o.Symbol).Quantity, o.Quantity)
}

// matching says how a bar meets the orders.
type matching struct {
	missed bool // nobody was watching
	// afterClosure lets an entry on one bar's forecast fill after a gap, where an outage would expire it.
	afterClosure bool
	openOnly     bool // stop after the bar's first price
}

// fillAtOpens fills what the first prices of a close reach.
func (p *Portfolio) fillAtOpens(bars []ClosedBar) {
	for i := range bars {
		in := &bars[i]
		p.matchBar(p.closing[i], barOf(in.Bar.Bar, p.interval), matching{in.Phase != record.PhaseLive, in.followsClosure(), true})
	}
}

// matchBar fills the orders that a closed bar reaches, in the order in which its price came to them.
func (p *Portfolio) matchBar(s *symbol, bar broker.Bar, how matching) {
	symbol, missed := s.market.Symbol, how.missed
	for _, b := range p.books {
		for len(b.Orders) > 0 || b.liquidateAt != nil {
			o, hit, fills := firstHit(b, symbol, bar, missed)
			if !fills || how.openOnly && !hit.AtOpen() {
				break
			}
			if o.Reason == risk.ReasonLiquidation {
				trade := bar.Fill(o, hit, p.costsIn(s))
				p.now, b.liquidated = trade.Time, true
				p.closeAt(b, symbol, risk.ReasonLiquidation, trade.Execution, missed)
				continue
			}
			if lastsOnePrice(o) && o.From != bar.OpenTime && !how.afterClosure && !b.policy.Role.HasStrategy() {
				p.now = o.From
				p.reject(b, o, record.OrderExpired, risk.Refusal{Cause: risk.NoPrice})
				continue
			}
			costs := p.costsIn(s)
			p.execute(b, o, bar.Fill(o, hit, costs), risk.Range{}, missed || o.Late)
			if at := b.exit(symbol, risk.ReasonStop); at >= 0 && !hit.AtOpen() && b.Orders[at].From == p.now {
				if trade, stopped := bar.StopAfterEntry(b.Orders[at], o, costs); stopped {
					p.execute(b, b.Orders[at], trade, risk.Range{}, missed)
				}
			}
		}
	}
}

// matchFineBar is matchBar for a part of a bar. What an order saw of the whole bar came from a stream
// that lags, so it is dropped once finer bars have settled what followed that order.
func (p *Portfolio) matchFineBar(in record.FineBar) {
	bar := barOf(in.Bar, in.Interval)
	p.matchBar(p.symbols[in.Symbol], bar, matching{missed: in.Phase != record.PhaseLive})
	for _, b := range p.books {
		for _, o := range b.Orders {
			if o.Symbol == in.Symbol && o.From < bar.End && o.Seen != (risk.Range{}) {
				p.now, o.Seen = bar.End-1, risk.Range{}
				p.amend(b, o, risk.ReasonFinerBars)
			}
		}
	}
}

// awaitsReturn reports whether an exit is one that nobody could have placed until an absence had ended.
func awaitsReturn(o risk.Order) bool {
	return o.Reason == risk.ReasonAbsence || o.Reason == risk.ReasonRule && o.Late
}

func firstHit(b *book, symbol string, bar broker.Bar, missed bool) (first risk.Order, earliest broker.Hit, found bool) {
	held := b.Positions[symbol]
	short := held != nil && held.Quantity.IsNegative()
	orders := b.Orders
	if stop, found := b.liquidation(symbol); found {
		orders = append(slices.Clip(orders), stop)
	}
	for _, o := range orders {
		if o.Symbol != symbol || missed && awaitsReturn(o) {
			continue
		}
		if hit, fills := bar.Find(o, short); fills && (!found || hit.Before(earliest)) {
			first, earliest, found = o, hit, true
		}
	}
	return first, earliest, found
}

// NeedsFinerBars reports whether shorter bars could change what a bar fills: an order began
// to work within it, and it may have reached that order or another of the same book.
func (p *Portfolio) NeedsFinerBars(symbol string, bar exchange.Bar, interval exchange.Interval) bool {
	whole := barOf(bar, interval)
	return slices.ContainsFunc(p.books, func(b *book) bool {
		begins, reached := false, false
		for _, o := range b.Orders {
			if o.Symbol == symbol && !awaitsReturn(o) {
				begins, reached = begins || whole.Holds(o.From), reached || whole.MayReach(o)
			}
		}
		return begins && reached
	})
}
