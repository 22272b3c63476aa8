//go:build !noasm

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"gptui/gp/matrix"
)

// supported honours GODEBUG=cpu.avx512f=off and GODEBUG=cpu.avx2=off.
func supported() level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return avx512
	}
	return avx2
}

// The calls below are direct because operands passed through a function value would escape to the heap.

func product(c, a, b *matrix.Dense, aRow, aCol int, alpha, beta float64) {
	switch active {
	case avx512:
		productAVX512(at(c), at(a), at(b), step(c), 8*aRow, 8*aCol, step(b), c.Rows, c.Cols, b.Rows, alpha, beta)
	case avx2:
		productAVX2(at(c), at(a), at(b), step(c), 8*aRow, 8*aCol, step(b), c.Rows, c.Cols, b.Rows, alpha, beta)
	default:
		productGo(*c, *a, *b, aRow, aCol, alpha, beta)
	}
}

func distances(c, a, b *matrix.Dense) {
	switch active {
	case avx512:
		distancesAVX512(at(c), at(a), at(b), step(c), step(a), 8, step(b), c.Rows, c.Cols, b.Rows)
	case avx2:
		distancesAVX2(at(c), at(a), at(b), step(c), step(a), 8, step(b), c.Rows, c.Cols, b.Rows)
	default:
		distancesGo(*c, *a, *b)
	}
}

func rational(k, slope, byAlpha *matrix.Dense, variance, alpha float64) {
	switch active {
	case avx512:
		rationalAVX512(at(k), step(k), at(slope), step(slope), at(byAlpha), step(byAlpha), k.Rows, k.Cols, variance, alpha, 1/alpha)
	case avx2:
		rationalAVX2(at(k), step(k), at(slope), step(slope), at(byAlpha), step(byAlpha), k.Rows, k.Cols, variance, alpha, 1/alpha)
	default:
		rationalGo(*k, *slope, *byAlpha, variance, alpha)
	}
}

func exp(dst, x *matrix.Dense) {
	switch active {
	case avx512:
		expAVX512(at(dst), step(dst), at(x), step(x), x.Rows, x.Cols, 1)
	case avx2:
		expAVX2(at(dst), step(dst), at(x), step(x), x.Rows, x.Cols, 1)
	default:
		expGo(*dst, *x)
	}
}

func weigh(slope, dk, k *matrix.Dense, rowSums []float64) float64 {
	switch active {
	case avx512:
		return weighAVX512(at(slope), step(slope), at(dk), step(dk), at(k), step(k), k.Rows, k.Cols, unsafe.SliceData(rowSums))
	case avx2:
		return weighAVX2(at(slope), step(slope), at(dk), step(dk), at(k), step(k), k.Rows, k.Cols, unsafe.SliceData(rowSums))
	default:
		return weighGo(*slope, *dk, *k, rowSums)
	}
}

func matVec(dst []float64, a *matrix.Dense, x []float64) {
	switch active {
	case avx512:
		matVecAVX512(at(a), step(a), unsafe.SliceData(x), 0, a.Rows, a.Cols, unsafe.SliceData(dst))
	case avx2:
		matVecAVX2(at(a), step(a), unsafe.SliceData(x), 0, a.Rows, a.Cols, unsafe.SliceData(dst))
	default:
		matVecGo(dst, *a, x)
	}
}

func combine(dst, a, b *matrix.Dense, alpha, beta float64) {
	switch active {
	case avx512:
		combineAVX512(at(dst), step(dst), at(a), step(a), at(b), step(b), a.Rows, a.Cols, alpha, beta)
	case avx2:
		combineAVX2(at(dst), step(dst), at(a), step(a), at(b), step(b), a.Rows, a.Cols, alpha, beta)
	default:
		combineGo(*dst, alpha, *a, beta, *b)
	}
}

func hadamard(dst, a, b *matrix.Dense) {
	switch active {
	case avx512:
		hadamardAVX512(at(dst), step(dst), at(a), step(a), at(b), step(b), a.Rows, a.Cols)
	case avx2:
		hadamardAVX2(at(dst), step(dst), at(a), step(a), at(b), step(b), a.Rows, a.Cols)
	default:
		hadamardGo(*dst, *a, *b)
	}
}

func rotate(x, y []float64, c, s float64) {
	switch active {
	case avx512:
		rotateAVX512(unsafe.SliceData(x), 0, unsafe.SliceData(y), 0, 1, len(x), c, s)
	case avx2:
		rotateAVX2(unsafe.SliceData(x), 0, unsafe.SliceData(y), 0, 1, len(x), c, s)
	default:
		rotateGo(x, y, c, s)
	}
}

// radials may be a table, since the blocks that it works on are on the heap already.
var radials = [...][4]func(k *float64, kStride int, slope *float64, slopeStride, rows, cols int, variance float64){
	avx2:   {RBF: rbfAVX2, Matern12: matern12AVX2, Matern32: matern32AVX2, Matern52: matern52AVX2},
	avx512: {RBF: rbfAVX512, Matern12: matern12AVX512, Matern32: matern32AVX512, Matern52: matern52AVX512},
}

func radial(shape Shape, k, slope *matrix.Dense, variance float64) {
	if active == portable {
		radialGo(shape, *k, *slope, variance)
		return
	}
	radials[active][shape](at(k), step(k), at(slope), step(slope), k.Rows, k.Cols, variance)
}
