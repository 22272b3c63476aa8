package stats

import (
	"encoding/json"
	"math"
)

// Number is a figure that may be undefined, as a ratio of zeros is. JSON has null for that.
type Number float64

// Undefined is the Number that has no value.
var Undefined = Number(math.NaN())

// Ratio is a/b, which is undefined if b is zero.
func Ratio[T int | float64](a, b T) Number {
	if b == 0 {
		return Undefined
	}
	return Number(a) / Number(b)
}

// Defined reports whether n is finite.
func (n Number) Defined() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}
