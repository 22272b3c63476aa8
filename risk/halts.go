package risk

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Halts are the reasons why a book may not enter. None of them blocks an exit.
type Halts struct {
	Operator  bool
	DailyLoss bool // clears at Account.HaltedUntil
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
	a.Day, a.DayStart = day, a.Equity
	return true
}

// LiftDailyHalt clears a daily halt that has run out, and reports whether it did.
func (a *Account) LiftDailyHalt(now exchange.Time) bool {
	if !a.Halts.DailyLoss || now < a.HaltedUntil {
		return false
	}
	a.Halts.DailyLoss, a.HaltedUntil = false, 0
	return true
}

// TestLimits updates the peak at a close and returns the loss limits that this close trips. A daily
// halt lasts until 00:00 UTC and at least until the next close, or one that tripped at midnight would
// stop nothing. A book with nothing left is halted whatever its limits.
func (a *Account) TestLimits(p Policy, nextClose exchange.Time) (tripped Halts) {
	a.Peak = decimal.Max(a.Peak, a.Equity)
	if a.lost(p.DailyLoss, a.DayStart) {
		if !a.Halts.DailyLoss {
			tripped.DailyLoss, a.Halts.DailyLoss, a.HaltedUntil = true, true, nextClose
		}
		a.HaltedUntil = max(a.HaltedUntil, a.Day+exchange.Day.Span(1))
	}
	if !a.Halts.Drawdown && (a.lost(p.MaxDrawdown, a.Peak) || !a.Equity.IsPositive()) {
		tripped.Drawdown, a.Halts.Drawdown = true, true
	}
	return tripped
}

// ClearDrawdown lifts a drawdown halt. The peak restarts here, or the halt would trip again at once.
func (a *Account) ClearDrawdown() { a.Halts.Drawdown, a.Peak = false, a.Equity }

func (a *Account) lost(share float64, from decimal.Decimal) bool {
	if share <= 0 || a.Equity.Rough() > float64((1-share/2)*from.Rough()) { // far from it, as on most bars
		return false
	}
	limit := from.RoundDown(moneyDecimals).Mul(decimal.FromFloat(share))
	return a.Equity.LessThan(from) && !from.Sub(a.Equity).LessThan(limit)
}
