// Package simd holds the innermost loops of the gp packages. Each has a portable form in Go and, on amd64,
// AVX2 and AVX-512 forms, of which the widest that the processor supports is used. On arm64 the products,
// the distances and the exponentials have NEON forms. The build tag noasm leaves the assembly out.
// Operands are checked here, since assembly checks nothing: a wrong shape panics.
package simd

//go:generate go run -C _generate . -isa AVX2 -pkg simd -out ../avx2_amd64.s -stubs ../avx2_amd64.go
//go:generate go run -C _generate . -isa AVX512 -pkg simd -out ../avx512_amd64.s -stubs ../avx512_amd64.go
//go:generate go run -C _generate ./neon -out ../neon_arm64.s -stubs ../neon_arm64.go

import "gptui/gp/matrix"

// Shape names a covariance that is a function of distance.
type Shape int

// The shapes that Radial computes.
const (
	RBF Shape = iota
	Matern12
	Matern32
	Matern52
)

const (
	// horizon is the greatest t for which exp(-t) is computed. It keeps subnormal numbers, which are slow, out of later products.
	horizon = 100
	// cusp is the squared distance within which the slope of Matérn 1/2, which has none at zero, is tapered off.
	cusp = 1e-20
)

type level int

const (
	portable level = iota
	neon
	avx2
	avx512
)

// active changes only in tests.
var active = supported()

func (l level) String() string { return [...]string{"portable", "neon", "avx2", "avx512"}[l] }

// Level names the instructions in use.
func Level() string { return active.String() }

// PanelCols is the fewest columns at which a Product of several rows reaches its full speed.
func PanelCols() int { return [...]int{portable: 8, neon: 8, avx2: 8, avx512: 32}[active] }

// Product sets c = alpha a b + beta c, without blocking for the cache. With beta zero, c is not read.
func Product(c matrix.Dense, alpha float64, a, b matrix.Dense, beta float64) {
	require(holds(&c, a.Rows, b.Cols) && holds(&a, c.Rows, b.Rows) && holds(&b, a.Cols, c.Cols))
	product(&c, &a, &b, a.Stride, 1, alpha, beta)
}

// ProductT is Product with a transposed.
func ProductT(c matrix.Dense, alpha float64, a, b matrix.Dense, beta float64) {
	require(holds(&c, a.Cols, b.Cols) && holds(&a, b.Rows, c.Rows) && holds(&b, a.Rows, c.Cols))
	product(&c, &a, &b, 1, a.Stride, alpha, beta)
}

// Distances sets c[i,j] to the squared distance between row i of a and column j of b.
func Distances(c, a, b matrix.Dense) {
	require(holds(&c, a.Rows, b.Cols) && holds(&a, c.Rows, b.Rows) && holds(&b, a.Cols, c.Cols))
	distances(&c, &a, &b)
}

// Radial replaces the squared distances in k by covariances and sets slope to their derivatives by squared distance.
func Radial(shape Shape, k, slope matrix.Dense, variance float64) {
	require(alike(&k, &slope, &slope))
	radial(shape, &k, &slope, variance)
}

// Rational is Radial for variance × (1 + r²/2α)^-α. It also sets byAlpha to the derivatives by log α.
func Rational(k, slope, byAlpha matrix.Dense, variance, alpha float64) {
	require(alike(&k, &slope, &byAlpha))
	rational(&k, &slope, &byAlpha, variance, alpha)
}

// Exp sets dst to the exponential of each element of x, which is first limited to ±100. dst may be x.
func Exp(dst, x matrix.Dense) {
	require(alike(&dst, &x, &x))
	exp(&dst, &x)
}

// Weigh multiplies slope by dk element by element, stores the sums of its rows, and returns Σ dk∘k.
func Weigh(slope, dk, k matrix.Dense, rowSums []float64) float64 {
	require(alike(&slope, &dk, &k) && len(rowSums) == k.Rows)
	return weigh(&slope, &dk, &k, rowSums)
}

// MatVec sets dst = a x.
func MatVec(dst []float64, a matrix.Dense, x []float64) {
	require(holds(&a, len(dst), len(x)))
	matVec(dst, &a, x)
}

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	require(len(x) == len(y))
	var sum [1]float64
	row := matrix.RowVector(x)
	matVec(sum[:], &row, y)
	return sum[0]
}

// Combine sets dst = alpha a + beta b. dst may be a or b.
func Combine(dst matrix.Dense, alpha float64, a matrix.Dense, beta float64, b matrix.Dense) {
	require(alike(&dst, &a, &b))
	combine(&dst, &a, &b, alpha, beta)
}

// Axpy adds alpha x to y.
func Axpy(y []float64, alpha float64, x []float64) {
	require(len(x) == len(y))
	dst, a := matrix.RowVector(y), matrix.RowVector(x)
	combine(&dst, &a, &dst, alpha, 1)
}

// Scale sets y = alpha x. y may be x.
func Scale(y []float64, alpha float64, x []float64) {
	require(len(x) == len(y))
	dst, a := matrix.RowVector(y), matrix.RowVector(x)
	combine(&dst, &a, &a, alpha, 0)
}

// Hadamard sets dst = a∘b, the product element by element. dst may be a or b.
func Hadamard(dst, a, b matrix.Dense) {
	require(alike(&dst, &a, &b))
	hadamard(&dst, &a, &b)
}

// Rotate sets (x, y) = (c x + s y, c y - s x).
func Rotate(x, y []float64, c, s float64) {
	require(len(x) == len(y))
	rotate(x, y, c, s)
}

// holds reports whether m has the given shape and the memory for it.
func holds(m *matrix.Dense, rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && rows|cols|m.Stride >= 0 &&
		(rows == 0 || cols == 0 || (rows-1)*m.Stride+cols <= len(m.Data))
}

func alike(a, b, c *matrix.Dense) bool {
	return holds(a, a.Rows, a.Cols) && holds(b, a.Rows, a.Cols) && holds(c, a.Rows, a.Cols)
}

func require(ok bool) {
	if !ok {
		panic("simd: the operands do not fit together")
	}
}
