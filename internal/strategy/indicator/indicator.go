// Package indicator computes technical indicators one value at a time, with TA-Lib's results.
//
// Each takes constant time a value, on average, and allocates only when it is made. NaN stands
// for an unknown value. An indicator is unknown until it has seen enough; given an unknown value
// it answers unknown and is otherwise unchanged, so a window holds the last n known values.
//
// Results have the same bits on every processor: a product that feeds a sum is wrapped in
// float64(), which forbids a fused multiply-add.
package indicator

import (
	"math"

	"gptui/exchange"
)

// OfSeries is an indicator of any series of numbers.
type OfSeries interface {
	Next(x float64) float64
	Walk(c *Codec)
}

// OfBars is an indicator that needs several of a bar's fields.
type OfBars interface {
	Next(bar exchange.Bar) float64
	Walk(c *Codec)
}

var unknown = math.NaN()
