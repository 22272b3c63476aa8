package kernel

import (
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// choose returns the kernel's columns of src: a view if it can, otherwise a copy in spare.
func (a *ard) choose(spare *matrix.Dense, src matrix.Dense) matrix.Dense {
	if a.adjacent {
		return src.View(0, a.inputs[0], src.Rows, len(a.inputs))
	}
	linalg.Resize(spare, src.Rows, len(a.inputs))
	for i := range src.Rows {
		out, row := spare.Row(i), src.Row(i)
		for j, input := range a.inputs {
			out[j] = row[input]
		}
	}
	return *spare
}

// sides holds the d chosen inputs of both sides of a block.
type sides struct {
	x      matrix.Dense // a row for each of the block's rows
	z      matrix.Dense // columns × d
	zT     matrix.Dense // d × columns
	xw, wz matrix.Dense // xᵀW and W z, for the W of a backward pass
}

// turnZ sets zT from z.
func (s *sides) turnZ() {
	linalg.Resize(&s.zT, s.z.Cols, s.z.Rows)
	linalg.Transpose(s.zT, s.z)
}

// project computes xw, and wz if the gradient of x is wanted.
func (s *sides) project(w, dx matrix.Dense) {
	linalg.Resize(&s.xw, s.x.Cols, w.Cols)
	linalg.Mul(s.xw, 1, s.x, w, 0, linalg.TransA)
	if dx.Rows > 0 {
		linalg.Resize(&s.wz, w.Rows, s.z.Cols)
		linalg.Mul(s.wz, 1, w, s.z, 0, linalg.Plain)
	}
}

// scaled is sides less an origin and divided by the length scales.
// Its x has a last column of ones, so that xᵀW ends in the column sums of W.
type scaled struct {
	*ard
	sides
	variance float64
	inverse  []float64 // of the length scales
	origin   []float64
	spare    matrix.Dense
}

// bind scales z. Centring on one of its rows keeps the digits of inputs that lie far from zero.
func (s *scaled) bind(z matrix.Dense) {
	d := len(s.inputs)
	s.variance = s.params[0].Value()
	linalg.Grow(&s.inverse, d)
	linalg.Grow(&s.origin, d)
	for j, input := range s.inputs {
		s.inverse[j], s.origin[j] = math.Exp(-s.params[1+j].Raw), 0
		if z.Rows > 0 {
			s.origin[j] = z.At(z.Rows/2, input)
		}
	}
	linalg.Resize(&s.z, z.Rows, d)
	s.scale(s.z, z)
	s.turnZ()
}

// load scales x and returns it without the column of ones.
func (s *scaled) load(x matrix.Dense) matrix.Dense {
	d := len(s.inputs)
	linalg.Resize(&s.x, x.Rows, d+1)
	inputs := s.x.View(0, 0, x.Rows, d)
	s.scale(inputs, x)
	for i := range x.Rows {
		s.x.Set(i, d, 1)
	}
	return inputs
}

func (s *scaled) scale(dst, src matrix.Dense) {
	simd.Combine(dst, 1, s.choose(&s.spare, src), -1, matrix.Repeat(s.origin, src.Rows))
	simd.Hadamard(dst, dst, matrix.Repeat(s.inverse, src.Rows))
}
