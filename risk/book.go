package risk

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gptui/exchange/decimal"
	"gptui/risk/joint"
)

// Book is an account, what it holds and what it has ordered.
type Book struct {
	Name string
	Account
	Positions map[string]*Position // by symbol
	Orders    []Order              // those that are working, oldest first
	// Lockouts has, by symbol, the side that the book may not enter again until its rule has lapsed.
	Lockouts map[string]Side
}

// NewBook returns a book that holds nothing.
func NewBook(name string, account Account) *Book {
	return &Book{Name: name, Account: account, Positions: map[string]*Position{}, Lockouts: map[string]Side{}}
}

// LockOut sets a lockout, or lifts it if the side is Flat.
func (b *Book) LockOut(symbol string, side Side) {
	b.Lockouts[symbol] = side
	if side == Flat {
		delete(b.Lockouts, symbol)
	}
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
	Value float64 // of longs and shorts together
	// Positions has each symbol that the book holds or has ordered, with its move to the 3-sigma edge.
	Positions []joint.Position
	// Returns tells how they move together. Without it, they are taken to lose all at once.
	Returns *joint.Window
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
		value := o.Quantity.Mul(Price(cmp.Or(o.Price, o.Reference)))
		long, short = long.Add(decimal.Max(value, decimal.Zero)), short.Add(decimal.Min(value, decimal.Zero))
		tailMove = max(tailMove, o.TailMove)
	}
	value := long.Float()
	if other := short.Float(); math.Abs(other) > math.Abs(value) {
		value = other
	}
	return Exposure{Value: math.Abs(value), Positions: []joint.Position{tailPosition(symbol, value, tailMove, 0)}}
}

func tailPosition(symbol string, value, tailMove, cost float64) joint.Position {
	return joint.Position{Symbol: symbol, Value: value, Moves: [6]float64{0: -tailMove, 5: tailMove}, Cost: cost}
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
	var values []float64
	var positions []joint.Position
	for _, symbol := range symbols {
		if !slices.Contains(except, symbol) {
			e := b.ExposureIn(symbol)
			values, positions = append(values, e.Value), append(positions, e.Positions...)
		}
	}
	return Exposure{Value: Sum(values), Positions: positions}
}

// Sum adds from the least up, so that not even its rounding depends on the order of the symbols. It sorts terms.
func Sum(terms []float64) (total float64) {
	slices.Sort(terms)
	for _, term := range terms {
		total += term
	}
	return total
}
