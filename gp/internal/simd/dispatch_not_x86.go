//go:build !amd64 || noasm

package simd

import "gptui/gp/matrix"

// These have assembly on amd64 alone.

func rational(k, slope, byAlpha *matrix.Dense, variance, alpha float64) {
	rationalGo(*k, *slope, *byAlpha, variance, alpha)
}

func weigh(slope, dk, k *matrix.Dense, rowSums []float64) float64 {
	return weighGo(*slope, *dk, *k, rowSums)
}

func matVec(dst []float64, a *matrix.Dense, x []float64) {
	matVecGo(dst, *a, x)
}

func combine(dst, a, b *matrix.Dense, alpha, beta float64) {
	combineGo(*dst, alpha, *a, beta, *b)
}

func hadamard(dst, a, b *matrix.Dense) {
	hadamardGo(*dst, *a, *b)
}

func rotate(x, y []float64, c, s float64) {
	rotateGo(x, y, c, s)
}
