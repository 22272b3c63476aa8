package kernel

import (
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// RationalQuadratic returns variance × (1 + r²/2α)^-α on the given inputs: RBF kernels mixed over
// many length scales. It nears the RBF as α grows.
func RationalQuadratic(inputs ...int) Kernel {
	a := newARD("rq", inputs)
	a.params = append(a.params, Param{Name: "rq.alpha", Role: Shape, Input: NoInput})
	return &rational{a}
}

type rational struct{ ard }

func (r *rational) Clone() Kernel { return &rational{r.clone()} }

func (r *rational) NewBlock() Block {
	return &rationalBlock{radialBlock: radialBlock{scaled: scaled{ard: &r.ard}}}
}

func (r *rational) Start(x matrix.Dense, y []float64, variance float64) {
	r.ard.Start(x, y, variance)
	r.params[len(r.params)-1].Suggest(1, LogNormal(1, lengthSpread))
}

type rationalBlock struct {
	radialBlock
	alpha   float64
	byAlpha matrix.Dense // ∂k/∂log α
}

func (b *rationalBlock) Bind(z matrix.Dense) {
	b.radialBlock.Bind(z)
	b.alpha = b.params[len(b.params)-1].Value()
}

func (b *rationalBlock) Fill(x matrix.Dense) matrix.Dense {
	b.distances(x)
	linalg.Resize(&b.byAlpha, b.k.Rows, b.k.Cols)
	simd.Rational(b.k, b.slope, b.byAlpha, b.variance, b.alpha)
	return b.k
}

func (b *rationalBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	b.radialBlock.Backward(dk, grad, dx, dz)
	for i := range dk.Rows {
		grad[len(b.params)-1] += simd.Dot(dk.Row(i), b.byAlpha.Row(i))
	}
}
