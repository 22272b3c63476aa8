package linalg

import (
	"math"
	"slices"
	"sync"

	"gptui/gp/internal/par"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Below these sizes the recursions go row by row.
const factorLeaf, solveLeaf = 32, 16

// Cholesky sets the upper triangle of r to R, where a + ridge I = RᵀR, in n³/3 operations. It reads the upper triangle
// of a, which r may be, and leaves the lower triangle of r arbitrary. It reports false if the sum is not positive definite.
func Cholesky(r, a matrix.Dense, ridge float64) bool {
	side := blockSide(r.Rows)
	if r.Rows <= side {
		return (&factoring{r: r, a: a, ridge: ridge, side: side}).diagonal(0)
	}
	f := factorings.Get().(*factoring)
	defer factorings.Put(f)
	across := ceilDiv(r.Rows, side)
	*f = factoring{r: r, a: a, ridge: ridge, side: side, done: slices.Grow(f.done[:0], across)[:across]}
	clear(f.done)
	f.progress.L = &f.mu
	par.Run(across*(across+1)/2, f)
	f.r, f.a = matrix.Dense{}, matrix.Dense{}
	return !f.failed
}

// blockSide cuts a triangle of side n finely enough to keep the cores busy, unless it is too small to share.
func blockSide(n int) int {
	if n > tileRows && n < 6*tileRows {
		return tileRows / 2
	}
	return tileRows
}

// factoring computes a factor block by block, along its rows. A block needs only blocks that were started before it.
type factoring struct {
	r, a  matrix.Dense
	ridge float64
	side  int

	mu       sync.Mutex
	progress sync.Cond
	done     []int // counts the finished blocks of each column
	failed   bool
}

var factorings = sync.Pool{New: func() any { return new(factoring) }}

func (f *factoring) Do(_, piece int) {
	i, j := 0, piece
	for j >= len(f.done) {
		i++
		j -= len(f.done) - i
	}
	ok := f.await(i, i) && f.await(j, i) && f.compute(i, j)
	f.mu.Lock()
	f.done[j]++
	f.failed = f.failed || !ok
	f.mu.Unlock()
	f.progress.Broadcast()
}

// start copies block (i, j) from a to r. It returns that, and the rows of r above it.
func (f *factoring) start(i, j int) (block, above matrix.Dense) {
	top, left := i*f.side, j*f.side
	rows, cols := min(f.side, f.r.Rows-top), min(f.side, f.r.Rows-left)
	block = f.r.View(top, left, rows, cols)
	block.Copy(f.a.View(top, left, rows, cols))
	return block, f.r.View(0, left, top, cols)
}

func (f *factoring) diagonal(i int) bool {
	block, above := f.start(i, i)
	AddDiagonal(block, f.ridge)
	return factorLess(block, above)
}

func (f *factoring) compute(i, j int) bool {
	if i == j {
		return f.diagonal(i)
	}
	block, above := f.start(i, j)
	top := above.Rows
	subtract(block, f.r.View(0, top, top, f.side), above, Plain)
	if !f.await(i, i+1) {
		return false
	}
	solveT(f.r.View(top, top, f.side, f.side), block)
	return true
}

// await returns once a column has so many finished blocks, and reports whether all is still well.
func (f *factoring) await(column, blocks int) bool {
	par.Briefly(func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.done[column] >= blocks || f.failed
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.done[column] < blocks && !f.failed {
		f.progress.Wait()
	}
	return !f.failed
}

// subtract takes aᵀb from c, on one core.
func subtract(c, a, b matrix.Dense, form Form) {
	if a.Rows > 0 {
		Mul(c, -1, a, b, 1, form|TransA|serial)
	}
}

// factorLess replaces a by the factor of a - aboveᵀabove, on one core.
func factorLess(a, above matrix.Dense) bool {
	subtract(a, above, above, UpperC)
	n := a.Rows
	if n > factorLeaf {
		top, right, rest := split(a)
		if !factorLess(top, matrix.Dense{}) {
			return false
		}
		solveT(top, right)
		return factorLess(rest, right)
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
	step := 8
	if r.Rows > 2*panelCols {
		step = panelCols
	}
	return splitAt(r, ceilDiv(r.Rows/2, step)*step)
}

func splitAt(r matrix.Dense, h int) (top, right, rest matrix.Dense) {
	n := r.Rows
	return r.View(0, 0, h, h), r.View(0, h, h, n-h), r.View(h, h, n-h, n-h)
}

// LogDet returns the log determinant of the matrix that r factors.
func LogDet(r matrix.Dense) (sum float64) {
	for i := range r.Rows {
		sum += math.Log(r.At(i, i))
	}
	return 2 * sum
}
