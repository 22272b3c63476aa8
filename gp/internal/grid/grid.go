// Package grid holds the two structures of structured kernel interpolation: the sparse matrix W that
// interpolates from a regular grid, and the Toeplitz or Kronecker covariance of that grid.
package grid

import (
	"math"

	"gptui/gp/matrix"
)

// Taps is how many nodes of each axis a point is interpolated from.
const Taps = 4

// Axis is evenly spaced nodes along one input.
type Axis struct {
	First, Step float64
	Size        int // at least Taps
}

// Grid is the product of its axes. Nodes are numbered with the last axis running fastest.
type Grid []Axis

// Over returns a grid with size nodes on each axis that can interpolate every row of x.
func Over(x matrix.Dense, size int) Grid {
	g := make(Grid, x.Cols)
	for j := range g {
		lo, hi := math.Inf(1), math.Inf(-1)
		for i := range x.Rows {
			lo, hi = min(lo, x.At(i, j)), max(hi, x.At(i, j))
		}
		g[j] = Axis{First: lo - 1, Step: 1, Size: Taps}
		if step := (hi - lo) / float64(size-Taps+1); step > 0 {
			g[j] = Axis{First: lo - step, Step: step, Size: size}
		}
	}
	return g
}

// Nodes returns the number of nodes.
func (g Grid) Nodes() int {
	nodes := 1
	for _, a := range g {
		nodes *= a.Size
	}
	return nodes
}

// Points returns the inputs of every node.
func (g Grid) Points() matrix.Dense {
	points := matrix.New(g.Nodes(), len(g))
	for node := range points.Rows {
		for j, rest := len(g)-1, node; j >= 0; j-- {
			points.Set(node, j, g[j].First+float64(rest%g[j].Size)*g[j].Step)
			rest /= g[j].Size
		}
	}
	return points
}

// Covers reports whether x can be interpolated.
func (g Grid) Covers(x []float64) bool {
	for j, a := range g {
		if at := (x[j] - a.First) / a.Step; !(at >= 1 && at <= float64(a.Size-2)) {
			return false
		}
	}
	return true
}

// Weights returns the first of the nodes about v, and the weights of the cubic through them.
func (a Axis) Weights(v float64) (first int, weights [Taps]float64) {
	at := (v - a.First) / a.Step
	first = max(0, min(int(at)-1, a.Size-Taps))
	t := at - float64(first+1)
	return first, [Taps]float64{-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2, -(t + 1) * t * (t - 2) / 2, (t + 1) * t * (t - 1) / 6}
}

// Stencil sets weights, of length Taps^inputs, to x's row of W, and returns the first node that it uses.
func (g Grid) Stencil(weights, x []float64) (corner int) {
	weights[0] = 1
	for j, filled := 0, 1; j < len(g); j, filled = j+1, filled*Taps {
		first, along := g[j].Weights(x[j])
		corner = corner*g[j].Size + first
		for i := filled - 1; i >= 0; i-- {
			w := weights[i]
			for tap, share := range along {
				weights[i*Taps+tap] = w * share
			}
		}
	}
	return corner
}

// Runs returns where, from its corner, each run of Taps consecutive nodes of a stencil begins.
func (g Grid) Runs() []int {
	runs := []int{0}
	for j := range len(g) - 1 {
		var longer []int
		for _, run := range runs {
			for tap := range Taps {
				longer = append(longer, run+tap*g[j+1:].Nodes())
			}
		}
		runs = longer
	}
	return runs
}
