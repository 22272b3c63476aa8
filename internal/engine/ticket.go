package engine

import (
	"cmp"
	"errors"
	"slices"

	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// ticket places the operator's order, and fills it at once if the quote allows.
func (p *Portfolio) ticket(b *book, in record.Command) {
	if len(b.Positions) == 0 {
		p.startDay(b)
	}
	quote := p.quoteOf(in)
	o, marketable, err := p.draft(b, 0, in.Ticket, quote)
	if refusal, refused := errors.AsType[risk.Refusal](err); refused {
		p.reject(b, o, record.OrderRefused, refusal)
		return
	}
	o = p.place(b, o)
	p.fillOrRest(b, o, marketable, quote, record.CauseResting)
}

func (p *Portfolio) fillOrRest(b *book, o risk.Order, marketable bool, quote record.Quote, cause record.Cause) {
	if !marketable {
		p.emitOrder(b, o, cause)
		return
	}
	trade := broker.Trade{Execution: p.settings.Costs.Take(o.Quantity, quote.Quote, o.Price), Time: p.now}
	p.execute(b, o, trade, quote.Seen, false)
}

// draft makes an order of a ticket, and says whether it would fill at once, or why it cannot be placed.
// If it is to replace a working order, id is that order's.
func (p *Portfolio) draft(b *book, id risk.OrderID, ticket risk.Ticket, quote record.Quote) (o risk.Order, marketable bool, err error) {
	s := p.symbols[quote.Symbol]
	ticket = ticket.Rounded(s.market)
	o = risk.Order{
		ID: id, Symbol: quote.Symbol, Type: ticket.Type, Reason: risk.ReasonTicket, Quantity: ticket.Quantity, Price: ticket.Price,
		From: p.now, Seen: quote.Seen, Plan: ticket.Plan,
	}
	if s.forecast != nil {
		bands := s.forecast.Over(ticket.HoldBars(p.interval)).Bands
		o.TailMove = risk.TailMove(ticket.Quantity.IsNegative(), bands.Lo(3), bands.Hi(3))
	}
	// The order that it replaces must not count against it.
	others := *b.Book
	others.Orders = slices.DeleteFunc(slices.Clone(b.Orders), func(working risk.Order) bool { return working.ID == id })
	return o, ticket.Marketable(quote.Quote), others.CheckTicket(ticket, b.policy, s.market, quote.Quote)
}

// obeyOnOrder amends or cancels one of a manual book's orders.
func (p *Portfolio) obeyOnOrder(in record.Command) error {
	at := slices.IndexFunc(p.books, func(b *book) bool { return b.OrderIndex(in.Order) >= 0 })
	if at < 0 {
		return risk.Refusal{Cause: risk.NoOrder}
	}
	b := p.books[at]
	o := b.Orders[b.OrderIndex(in.Order)]
	switch {
	case b.policy.Role != risk.RoleManual:
		return risk.Refusal{Cause: risk.NotManual}
	case o.Closing():
		return risk.Refusal{Cause: risk.NotResting}
	case in.Action == record.ActionCancel:
		p.end(b, o, record.OrderCancelled, string(risk.ReasonOperator))
		p.emitOrder(b, o, record.CauseCancelled)
		return nil
	case in.Symbol != o.Symbol:
		return risk.Refusal{Cause: risk.NoOrder}
	}
	change := in.Ticket
	switch o.Reason {
	case risk.ReasonStop:
		return p.changeExits(b, risk.Plan{Stop: change.Price, Trail: change.Trail}, 0, p.quoteOf(in))
	case risk.ReasonTarget:
		return p.changeExits(b, risk.Plan{Target: change.Price}, 0, p.quoteOf(in))
	case risk.ReasonTime:
		return p.changeExits(b, risk.Plan{Hold: change.Hold}, 0, p.quoteOf(in))
	}
	return p.amendEntry(b, o, change, in.Drop, p.quoteOf(in))
}

func (p *Portfolio) changeExits(b *book, plan risk.Plan, drop risk.ExitSet, quote record.Quote) error {
	if !quote.Valid() {
		return risk.Refusal{Cause: risk.NoQuote}
	}
	plan = plan.Rounded(p.Market(quote.Symbol))
	if err := plan.Check(b.Positions[quote.Symbol].Quantity.IsNegative(), quote.Mid()); err != nil {
		return err
	}
	p.dropExits(b, quote.Symbol, drop)
	p.protect(b, quote.Symbol, plan, quote.Mid(), quote.Seen)
	return nil
}

func (p *Portfolio) dropExits(b *book, symbol string, drop risk.ExitSet) {
	kinds := map[risk.Reason]risk.ExitSet{risk.ReasonStop: risk.ExitStop, risk.ReasonTarget: risk.ExitTarget, risk.ReasonTime: risk.ExitDeadline}
	for _, o := range slices.Clone(b.Orders) {
		switch {
		case o.Symbol != symbol || !o.Exit:
		case drop&kinds[o.Reason] != 0:
			p.end(b, o, record.OrderCancelled, string(risk.ReasonOperator))
			p.emitOrder(b, o, record.CauseCancelled)
		case drop&risk.ExitTrail != 0 && o.Trail > 0:
			o.Trail = 0
			p.amend(b, o, risk.ReasonOperator)
			p.emitOrder(b, o, record.CauseAmended)
		}
	}
}

func (p *Portfolio) amendEntry(b *book, was risk.Order, change risk.Ticket, drop risk.ExitSet, quote record.Quote) error {
	ticket := risk.Ticket{Type: cmp.Or(change.Type, was.Type), Quantity: was.Quantity, Price: cmp.Or(change.Price, was.Price), Plan: risk.Plan{
		Stop: cmp.Or(change.Stop, was.Plan.Stop), Target: cmp.Or(change.Target, was.Plan.Target),
		Trail: cmp.Or(change.Trail, was.Plan.Trail), Hold: cmp.Or(change.Hold, was.Plan.Hold),
	}.Without(drop)}
	if ticket.Type == risk.Market {
		ticket.Price = 0
	}
	if !change.Quantity.IsZero() {
		ticket.Quantity = change.Quantity.Abs()
		if !was.Buys() {
			ticket.Quantity = ticket.Quantity.Neg()
		}
	}
	o, marketable, err := p.draft(b, was.ID, ticket, quote)
	if err != nil {
		return err
	}
	p.amend(b, o, risk.ReasonOperator)
	p.fillOrRest(b, o, marketable, quote, record.CauseResting)
	return nil
}
