package kernel

import (
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Linear returns variance × Σ xⱼx'ⱼ/ℓⱼ² on the given inputs: Bayesian linear regression through the origin.
func Linear(inputs ...int) Kernel { return &linear{newARD("linear", inputs)} }

type linear struct{ ard }

func (l *linear) Clone() Kernel   { return &linear{l.clone()} }
func (l *linear) NewBlock() Block { return &linearBlock{scaled: scaled{ard: &l.ard}} }

// Start gives every input an equal share of the variance.
func (l *linear) Start(x matrix.Dense, _ []float64, variance float64) {
	suggestVariance(&l.params[0], variance)
	for j, input := range l.inputs {
		var squares float64
		for i := range x.Rows {
			squares += x.At(i, input) * x.At(i, input)
		}
		length := 1.0
		if squares > 0 {
			length = math.Sqrt(squares / float64(x.Rows) * float64(len(l.inputs)))
		}
		l.params[1+j].Suggest(length, LogNormal(length, lengthSpread))
	}
}

type linearBlock struct {
	scaled
	k matrix.Dense
}

func (b *linearBlock) Bind(z matrix.Dense) { b.bind(z, false) }

func (b *linearBlock) Fill(x matrix.Dense) matrix.Dense {
	linalg.Resize(&b.k, x.Rows, b.z.Rows)
	linalg.Mul(b.k, b.variance, b.load(x), b.zT, 0, linalg.Plain)
	return b.k
}

func (b *linearBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	b.project(dk, dx)
	for j, input := range b.inputs {
		share := b.variance * simd.Dot(b.xw.Row(j), b.zT.Row(j))
		grad[0] += share
		grad[1+j] -= 2 * share
		scale := b.variance * b.inverse[j]
		addToColumn(dz, input, scale, b.xw.Row(j))
		for i := range dx.Rows {
			dx.Row(i)[input] += scale * b.wz.At(i, j)
		}
	}
}

func (b *linearBlock) Diag(dst []float64, x matrix.Dense) {
	for i := range x.Rows {
		row, sum := x.Row(i), 0.0
		for j, input := range b.inputs {
			v := row[input] * b.inverse[j]
			sum += v * v
		}
		dst[i] = b.variance * sum
	}
}

func (b *linearBlock) DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense) {
	for i := range x.Rows {
		row := x.Row(i)
		for j, input := range b.inputs {
			half := dd[i] * b.variance * b.inverse[j] * b.inverse[j] * row[input]
			grad[0] += half * row[input]
			grad[1+j] -= 2 * half * row[input]
			if dx.Rows > 0 {
				dx.Row(i)[input] += 2 * half
			}
		}
	}
}
