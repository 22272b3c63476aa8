package risk

import (
	"gptui/exchange"
	"gptui/exchange/decimal"
)

// Costs are what a paper fill pays, in basis points of its value.
type Costs struct {
	FeeBps float64 `toml:"fee_bps" json:"fee_bps"`
	// MakerFeeBps is the fee of a limit order that has rested. Nil means FeeBps.
	MakerFeeBps *float64 `toml:"maker_fee_bps" json:"maker_fee_bps,omitempty"`
	// SpreadBps stands in for the distance from bid to ask where there is no quote.
	SpreadBps   float64 `toml:"spread_bps" json:"spread_bps"`
	SlippageBps float64 `toml:"slippage_bps" json:"slippage_bps"`
}

// DefaultCosts returns Binance's entry-tier fee and allowances that suit a liquid market.
func DefaultCosts() Costs { return Costs{FeeBps: 10, SpreadBps: 1, SlippageBps: 0.5} }

// MakerBps is the maker fee in force.
func (c Costs) MakerBps() float64 {
	if c.MakerFeeBps == nil {
		return c.FeeBps
	}
	return *c.MakerFeeBps
}

// WithSpread returns the costs with a spread of at least a share of the price, such as one tick.
func (c Costs) WithSpread(share float64) Costs {
	c.SpreadBps = max(c.SpreadBps, 1e4*min(share, 1))
	return c
}

// RoundTrip is the cost of entering and leaving at the market, as a fraction.
func (c Costs) RoundTrip() float64 {
	return (float64(2*c.FeeBps) + float64(2*c.SlippageBps) + c.SpreadBps) / 1e4
}

// Execution is a paper fill and what it cost against the middle of the quote.
// Price and Fee are rounded. The rest follows from them exactly.
type Execution struct {
	Quantity              decimal.Decimal // positive buys, negative sells
	Price                 decimal.Decimal
	Mid                   decimal.Decimal
	Fee, Spread, Slippage decimal.Decimal
	Maker                 bool // it rested, and paid the maker fee
}

// Cost is fee, spread and slippage together.
func (e Execution) Cost() decimal.Decimal { return e.Fee.Add(e.Spread).Add(e.Slippage) }

var (
	half       = decimal.New(5, 1)
	basisPoint = decimal.New(1, 4)
)

// Take prices an order that crosses the spread: at the ask or the bid, worsened by slippage,
// but no further than limit if that is set.
func (c Costs) Take(quantity decimal.Decimal, quote exchange.Quote, limit float64) Execution {
	bid, ask := Price(quote.Bid), Price(quote.Ask)
	touch, direction := ask, decimal.New(1, 0)
	if quantity.IsNegative() {
		touch, direction = bid, direction.Neg()
	}
	slip := touch.Mul(rate(c.SlippageBps)).RoundUp(priceDecimals(quote.Bid))
	if limit > 0 {
		slip = decimal.Min(slip, Price(limit).Sub(touch).Abs())
	}
	price, mid := touch.Add(slip.Mul(direction)), bid.Add(ask).Mul(half)
	return Execution{
		Quantity: quantity, Price: price, Mid: mid, Fee: fee(quantity, price, c.FeeBps),
		Spread: quantity.Mul(touch.Sub(mid)), Slippage: quantity.Abs().Mul(slip),
	}
}

// Make prices a resting limit order, which fills at its own price.
func (c Costs) Make(quantity decimal.Decimal, limit float64) Execution {
	price := Price(limit)
	return Execution{Quantity: quantity, Price: price, Mid: price, Fee: fee(quantity, price, c.MakerBps()), Maker: true}
}

func rate(bps float64) decimal.Decimal { return decimal.FromFloat(bps).Mul(basisPoint) }

func fee(quantity, price decimal.Decimal, bps float64) decimal.Decimal {
	value := quantity.Abs().Mul(price).RoundUp(moneyDecimals)
	return value.Mul(rate(bps)).RoundUp(moneyDecimals)
}

// QuoteAround is the quote assumed at a price where none was recorded.
func (c Costs) QuoteAround(price float64) exchange.Quote {
	mid, side := Price(price), c.halfSpread(price)
	return exchange.Quote{Bid: mid.Sub(side).Float(), Ask: mid.Add(side).Float()}
}

// QuoteTouching is the quote assumed when a buyer's ask, or a seller's bid, reaches a price.
func (c Costs) QuoteTouching(price float64, buying bool) exchange.Quote {
	touch, side := Price(price), c.halfSpread(price)
	if buying {
		// The bid only places the middle, and must stay a price.
		return exchange.Quote{Bid: max(touch.Sub(side).Sub(side).Float(), price/2), Ask: price}
	}
	return exchange.Quote{Bid: price, Ask: touch.Add(side).Add(side).Float()}
}

func (c Costs) halfSpread(price float64) decimal.Decimal {
	return roundTo(price*c.SpreadBps/2e4, priceDecimals(price))
}

// Split parts an execution into one for some of its quantity and one for the rest. Their costs add up to its own.
func (e Execution) Split(quantity decimal.Decimal) (part, rest Execution) {
	share := quantity.Float() / e.Quantity.Float()
	part, rest = e, e
	part.Quantity, part.Fee, part.Slippage = quantity, roundTo(e.Fee.Float()*share, moneyDecimals), roundTo(e.Slippage.Float()*share, moneyDecimals)
	part.Spread = quantity.Mul(e.Price.Sub(e.Mid)).Sub(part.Slippage)
	rest.Quantity, rest.Fee = e.Quantity.Sub(quantity), e.Fee.Sub(part.Fee)
	rest.Spread, rest.Slippage = e.Spread.Sub(part.Spread), e.Slippage.Sub(part.Slippage)
	return part, rest
}
