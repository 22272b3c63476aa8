package record

import (
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/risk"
)

// Books is the fold of records into accounts, positions and working orders, by book.
// Resuming, the screen and verification all read a journal's books through it.
type Books map[string]*risk.Book

// Fold takes in the next record of a session whose bars have the given interval.
func (bs Books) Fold(r Record, interval exchange.Interval) {
	switch r := r.(type) {
	case Equity:
		bs.open(r.Book).Account = r.Account
	case Position:
		positions := bs.open(r.Book).Positions
		positions[r.Symbol] = &r.Position
		if r.Quantity.IsZero() {
			delete(positions, r.Symbol)
		}
	case Order:
		foldOrder(bs.open(r.Book), r)
	case Lockout:
		bs.open(r.Book).LockOut(r.Symbol, r.Side)
	case Bar:
		for _, b := range bs {
			if p := b.Positions[r.Symbol]; p != nil {
				p.MarkAtClose(risk.Price(r.MarkPrice()), r.OpenTime+interval.Span(1))
			}
		}
	}
}

func foldOrder(b *risk.Book, r Order) {
	at, found := slices.BinarySearchFunc(b.Orders, r.ID, func(o risk.Order, id risk.OrderID) int { return int(o.ID - id) })
	switch {
	case found && r.Status.Works():
		b.Orders[at] = r.Order
	case found:
		b.Orders = slices.Delete(b.Orders, at, at+1)
	case r.Status.Works():
		b.Orders = slices.Insert(b.Orders, at, r.Order)
	}
}

func (bs Books) open(name string) *risk.Book {
	if bs[name] == nil {
		bs[name] = risk.NewBook(name, risk.Account{})
	}
	return bs[name]
}

// Sorted lists the books in the order of CompareBooks.
func (bs Books) Sorted() []*risk.Book {
	return slices.SortedFunc(maps.Values(bs), func(a, b *risk.Book) int { return CompareBooks(a.Name, b.Name) })
}
