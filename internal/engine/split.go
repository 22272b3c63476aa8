package engine

import (
	"math"

	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// mostPerOld limits the ratio of a split, either way.
const mostPerOld = 1e9

// split carries every position in a symbol into its new units, with its exits and at the same
// value. Resting entries are cancelled, as an exchange would.
func (p *Portfolio) split(symbol string, newPerOld float64) error {
	switch {
	case !p.Watches(symbol):
		return risk.Refusal{Cause: risk.NotWatched}
	case !(newPerOld >= 1/mostPerOld && newPerOld <= mostPerOld):
		return risk.Refusal{Cause: risk.BadSplit}
	case newPerOld == 1:
		return nil
	}
	for _, b := range p.books {
		old, exits := b.Position(symbol), b.exitsOf(symbol)
		p.cancelWhere(b, risk.ReasonSplit, func(o risk.Order) bool { return o.Symbol == symbol })
		if old.Quantity.IsZero() {
			continue
		}
		p.closeAt(b, symbol, risk.ReasonSplit, costless(old.Quantity.Neg(), old.Mark), false)
		b.Positions[symbol] = &risk.Position{Result: old.Result}
		price := risk.Price(old.Mark.Float() / newPerOld)
		quantity := risk.Price(math.Abs(old.Quantity.Float()) * newPerOld)
		if old.Quantity.IsNegative() {
			quantity = quantity.Neg()
		}
		entry := p.place(b, risk.Order{Symbol: symbol, Type: risk.Market, Reason: risk.ReasonSplit, Quantity: quantity, From: p.now})
		p.end(b, entry, record.OrderFilled, "")
		p.fill(b, entry, costless(quantity, price), false)
		held := b.Positions[symbol]
		held.TailMove, held.OpenedAt, held.Entry = old.TailMove, old.OpenedAt, risk.Price(old.Entry.Float()/newPerOld)
		// The next bar is the first in the new units, and all of it must count.
		held.MarkedAt, exits.From = old.MarkedAt, old.MarkedAt
		exits.Stop, exits.Target = exits.Stop/newPerOld, exits.Target/newPerOld
		p.adoptExits(b, symbol, exits)
	}
	return nil
}

func costless(quantity, price decimal.Decimal) risk.Execution {
	return risk.Execution{Quantity: quantity, Price: price, Mid: price}
}
