// Package portable has the functions of package math whose last digit differs between processors,
// written to give the same bits on all of them. Each is within a few units in the last place.
//
// Every product that feeds a sum is wrapped in float64(), which forbids a fused multiply-add.
package portable

import "math"

// ln 2 in two parts. The first has 32 bits, so that any exponent times it is exact.
const (
	ln2High = 0xB17217F7p-32
	ln2Low  = math.Ln2 - ln2High
)

// Exp returns e to the power x.
func Exp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	// x = k ln 2 + r, with |r| under 0.35, where fourteen terms of Taylor's series are enough.
	k := math.Round(x / math.Ln2)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	sum := 0.0
	for _, coefficient := range inverseFactorials {
		sum = float64(sum*r) + coefficient
	}
	if k == 0 {
		return sum
	}
	return math.Ldexp(sum, int(k))
}

// inverseFactorials runs from 1/13! down to 1/0!.
var inverseFactorials = [...]float64{
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x) // NaN or an infinity
	}
	// x = m 2^k with m within a factor √2 of 1, and ln m = 2 (s + s³/3 + s⁵/5 + …).
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = float64(2*m), k-1
	}
	s := (m - 1) / (m + 1)
	squared, sum := s*s, 0.0
	for _, coefficient := range inverseOdds {
		sum = float64(sum*squared) + coefficient
	}
	return float64(float64(k)*ln2High) + (float64(2*s*sum) + float64(float64(k)*ln2Low))
}

var inverseOdds = [...]float64{1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1}
