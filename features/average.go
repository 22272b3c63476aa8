package features

import "math"

// Average is an exponentially weighted mean. It owes nothing to a starting value:
// the first number added is the mean. The zero value is empty.
type Average struct{ Mean, Weight float64 }

// Add takes in x, after the older numbers have lost the share rate of their weight.
// It gives the same bits on every CPU, which Rate does not.
func (a *Average) Add(x, rate float64) {
	a.Weight = float64(a.Weight*(1-rate)) + 1
	a.Mean += (x - a.Mean) / a.Weight
}

// Rate is the rate at which an Average halves a number's weight in so many bars.
func Rate(halfLifeBars float64) float64 { return 1 - math.Exp2(-1/halfLifeBars) }

// Clamp keeps x between -limit and limit.
func Clamp(x, limit float64) float64 { return max(-limit, min(x, limit)) }
