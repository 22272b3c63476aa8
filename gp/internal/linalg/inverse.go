package linalg

import (
	"sync"

	"gptui/gp/internal/par"
	"gptui/gp/matrix"
)

// InverseT sets v to the lower triangular R⁻ᵀ, zeros included, in n³/3 operations.
// The inverse of the matrix that r factors is vᵀv.
func InverseT(v, r matrix.Dense) {
	if r.Rows <= blockSide(r.Rows) {
		invertBand(v, r)
		return
	}
	task := inversions.Get().(*inversion)
	*task = inversion{v, r}
	par.Run(ceilDiv(r.Rows, blockSide(r.Rows)), task)
	*task = inversion{}
	inversions.Put(task)
}

// inversion computes v in bands of columns, which are independent. The longest comes first.
type inversion struct{ v, r matrix.Dense }

var inversions = sync.Pool{New: func() any { return new(inversion) }}

func (t *inversion) Do(_, piece int) {
	side := blockSide(t.r.Rows)
	j := piece * side
	n := t.r.Rows - j
	cols := min(side, n)
	t.v.View(0, j, j, cols).Zero()
	invertBand(t.v.View(j, j, n, cols), t.r.View(j, j, n, n))
}

// invertBand sets v to as many of the first columns of R⁻ᵀ as it has, on one core.
func invertBand(v, r matrix.Dense) {
	n := r.Rows
	switch {
	case v.Cols < n:
		top, right, rest := splitAt(r, v.Cols)
		first, below := v.Slice(0, v.Cols), v.Slice(v.Cols, n)
		invertBand(first, top)
		Mul(below, -1, right, first, 0, TransA|LowerB|serial)
		solveT(rest, below)
	case n > factorLeaf:
		top, _, rest := split(r)
		h := top.Rows
		invertBand(v.View(0, 0, n, h), r)
		v.View(0, h, h, n-h).Zero()
		invertBand(v.View(h, h, n-h, n-h), rest)
	default:
		v.Zero()
		AddDiagonal(v, 1)
		solveT(r, v)
	}
}
