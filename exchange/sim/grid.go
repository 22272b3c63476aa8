package sim

import (
	"math"

	"gptui/exchange"
)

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

// gridOf is the coarsest grid that holds the prices of bars, and no finer than gridFor gives.
func gridOf(bars []exchange.Bar) grid {
	finest := gridFor(bars[0].Close)
	g := grid{quantityDecimals: finest.quantityDecimals}
	for _, bar := range bars {
		for g.priceDecimals < finest.priceDecimals && g.price(bar.Close) != bar.Close {
			g.priceDecimals++
		}
	}
	return g
}

func (g grid) tick() float64 { return math.Pow10(-g.priceDecimals) }
func (g grid) step() float64 { return math.Pow10(-g.quantityDecimals) }
