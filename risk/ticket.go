package risk

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"gptui/exchange"
)

// MaxHold is the longest holding time of a ticket.
const MaxHold = 365 * 24 * time.Hour

// Ticket is the operator's own order.
type Ticket struct {
	Quantity     decimal.Decimal // positive buys, negative sells
	Stop, Target float64         // prices; zero for none
	Hold         time.Duration
}

// ErrNoQuote is why nothing can be entered while the feed is stale.
var ErrNoQuote = errors.New("the feed has no fresh quote")

// HoldBars is the holding time in whole bars, and at least one.
func (t Ticket) HoldBars(interval exchange.Interval) int {
	return max(int(t.Hold/interval.Duration()), 1)
}

// Validate says why the ticket cannot be placed at this quote.
func (t Ticket) Validate(market exchange.Market, quote exchange.Quote) error {
	side, below, above := 1.0, "below", "above"
	if t.Quantity.IsNegative() {
		side, below, above = -1, above, below
	}
	switch {
	case !quote.Valid():
		return ErrNoQuote
	case t.Hold <= 0 || t.Hold > MaxHold:
		return errors.New("the holding time must be positive and at most a year")
	case !(t.Stop >= 0 && t.Target >= 0) || math.IsInf(t.Stop+t.Target, 0):
		return errors.New("stop and target must be prices")
	case t.Stop > 0 && side*(t.Stop-quote.Mid()) >= 0:
		return fmt.Errorf("the stop must be %s the price", below)
	case t.Target > 0 && side*(t.Target-quote.Mid()) <= 0:
		return fmt.Errorf("the target must be %s the price", above)
	case !MeetsMinimum(RoundToLot(t.Quantity, market), quote.Mid(), market):
		return fmt.Errorf("the order is under the market's minimum of %s %s or %s %s",
			market.MinQuantity, market.BaseAsset, market.MinNotional, market.QuoteAsset)
	}
	return nil
}

// RoundTripAt is the cost and the net result of entering at quote and leaving when its
// middle has moved to exit, with the same spread.
func (c Costs) RoundTripAt(quantity decimal.Decimal, quote exchange.Quote, exit float64) (cost, net decimal.Decimal) {
	move := exit - quote.Mid()
	in := c.Execute(quantity, quote)
	out := c.Execute(quantity.Neg(), exchange.Quote{Bid: quote.Bid + move, Ask: quote.Ask + move})
	cost = in.Cost().Add(out.Cost())
	return cost, quantity.Mul(out.Mid.Sub(in.Mid)).Sub(cost)
}
