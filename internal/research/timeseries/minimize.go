package timeseries

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// problem is a negative log likelihood of a few parameters, each between two bounds.
type problem struct {
	lo, hi []float64
	value  func(x []float64) float64
	// slope returns the gradient and a positive semidefinite stand-in for the Hessian.
	slope func(x []float64) ([]float64, *mat.SymDense)
}

const (
	maxSteps   = 100
	leastGain  = 1e-6 // in log likelihood; a standard error is worth 0.5
	maxDamping = 1e8
)

// minimize takes Levenberg-Marquardt steps from start, and returns the best point and its value.
func (p problem) minimize(start []float64) ([]float64, float64) {
	x := p.clamp(slices.Clone(start))
	value, damping := p.value(x), 1e-4
	for range maxSteps {
		gradient, curvature := p.slope(x)
		gain := 0.0
		for ; damping < maxDamping; damping *= 5 {
			next := p.step(x, gradient, curvature, damping)
			if v := p.value(next); v <= value {
				x, value, gain = next, v, value-v
				break
			}
		}
		if gain < leastGain {
			break
		}
		damping = max(damping/8, 1e-9)
	}
	return x, value
}

// step solves the damped Newton equations, holding the parameters that press on a bound.
func (p problem) step(x, gradient []float64, curvature *mat.SymDense, damping float64) []float64 {
	n := len(x)
	h, g := mat.NewSymDense(n, nil), mat.NewVecDense(n, slices.Clone(gradient))
	h.CopySym(curvature)
	for i := range n {
		if x[i] <= p.lo[i] && gradient[i] > 0 || x[i] >= p.hi[i] && gradient[i] < 0 {
			g.SetVec(i, 0)
			for j := range n {
				h.SetSym(i, j, 0)
			}
		}
		h.SetSym(i, i, curvature.At(i, i)*(1+damping)+damping)
	}
	next := slices.Clone(x)
	var factor mat.Cholesky
	if factor.Factorize(h) && factor.SolveVecTo(g, g) == nil {
		for i := range next {
			next[i] -= g.AtVec(i)
		}
	}
	return p.clamp(next)
}

func (p problem) clamp(x []float64) []float64 {
	for i := range x {
		x[i] = min(max(x[i], p.lo[i]), p.hi[i])
	}
	return x
}
