package strategy

import (
	"math"

	"gptui/internal/portable"
)

type operation uint8

const (
	opConstant operation = iota

	// These read the frame or the position, or advance an indicator.
	opBar
	opClock
	opForecast
	opPosition
	opOfSeries
	opOfBars

	// The rest are pure functions of up to three values.
	opGreater
	opAtLeast
	opEqual
	opAnd
	opOr
	opNot
	opChoose
	opOtherwise
	opAdd
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opPower
	opMin
	opMax
	opAbs
	opSqrt
	opLog
	opExp
	opRound
	opFloor
)

var unknown = math.NaN()

// finite turns an infinity into unknown.
func finite(x float64) float64 {
	if math.Abs(x) > math.MaxFloat64 {
		return unknown
	}
	return x
}

// apply computes a pure operation. An unknown argument makes the result unknown, unless the
// others settle it: false and anything is false.
func (op operation) apply(a, b, c float64) float64 {
	switch op {
	case opGreater:
		gap, margin := a-b, tieMargin(a)
		return truthOf(gap > margin, gap <= margin)
	case opAtLeast:
		gap, margin := b-a, tieMargin(b)
		return truthOf(gap <= margin, gap > margin)
	case opEqual:
		gap, margin := math.Abs(a-b), tieMargin(max(a, b))
		return truthOf(gap <= margin, gap > margin)
	case opAnd:
		return truthOf(a == 1 && b == 1, a == 0 || b == 0)
	case opOr:
		return truthOf(a == 1 || b == 1, a == 0 && b == 0)
	case opNot:
		return 1 - a
	case opChoose:
		switch a {
		case 1:
			return b
		case 0:
			return c
		}
	case opOtherwise:
		if math.IsNaN(a) {
			return b
		}
		return a
	case opAdd:
		return finite(a + b)
	case opSubtract:
		return finite(a - b)
	case opMultiply:
		return finite(a * b)
	case opDivide:
		return finite(a / b)
	case opRemainder:
		return math.Mod(a, b)
	case opPower:
		return finite(power(a, b))
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opAbs:
		return math.Abs(a)
	case opSqrt:
		return math.Sqrt(a)
	case opLog:
		return finite(portable.Log(a))
	case opExp:
		return finite(portable.Exp(a))
	case opRound:
		return math.Round(a)
	case opFloor:
		return math.Floor(a)
	}
	return unknown
}

// tieMargin is how far below x a number still counts as equal to it. Prices move in ticks, so two
// averages are often truly equal, and then their rounding, which depends on the bar that history
// began at, must not decide a trade.
func tieMargin(x float64) float64 { return 1e-13 * math.Abs(x) }

func truthOf(isTrue, isFalse bool) float64 {
	switch {
	case isTrue:
		return 1
	case isFalse:
		return 0
	}
	return unknown
}

// power multiplies where the exponent is small and whole, so that 2^3 is exactly 8.
func power(base, exponent float64) float64 {
	if exponent != math.Trunc(exponent) || math.Abs(exponent) > 64 || math.IsNaN(base) {
		return portable.Exp(float64(exponent * portable.Log(base)))
	}
	product := 1.0
	for range int(math.Abs(exponent)) {
		product *= base
	}
	if exponent < 0 {
		return 1 / product
	}
	return product
}
