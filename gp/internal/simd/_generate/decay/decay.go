// Package decay holds the numbers with which every instruction set computes exp(-t).
// With -t = n log 2 - r for a whole n and |r| ≤ 0.35, that is 2ⁿ times a series in r, good to 2e-16.
package decay

// These are explained in package simd.
const Horizon, Cusp = 100, 1e-20

// Rounder, when added, rounds to a whole number and leaves a biased exponent in the low bits.
const Rounder = 3<<51 + 1023

// Series returns the coefficients of exp(-r), lowest power first.
func Series() []float64 {
	const degree = 12
	series := []float64{1}
	for i := 1; i <= degree; i++ {
		series = append(series, -series[i-1]/float64(i))
	}
	return series
}
