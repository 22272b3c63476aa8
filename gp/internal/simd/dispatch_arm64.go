//go:build !noasm

package simd

import "gptui/gp/matrix"

// supported needs no test, since every arm64 processor has NEON.
func supported() level { return neon }

// paired returns how many columns of m the assembly takes, two at a time. The portable code takes the rest.
func paired(m *matrix.Dense) int {
	if active == portable {
		return 0
	}
	return m.Cols &^ 1
}

// from returns the columns of m from first on.
func from(m *matrix.Dense, first int) matrix.Dense { return m.View(0, first, m.Rows, m.Cols-first) }

func product(c, a, b *matrix.Dense, aRow, aCol int, alpha, beta float64) {
	cols := paired(c)
	productNEON(at(c), at(a), at(b), step(c), 8*aRow, 8*aCol, step(b), c.Rows, cols, b.Rows, alpha, beta)
	if cols < c.Cols {
		productGo(from(c, cols), *a, from(b, cols), aRow, aCol, alpha, beta)
	}
}

func distances(c, a, b *matrix.Dense) {
	cols := paired(c)
	distancesNEON(at(c), at(a), at(b), step(c), step(a), 8, step(b), c.Rows, cols, b.Rows)
	if cols < c.Cols {
		distancesGo(from(c, cols), *a, from(b, cols))
	}
}

var radials = [...]func(k *float64, kStride int, slope *float64, slopeStride, rows, cols int, variance float64){
	RBF: rbfNEON, Matern12: matern12NEON, Matern32: matern32NEON, Matern52: matern52NEON,
}

func radial(shape Shape, k, slope *matrix.Dense, variance float64) {
	cols := paired(k)
	radials[shape](at(k), step(k), at(slope), step(slope), k.Rows, cols, variance)
	if cols < k.Cols {
		radialGo(shape, from(k, cols), from(slope, cols), variance)
	}
}

func exp(dst, x *matrix.Dense) {
	cols := paired(x)
	expNEON(at(dst), step(dst), at(x), step(x), x.Rows, cols, 1)
	if cols < x.Cols {
		expGo(from(dst, cols), from(x, cols))
	}
}
