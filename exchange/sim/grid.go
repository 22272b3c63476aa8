package sim

import "math"

// wireDecimals is how many decimals Binance sends.
const wireDecimals = 8

// grid is a market's tick and lot step, as numbers of decimals.
type grid struct{ priceDecimals, quantityDecimals int }

// gridFor gives price seven digits, and makes one step of quantity worth under 1.
func gridFor(price float64) grid {
	magnitude := int(math.Floor(math.Log10(price)))
	return grid{
		priceDecimals:    min(max(6-magnitude, 0), wireDecimals),
		quantityDecimals: min(max(magnitude+1, 0), wireDecimals),
	}
}

func (g grid) price(x float64) float64    { return roundPositive(x, g.priceDecimals) }
func (g grid) quantity(x float64) float64 { return roundPositive(x, g.quantityDecimals) }

// roundPositive rounds x to the given decimals, but never to zero.
func roundPositive(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return max(math.Round(x*scale), 1) / scale
}
