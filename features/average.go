package features

import "math"

// Average is an exponentially weighted mean. It owes nothing to a starting value:
// the first number added is the mean. The zero value is empty.
type Average struct{ Mean, Weight float64 }

// Add takes in x, after the older numbers have lost the share rate of their weight.
func (a *Average) Add(x, rate float64) {
	a.Weight = a.Weight*(1-rate) + 1
	a.Mean += (x - a.Mean) / a.Weight
}

// Rate is the rate at which an Average halves a number's weight in so many bars.
func Rate(halfLifeBars float64) float64 { return 1 - math.Exp2(-1/halfLifeBars) }
