package record

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk"
)

// Text puts the event into words.
func (e Event) Text() string {
	switch {
	case e.Cause == "":
		return e.Detail
	case e.Kind == KindFill:
		return e.fillText()
	case e.Kind == KindMarket || e.Kind == KindAlert:
		return e.alertText()
	case e.Cause == CauseAlertFailed:
		return e.alertFailureText()
	case e.Kind == KindRefused && e.Order != 0:
		return e.Book + " did not trade: " + e.Refusal().Error()
	case e.Kind == KindRefused:
		return e.Refusal().Error()
	case e.Kind == KindGate:
		return fmt.Sprintf("gate opened %s: mean %+.1f bp, sigma %.1f bp, size %+.1f%%", e.Cause, 1e4*e.Mean, 1e4*e.Sigma, 100*e.Share)
	case e.Kind == KindOrder:
		return e.orderText()
	case e.Kind == KindHalt:
		return e.haltText()
	}
	switch e.Cause {
	case CauseNotTraded:
		return "quoted in " + e.Detail + ", which the books do not count in: forecast but not traded"
	case CauseMissingBars:
		return "no data for the last " + bars(e.Value)
	case CauseMove:
		return fmt.Sprintf("moved %+.1f bp, a %.1f-sigma miss", 1e4*e.Value, math.Abs(e.Sigma))
	case CauseDayEnded:
		return e.dayText()
	case CauseNewModel:
		return "the model starts afresh: " + e.Detail
	case CauseFitFailed:
		return "refit failed, the last good fit stays: " + e.Detail
	case CauseFitLate:
		return "refit took effect " + bars(e.Value) + " late"
	}
	return strings.TrimSuffix("feed "+string(e.Cause)+": "+e.Detail, ": ")
}

func (e Event) fillText() string {
	verb, remark := "bought", string(e.Cause)
	if e.Quantity.IsNegative() {
		verb = "sold"
	}
	if e.Late {
		remark += ", while away"
	}
	switch {
	case e.Held.IsNegative() && exchange.Kind(e.Detail) == exchange.Spot:
		remark += "; simulated short"
	case e.Held.IsZero() && e.Cause != Cause(risk.ReasonSplit):
		remark += "; closed, net " + e.signedMoney(e.Amount)
	}
	return fmt.Sprintf("%s %s %s at %s (%s)", e.Book, verb, e.Quantity.Abs(), eightDigits(e.Price), remark)
}

func (e Event) orderText() string {
	name := map[risk.Reason]string{risk.ReasonStop: "stop", risk.ReasonTarget: "target", risk.ReasonTime: "deadline"}[risk.Reason(e.Detail)]
	if name == "" {
		name = fmt.Sprint("order ", e.Order)
	}
	switch {
	case e.Cause == CauseCancelled:
		return fmt.Sprintf("%s's %s is cancelled", e.Book, name)
	case e.Cause == CauseAmended && e.At != 0:
		return fmt.Sprintf("%s's %s is now %s", e.Book, name, minute(e.At))
	case e.Cause == CauseAmended && e.Share > 0:
		return fmt.Sprintf("%s's %s is now at %s, trailing by %.3g%%", e.Book, name, eightDigits(e.Price), 100*e.Share)
	case e.Cause == CauseAmended:
		return fmt.Sprintf("%s's %s is now at %s", e.Book, name, eightDigits(e.Price))
	}
	side := "buy"
	if e.Quantity.IsNegative() {
		side = "sell"
	}
	return fmt.Sprintf("%s's %s waits to %s %s at %s (%s)", e.Book, name, side, e.Quantity.Abs(), eightDigits(e.Price), e.Detail)
}

func (e Event) haltText() string {
	percent := float32(100 * e.Limit)
	switch e.Cause {
	case CauseUnitsChanged:
		ratio := fmt.Sprintf("%.6g:%.6g", max(e.Value, 1), max(1/e.Value, 1))
		return fmt.Sprintf("the price jumped at %s as in a %s split, so nothing trades until you say which it was: `gptui split %s %[2]s` or `gptui split %[3]s real`",
			minute(e.At), ratio, e.Symbol)
	case CauseOperatorHalt:
		return "entries halted by the operator"
	case CauseOperatorResume:
		return "entries resumed by the operator"
	case CauseDailyLoss:
		return fmt.Sprintf("%s lost %g%% today: flattening, and no entries until %s", e.Book, percent, minute(e.At))
	case CauseDrawdown:
		return fmt.Sprintf("%s is %g%% under its peak: flattening, and no entries until that is cleared", e.Book, percent)
	case CauseNoEquity:
		return fmt.Sprintf("%s has lost all its equity: flattening, and no more entries", e.Book)
	}
	return fmt.Sprintf("%s's drawdown halt cleared: its peak is now %s", e.Book, risk.FormatMoney(e.Amount.Float(), e.Capital))
}

func (e Event) dayText() string {
	results := []string{}
	for _, result := range e.Results {
		results = append(results, result.Book+" "+e.signedMoney(result.Net))
	}
	if len(results) == 0 {
		results = append(results, "no book held anything")
	}
	return "net result of " + e.At.UTC().Format("2006-01-02") + ": " + strings.Join(results, ", ")
}

func (e Event) signedMoney(amount decimal.Decimal) string {
	digits := risk.FormatMoney(amount.Abs().Float(), e.Capital)
	if amount.IsNegative() && strings.Trim(digits, "0.") != "" {
		return "-" + digits
	}
	return "+" + digits
}

func minute(t exchange.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func bars(count float64) string {
	if count == 1 {
		return "1 bar"
	}
	return fmt.Sprintf("%.0f bars", count)
}

func eightDigits(price decimal.Decimal) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(price.Float(), 'e', 7, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
