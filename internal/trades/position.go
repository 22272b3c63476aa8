package trades

import (
	"math"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// position is a trade in the making.
type position struct {
	Trade
	held risk.Position // as last recorded
	// carried is what the engine's result lacks: that before a split, and an earlier trade's funding that it took.
	carried decimal.Decimal

	seen            risk.Range // what the bar of the first fill had traded by then
	reached         risk.Range // prices since the first fill
	first, last     leg
	entered, exited leg // sums
}

// leg is a fill, or several at their mean price. No field is negative.
type leg struct{ quantity, price, fee float64 }

func (l *leg) add(other leg) {
	l.quantity, l.fee = l.quantity+other.quantity, l.fee+other.fee
	l.price += (other.price - l.price) * (other.quantity / l.quantity)
}

func opened(fill *record.Fill, seen risk.Range) position {
	side, price := risk.Long, fill.Price.Float()
	if fill.Held.IsNegative() {
		side = risk.Short
	}
	return position{
		Trade: Trade{Book: fill.Book, Symbol: fill.Symbol, Side: side, EntryTime: fill.Time, EntryReason: fill.Reason},
		seen:  seen, reached: risk.Range{Low: price, High: price},
	}
}

func (p *position) fill(fill *record.Fill) {
	price, quantity := fill.Price.Float(), math.Abs(fill.Quantity.Float())
	p.last = leg{quantity, price, fill.Fee.Float()}
	if p.entered.quantity == 0 {
		p.first = p.last
	}
	if fill.Quantity.IsNegative() == (p.Side == risk.Short) {
		p.entered.add(p.last)
		p.Quantity, p.Value = p.Quantity.Add(fill.Quantity.Abs()), max(p.Value, math.Abs(fill.Held.Float())*price)
	} else {
		p.exited.add(p.last)
	}
	p.reach(risk.Range{Low: price, High: price})
	p.Costs = p.Costs.Add(fill.Cost())
	p.hold(fill)
}

// split takes the two fills that leave in the old units and enter again in the new.
func (p *position) split(fill *record.Fill) {
	if fill.Held.IsZero() {
		p.carried = p.carried.Add(fill.Result)
		return
	}
	p.carried = p.carried.Sub(fill.Result)
	newPerOld := fill.Held.Float() / p.held.Quantity.Float()
	for _, l := range []*leg{&p.first, &p.entered, &p.exited} {
		l.quantity, l.price = l.quantity*newPerOld, l.price/newPerOld
	}
	p.Quantity, p.Stop = risk.Price(p.entered.quantity), p.Stop/newPerOld
	p.reached = risk.Range{Low: p.reached.Low / newPerOld, High: p.reached.High / newPerOld}
	p.hold(fill)
}

func (p *position) hold(fill *record.Fill) {
	p.held = risk.Position{Quantity: fill.Held, Mark: fill.Mid, MarkedAt: fill.Time, Result: fill.Result}
}

// protect takes the first stop, if that came with the entry. A later one says nothing of what was risked.
func (p *position) protect(stop float64, at exchange.Time) {
	if p.Stop == 0 && stop > 0 && at == p.EntryTime {
		p.Stop, p.RiskShare = stop, math.Abs(stop/p.first.price-1)
	}
}

// pass takes in what a bar certainly traded after the entry.
func (p *position) pass(bar broker.Bar) {
	if bar.End > p.EntryTime {
		p.reach(bar.After(risk.Order{From: p.EntryTime, Seen: p.seen}))
	}
}

func (p *position) reach(prices risk.Range) {
	p.reached = risk.Range{Low: min(p.reached.Low, prices.Low), High: max(p.reached.High, prices.High)}
}

// trade finishes the figures, once all that was entered has been counted as exited.
func (p *position) trade() Trade {
	t, first := p.Trade, p.first.price
	t.Net = p.carried.Add(p.held.Result)
	t.EntryPrice, t.ExitPrice = p.entered.price, p.exited.price
	t.Worst, t.Best, t.FixedReturn = p.reached.Low/first-1, p.reached.High/first-1, p.last.price/first-1
	if t.Side == risk.Short {
		t.Worst, t.Best, t.FixedReturn = -t.Best, -t.Worst, -t.FixedReturn
	}
	t.FixedReturn -= (p.first.fee/p.first.quantity+p.last.fee/p.last.quantity)/first + t.Funding.Float()/t.Value
	return t
}

// marked is the trade as it stands after its symbol's latest bar.
func (p position) marked(s *symbol) Trade {
	if s.mark > 0 {
		p.pass(s.bar)
		p.held.MarkAtClose(risk.Price(s.mark), s.bar.End)
	}
	p.last = leg{quantity: math.Abs(p.held.Quantity.Float()), price: p.held.Mark.Float()}
	p.exited.add(p.last)
	return p.trade()
}
