package risk

import (
	"math"
	"strconv"

	"gptui/exchange"
	"gptui/exchange/decimal"
)

// moneyDecimals is how finely exchanges round fees, and the prices of all but the cheapest assets.
const moneyDecimals = 8

// priceDecimals is moneyDecimals, and one more for each zero that follows a price's point.
func priceDecimals(price float64) int {
	const most = 300
	decimals := moneyDecimals
	for price > 0 && decimals < most && price < math.Pow10(moneyDecimals-1-decimals) {
		decimals++
	}
	return decimals
}

// Price converts a market price to money. Digits that only a float's rounding left are dropped.
func Price(price float64) decimal.Decimal { return roundTo(price, priceDecimals(price)) }

func roundTo(value float64, decimals int) decimal.Decimal {
	if digits := math.Round(value * math.Pow10(decimals)); math.Abs(digits) < 1e15 {
		return decimal.New(int64(digits), decimals)
	}
	return decimal.FromFloat(value)
}

// RoundToTick moves a price to the nearest that the market accepts, and no lower than one tick. Zero stays zero.
func RoundToTick(price float64, market exchange.Market) float64 {
	tick := market.TickSize
	if !(price > 0 && price <= MaxPrice) {
		return price
	}
	if !tick.IsPositive() {
		return Price(price).Float()
	}
	return decimal.Max(Price(price).Add(tick.Mul(half)).Truncate(tick), tick).Float()
}

// RoundToLot rounds a signed quantity toward zero, to the market's step. Where that is not known,
// as in a candle file, it keeps eight decimals or ten digits, whichever is coarser.
func RoundToLot(quantity decimal.Decimal, market exchange.Market) decimal.Decimal {
	if market.StepSize.IsPositive() {
		return quantity.Truncate(market.StepSize)
	}
	const digits = 10
	decimals, size := moneyDecimals, math.Abs(quantity.Float())
	for decimals > 0 && size >= math.Pow10(digits-decimals) {
		decimals--
	}
	return quantity.RoundDown(decimals)
}

// MeetsMinimum reports whether the market would accept an order as small as this.
func MeetsMinimum(quantity decimal.Decimal, price float64, market exchange.Market) bool {
	quantity = quantity.Abs()
	return quantity.IsPositive() && !quantity.LessThan(market.MinQuantity) && !quantity.Mul(Price(price)).LessThan(market.MinNotional)
}

// MaxQuantity is the largest order of a type that the market accepts, or zero if it sets none.
func MaxQuantity(market exchange.Market, of OrderType) decimal.Decimal {
	most, atMarket := market.MaxQuantity, market.MaxMarketQuantity
	if of == Limit || !atMarket.IsPositive() || most.IsPositive() && most.LessThan(atMarket) {
		return most
	}
	return RoundToLot(atMarket, market)
}

// roundDown converts a quantity, dropping the decimals past any market's lot.
func roundDown(quantity float64) decimal.Decimal {
	const finestLotDecimals = 12
	if math.Abs(quantity) < 1 { // all of its digits would make a long decimal
		return roundTo(quantity, finestLotDecimals+2).RoundDown(finestLotDecimals)
	}
	return decimal.FromFloat(quantity)
}

// MoneyDecimals is how many decimals show amounts beside one as large as scale, such as a book's
// capital: two, and more where the unit is as dear as a bitcoin.
func MoneyDecimals(scale float64) int {
	decimals := 2
	for decimals < moneyDecimals && scale != 0 && math.Abs(scale) < math.Pow10(4-decimals) {
		decimals++
	}
	return decimals
}

// FormatMoney writes an amount to the MoneyDecimals of scale.
func FormatMoney(amount, scale float64) string {
	return strconv.FormatFloat(amount, 'f', MoneyDecimals(scale), 64)
}
