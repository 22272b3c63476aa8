package record

import (
	"fmt"
	"math"
	"strings"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/risk"
)

// Actions on price alerts. Both read Symbol and Ticket.Price, and are recorded as events of KindAlert.
const (
	ActionAlert     Action = "alert"
	ActionDropAlert Action = "drop-alert"
)

// The causes of KindMarket and KindAlert. With lists any other symbols that did the same.
const (
	CauseWild   Cause = "wild"   // Price; Value is the change since At, and Sigma its size in normal sigmas
	CauseFrozen Cause = "frozen" // Price; Value counts the bars

	CauseAlertSet     Cause = "set"     // Price
	CauseAlertDropped Cause = "dropped" // Price
	CauseRoseTo       Cause = "above"   // Price, Late
	CauseFellTo       Cause = "below"   // Price, Late
	CauseRuleMet      Cause = "rule"    // Price; Detail is the rule's name
	CauseOdds         Cause = "odds"    // Price, At; Value is the chance, and Detail "stop" or "target"

	// CauseAlertFailed is of KindRefused. Detail says where and why, and Value counts the failures in a row.
	CauseAlertFailed Cause = "alert failed"
)

// PriceAlert waits for a symbol to reach a price, and fires once.
type PriceAlert struct {
	Symbol string  `json:"symbol"`
	Price  float64 `json:"price"`
	Above  bool    `json:"above"` // it waits for a rise
	// From is the open time of the first bar whose high and low count.
	From exchange.Time `json:"from_ms"`
	// One that is FromConfig stays listed once it is Reached or dropped, so that a restart does not set it again.
	FromConfig bool `json:"from_config,omitzero"`
	Reached    bool `json:"reached,omitzero"`
}

// Answers reports whether an event is what a command about a price alert made.
func (e Event) Answers(c Command) bool {
	matches := c.Action == ActionAlert && e.Cause == CauseAlertSet || c.Action == ActionDropAlert && e.Cause == CauseAlertDropped
	return matches && e.Price.Equal(risk.Price(c.Ticket.Price))
}

// NormalSigma is the long-run sigma of one bar's return, as the day ahead implies it, or zero
// if the forecast has no outlook. It is cheap enough to call on every bar.
func (f *Prediction) NormalSigma(interval exchange.Interval) float64 {
	spreads := f.Outlook.Spreads
	for i := range spreads {
		if s := &spreads[i]; exchange.Interval(s.Bars)*interval >= exchange.Day || i == len(spreads)-1 {
			root := s.RootVolatility.Float()
			return s.Scale.Float() / (root * root * math.Sqrt(float64(s.Bars)))
		}
	}
	return 0
}

// TurnEvent tells of a turn at the close of a bar of its symbol.
func TurnEvent(turn risk.Turn, bar exchange.Bar, interval exchange.Interval) Event {
	closed := bar.OpenTime + interval.Span(1)
	e := Event{Time: closed, Kind: KindMarket, Symbol: turn.Symbol, Cause: CauseWild, Particulars: Particulars{
		Price: decimal.FromFloat(bar.Close), Value: turn.Change, Sigma: turn.Sigmas, At: closed - interval.Span(turn.Bars), With: turn.With,
	}}
	if turn.Frozen {
		e.Cause, e.Value = CauseFrozen, float64(turn.Bars)
	}
	return e
}

func (e Event) alertText() string {
	price, words := eightDigits(e.Price), ""
	switch e.Cause {
	case CauseWild:
		verb := "rose"
		if e.Value < 0 {
			verb = "fell"
		}
		words = fmt.Sprintf("wild trading: %s %.1f%% in %s to %s, %.0f times a normal move", verb, 100*math.Abs(e.Value), exchange.Interval(e.Time.Sub(e.At)), price, e.Sigma)
	case CauseFrozen:
		words = fmt.Sprintf("frozen: no trade for %s, so the price of %s and its bands cannot be trusted", bars(e.Value), price)
	case CauseAlertSet:
		words = "alert set at " + price
	case CauseAlertDropped:
		words = "alert at " + price + " removed"
	case CauseRoseTo:
		words = "rose to your alert at " + price
	case CauseFellTo:
		words = "fell to your alert at " + price
	case CauseRuleMet:
		words = fmt.Sprintf("%s, at %s", e.Detail, price)
	case CauseOdds:
		words = fmt.Sprintf("%s's %s at %s now has a %.0f%% chance of being reached by %s", e.Book, e.Detail, price, 100*e.Value, minute(e.At))
	}
	if e.Late {
		words += ", while away"
	}
	if len(e.With) > 0 {
		words += "; also " + strings.Join(e.With, ", ")
	}
	return words
}

func (e Event) alertFailureText() string {
	if e.Value > 1 {
		return fmt.Sprintf("%s (%.0f failures in a row)", e.Detail, e.Value)
	}
	return e.Detail
}
