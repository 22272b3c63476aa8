package risk

import (
	"math"

	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Account is one book's money. Equity always equals Cash plus each position at its mark.
type Account struct {
	Capital, Cash, Equity  decimal.Decimal
	Fees, Spread, Slippage decimal.Decimal
	// Funding is what its perpetuals have paid, less what they have received.
	Funding decimal.Decimal
	// Away is the part of the gross result made while nobody could act.
	Away decimal.Decimal
	// Trades counts positions opened, and TradedAt is the time of the latest fill.
	Trades   int
	TradedAt exchange.Time
	// Interim says that the marks are from different moments, as between one symbol's fill and the
	// next close. The book never had such an equity, so it sets no peak and trips no limit.
	Interim bool

	Peak     decimal.Decimal // of equity, at closes
	Day      exchange.Time   // 00:00 UTC of the last day on which the book held or traded anything
	DayStart decimal.Decimal // equity then
	Halts    Halts
	// HaltedUntil is when Halts.DailyLoss clears.
	HaltedUntil exchange.Time
}

// NewAccount opens an account at the given time.
func NewAccount(capital decimal.Decimal, now exchange.Time) Account {
	return Account{Capital: capital, Cash: capital, Equity: capital, Peak: capital, DayStart: capital, Day: exchange.Day.Floor(now)}
}

// Costs is everything paid to trade and to hold.
func (a *Account) Costs() decimal.Decimal { return a.Fees.Add(a.Spread).Add(a.Slippage).Add(a.Funding) }

// Net is the result after costs, open positions included.
func (a *Account) Net() decimal.Decimal { return a.Equity.Sub(a.Capital) }

// Gross is the result before costs.
func (a *Account) Gross() decimal.Decimal { return a.Net().Add(a.Costs()) }

// UnderPeak is how far equity is under its peak, as a share of that peak.
func (a *Account) UnderPeak() float64 { return max(1-a.Equity.Float()/a.Peak.Float(), 0) }

// Stake is the equity that a policy sizes from.
func (a *Account) Stake(p Policy) float64 {
	if p.FixedStake {
		return a.Capital.Float()
	}
	return a.Equity.Float()
}

// Gain books what a position made by a change of its mark: as Away too, if nobody could have acted on it.
func (a *Account) Gain(change decimal.Decimal, away bool) {
	a.Equity = a.Equity.Add(change)
	if away {
		a.Away = a.Away.Add(change)
	}
}

// Apply books a fill, which must not take the position through zero.
func (a *Account) Apply(p *Position, e Execution, at exchange.Time, away bool) {
	a.Gain(p.Revalue(e.Mid, max(at, p.MarkedAt)), away)
	switch {
	case p.Quantity.IsZero():
		a.Trades++
		p.Entry, p.OpenedAt = e.Price, at
	case p.Quantity.Sign() == e.Quantity.Sign():
		paid := p.Entry.Mul(p.Quantity).Add(e.Price.Mul(e.Quantity))
		p.Entry = Price(math.Abs(paid.Float() / p.Quantity.Add(e.Quantity).Float()))
	}
	cost := e.Cost()
	p.Quantity, p.Result = p.Quantity.Add(e.Quantity), p.Result.Sub(cost)
	a.Cash = a.Cash.Sub(e.Quantity.Mul(e.Price)).Sub(e.Fee)
	a.Equity, a.TradedAt = a.Equity.Sub(cost), max(a.TradedAt, at)
	a.Fees, a.Spread, a.Slippage = a.Fees.Add(e.Fee), a.Spread.Add(e.Spread), a.Slippage.Add(e.Slippage)
}
