package engine

import (
	"gptui/exchange/decimal"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// execute carries out an order that the market has reached, unless it would enter through a halt.
// Seen is what the current bar had traded by then, and late says that nobody was watching.
func (p *Portfolio) execute(b *book, o risk.Order, trade broker.Trade, seen risk.Range, late bool) {
	p.now = trade.Time
	if len(b.Positions) == 0 {
		p.startDay(b)
	}
	entering := enters(b, o)
	if entering && b.Halts.Any() {
		p.reject(b, o, record.OrderRefused, risk.Refusal{Cause: risk.Halted})
		return
	}
	p.end(b, o, record.OrderFilled, "")
	// A reversal is two fills, so that each position has a result of its own.
	if held := b.Position(o.Symbol).Quantity; entering && held.Sign() == -o.Quantity.Sign() {
		var closing risk.Execution
		closing, trade.Execution = trade.Split(held.Neg())
		p.fill(b, o, closing, late)
	}
	p.fill(b, o, trade.Execution, late)
	if entering {
		b.Positions[o.Symbol].TailMove = o.TailMove
		p.protect(b, o.Symbol, o.PlanAt(trade.Price.Float()).Rounded(p.Market(o.Symbol)), trade.Price.Float(), seen)
	}
}

func (p *Portfolio) fill(b *book, o risk.Order, execution risk.Execution, late bool) {
	position := b.Positions[o.Symbol]
	if position == nil {
		position = &risk.Position{}
		b.Positions[o.Symbol] = position
	}
	was := position.Side()
	b.Apply(position, execution, p.now, late)
	b.Interim, b.changed, b.tested = len(b.Positions) > 1, true, false
	b.touch(o.Symbol)
	fill := record.Fill{
		Time: p.now, Book: b.Name, Symbol: o.Symbol, Order: o.ID, Reason: o.Reason, Late: late,
		Execution: execution, Held: position.Quantity, Result: position.Result,
	}
	p.out = append(p.out, fill)
	p.rememberFill(&fill)
	result := decimal.Zero
	if position.Quantity.IsZero() {
		result = position.Result
		delete(b.Positions, o.Symbol)
		if b.plan != nil && overrules(o.Reason) {
			p.lockOut(b, o.Symbol, was)
		}
	}
	p.emit(record.KindFill, record.Cause(o.Reason), o.Symbol, b.Name, record.Particulars{
		Order: o.ID, Quantity: execution.Quantity, Price: execution.Price, Held: position.Quantity, Amount: result, Late: late,
		Detail: string(p.Market(o.Symbol).Kind),
	})
	p.fitExits(b, o.Symbol, o.Reason)
}
