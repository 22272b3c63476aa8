package kernel

import (
	"errors"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Sum returns the kernel of a sum of independent functions. It holds copies of its terms.
func Sum(first Kernel, rest ...Kernel) Kernel {
	if len(rest) == 0 {
		return first.Clone()
	}
	return &sum{pair{first.Clone(), Sum(rest[0], rest[1:]...)}, len(rest) + 1}
}

// Product returns the kernel under which rows are alike only if every factor finds them so. It holds
// copies of its factors. One variance is enough for a product, so the first of each later factor is Fixed.
func Product(first Kernel, rest ...Kernel) Kernel {
	if len(rest) == 0 {
		return first.Clone()
	}
	right := Product(rest[0], rest[1:]...)
	for _, p := range right.Params() {
		if p.Role == Variance {
			p.Fixed = true
			break
		}
	}
	return &product{pair{first.Clone(), right}}
}

type pair struct{ left, right Kernel }

func (p pair) Params() []*Param { return append(p.left.Params(), p.right.Params()...) }
func (p pair) Width() int       { return max(p.left.Width(), p.right.Width()) }
func (p pair) clone() pair      { return pair{p.left.Clone(), p.right.Clone()} }

func (p pair) check() error { return errors.Join(Check(p.left), Check(p.right)) }

func (p pair) blocks() pairBlock {
	return pairBlock{left: p.left.NewBlock(), right: p.right.NewBlock(), split: len(p.left.Params())}
}

type pairBlock struct {
	left, right Block
	split       int // where the gradients of the right begin
	k           matrix.Dense
	diag        []float64
}

func (b *pairBlock) Bind(z matrix.Dense) {
	b.left.Bind(z)
	b.right.Bind(z)
}

// diagOf returns the diagonal of one side in the block's scratch memory.
func (b *pairBlock) diagOf(side Block, x matrix.Dense) []float64 {
	linalg.Grow(&b.diag, x.Rows)
	side.Diag(b.diag, x)
	return b.diag
}

type sum struct {
	pair
	terms int // left and those in right
}

func (s *sum) Clone() Kernel   { return &sum{s.clone(), s.terms} }
func (s *sum) NewBlock() Block { return &sumBlock{s.blocks()} }
func (s *sum) String() string  { return "(" + s.left.String() + " + " + s.right.String() + ")" }

func (s *sum) Start(x matrix.Dense, y []float64, variance float64) {
	share := variance / float64(s.terms)
	s.left.Start(x, y, share)
	s.right.Start(x, y, variance-share)
}

type sumBlock struct{ pairBlock }

func (b *sumBlock) Fill(x matrix.Dense) matrix.Dense {
	left, right := b.left.Fill(x), b.right.Fill(x)
	linalg.Resize(&b.k, left.Rows, left.Cols)
	simd.Combine(b.k, 1, left, 1, right)
	return b.k
}

func (b *sumBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	b.left.Backward(dk, grad[:b.split], dx, dz)
	b.right.Backward(dk, grad[b.split:], dx, dz)
}

func (b *sumBlock) Diag(dst []float64, x matrix.Dense) {
	b.left.Diag(dst, x)
	for i, v := range b.diagOf(b.right, x) {
		dst[i] += v
	}
}

func (b *sumBlock) DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense) {
	b.left.DiagBackward(dd, x, grad[:b.split], dx)
	b.right.DiagBackward(dd, x, grad[b.split:], dx)
}

type product struct{ pair }

func (p *product) Clone() Kernel   { return &product{p.clone()} }
func (p *product) NewBlock() Block { return &productBlock{pairBlock: p.blocks()} }
func (p *product) String() string  { return p.left.String() + " * " + p.right.String() }

func (p *product) Start(x matrix.Dense, y []float64, variance float64) {
	p.left.Start(x, y, variance)
	p.right.Start(x, y, 1)
}

type productBlock struct {
	pairBlock
	leftK, rightK matrix.Dense // owned by the factors
	dLeft         matrix.Dense
}

func (b *productBlock) Fill(x matrix.Dense) matrix.Dense {
	b.leftK, b.rightK = b.left.Fill(x), b.right.Fill(x)
	linalg.Resize(&b.k, b.leftK.Rows, b.leftK.Cols)
	simd.Hadamard(b.k, b.leftK, b.rightK)
	return b.k
}

func (b *productBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	// Both are formed first, since a factor's Backward may use up its covariances.
	linalg.Resize(&b.dLeft, dk.Rows, dk.Cols)
	dRight := b.k
	simd.Hadamard(b.dLeft, dk, b.rightK)
	simd.Hadamard(dRight, dk, b.leftK)
	b.left.Backward(b.dLeft, grad[:b.split], dx, dz)
	b.right.Backward(dRight, grad[b.split:], dx, dz)
}

func (b *productBlock) Diag(dst []float64, x matrix.Dense) {
	b.left.Diag(dst, x)
	for i, v := range b.diagOf(b.right, x) {
		dst[i] *= v
	}
}

func (b *productBlock) DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense) {
	times := func(other Block) []float64 {
		d := b.diagOf(other, x)
		for i := range d {
			d[i] *= dd[i]
		}
		return d
	}
	b.left.DiagBackward(times(b.right), x, grad[:b.split], dx)
	b.right.DiagBackward(times(b.left), x, grad[b.split:], dx)
}
