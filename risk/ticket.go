package risk

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Limits on a ticket.
const (
	MaxHold  = 365 * 24 * time.Hour
	MaxPrice = 1e15
	MaxTrail = 0.5
	// MaxRestingEntries is for one book in one symbol.
	MaxRestingEntries = 20
)

// Ticket is the operator's own order.
type Ticket struct {
	Type     OrderType       // empty means Market
	Quantity decimal.Decimal // positive buys, negative sells
	Price    float64         // of a limit or stop order
	Plan
}

// HoldBars is the holding time in whole bars, and at least one. With no deadline, risk is judged over a day.
func (p Plan) HoldBars(interval exchange.Interval) int {
	return max(int(cmp.Or(p.Hold, 24*time.Hour)/interval.Duration()), 1)
}

// Rounded returns the ticket on the market's lot and tick.
func (t Ticket) Rounded(market exchange.Market) Ticket {
	t.Type, t.Quantity = cmp.Or(t.Type, Market), RoundToLot(t.Quantity, market)
	t.Price, t.Plan = RoundToTick(t.Price, market), t.Plan.Rounded(market)
	return t
}

// Rounded returns the plan on the market's tick.
func (p Plan) Rounded(market exchange.Market) Plan {
	p.Stop, p.Target = RoundToTick(p.Stop, market), RoundToTick(p.Target, market)
	return p
}

// Marketable reports whether the ticket would fill at once at this quote.
func (t Ticket) Marketable(quote exchange.Quote) bool {
	if t.Type != Limit {
		return t.Type == Market
	}
	if t.Quantity.IsNegative() {
		return t.Price <= quote.Bid
	}
	return t.Price >= quote.Ask
}

// EntryPrice is about where the ticket would fill.
func (t Ticket) EntryPrice(quote exchange.Quote) float64 {
	if t.Marketable(quote) {
		return quote.Mid()
	}
	return t.Price
}

// CheckTicket says why a rounded ticket cannot be placed in the book at this quote. The error is
// a Refusal. Neither a halt nor a limit on size blocks one that at once reduces a position.
func (b *Book) CheckTicket(t Ticket, policy Policy, market exchange.Market, quote exchange.Quote) error {
	short, reduces := t.Quantity.IsNegative(), Reduces(b.Position(market.Symbol).Quantity, t.Quantity)
	switch {
	case !quote.Valid():
		return Refusal{Cause: NoQuote}
	case !slices.Contains([]OrderType{Market, Limit, Stop}, t.Type) || !isPrice(t.Price) || (t.Price == 0) != (t.Type == Market):
		return Refusal{Cause: BadPrice}
	case t.Type == Stop && (short && t.Price >= quote.Bid || !short && t.Price <= quote.Ask):
		return Refusal{Cause: Triggered}
	case reduces && t.Marketable(quote):
		return nil
	case !reduces && b.Halts.Any():
		return Refusal{Cause: Halted}
	case !t.Marketable(quote) && b.restingEntries(market.Symbol) >= MaxRestingEntries:
		return Refusal{Cause: TooManyOrders, Limit: MaxRestingEntries}
	}
	price := t.EntryPrice(quote)
	if err := t.Check(short, price); err != nil {
		return err
	}
	if err := CheckSize(t.Quantity, price, t.Type, market); err != nil || reduces {
		return err
	}
	return b.checkLeverage(t, policy, market, quote)
}

func (b *Book) restingEntries(symbol string) (count int) {
	for _, o := range b.Orders {
		if o.Symbol == symbol && !o.Exit {
			count++
		}
	}
	return count
}

// checkLeverage counts a resting entry as if it had filled, so that none is refused later for want of room.
func (b *Book) checkLeverage(t Ticket, policy Policy, market exchange.Market, quote exchange.Quote) error {
	held := b.Position(market.Symbol)
	held.Mark = Price(quote.Mid())
	with := Book{Positions: map[string]*Position{market.Symbol: &held}, Orders: slices.Clone(b.Orders)}
	if t.Marketable(quote) {
		held.Quantity = held.Quantity.Add(t.Quantity)
	} else {
		with.Orders = append(with.Orders, Order{Symbol: market.Symbol, Quantity: t.Quantity, Price: t.Price})
	}
	room := float64(policy.MaxLeverage*b.Stake(policy)) - b.Exposure(market.Symbol).Value
	if value := with.ExposureIn(market.Symbol).Value; value > room {
		return Refusal{Cause: OverLeverage, Value: value, Limit: max(room, 0), Unit: market.QuoteAsset}
	}
	return nil
}

// Check says why the exits do not fit a position entered at a price. The error is a Refusal.
func (p Plan) Check(short bool, price float64) error {
	var cause Cause
	switch {
	case p.Hold < 0 || p.Hold > MaxHold:
		cause = BadHold
	case !isPrice(p.Stop) || !isPrice(p.Target):
		cause = BadPrice
	case !(p.Trail >= 0 && p.Trail <= MaxTrail):
		cause = BadTrail
	case !short && p.Stop >= price:
		cause = StopTooHigh
	case short && p.Stop > 0 && p.Stop <= price:
		cause = StopTooLow
	case !short && p.Target > 0 && p.Target <= price:
		cause = TargetTooLow
	case short && p.Target >= price:
		cause = TargetTooHigh
	default:
		return nil
	}
	return Refusal{Cause: cause}
}

func isPrice(p float64) bool { return p >= 0 && p <= MaxPrice }

// CheckSize says why the market would not accept an order of this size. The error is a Refusal.
func CheckSize(quantity decimal.Decimal, price float64, of OrderType, market exchange.Market) error {
	size := math.Abs(quantity.Float())
	switch most := MaxQuantity(market, of); {
	case most.IsPositive() && quantity.Abs().GreaterThan(most):
		return Refusal{Cause: OverMaximum, Value: size, Limit: most.Float(), Unit: market.BaseAsset}
	case MeetsMinimum(quantity, price, market):
		return nil
	case quantity.Abs().LessThan(market.MinQuantity):
		return Refusal{Cause: UnderMinimum, Value: size, Limit: market.MinQuantity.Float(), Unit: market.BaseAsset}
	}
	return Refusal{Cause: UnderMinimum, Value: size * price, Limit: market.MinNotional.Float(), Unit: market.QuoteAsset}
}

// LeaveAt is what closing a position makes, before what it cost to open: from a quote's middle to
// an exit price, as a resting limit if maker, and otherwise across the same spread.
func (c Costs) LeaveAt(held decimal.Decimal, quote exchange.Quote, exit float64, maker bool) decimal.Decimal {
	out := c.Make(held.Neg(), exit)
	if !maker {
		c.SpreadBps = 1e4 * (quote.Ask - quote.Bid) / quote.Mid()
		out = c.Take(held.Neg(), c.QuoteTouching(exit, held.IsNegative()), 0)
	}
	return held.Mul(out.Mid.Sub(Price(quote.Mid()))).Sub(out.Cost())
}
