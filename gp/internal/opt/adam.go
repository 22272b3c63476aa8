package opt

import "math"

// Adam descends noisy gradients (Kingma and Ba 2015).
type Adam struct {
	mean, square           []float64
	meanDecay, squareDecay float64 // what is left of the zeros that the averages began at
}

// NewAdam returns an Adam for n numbers.
func NewAdam(n int) *Adam { return &Adam{make([]float64, n), make([]float64, n), 1, 1} }

// Step moves each element of x against its recent gradients, by about rate at most.
func (a *Adam) Step(x, grad []float64, rate float64) {
	const keepMean, keepSquare, epsilon = 0.9, 0.999, 1e-8
	a.meanDecay, a.squareDecay = a.meanDecay*keepMean, a.squareDecay*keepSquare
	rate *= math.Sqrt(1-a.squareDecay) / (1 - a.meanDecay)
	mean, square, x := a.mean[:len(grad)], a.square[:len(grad)], x[:len(grad)]
	for i, g := range grad {
		mean[i] = keepMean*mean[i] + (1-keepMean)*g
		square[i] = keepSquare*square[i] + (1-keepSquare)*g*g
		x[i] -= rate * mean[i] / (math.Sqrt(square[i]) + epsilon)
	}
}

// Annealed returns a rate that holds for the first half of the steps and then falls toward zero,
// which averages out the noise of the gradients.
func Annealed(rate float64, step, steps int) float64 {
	return rate * min(1, 2*float64(steps-step)/float64(steps))
}
