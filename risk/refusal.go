package risk

import (
	"fmt"
	"strconv"
)

// Refusal says why an order or a command came to nothing. It is an error.
type Refusal struct {
	Cause Cause
	// Value is what was asked for and Limit what was allowed, in Unit, where the cause has numbers.
	Value, Limit float64
	Unit         string
}

// Cause is the kind of a Refusal.
type Cause string

// The causes.
const (
	NoQuote       Cause = "no quote"
	NoPrice       Cause = "no price" // a gap followed the decision
	Halted        Cause = "halted"
	UnderMinimum  Cause = "under minimum"
	OverMaximum   Cause = "over maximum"
	OverLeverage  Cause = "over leverage"
	WideSpread    Cause = "wide spread"
	BadHold       Cause = "bad holding time"
	BadPrice      Cause = "bad price"
	BadTrail      Cause = "bad trail"
	NoRoom        Cause = "no room"
	BadSplit      Cause = "bad split"
	NotSignal     Cause = "not a signal book"
	BadSide       Cause = "bad side"
	GateShut      Cause = "gate shut" // Unit is the Rule
	StopTooHigh   Cause = "stop too high"
	StopTooLow    Cause = "stop too low"
	TargetTooHigh Cause = "target too high"
	TargetTooLow  Cause = "target too low"
	Triggered     Cause = "already triggered"
	TooManyOrders Cause = "too many orders"
	NotWatched    Cause = "not watched"
	OtherCurrency Cause = "other currency"
	NoPosition    Cause = "no position"
	NoOrder       Cause = "no order"
	NotResting    Cause = "not resting"
	NotManual     Cause = "not manual"
	StillTrading  Cause = "still trading"
	StillClosing  Cause = "still closing"
	NoDrawdown    Cause = "no drawdown halt"
	NoEquity      Cause = "no equity"
	UnknownAction Cause = "unknown command"
)

var refusalWords = map[Cause]string{
	NoQuote:       "the feed has no fresh quote",
	NoPrice:       "no bar followed the decision",
	Halted:        "entries are halted",
	BadHold:       "the holding time must be positive and at most a year",
	BadPrice:      "the limit, the stop and the target must be prices",
	BadTrail:      "the trail must be between 0 and 50% of the price",
	BadSplit:      "a split gives from a billionth to a billion new units for each old one",
	NoRoom:        "its other positions use up its leverage or its tail budget",
	NotSignal:     `only a book with role = "signal" takes signals`,
	BadSide:       "a signal is long, short or flat",
	StopTooHigh:   "the stop must be below the price",
	StopTooLow:    "the stop must be above the price",
	TargetTooHigh: "the target must be below the price",
	TargetTooLow:  "the target must be above the price",
	Triggered:     "the price is already past that stop order: use a market order",
	NotWatched:    "that symbol is not on the watchlist",
	NoPosition:    "there is no position in that symbol",
	NoOrder:       "there is no such working order",
	NotResting:    "that order is already closing its position",
	NotManual:     "only a manual book takes the operator's orders",
	StillTrading:  "the exchange has not halted that symbol: close the position instead",
	StillClosing:  "that book is still closing its positions",
	NoDrawdown:    "that book has no drawdown halt",
	NoEquity:      "that book has no equity left",
	UnknownAction: "unknown command",
}

func (r Refusal) Error() string {
	limit := strconv.FormatFloat(r.Limit, 'f', -1, 64) + " " + r.Unit
	switch r.Cause {
	case UnderMinimum:
		if r.Limit == 0 {
			return "the order is under the market's minimum: it rounds to nothing"
		}
		return "the order is under the market's minimum of " + limit
	case OverMaximum:
		return "the order is over the market's maximum of " + limit
	case OverLeverage:
		return fmt.Sprintf("a position of %s %s is over the %s that max_leverage leaves", FormatMoney(r.Value, r.Value), r.Unit, FormatMoney(r.Limit, r.Value))
	case WideSpread:
		return fmt.Sprintf("at this spread a round trip costs %.1f bp, more than the %.1f bp forecast", r.Value, r.Limit)
	case TooManyOrders:
		return fmt.Sprintf("a book has at most %g resting entries in one symbol", r.Limit)
	case GateShut:
		return fmt.Sprintf("the gate's %s check fails: %.3g against a limit of %.3g", r.Unit, r.Value, r.Limit)
	case OtherCurrency:
		return "that symbol is not quoted in " + r.Unit + ", the session's currency"
	}
	if words, known := refusalWords[r.Cause]; known {
		return words
	}
	return string(r.Cause)
}
