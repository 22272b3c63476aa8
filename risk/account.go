package risk

import (
	"github.com/shopspring/decimal"

	"gptui/exchange"
)

// Account is one book's money. Equity always equals Cash plus each position at its mark.
type Account struct {
	Capital, Cash, Equity  decimal.Decimal
	Fees, Spread, Slippage decimal.Decimal
	// Away is the part of the gross result made while nobody could act.
	Away decimal.Decimal
	// Trades counts positions opened.
	Trades int

	Peak     decimal.Decimal // of equity, at closes
	Day      exchange.Time   // 00:00 UTC of the trading day
	DayStart decimal.Decimal // equity then
	Halts    Halts
}

// NewAccount opens an account at the given time.
func NewAccount(capital decimal.Decimal, now exchange.Time) Account {
	return Account{Capital: capital, Cash: capital, Equity: capital, Peak: capital, DayStart: capital, Day: exchange.Day.Floor(now)}
}

// Costs is everything paid to trade.
func (a Account) Costs() decimal.Decimal { return a.Fees.Add(a.Spread).Add(a.Slippage) }

// Net is the result after costs, open positions included.
func (a Account) Net() decimal.Decimal { return a.Equity.Sub(a.Capital) }

// Gross is the result before costs.
func (a Account) Gross() decimal.Decimal { return a.Net().Add(a.Costs()) }

// Stake is the equity that a policy sizes from.
func (a Account) Stake(p Policy) float64 {
	if p.FixedStake {
		return a.Capital.InexactFloat64()
	}
	return a.Equity.InexactFloat64()
}

// Mark revalues a position. The change is booked as Away if nobody could have acted on it.
func (a *Account) Mark(p *Position, price decimal.Decimal, away bool) {
	change := p.Quantity.Mul(price.Sub(p.Mark))
	a.Equity, p.Mark, p.Result = a.Equity.Add(change), price, p.Result.Add(change)
	if away {
		a.Away = a.Away.Add(change)
	}
}

// Apply books a fill, which must not take the position through zero.
func (a *Account) Apply(p *Position, e Execution) {
	a.Mark(p, e.Mid, p.Late)
	held := p.Quantity.Add(e.Quantity)
	if p.Quantity.IsZero() {
		a.Trades++
	}
	if held.Abs().GreaterThan(p.Quantity.Abs()) {
		p.Entry = p.Entry.Mul(p.Quantity).Add(e.Price.Mul(e.Quantity)).DivRound(held, 16)
	}
	p.Quantity, p.Result = held, p.Result.Sub(e.Cost())
	a.Cash = a.Cash.Sub(e.Quantity.Mul(e.Price)).Sub(e.Fee)
	a.Equity = a.Equity.Sub(e.Cost())
	a.Fees, a.Spread, a.Slippage = a.Fees.Add(e.Fee), a.Spread.Add(e.Spread), a.Slippage.Add(e.Slippage)
}
