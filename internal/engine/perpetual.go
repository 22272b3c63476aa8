package engine

import (
	"math"
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// RestoreFills is how many of the latest fills a Restorer needs.
const RestoreFills = 300

// filled is as much of a fill as it takes to tell what was held before it.
type filled struct {
	at           exchange.Time
	book, symbol string
	quantity     decimal.Decimal
}

// rememberFill keeps a perpetual's fill, because news of a settlement comes after the fills that followed it.
func (p *Portfolio) rememberFill(f *record.Fill) {
	if p.symbols[f.Symbol].market.Kind == exchange.Perpetual {
		p.fills = append(p.fills, filled{f.Time, f.Book, f.Symbol, f.Quantity})
		p.fills = p.fills[max(len(p.fills)-RestoreFills, 0):]
	}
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
	since := slices.DeleteFunc(slices.Clone(p.fills), func(f filled) bool { return f.at < in.Time || f.symbol != in.Symbol })
	for _, b := range p.books {
		quantity := b.Position(in.Symbol).Quantity
		for _, f := range since {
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

// liquidate closes a book's perpetuals if, within the bars of a close, its equity certainly fell
// to the maintenance margin: with one position at its worst price and every other at its best.
// It reports whether it did.
func (p *Portfolio) liquidate(b *book, bars []ClosedBar, missed bool) bool {
	type swing struct {
		symbol      string
		bar         *ClosedBar
		slope       float64 // of the free margin against the price
		worst, best float64 // changes in the free margin from the mark
	}
	var swings []swing
	terms := []float64{b.Equity.Float()}
	for _, name := range b.Symbols() {
		held, market := b.Positions[name], p.symbols[name].market
		if market.Kind != exchange.Perpetual {
			continue
		}
		quantity, mark := held.Quantity.Float(), held.Mark.Float()
		margin := float64(math.Abs(quantity) * market.MaintenanceMargin)
		w := swing{symbol: name, slope: quantity - margin}
		// A position that traded within the bar may have missed its extremes.
		if at := slices.IndexFunc(bars, func(bar ClosedBar) bool { return bar.Symbol == name }); at >= 0 && b.TradedAt <= bars[at].OpenTime {
			w.bar = &bars[at]
			low, high := float64(w.slope*(w.bar.Low-mark)), float64(w.slope*(w.bar.High-mark))
			w.worst, w.best = min(low, high, 0), max(low, high, 0)
		}
		swings, terms = append(swings, w), append(terms, -float64(margin*mark))
	}
	free := risk.Sum(terms)
	bests := make([]float64, len(swings))
	for i, w := range swings {
		bests[i] = w.best
	}
	atBest := free + risk.Sum(bests)
	prices := map[string]float64{}
	for _, w := range swings {
		if room := atBest - w.best; w.bar != nil && room+w.worst <= 0 {
			price := b.Positions[w.symbol].Mark.Float() - room/w.slope
			if prices[w.symbol] = max(price, w.bar.Open); w.slope > 0 { // a gap past it fills at the open
				prices[w.symbol] = min(price, w.bar.Open)
			}
		}
	}
	if len(swings) == 0 || free > 0 && len(prices) == 0 {
		return false
	}
	closed := p.now
	for _, w := range swings {
		held, costs := b.Positions[w.symbol], p.costsIn(p.symbols[w.symbol])
		price := held.Mark.Float()
		if prices[w.symbol] > 0 && len(prices) == 1 { // with several, nothing says which came first
			price = prices[w.symbol]
		}
		p.now = closed - 1
		p.closeAt(b, w.symbol, risk.ReasonLiquidation, costs.Take(held.Quantity.Neg(), costs.QuoteAround(price), 0), missed)
	}
	p.now = closed
	return true
}
