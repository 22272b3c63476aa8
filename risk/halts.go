package risk

import (
	"github.com/shopspring/decimal"

	"gptui/exchange"
)

// Halts are the reasons why a book may not enter. None of them blocks an exit.
type Halts struct {
	Operator  bool
	DailyLoss bool // clears at 00:00 UTC
	Drawdown  bool // clears when the operator says so
}

// Any reports whether entries are halted.
func (h Halts) Any() bool { return h != Halts{} }

// StartDay begins a new trading day if now is past the current one, and reports whether it did.
func (a *Account) StartDay(now exchange.Time) bool {
	day := exchange.Day.Floor(now)
	if day <= a.Day {
		return false
	}
	a.Day, a.DayStart, a.Halts.DailyLoss = day, a.Equity, false
	return true
}

// TestLimits updates the peak at a close and returns the loss limits that this close trips.
func (a *Account) TestLimits(p Policy) (tripped Halts) {
	a.Peak = decimal.Max(a.Peak, a.Equity)
	tripped.DailyLoss = !a.Halts.DailyLoss && a.lost(p.DailyLoss, a.DayStart)
	tripped.Drawdown = !a.Halts.Drawdown && a.lost(p.MaxDrawdown, a.Peak)
	a.Halts.DailyLoss = a.Halts.DailyLoss || tripped.DailyLoss
	a.Halts.Drawdown = a.Halts.Drawdown || tripped.Drawdown
	return tripped
}

// ClearDrawdown lifts a drawdown halt. The peak restarts here, or the halt would trip again at once.
func (a *Account) ClearDrawdown() { a.Halts.Drawdown, a.Peak = false, a.Equity }

func (a *Account) lost(share float64, from decimal.Decimal) bool {
	return share > 0 && a.Equity.LessThan(from) && from.Sub(a.Equity).GreaterThanOrEqual(from.Mul(Decimal(share)))
}
