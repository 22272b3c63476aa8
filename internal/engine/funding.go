package engine

import (
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// filled is as much of a fill as it takes to tell what was held before it.
type filled struct {
	at       exchange.Time
	book     string
	quantity decimal.Decimal
}

// rememberFill keeps a perpetual's fill, because news of a settlement comes after the fills that followed it.
func (p *Portfolio) rememberFill(f *record.Fill) {
	s := p.symbols[f.Symbol]
	if s.market.Kind != exchange.Perpetual {
		return
	}
	longAgo := f.Time - p.interval.Span(2) - exchange.Day.Span(1)
	for len(s.fills) > 0 && s.fills[0].at < longAgo {
		s.fills = s.fills[1:]
	}
	s.fills = append(s.fills, filled{f.Time, f.Book, f.Quantity})
}

// settleFunding charges or pays every book that held a perpetual at the instant of a settlement.
func (p *Portfolio) settleFunding(in record.Funding) {
	s := p.symbols[in.Symbol]
	s.funding.Add(in.Funding)
	p.now = in.Time
	mark := risk.Price(in.Mark)
	if in.Mark == 0 && len(s.recent) > 0 {
		mark = risk.Price(s.last().Close)
	}
	s.fills = slices.DeleteFunc(s.fills, func(f filled) bool { return f.at < in.Time })
	for _, b := range p.books {
		quantity := b.Position(in.Symbol).Quantity
		for _, f := range s.fills {
			if f.book == b.Name {
				quantity = quantity.Sub(f.quantity)
			}
		}
		if quantity.IsZero() {
			continue
		}
		amount := risk.FundingDue(quantity, mark, in.Rate)
		b.PayFunding(amount)
		b.changed, b.tested = true, false
		if held := b.Positions[in.Symbol]; held != nil && held.Quantity.Sign() == quantity.Sign() {
			held.Result = held.Result.Sub(amount)
			b.touch(in.Symbol)
		}
		p.out = append(p.out, record.Payment{
			Time: in.Time, Book: b.Name, Symbol: in.Symbol, Quantity: quantity, Rate: in.Rate, Mark: mark, Amount: amount,
		})
	}
}
