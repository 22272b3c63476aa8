package engine

import (
	"github.com/shopspring/decimal"
)

func signed(amount decimal.Decimal) string {
	if amount.Round(2).IsNegative() {
		return amount.StringFixed(2)
	}
	return "+" + amount.StringFixed(2)
}

func eightDigits(price decimal.Decimal) decimal.Decimal {
	return price.Round(8 - int32(price.NumDigits()) - price.Exponent())
}

func percent(share float64) float32 { return float32(100 * share) }
