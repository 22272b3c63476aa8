// Package broker says when and at what price a working order fills. The same rules serve a live
// quote, a missed bar and a backtest, and wherever prices leave doubt they decide against the order:
//
//   - A limit order fills only once the market has traded through it, at its own price and the maker fee.
//   - A stop fills at its price, or at the worse open after a gap, and pays slippage.
//   - Within one bar, the price is taken to have gone against the position first.
//   - Of the bar in which an order began to work, only what certainly came afterwards counts.
package broker

import (
	"cmp"
	"math"

	"gptui/exchange"
	"gptui/risk"
)

// Trade is how an order fills.
type Trade struct {
	risk.Execution
	Time exchange.Time
}

// AtQuote fills an order at a fresh quote, if that reaches it. The side that the order would trade at decides.
func AtQuote(o risk.Order, quote exchange.Quote, costs risk.Costs) (trade Trade, fills bool) {
	touch := quote.Bid
	if o.Buys() {
		touch = quote.Ask
	}
	if quote.Time < o.From || !reaches(o, risk.Range{Low: touch, High: touch}) {
		return Trade{}, false
	}
	if o.Type == risk.Limit {
		return Trade{costs.Make(o.Quantity, o.Price), quote.Time}, true
	}
	return Trade{costs.Take(o.Quantity, quote, 0), quote.Time}, true
}

// reaches reports whether trading over a range of prices fills an order.
func reaches(o risk.Order, traded risk.Range) bool {
	switch {
	case o.Type == risk.Market:
		return true
	case o.Type == risk.Limit && o.Buys():
		return traded.Low < o.Price
	case o.Type == risk.Limit:
		return traded.High > o.Price
	case o.Buys():
		return traded.High >= o.Price
	}
	return traded.Low <= o.Price
}

// Bar is a closed bar of any length.
type Bar struct {
	exchange.Bar
	End exchange.Time // when it closed
}

// Holds reports whether a moment lies inside the bar, after its open.
func (b Bar) Holds(t exchange.Time) bool { return b.OpenTime < t && t < b.End }

// After is the range that the bar certainly traded once an order was working. An extreme
// beyond what the bar had traded by then came later, and so did the close.
func (b Bar) After(o risk.Order) risk.Range {
	if o.From <= b.OpenTime {
		return risk.Range{Low: b.Low, High: b.High}
	}
	after := risk.Range{Low: b.Close, High: b.Close}
	if b.Low < o.Seen.Low {
		after.Low = b.Low
	}
	if o.Seen.High > 0 && b.High > o.Seen.High {
		after.High = b.High
	}
	return after
}

// MayReach reports whether any part of the bar could fill an order.
func (b Bar) MayReach(o risk.Order) bool {
	return o.From < b.End && reaches(o, risk.Range{Low: b.Low, High: b.High})
}

// The parts of a bar, in the order in which the price is taken to pass them.
type leg int

const (
	atOpen leg = iota
	against
	atDeadline
	inFavour
)

// Hit is the point in a bar at which an order fills.
type Hit struct {
	leg      leg
	distance float64 // from the open
}

// Before reports whether the price came to h earlier than to other.
func (h Hit) Before(other Hit) bool {
	return cmp.Or(cmp.Compare(h.leg, other.leg), cmp.Compare(h.distance, other.distance)) < 0
}

// AtOpen reports whether the order filled on the bar's first price.
func (h Hit) AtOpen() bool { return h.leg == atOpen }

// Find says where in the bar an order fills, if it does. Short says that the book is short, so that a rise is against it.
func (b Bar) Find(o risk.Order, short bool) (hit Hit, fills bool) {
	switch {
	case o.From >= b.End || !reaches(o, b.After(o)):
		return Hit{}, false
	case o.From <= b.OpenTime && reaches(o, risk.Range{Low: b.Open, High: b.Open}):
		return Hit{leg: atOpen}, true
	case o.Type == risk.Market:
		return Hit{leg: atDeadline}, true
	}
	hit = Hit{leg: inFavour, distance: math.Abs(o.Price - b.Open)}
	if onARise := o.Buys() == (o.Type == risk.Stop); onARise == short {
		hit.leg = against
	}
	return hit, true
}

// Fill prices an order at its hit. A fill after the open has the bar's last millisecond as its time.
func (b Bar) Fill(o risk.Order, hit Hit, costs risk.Costs) Trade {
	at := b.End - 1
	if hit.AtOpen() {
		at = b.OpenTime
	}
	switch {
	case o.Type == risk.Limit:
		return Trade{costs.Make(o.Quantity, o.Price), at}
	case hit.AtOpen():
		return Trade{costs.Take(o.Quantity, costs.QuoteAround(b.Open), 0), at}
	case o.Type == risk.Market:
		return Trade{costs.Take(o.Quantity, costs.QuoteAround(b.Close), 0), at}
	}
	// A stop that began within the bar, from a quote that lagged, may lie beyond all that the bar traded.
	price := min(o.Price, b.High)
	if o.Buys() {
		price = max(o.Price, b.Low)
	}
	return Trade{costs.Take(o.Quantity, costs.QuoteTouching(price, o.Buys()), 0), at}
}

// StopAfterEntry fills the stop that an entry has just placed, if the part of the bar that filled the entry reaches it too.
func (b Bar) StopAfterEntry(stop, entry risk.Order, costs risk.Costs) (trade Trade, fills bool) {
	if !reaches(stop, b.After(entry)) {
		return Trade{}, false
	}
	return b.Fill(stop, Hit{leg: against}, costs), true
}

// Trail returns where a trailing stop stands once the bar has closed. It moves only then, so
// that it is the same whether or not anybody saw the quotes, and never away from the price.
func (b Bar) Trail(stop risk.Order, market exchange.Market) float64 {
	if stop.Trail == 0 || stop.From >= b.End {
		return stop.Price
	}
	if stop.Buys() {
		return min(stop.Price, TrailFrom(b.After(stop).Low, stop.Trail, true, market))
	}
	return max(stop.Price, TrailFrom(b.After(stop).High, stop.Trail, false, market))
}

// TrailFrom is the stop that lies a share of a price against a position.
func TrailFrom(price, share float64, short bool, market exchange.Market) float64 {
	if short {
		return risk.RoundToTick(price*(1+share), market)
	}
	return risk.RoundToTick(price*(1-share), market)
}
