package grid

import (
	"math"

	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Interpolation is the regression y = W u + noise, for values u on a grid, in as few rows as will hold it.
// Rotating rows into one another changes neither the likelihood nor the posterior, and leaves at most
// about Taps^(inputs-1) rows for each node, however many there were. The others become pure noise.
type Interpolation struct {
	Targets []float64
	// Rest is the sum of squares of the targets of the rows that became pure noise.
	Rest    float64
	weights matrix.Dense // a stencil for each row
	cells   []cell
	runs    []int
}

// cell is the rows from first up to end, whose stencils share a corner.
type cell struct{ corner, first, end int }

// Interpolate reduces the rows in O(n) by Givens rotations. A triangle as wide as a stencil slides along the
// first axis, taking in the rows of each cell and giving up those that reach nodes about to be left behind.
func (g Grid) Interpolate(x matrix.Dense, y []float64) *Interpolation {
	w := &Interpolation{runs: g.Runs()}
	size, stride := len(w.runs)*Taps, g[1:].Nodes()
	w.weights = matrix.New(0, size)
	triangle, row := matrix.New(size, size+1), make([]float64, size+1) // the target comes last

	// The rows of each cell, as linked lists of row numbers counted from 1.
	heads, next := make([]int32, g.Nodes()), make([]int32, x.Rows)
	for i := range x.Rows {
		corner := g.Stencil(row, x.Row(i))
		heads[corner], next[i] = int32(i+1), heads[corner]
	}
	for line := range stride {
		last := line + (g[0].Size-Taps)*stride
		for corner := line; corner <= last; corner += stride {
			for i := heads[corner]; i > 0; i = next[i-1] {
				g.Stencil(row, x.Row(int(i-1)))
				row[size] = y[i-1]
				left := absorb(triangle, row)
				w.Rest += left * left
			}
			if corner < last {
				w.emit(triangle, corner, size/Taps)
			}
		}
		w.emit(triangle, last, size)
	}
	return w
}

// absorb rotates row into the triangle and returns what is left of its target.
func absorb(triangle matrix.Dense, row []float64) float64 {
	const negligible = 1e-14 // weights are of order 1
	for i := range triangle.Rows {
		if math.Abs(row[i]) < negligible {
			continue
		}
		kept := triangle.Row(i)
		length := math.Sqrt(kept[i]*kept[i] + row[i]*row[i])
		simd.Rotate(kept[i:], row[i:], kept[i]/length, row[i]/length)
	}
	return row[triangle.Rows]
}

// emit moves the first count rows of the triangle into w, and the others up its diagonal.
func (w *Interpolation) emit(triangle matrix.Dense, corner, count int) {
	size, first := triangle.Rows, w.weights.Rows
	for i := range size {
		row := triangle.Row(i)
		if row[i] == 0 {
			continue
		}
		if i < count {
			w.weights.Data, w.Targets = append(w.weights.Data, row[:size]...), append(w.Targets, row[size])
			w.weights.Rows++
		} else {
			moved := triangle.Row(i - count)
			copy(moved[i-count:], row[i:size])
			moved[size] = row[size]
		}
		clear(row)
	}
	if w.weights.Rows > first {
		w.cells = append(w.cells, cell{corner, first, w.weights.Rows})
	}
}

// Gather sets dst = W u.
func (w *Interpolation) Gather(dst, u matrix.Dense) {
	for _, c := range w.cells {
		out := dst.Slice(c.first, c.end)
		for i, run := range w.runs {
			simd.Product(out, 1, w.weights.View(c.first, i*Taps, out.Rows, Taps), u.View(c.corner+run, 0, Taps, u.Cols), float64(min(i, 1)))
		}
	}
}

// Scatter sets u = Wᵀ src.
func (w *Interpolation) Scatter(u, src matrix.Dense) {
	u.Zero()
	for _, c := range w.cells {
		in := src.Slice(c.first, c.end)
		for i, run := range w.runs {
			simd.ProductT(u.View(c.corner+run, 0, Taps, u.Cols), 1, w.weights.View(c.first, i*Taps, in.Rows, Taps), in, 1)
		}
	}
}

// Landmarks returns at most count nodes, spread evenly among those that have data beside them.
func (w *Interpolation) Landmarks(count int) []int {
	nodes := make([]int, min(count, len(w.cells)))
	for i := range nodes {
		// The golden ratio varies the place in each share, which would otherwise line up with the other axes.
		_, place := math.Modf(float64(i+1) * math.Phi)
		first, end := i*len(w.cells)/len(nodes), (i+1)*len(w.cells)/len(nodes)
		if len(w.runs) == 1 {
			place = 0.5
		}
		nodes[i] = w.cells[first+int(place*float64(end-first))].corner + w.runs[len(w.runs)-1]/3 + 1
	}
	return nodes
}
