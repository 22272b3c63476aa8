package risk

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
)

// FundingDue is what a signed quantity pays at a settlement, to the nearest unit that an exchange books.
func FundingDue(quantity, mark decimal.Decimal, rate float64) decimal.Decimal {
	const rateDecimals = 11 // no venue publishes more
	due := quantity.Mul(mark).RoundDown(moneyDecimals).Mul(roundTo(rate, rateDecimals))
	return due.Add(decimal.New(int64(5*due.Sign()), moneyDecimals+1)).RoundDown(moneyDecimals)
}

// PayFunding books a settlement.
func (a *Account) PayFunding(amount decimal.Decimal) {
	a.Cash, a.Equity, a.Funding = a.Cash.Sub(amount), a.Equity.Sub(amount), a.Funding.Add(amount)
}

// FundingPace is a perpetual's latest settlement and the time between its last two.
type FundingPace struct {
	Last    exchange.Funding
	EveryMs exchange.Time // zero until there have been two
}

// Add takes in the next settlement.
func (f *FundingPace) Add(next exchange.Funding) {
	if f.Last.Time != 0 {
		f.EveryMs = next.Time - f.Last.Time
	}
	f.Last = next
}

// Cost is the share of its value that a position would pay between two times at the latest rate.
// Funding that it would receive counts for nothing, as the rate may turn.
func (f FundingPace) Cost(short bool, from, to exchange.Time) float64 {
	if f.EveryMs <= 0 {
		return 0
	}
	rate := f.Last.Rate
	if short {
		rate = -rate
	}
	settlements := (to-f.Last.Time)/f.EveryMs - (from-f.Last.Time)/f.EveryMs
	return float64(float64(settlements) * max(rate, 0))
}
