package opt

import (
	"slices"

	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Curvature is what L-BFGS has learned of the inverse Hessian. Handing it from one search to the next,
// of a similar function of the same variables, saves learning it again.
type Curvature struct {
	memory int    // steps kept
	pairs  []pair // oldest first
	// diagonal is the inverse Hessian that the pairs correct. If it is nil, that is a multiple of the identity.
	diagonal []float64
	adaptive bool
}

type pair struct {
	s, y      []float64 // changes of position and of gradient
	sy, alpha float64
}

// Plain returns the Curvature of the usual L-BFGS.
func Plain() *Curvature { return &Curvature{memory: 12} }

// Adaptive returns a Curvature that keeps more steps and also learns a scale for each variable,
// which suits variables of unlike kinds.
func Adaptive() *Curvature { return &Curvature{memory: 20, adaptive: true} }

// Forget drops all that has been learned.
func (c *Curvature) Forget() { c.pairs, c.diagonal = c.pairs[:0], nil }

// apply multiplies v by the inverse Hessian, by the two-loop recursion. There must be a pair.
func (c *Curvature) apply(v []float64) {
	for i := range slices.Backward(c.pairs) {
		p := &c.pairs[i]
		p.alpha = simd.Dot(p.s, v) / p.sy
		simd.Axpy(v, -p.alpha, p.y)
	}
	if last := c.pairs[len(c.pairs)-1]; c.adaptive {
		simd.Hadamard(matrix.RowVector(v), matrix.RowVector(v), matrix.RowVector(c.diagonal))
	} else {
		simd.Scale(v, last.sy/simd.Dot(last.y, last.y), v)
	}
	for _, p := range c.pairs {
		simd.Axpy(v, p.alpha-simd.Dot(p.y, v)/p.sy, p.s)
	}
}

// learn takes in a step s and the change y of the gradient along it, unless they show no positive curvature.
func (c *Curvature) learn(s, y []float64) {
	sy := simd.Dot(s, y)
	if !(sy > 1e-12*simd.Dot(y, y)) {
		return
	}
	var spare pair
	if len(c.pairs) == c.memory {
		spare = c.pairs[0]
		c.pairs = slices.Delete(c.pairs, 0, 1)
	}
	c.pairs = append(c.pairs, pair{s: append(spare.s[:0], s...), y: append(spare.y[:0], y...), sy: sy})
	if c.adaptive {
		c.learnDiagonal(s, y, sy)
	}
}

// learnDiagonal scales the diagonal to fit the step, and then keeps the diagonal of the BFGS update of its inverse
// (Gilbert and Lemaréchal 1989).
func (c *Curvature) learnDiagonal(s, y []float64, sy float64) {
	if c.diagonal == nil {
		c.diagonal = slices.Repeat([]float64{1}, len(s))
	}
	var ydy, sbs float64
	for i, d := range c.diagonal {
		ydy += d * y[i] * y[i]
		sbs += s[i] * s[i] / d
	}
	for i, d := range c.diagonal {
		unexplored := max(1-s[i]*s[i]/(d*sbs), 1e-12)
		c.diagonal[i] = sy / (ydy/d*unexplored + y[i]*y[i])
	}
}
