package engine

import (
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// These functions are the only ones that change a book's orders, and each records the step.

// place gives an order its ID and sets it to work.
func (p *Portfolio) place(b *book, o risk.Order) risk.Order {
	p.lastOrder++
	o.ID = p.lastOrder
	b.Orders = append(b.Orders, o)
	p.recordOrder(b, o, record.OrderPlaced, "")
	return o
}

// amend replaces the working order that has the same ID.
func (p *Portfolio) amend(b *book, o risk.Order, why risk.Reason) {
	b.Orders[b.OrderIndex(o.ID)] = o
	p.recordOrder(b, o, record.OrderAmended, string(why))
}

func (p *Portfolio) end(b *book, o risk.Order, status record.OrderStatus, cause string) {
	b.Orders = slices.DeleteFunc(b.Orders, func(working risk.Order) bool { return working.ID == o.ID })
	p.recordOrder(b, o, status, cause)
}

// reject ends an order that cannot go ahead, and tells why. One that was never placed gets its ID here.
func (p *Portfolio) reject(b *book, o risk.Order, status record.OrderStatus, why risk.Refusal) {
	if o.ID == 0 {
		p.lastOrder++
		o.ID = p.lastOrder
	}
	p.end(b, o, status, string(why.Cause))
	p.emitRefusal(o.Symbol, b.Name, o.ID, why)
}

func (p *Portfolio) emitRefusal(symbol, book string, order risk.OrderID, why risk.Refusal) {
	p.emit(record.KindRefused, record.Cause(why.Cause), symbol, book,
		record.Particulars{Order: order, Value: why.Value, Limit: why.Limit, Detail: why.Unit})
}

func (p *Portfolio) cancelWhere(b *book, why risk.Reason, chosen func(risk.Order) bool) {
	for at := slices.IndexFunc(b.Orders, chosen); at >= 0; at = slices.IndexFunc(b.Orders, chosen) {
		p.end(b, b.Orders[at], record.OrderCancelled, string(why))
	}
}

func (p *Portfolio) recordOrder(b *book, o risk.Order, status record.OrderStatus, cause string) {
	step := record.Order{Time: p.now, Book: b.Name, Status: status, Cause: cause, Order: o}
	for _, working := range b.Orders {
		if working.Symbol == o.Symbol {
			step.Working = append(step.Working, working.ID)
		}
	}
	p.out = append(p.out, step)
	if o.Exit {
		b.touch(o.Symbol)
	}
}
