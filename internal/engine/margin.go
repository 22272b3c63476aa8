package engine

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/risk"
)

// margined is a perpetual position, as it bears on its book's free margin: equity less the maintenance margin.
type margined struct {
	symbol string
	mark   float64
	// perUnit is what the free margin gains as the price rises by one.
	perUnit float64
	// worst and best are what it gained at the extremes of the symbol's bar, if there is one.
	worst, best float64
}

// freeMargin returns a book's free margin at its marks, and its perpetual positions.
func (p *Portfolio) freeMargin(b *book) (free float64, positions []margined) {
	terms := []float64{b.Equity.Rough()}
	for _, name := range b.Symbols() {
		if held, market := b.Positions[name], &p.symbols[name].market; market.Kind == exchange.Perpetual {
			quantity, mark := held.Quantity.Rough(), held.Mark.Rough()
			maintenance := float64(math.Abs(quantity) * market.MaintenanceMargin)
			positions = append(positions, margined{symbol: name, mark: mark, perUnit: quantity - maintenance})
			terms = append(terms, -float64(maintenance*mark))
		}
	}
	return risk.Sum(terms), positions
}

// liquidationPrices finds the positions that certainly used up a book's margin within the bars of
// a close, even with every other position at its best, and the prices at which they did.
func (p *Portfolio) liquidationPrices(b *book, bars []ClosedBar) map[string]float64 {
	if len(b.Positions) == 0 || b.TradedAt > bars[0].OpenTime { // it may have traded after the extremes
		return nil
	}
	free, positions := p.freeMargin(b)
	bests := make([]float64, len(positions))
	for i := range positions {
		m := &positions[i]
		if at := slices.IndexFunc(bars, func(bar ClosedBar) bool { return bar.Symbol == m.symbol }); at >= 0 {
			low, high := float64(m.perUnit*(bars[at].Low-m.mark)), float64(m.perUnit*(bars[at].High-m.mark))
			m.worst, m.best = min(low, high, 0), max(low, high, 0)
		}
		bests[i] = m.best
	}
	atBest := free + risk.Sum(bests)
	exhausted := slices.DeleteFunc(positions, func(m margined) bool { return m.worst == 0 || atBest-m.best+m.worst > 0 })
	if len(exhausted) == 0 {
		return nil
	}
	prices := map[string]float64{}
	for _, m := range exhausted {
		loss := atBest - m.best
		if len(exhausted) > 1 { // nothing says which came first, so they share it
			loss = free / float64(len(exhausted))
		}
		prices[m.symbol] = risk.Price(m.mark - loss/m.perUnit).Float()
	}
	return prices
}

// liquidation is the stop that a book's margin sets on a position in this close, if it does.
func (b *book) liquidation(symbol string) (stop risk.Order, found bool) {
	price, held := b.liquidateAt[symbol], b.Positions[symbol]
	if price == 0 || held == nil {
		return stop, false
	}
	return risk.Order{Symbol: symbol, Type: risk.Stop, Reason: risk.ReasonLiquidation, Quantity: held.Quantity.Neg(), Price: price, Exit: true}, true
}

// callMargin closes all of a book's perpetuals at their marks, if it has no margin left at a close or
// one of them was liquidated before it. It reports whether it did.
func (p *Portfolio) callMargin(b *book, missed bool) bool {
	free, positions := p.freeMargin(b)
	if len(positions) == 0 || free > 0 && !b.liquidated {
		return false
	}
	closed := p.now
	for _, m := range positions {
		costs := p.costsIn(p.symbols[m.symbol])
		p.now = closed - 1
		p.closeAt(b, m.symbol, risk.ReasonLiquidation, costs.Take(b.Positions[m.symbol].Quantity.Neg(), costs.QuoteAround(m.mark), 0), missed)
	}
	p.now = closed
	return true
}
