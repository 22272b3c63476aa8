package risk

import (
	"strconv"

	"github.com/shopspring/decimal"

	"gptui/exchange"
)

var half = decimal.New(5, -1)

// Decimal converts a finite price or rate to the shortest decimal that reads back as it.
// It equals decimal.NewFromFloat, which is many times slower.
func Decimal(f float64) decimal.Decimal {
	return decimal.RequireFromString(strconv.FormatFloat(f, 'e', -1, 64))
}

// Execution is a paper fill and what it cost against the middle of the quote.
type Execution struct {
	Quantity              decimal.Decimal // positive buys, negative sells
	Price                 decimal.Decimal // the ask or the bid, worsened by slippage
	Mid                   decimal.Decimal
	Fee, Spread, Slippage decimal.Decimal
}

// Cost is fee, spread and slippage together.
func (e Execution) Cost() decimal.Decimal { return e.Fee.Add(e.Spread).Add(e.Slippage) }

// Execute prices a market order. Nothing is rounded, so the parts add up exactly.
func (c Costs) Execute(quantity decimal.Decimal, quote exchange.Quote) Execution {
	bid, ask := Decimal(quote.Bid), Decimal(quote.Ask)
	mid := bid.Add(ask).Mul(half)
	touch, slip := ask, Decimal(c.SlippageBps).Shift(-4)
	if quantity.IsNegative() {
		touch, slip = bid, slip.Neg()
	}
	price := touch.Add(touch.Mul(slip))
	return Execution{
		Quantity: quantity, Price: price, Mid: mid,
		Fee:      quantity.Abs().Mul(price).Mul(Decimal(c.FeeBps)).Shift(-4),
		Spread:   quantity.Mul(touch.Sub(mid)),
		Slippage: quantity.Mul(price.Sub(touch)),
	}
}

// QuoteAround is the quote assumed at a price where none was recorded.
func (c Costs) QuoteAround(price decimal.Decimal, at exchange.Time) exchange.Quote {
	side := price.Mul(Decimal(c.SpreadBps)).Shift(-4).Mul(half)
	return exchange.Quote{Time: at, Bid: price.Sub(side).InexactFloat64(), Ask: price.Add(side).InexactFloat64()}
}
