package ticket

import (
	"cmp"
	"math"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/internal/engine/broker"
	"gptui/journal/record"
	"gptui/risk"
)

// Stakes say how a whole position may end. Results are since it opened, after all costs.
type Stakes struct {
	Exits risk.Exits
	// Net is the result so far, and Cost what is still to be paid, to get in and to get out.
	Net, Cost float64
	// Limit names a loss limit that would close the book before the stop is reached, at about LimitPrice.
	Limit      record.Cause
	LimitPrice float64
	// AtStop is the result at LimitPrice, if there is one. A result is zero where there is no such level.
	AtStop, AtTarget float64

	// Funding is what a perpetual would pay at the present rate until its deadline, or else in a day.
	Funding float64

	// The rest needs a forecast, without which Outlook is nil.
	Outlook *Outlook
	Odds    record.Odds
	// Expected is the mean result, and AtTail that after a 3-sigma move against it that no stop catches.
	Expected, AtTail float64
}

// StopsAt is the price at which the position is closed on the way down, or zero.
func (s Stakes) StopsAt() float64 { return cmp.Or(s.LimitPrice, s.Exits.Stop) }

// trade is an order, which may be for nothing, and the position that it joins.
type trade struct {
	held     risk.Position
	quantity decimal.Decimal
	// quote is the market at the moment of the fill, and maker says that the order has rested until then.
	quote exchange.Quote
	maker bool
	costs risk.Costs
}

func (t trade) after() decimal.Decimal { return t.held.Quantity.Add(t.quantity) }

func (t trade) reverses() bool { return t.after().Sign()*t.held.Quantity.Sign() < 0 }

func (t trade) entryCost() float64 {
	if t.maker {
		return t.costs.Make(t.quantity, t.quote.Mid()).Cost().Float()
	}
	return t.costs.Take(t.quantity, t.quote, 0).Cost().Float()
}

// sinceMark is what the position has made since the book's equity was last worked out.
func (t trade) sinceMark() float64 {
	return t.held.Quantity.Float() * (t.quote.Mid() - t.held.Mark.Float())
}

// net is the position's result just after the fill. A reversal starts a new position.
func (t trade) net() float64 {
	if t.reverses() {
		return -t.entryCost() * t.after().Float() / t.quantity.Float()
	}
	return t.held.Result.Float() + t.sinceMark() - t.entryCost()
}

func (t trade) netAt(exit float64, maker bool) float64 {
	return t.net() + t.costs.LeaveAt(t.after(), t.quote, exit, maker).Float()
}

// Standing returns the stakes of the book's position in a symbol.
func (d Desk) Standing(symbol string) Stakes {
	held := d.Book.Position(symbol)
	t := trade{held: held, quote: d.lastQuote(symbol), costs: d.costs()}
	return d.stakes(symbol, t, held.Exits, d.Outlook(symbol, d.barsUntil(held.Exits.Until)))
}

// Waiting returns the stakes of the position that a resting entry would leave.
func (d Desk) Waiting(o risk.Order) Stakes {
	t := trade{held: d.Book.Position(o.Symbol), quantity: o.Quantity, quote: movedTo(d.lastQuote(o.Symbol), o.Price), maker: o.Type == risk.Limit, costs: d.costs()}
	if endsBefore(t.held, !o.Buys(), o.Price) {
		t.held = risk.Position{}
	}
	exits := t.held.Exits
	if t.reverses() {
		exits = risk.Exits{}
	}
	exits = withPlan(exits, o.Plan, o.Price, t.after().IsNegative(), d.Session.Symbol(o.Symbol).Market)
	if o.Plan.Hold > 0 {
		exits.Until = d.Now.Add(o.Plan.Hold)
	}
	return d.stakes(o.Symbol, t, exits, d.Outlook(o.Symbol, d.barsUntil(exits.Until)))
}

// endsBefore reports whether a position meets its stop or its target before an order at a price can add to it.
func endsBefore(held risk.Position, short bool, price float64) bool {
	if held.Quantity.IsZero() || held.Quantity.IsNegative() != short {
		return false
	}
	below, above := held.Exits.Stop, held.Exits.Target
	if short {
		below, above = above, below
	}
	return price <= below || above > 0 && price > above
}

// movedTo is a quote with the same spread around another price.
func movedTo(quote exchange.Quote, price float64) exchange.Quote {
	scale := price / quote.Mid()
	return exchange.Quote{Bid: quote.Bid * scale, Ask: quote.Ask * scale}
}

// withPlan puts a plan's stop, target and trail in place of a position's own, as a fill at a price does.
func withPlan(exits risk.Exits, plan risk.Plan, price float64, short bool, market exchange.Market) risk.Exits {
	exits.Stop, exits.Target, exits.Trail = cmp.Or(plan.Stop, exits.Stop), cmp.Or(plan.Target, exits.Target), cmp.Or(plan.Trail, exits.Trail)
	if exits.Stop == 0 && exits.Trail > 0 && exits.Trail <= risk.MaxTrail {
		exits.Stop = broker.TrailFrom(price, exits.Trail, short, market)
	}
	return exits
}

func (d Desk) stakes(symbol string, t trade, exits risk.Exits, outlook *Outlook) Stakes {
	s := Stakes{Exits: exits, Outlook: outlook}
	if !t.quote.Valid() {
		return s
	}
	after, price := t.after(), t.quote.Mid()
	leaving := t.costs.Take(after.Neg(), t.quote, 0).Cost().Float()
	s.Net, s.Cost = t.net(), t.entryCost()+leaving
	if after.IsZero() {
		return s
	}
	s.Limit, s.LimitPrice = d.limitBefore(exits.Stop, t)
	if stop := s.StopsAt(); stop > 0 {
		s.AtStop = t.netAt(stop, false)
	}
	if exits.Target > 0 {
		s.AtTarget = t.netAt(exits.Target, true)
	}
	ticker := d.Ticker(symbol)
	s.Funding = after.Float() * price * ticker.FundingRate * settlements(ticker, cmp.Or(exits.Until, d.Now+exchange.Day.Span(1)))
	if outlook == nil {
		return s
	}
	short := after.IsNegative()
	s.Odds = outlook.Race(distance(price, s.StopsAt(), short), distance(price, exits.Target, !short))
	s.Expected = s.Net - leaving - s.Funding + after.Float()*price*s.Odds.Expected
	if exits.Target > 0 { // a target pays the maker's fee and no spread
		s.Expected += s.Odds.TargetFirst * (s.AtTarget - t.netAt(exits.Target, false))
	}
	s.AtTail = t.netAt(min(price*math.Exp(edge(outlook.Bands, 3, short)), risk.MaxPrice), false)
	return s
}

// settlements counts the times that funding is paid before a deadline.
func settlements(ticker exchange.Ticker, until exchange.Time) float64 {
	if ticker.FundingTime == 0 || ticker.FundingEvery <= 0 || until < ticker.FundingTime {
		return 0
	}
	return float64(1 + until.Sub(ticker.FundingTime)/ticker.FundingEvery.Duration())
}

// distance is the log return to a level that lies above the price or below it, and zero if there is
// no level. One that the price has passed is about to fill, and so is as near as can be.
func distance(price, level float64, above bool) float64 {
	const nearest = 1e-9
	switch {
	case level == 0:
		return 0
	case above:
		return max(math.Log(level/price), nearest)
	}
	return min(math.Log(level/price), -nearest)
}

// limitBefore finds the price at which a loss limit closes the book, if that comes before the stop,
// which may be zero. The book's other positions are taken to stand still.
func (d Desk) limitBefore(stop float64, t trade) (record.Cause, float64) {
	room, limit := d.LossRoom()
	after := t.after().Float()
	price := t.quote.Mid() - (room+t.sinceMark()-t.entryCost())/after
	if limit == "" || !(price > 0 && price <= risk.MaxPrice) || stop > 0 && (stop-price)*after >= 0 {
		return "", 0
	}
	return limit, price
}
