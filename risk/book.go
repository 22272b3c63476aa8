package risk

import (
	"maps"
	"math"
	"slices"

	"gptui/exchange/decimal"
)

// Book is an account, what it holds and what it has ordered.
type Book struct {
	Name string
	Account
	Positions map[string]*Position // by symbol
	Orders    []Order              // those that are working, oldest first
}

// NewBook returns a book that holds nothing.
func NewBook(name string, account Account) *Book {
	return &Book{Name: name, Account: account, Positions: map[string]*Position{}}
}

// Symbols lists, in order, those in which the book has a position.
func (b *Book) Symbols() []string { return slices.Sorted(maps.Keys(b.Positions)) }

// Position returns the book's position in a symbol, which may be flat.
func (b *Book) Position(symbol string) Position {
	if p := b.Positions[symbol]; p != nil {
		return *p
	}
	return Position{}
}

// Involves reports whether the book has a position or an order in a symbol.
func (b *Book) Involves(symbol string) bool {
	return b.Positions[symbol] != nil || slices.ContainsFunc(b.Orders, func(o Order) bool { return o.Symbol == symbol })
}

// OrderIndex is the place of an order in Orders, or -1 if it is not working.
func (b *Book) OrderIndex(id OrderID) int {
	return slices.IndexFunc(b.Orders, func(o Order) bool { return o.ID == id })
}

// Exposure is what a book has at stake, in its currency.
type Exposure struct {
	Value    float64 // of longs and shorts together
	TailLoss float64 // if each moved to its 3-sigma edge
}

// ExposureIn is the most that the book could hold of a symbol, if all its resting buys filled or all its sells.
func (b *Book) ExposureIn(symbol string) Exposure {
	p := b.Position(symbol)
	long := p.Quantity.Mul(p.Mark)
	short, tailMove := long, p.TailMove
	for _, o := range b.Orders {
		if o.Symbol != symbol || o.Exit {
			continue
		}
		value := o.Quantity.Mul(Price(o.Price))
		long, short = long.Add(decimal.Max(value, decimal.Zero)), short.Add(decimal.Min(value, decimal.Zero))
		tailMove = max(tailMove, o.TailMove)
	}
	value := max(math.Abs(long.Float()), math.Abs(short.Float()))
	return Exposure{Value: value, TailLoss: value * tailMove}
}

// Exposure sums ExposureIn over every symbol but some.
func (b *Book) Exposure(except ...string) Exposure {
	if len(b.Positions)+len(b.Orders) == 0 {
		return Exposure{}
	}
	symbols := b.Symbols()
	for _, o := range b.Orders {
		if !slices.Contains(symbols, o.Symbol) {
			symbols = append(symbols, o.Symbol)
		}
	}
	var values, losses []float64
	for _, symbol := range symbols {
		if !slices.Contains(except, symbol) {
			e := b.ExposureIn(symbol)
			values, losses = append(values, e.Value), append(losses, e.TailLoss)
		}
	}
	return Exposure{Value: sum(values), TailLoss: sum(losses)}
}

// sum adds from the least up, so that not even its rounding depends on the order of the symbols. It sorts terms.
func sum(terms []float64) (total float64) {
	slices.Sort(terms)
	for _, term := range terms {
		total += term
	}
	return total
}
