package engine

import (
	"cmp"

	"gptui/exchange"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// closePosition has a position leave at the next price, unless it is leaving already.
// Its stop and target work until then.
func (p *Portfolio) closePosition(b *book, symbol string, reason risk.Reason, late bool) {
	if held := b.Positions[symbol]; held != nil && b.closing(symbol) < 0 {
		p.place(b, risk.Order{Symbol: symbol, Type: risk.Market, Reason: reason, Quantity: held.Quantity.Neg(), Exit: true, From: p.now, Late: late})
	}
}

// closeAfterAbsence ends a position that has outlived the forecast that opened it.
func (p *Portfolio) closeAfterAbsence(b *book, symbol string) {
	p.closePosition(b, symbol, risk.ReasonAbsence, true)
}

// flatten cancels a book's entries and closes its positions.
func (p *Portfolio) flatten(b *book, reason risk.Reason, late bool) {
	p.cancelWhere(b, reason, func(o risk.Order) bool { return !o.Exit })
	for _, symbol := range b.Symbols() {
		p.closePosition(b, symbol, reason, late)
	}
}

// closeAtLastPrice closes what is held of a symbol that will have no more prices, as when its
// file ends before the others. Left open, it would use up the book's caps for good.
func (p *Portfolio) closeAtLastPrice(s *symbol) {
	costs := p.costsIn(s)
	p.closeEverywhere(s.market.Symbol, risk.ReasonAbsence, func(held *risk.Position) risk.Execution {
		return costs.Take(held.Quantity.Neg(), costs.QuoteAround(held.Mark.Float()), 0)
	})
}

// closeEverywhere ends every book's orders and position in a symbol, at a price that no market gave.
func (p *Portfolio) closeEverywhere(symbol string, reason risk.Reason, price func(*risk.Position) risk.Execution) {
	for _, b := range p.books {
		if held := b.Positions[symbol]; held != nil {
			p.closeAt(b, symbol, reason, price(held), false)
		}
		p.cancelWhere(b, reason, func(o risk.Order) bool { return o.Symbol == symbol })
	}
}

// protect gives a position the exits that a plan asks for. Those that it does not mention stay.
// A trail with no stop starts from price.
func (p *Portfolio) protect(b *book, symbol string, plan risk.Plan, price float64, seen risk.Range) {
	held := b.Positions[symbol].Quantity
	exit := risk.Order{Symbol: symbol, Quantity: held.Neg(), Exit: true, From: p.now, Seen: seen}
	if plan.Stop > 0 || plan.Trail > 0 {
		stop, was := exit, b.exitsOf(symbol)
		stop.Type, stop.Reason = risk.Stop, risk.ReasonStop
		stop.Price = cmp.Or(plan.Stop, was.Stop, broker.TrailFrom(price, plan.Trail, held.IsNegative(), p.symbols[symbol].market))
		stop.Trail = cmp.Or(plan.Trail, was.Trail)
		p.setExit(b, stop)
	}
	if plan.Target > 0 {
		target := exit
		target.Type, target.Reason, target.Price = risk.Limit, risk.ReasonTarget, plan.Target
		p.setExit(b, target)
	}
	if plan.Hold > 0 {
		deadline := exit
		deadline.Type, deadline.Reason, deadline.From, deadline.Seen = risk.Market, risk.ReasonTime, p.now.Add(plan.Hold), risk.Range{}
		p.setExit(b, deadline)
	}
}

// setExit places a stop, a target or a deadline. If that changes one that the position had, the operator is told.
func (p *Portfolio) setExit(b *book, exit risk.Order) {
	at := b.exit(exit.Symbol, exit.Reason)
	if at < 0 {
		p.place(b, exit)
		return
	}
	was := b.Orders[at]
	if exit.Type != risk.Market && exit.Price == was.Price && exit.Trail == was.Trail {
		return
	}
	exit.ID = was.ID
	p.amend(b, exit, risk.ReasonOperator)
	p.emitOrder(b, exit, record.CauseAmended)
}

func (p *Portfolio) emitOrder(b *book, o risk.Order, cause record.Cause) {
	about := record.Particulars{Order: o.ID, Quantity: o.Quantity, Price: risk.Price(o.Price), Share: o.Trail, Detail: string(o.Type)}
	if o.Exit {
		about.Detail = string(o.Reason)
	}
	if o.Reason == risk.ReasonTime {
		about.At = o.From
	}
	p.emit(record.KindOrder, cause, o.Symbol, b.Name, about)
}

// fitExits keeps a position's exits at its size, and cancels them once it is closed.
func (p *Portfolio) fitExits(b *book, symbol string, why risk.Reason) {
	held := b.Positions[symbol]
	if held == nil {
		p.cancelWhere(b, why, func(o risk.Order) bool { return o.Symbol == symbol && o.Exit })
		return
	}
	for _, o := range b.Orders {
		if o.Symbol == symbol && o.Exit {
			o.Quantity = held.Quantity.Neg()
			p.amend(b, o, why)
		}
	}
}

// trailStop moves a position's trailing stop after a closed bar.
func (p *Portfolio) trailStop(b *book, s *symbol, bar broker.Bar) {
	at := b.exit(s.market.Symbol, risk.ReasonStop)
	if at < 0 {
		return
	}
	stop := b.Orders[at]
	if price := bar.Trail(stop, s.market); price != stop.Price {
		stop.Price, stop.From, stop.Seen = price, bar.End, risk.Range{}
		p.amend(b, stop, risk.ReasonStop)
	}
}

// adoptExits places the orders that exits describe, where the book lacks them, as it does
// after a split, and when its journal is of format 1.
func (p *Portfolio) adoptExits(b *book, symbol string, exits risk.Exits) {
	adopt := func(of risk.OrderType, reason risk.Reason, price float64, from exchange.Time) {
		o := risk.Order{Symbol: symbol, Type: of, Reason: reason, Quantity: b.Positions[symbol].Quantity.Neg(), Price: price, Exit: true, From: from}
		if of == risk.Stop {
			o.Trail = exits.Trail
		}
		if b.exit(symbol, reason) < 0 {
			p.place(b, o)
		}
	}
	if exits.Closing != "" {
		p.closePosition(b, symbol, exits.Closing, true)
	}
	if exits.Stop > 0 {
		adopt(risk.Stop, risk.ReasonStop, exits.Stop, exits.From)
	}
	if exits.Target > 0 {
		adopt(risk.Limit, risk.ReasonTarget, exits.Target, exits.From)
	}
	if exits.Until > 0 {
		adopt(risk.Market, risk.ReasonTime, 0, exits.Until)
	}
}

// closeAt ends a book's orders and position in a symbol, at a price that no quote or bar gave.
func (p *Portfolio) closeAt(b *book, symbol string, reason risk.Reason, price risk.Execution, late bool) {
	p.cancelWhere(b, reason, func(o risk.Order) bool { return o.Symbol == symbol })
	p.closePosition(b, symbol, reason, false)
	p.execute(b, b.Orders[b.closing(symbol)], broker.Trade{Execution: price, Time: p.now}, risk.Range{}, late)
}
