package linalg

import (
	"sync"

	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// SolveT replaces b by R⁻ᵀb, for the factor in the upper triangle of r.
func SolveT(r, b matrix.Dense) {
	if b.Cols <= solveCols {
		solveT(r, b)
		return
	}
	s := solves.Get().(*solve)
	*s = solve{r, b}
	par.Run(ceilDiv(b.Cols, solveCols), s)
	*s = solve{}
	solves.Put(s)
}

// solveCols is how many right-hand sides one core takes at a time.
const solveCols = 128

type solve struct{ r, b matrix.Dense }

var solves = sync.Pool{New: func() any { return new(solve) }}

func (s *solve) Do(_, piece int) {
	j := piece * solveCols
	solveT(s.r, s.b.View(0, j, s.b.Rows, min(solveCols, s.b.Cols-j)))
}

func solveT(r, b matrix.Dense) {
	if r.Rows > solveLeaf {
		top, right, rest := split(r)
		upper, lower := b.Slice(0, top.Rows), b.Slice(top.Rows, b.Rows)
		solveT(top, upper)
		subtract(lower, right, upper, Plain)
		solveT(rest, lower)
		return
	}
	for i := range r.Rows {
		inverse := 1 / r.At(i, i)
		simd.ProductT(b.Slice(i, i+1), -inverse, r.View(0, i, i, 1), b.Slice(0, i), inverse)
	}
}

// SolveVecT replaces b by R⁻ᵀb.
func SolveVecT(r matrix.Dense, b []float64) {
	const strip = 8
	n := r.Rows
	for i := 0; i < n; i += strip {
		end := min(i+strip, n)
		for k := i; k < end; k++ {
			row := r.Row(k)
			v := b[k] / row[k]
			b[k] = v
			for j := k + 1; j < end; j++ {
				b[j] -= v * row[j]
			}
		}
		simd.Product(matrix.RowVector(b[end:n]), -1, matrix.RowVector(b[i:end]), r.View(i, end, end-i, n-end), 1)
	}
}

// SolveVec replaces b by R⁻¹b. After SolveVecT, that solves the system that r factors.
func SolveVec(r matrix.Dense, b []float64) {
	for i := r.Rows - 1; i >= 0; i-- {
		row := r.Row(i)
		b[i] = (b[i] - simd.Dot(row[i+1:], b[i+1:])) / row[i]
	}
}
