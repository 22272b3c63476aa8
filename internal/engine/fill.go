package engine

import (
	"errors"
	"fmt"
	"math"

	"github.com/shopspring/decimal"

	"gptui/exchange"
	"gptui/journal"
	"gptui/risk"
)

// quote fills what is waiting in a symbol, exits first, and reports whether anything came of it.
// Without a fresh quote, entries expire and exits wait.
func (d *Desk) quote(in journal.Quote) (used bool) {
	s := d.symbols[in.Symbol]
	fresh := in.Valid() && s.state == exchange.StateLive
	d.now = in.Time
	for _, b := range d.books {
		o, ordered := b.orders[in.Symbol]
		delete(b.orders, in.Symbol)
		if p := b.positions[in.Symbol]; p != nil && fresh {
			if reason := p.EndedByQuote(in.Quote); reason != "" {
				b.close(in.Symbol, reason, false)
			}
			if p.Closing != "" {
				d.fill(b, in, p.Quantity.Neg(), p.Closing)
			}
		}
		if !ordered {
			continue
		}
		err := risk.ErrNoQuote
		if fresh {
			err = d.execute(b, s, o, in)
		}
		if err != nil {
			d.tell(journal.KindRefused, in.Symbol, "%s did not trade: %v", b.name, err)
		}
	}
	return len(d.out) > 1
}

// settle closes what is held of a symbol that will have no more prices, as when its file ends
// before the others, at its last close. Left open, it would use up the book's caps for good.
func (d *Desk) settle(s *symbol) {
	name := s.market.Symbol
	for _, b := range d.books {
		delete(b.orders, name)
		if p := b.positions[name]; p != nil {
			quote := d.settings.Costs.QuoteAround(p.Mark, d.now)
			d.fill(b, journal.Quote{Symbol: name, Quote: quote}, p.Quantity.Neg(), risk.ReasonAbsence)
		}
	}
}

// execute moves a position to an order's target, or says why not and does nothing.
func (d *Desk) execute(b *book, s *symbol, o order, in journal.Quote) error {
	held, reason := b.quantity(in.Symbol), risk.ReasonResize
	if held.IsZero() {
		reason = risk.ReasonGate
	}
	if o.ticket != nil {
		o.target, reason = held.Add(risk.RoundToLot(o.ticket.Quantity, s.market)), risk.ReasonTicket
	}
	change, reverses := o.target.Sub(held), o.target.Sign()*held.Sign() < 0
	if !reverses && o.target.Abs().LessThan(held.Abs()) {
		d.fill(b, in, change, reason) // nothing blocks an exit
		return nil
	}
	if err := d.mayEnter(b, s, o, change, in.Quote); err != nil {
		return err
	}
	if reverses {
		d.fill(b, in, held.Neg(), reason)
		change = o.target
	}
	d.fill(b, in, change, reason)
	p := b.edit(in.Symbol)
	p.TailMove = o.tailMove
	if t := o.ticket; t != nil {
		p.Plan = risk.Plan{Stop: t.Stop, Target: t.Target, From: in.Time, Until: in.Time.Add(t.Hold)}
	}
	return nil
}

func (d *Desk) mayEnter(b *book, s *symbol, o order, change decimal.Decimal, quote exchange.Quote) error {
	if b.account.Halts.Any() {
		return errors.New("entries are halted")
	}
	if o.ticket == nil {
		if !risk.MeetsMinimum(change, quote.Mid(), s.market) {
			return errors.New("the order is under the market's minimum")
		}
		return nil
	}
	if err := o.ticket.Validate(s.market, quote); err != nil {
		return err
	}
	policy := b.gate.Policy
	room := float64(policy.MaxLeverage*b.account.Stake(policy)) - b.exposure(d.listed, s.market.Symbol).Value
	if value := math.Abs(o.target.InexactFloat64()) * quote.Mid(); value > room {
		return fmt.Errorf("a position of %.2f %s is over the %.2f that max_leverage leaves", value, d.currency, max(room, 0))
	}
	return nil
}

func (d *Desk) fill(b *book, in journal.Quote, quantity decimal.Decimal, reason risk.Reason) {
	d.startDay()
	p, execution := b.edit(in.Symbol), d.settings.Costs.Execute(quantity, in.Quote)
	b.account.Apply(p, execution)
	b.changed = true
	d.out = append(d.out, journal.Fill{
		Time: in.Time, Book: b.name, Symbol: in.Symbol, Reason: reason, Late: p.Late,
		Execution: execution, Held: p.Quantity, Result: p.Result,
	})

	verb, remark := "bought", string(reason)
	if quantity.IsNegative() {
		verb = "sold"
	}
	if p.Late {
		remark += ", late"
	}
	switch p.Quantity.Sign() {
	case -1:
		remark += "; simulated short"
	case 0:
		remark += "; closed, net " + signed(p.Result)
		*p = risk.Position{}
	}
	d.tell(journal.KindFill, in.Symbol, "%s %s %s at %s (%s)", b.name, verb, quantity.Abs(), eightDigits(execution.Price), remark)
}
