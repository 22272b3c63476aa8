package verify

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// accounting holds recorded balances against the recorded fills, which needs no trading rule.
type accounting struct {
	interval exchange.Interval
	books    record.Books
	filled   map[string]*ledger // by book
}

// ledger is what a book's fills add up to.
type ledger struct {
	paid, fees, spread, slippage, funding decimal.Decimal
	held                                  map[string]decimal.Decimal
}

// balances are the parts of an account that follow from its fills and marks.
type balances struct{ Cash, Equity, Fees, Spread, Slippage, Funding decimal.Decimal }

type holding struct{ Held decimal.Decimal }

func (a *accounting) ledger(book string) *ledger {
	if a.filled[book] == nil {
		a.filled[book] = &ledger{held: map[string]decimal.Decimal{}}
	}
	return a.filled[book]
}

// add takes in the next record, and says how it fails to add up, if it does.
func (a *accounting) add(next record.Record) *Difference {
	a.books.Fold(next, a.interval)
	switch r := next.(type) {
	case record.Fill:
		l := a.ledger(r.Book)
		l.paid, l.held[r.Symbol] = l.paid.Add(r.Quantity.Mul(r.Price)), l.held[r.Symbol].Add(r.Quantity)
		l.fees, l.spread, l.slippage = l.fees.Add(r.Fee), l.spread.Add(r.Spread), l.slippage.Add(r.Slippage)
		return differ(holding{r.Held}, holding{l.held[r.Symbol]}, 0, 0)
	case record.Payment:
		l := a.ledger(r.Book)
		l.funding = l.funding.Add(r.Amount)
	case record.Position:
		return differ(holding{r.Quantity}, holding{a.ledger(r.Book).held[r.Symbol]}, 0, 0)
	case record.Equity:
		return differ(balances{r.Cash, r.Equity, r.Fees, r.Spread, r.Slippage, r.Funding}, a.ledger(r.Book).balances(a.books[r.Book]), 0, 0)
	}
	return nil
}

func (l *ledger) balances(book *risk.Book) balances {
	cash := book.Capital.Sub(l.paid).Sub(l.fees).Sub(l.funding)
	equity := cash
	for symbol, held := range l.held {
		equity = equity.Add(held.Mul(book.Position(symbol).Mark))
	}
	return balances{cash, equity, l.fees, l.spread, l.slippage, l.funding}
}
