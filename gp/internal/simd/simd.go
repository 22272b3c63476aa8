// Package simd holds the innermost loops of the gp packages.
package simd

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
	// horizon is where exp(-t) is cut to zero. It keeps subnormal numbers, which are slow, out of later products.
	horizon = 100
	// cusp is the distance within which Matérn 1/2, which has no derivative at zero, is given a slope of zero.
	cusp = 1e-20
)

// Level names the instructions in use.
func Level() string { return "portable" }

// Product sets c = alpha a b + beta c, without blocking for the cache. With beta zero, c is not read.
func Product(c matrix.Dense, alpha float64, a, b matrix.Dense, beta float64) {
	productGo(c, a, b, a.Stride, 1, alpha, beta)
}

// ProductT is Product with a transposed.
func ProductT(c matrix.Dense, alpha float64, a, b matrix.Dense, beta float64) {
	productGo(c, a, b, 1, a.Stride, alpha, beta)
}

// Distances sets c[i,j] to the squared distance between row i of a and column j of b.
func Distances(c, a, b matrix.Dense) { distancesGo(c, a, b) }

// Radial replaces the squared distances in k by covariances and sets slope to their derivatives by squared distance.
func Radial(shape Shape, k, slope matrix.Dense, variance float64) {
	radialGo(shape, k, slope, variance)
}

// Weigh multiplies slope by dk element by element, stores the sums of its rows, and returns Σ dk∘k.
func Weigh(slope, dk, k matrix.Dense, rowSums []float64) float64 {
	return weighGo(slope, dk, k, rowSums)
}

// MatVec sets dst = a x.
func MatVec(dst []float64, a matrix.Dense, x []float64) { matVecGo(dst, a, x) }

// Dot returns x·y.
func Dot(x, y []float64) float64 { return dotGo(x, y) }

// Combine sets dst = alpha a + beta b. dst may be a or b.
func Combine(dst matrix.Dense, alpha float64, a matrix.Dense, beta float64, b matrix.Dense) {
	combineGo(dst, alpha, a, beta, b)
}

// Axpy adds alpha x to y.
func Axpy(y []float64, alpha float64, x []float64) {
	Combine(matrix.RowVector(y), alpha, matrix.RowVector(x), 1, matrix.RowVector(y))
}

// Scale sets dst = alpha x. dst may be x.
func Scale(dst []float64, alpha float64, x []float64) {
	Combine(matrix.RowVector(dst), alpha, matrix.RowVector(x), 0, matrix.RowVector(x))
}

// Hadamard sets dst = a∘b, the product element by element. dst may be a or b.
func Hadamard(dst, a, b matrix.Dense) { hadamardGo(dst, a, b) }

// Rotate sets (x, y) = (c x + s y, c y - s x).
func Rotate(x, y []float64, c, s float64) { rotateGo(x, y, c, s) }

func Rational(k, slope, byAlpha matrix.Dense, variance, alpha float64) {
	rationalGo(k, slope, byAlpha, variance, alpha)
}
