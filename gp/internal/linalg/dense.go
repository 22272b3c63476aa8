// Package linalg is dense linear algebra blocked for the cache and spread over the cores.
//
// Matrices are row-major and Cholesky factors are upper triangular, A = RᵀR. Every routine then
// reduces to products whose right operand is read along its rows, the one loop that package simd
// tunes. No result depends on the number of cores, and no routine allocates once it is warm.
// A wrong shape panics; numerical failure is returned.
package linalg

import "gptui/gp/matrix"

// Resize gives scratch matrix m a shape, reusing its memory where it can. Its elements are then arbitrary.
// Rows start on cache lines and lie an odd number of lines apart, so that a column does not crowd one cache set.
func Resize(m *matrix.Dense, rows, cols int) {
	const line = 8
	stride := cols
	if cols > line {
		stride = (cols + line - 1) / line * line
	}
	if cols > 8*line {
		stride |= line
	}
	m.Rows, m.Cols, m.Stride = rows, cols, stride
	Grow(&m.Data, rows*stride)
}

// Grow gives scratch vector v a length, reusing its memory where it can. Its elements are then arbitrary.
func Grow(v *[]float64, n int) {
	if cap(*v) < n {
		*v = make([]float64, n, max(n, cap(*v)+cap(*v)/2))
	}
	*v = (*v)[:n]
}

// Transpose sets dst = aᵀ. They must not overlap.
func Transpose(dst, a matrix.Dense) {
	i := 0
	for ; i+4 <= a.Rows; i += 4 {
		r0, r1, r2, r3 := a.Row(i), a.Row(i+1), a.Row(i+2), a.Row(i+3)
		for j := range r0 {
			out := dst.Data[j*dst.Stride+i:][:4]
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < a.Rows; i++ {
		for j, v := range a.Row(i) {
			dst.Set(j, i, v)
		}
	}
}

// Mirror makes square a symmetric by copying its upper triangle to its lower.
func Mirror(a matrix.Dense) {
	const strip = 4
	for i := 0; i < a.Rows; i += strip {
		end := min(i+strip, a.Rows)
		for r := i; r < end; r++ {
			for c := i; c < r; c++ {
				a.Set(r, c, a.At(c, r))
			}
		}
		Transpose(a.View(end, i, a.Rows-end, end-i), a.View(i, end, end-i, a.Rows-end))
	}
}

// Trace returns the sum of the diagonal of square a.
func Trace(a matrix.Dense) (sum float64) {
	for i := range a.Rows {
		sum += a.At(i, i)
	}
	return sum
}

// AddDiagonal adds v to the diagonal of square a.
func AddDiagonal(a matrix.Dense, v float64) {
	for i := range a.Rows {
		a.Data[i*a.Stride+i] += v
	}
}
