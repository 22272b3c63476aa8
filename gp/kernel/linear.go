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
func (l *linear) NewBlock() Block { return &linearBlock{ard: &l.ard} }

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

// linearBlock puts all the scaling on z, so that the many rows of x are used where they lie.
type linearBlock struct {
	*ard
	sides
	weights           []float64    // variance/ℓ², by which z is multiplied
	k, spare, squares matrix.Dense // spare holds the chosen inputs of x, unless they are adjacent
	sums              []float64
}

func (b *linearBlock) Bind(z matrix.Dense) {
	b.weights = b.weights[:0]
	for _, length := range b.params[1:] {
		b.weights = append(b.weights, math.Exp(b.params[0].Raw-2*length.Raw))
	}
	linalg.Resize(&b.z, z.Rows, len(b.inputs))
	simd.Hadamard(b.z, b.choose(&b.z, z), matrix.Repeat(b.weights, z.Rows))
	b.turnZ()
}

func (b *linearBlock) Fill(x matrix.Dense) matrix.Dense {
	b.x = b.choose(&b.spare, x)
	linalg.Resize(&b.k, x.Rows, b.z.Rows)
	linalg.Mul(b.k, 1, b.x, b.zT, 0, linalg.Plain)
	return b.k
}

func (b *linearBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	b.project(dk, dx)
	for j, input := range b.inputs {
		share := simd.Dot(b.xw.Row(j), b.zT.Row(j))
		grad[0] += share
		grad[1+j] -= 2 * share
		addToColumn(dz, input, b.weights[j], b.xw.Row(j))
		for i := range dx.Rows {
			dx.Row(i)[input] += b.wz.At(i, j)
		}
	}
}

// square returns the squares of the chosen inputs, unscaled.
func (b *linearBlock) square(x matrix.Dense) matrix.Dense {
	linalg.Resize(&b.squares, x.Rows, len(b.inputs))
	chosen := b.choose(&b.squares, x)
	simd.Hadamard(b.squares, chosen, chosen)
	return b.squares
}

func (b *linearBlock) Diag(dst []float64, x matrix.Dense) {
	simd.MatVec(dst[:x.Rows], b.square(x), b.weights)
}

func (b *linearBlock) DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense) {
	linalg.Grow(&b.sums, len(b.inputs))
	linalg.VecMul(b.sums, dd[:x.Rows], b.square(x), linalg.Plain)
	for j, input := range b.inputs {
		share := b.sums[j] * b.weights[j]
		grad[0] += share
		grad[1+j] -= 2 * share
		for i := range dx.Rows {
			dx.Row(i)[input] += 2 * dd[i] * b.weights[j] * x.At(i, input)
		}
	}
}
