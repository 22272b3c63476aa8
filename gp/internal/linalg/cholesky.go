package linalg

import (
	"math"
	"sync"

	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Below these sizes the recursions go row by row.
const factorLeaf, solveLeaf = 32, 16

// Cholesky replaces the upper triangle of symmetric a by R, where a = RᵀR, in n³/3 operations.
// The lower triangle is not used and becomes arbitrary. It reports false if a is not positive definite.
func Cholesky(a matrix.Dense) bool {
	n := a.Rows
	if n > factorLeaf {
		top, right, rest := split(a)
		if !Cholesky(top) {
			return false
		}
		SolveT(top, right)
		Mul(rest, -1, right, right, 1, TransA|UpperC)
		return Cholesky(rest)
	}
	for i := range n {
		pivot := a.At(i, i)
		for k := range i {
			pivot -= a.At(k, i) * a.At(k, i)
		}
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(pivot)
		simd.ProductT(a.View(i, i+1, 1, n-i-1), -1/root, a.View(0, i, i, 1), a.View(0, i+1, i, n-i-1), 1/root)
		a.Set(i, i, root)
	}
	return true
}

// split cuts an upper triangle near its middle, on a cache line.
func split(r matrix.Dense) (top, right, rest matrix.Dense) {
	n := r.Rows
	step := 8
	if n > 2*panelCols {
		step = panelCols
	}
	h := ceilDiv(n/2, step) * step
	return r.View(0, 0, h, h), r.View(0, h, h, n-h), r.View(h, h, n-h, n-h)
}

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
		Mul(lower, -1, right, upper, 1, TransA|serial)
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

// InverseT sets v to the lower triangular R⁻ᵀ, zeros included, in n³/3 operations.
// The inverse of the matrix that r factors is vᵀv.
func InverseT(v, r matrix.Dense) {
	n := r.Rows
	if n <= factorLeaf {
		v.Zero()
		AddDiagonal(v, 1)
		solveT(r, v)
		return
	}
	top, right, rest := split(r)
	h := top.Rows
	first, corner := v.View(0, 0, h, h), v.View(h, 0, n-h, h)
	InverseT(first, top)
	Mul(corner, -1, right, first, 0, TransA|LowerB)
	SolveT(rest, corner)
	InverseT(v.View(h, h, n-h, n-h), rest)
	v.View(0, h, h, n-h).Zero()
}

// LogDet returns the log determinant of the matrix that r factors.
func LogDet(r matrix.Dense) (sum float64) {
	for i := range r.Rows {
		sum += math.Log(r.At(i, i))
	}
	return 2 * sum
}
