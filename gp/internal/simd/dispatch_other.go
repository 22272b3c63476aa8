//go:build !(amd64 || arm64) || noasm

package simd

import "gptui/gp/matrix"

func supported() level { return portable }

func product(c, a, b *matrix.Dense, aRow, aCol int, alpha, beta float64) {
	productGo(*c, *a, *b, aRow, aCol, alpha, beta)
}

func distances(c, a, b *matrix.Dense) {
	distancesGo(*c, *a, *b)
}

func radial(shape Shape, k, slope *matrix.Dense, variance float64) {
	radialGo(shape, *k, *slope, variance)
}

func exp(dst, x *matrix.Dense) {
	expGo(*dst, *x)
}
