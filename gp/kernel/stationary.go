package kernel

import (
	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// RBF returns variance × exp(-r²/2) on the given inputs, for very smooth functions.
func RBF(inputs ...int) Kernel { return &stationary{newARD("rbf", inputs), simd.RBF} }

// Matern12 returns variance × exp(-r) on the given inputs, for functions as rough as a random walk.
func Matern12(inputs ...int) Kernel { return &stationary{newARD("matern12", inputs), simd.Matern12} }

// Matern32 returns variance × (1 + √3 r) exp(-√3 r) on the given inputs, for functions with one derivative.
func Matern32(inputs ...int) Kernel { return &stationary{newARD("matern32", inputs), simd.Matern32} }

// Matern52 returns variance × (1 + √5 r + 5r²/3) exp(-√5 r) on the given inputs, for functions with two derivatives.
func Matern52(inputs ...int) Kernel { return &stationary{newARD("matern52", inputs), simd.Matern52} }

// Constant returns the kernel of an unknown offset: its variance, whatever the inputs.
func Constant() Kernel { return &stationary{newARD(constantName, nil), simd.RBF} }

const constantName = "constant"

type stationary struct {
	ard
	shape simd.Shape
}

func (s *stationary) Clone() Kernel { return &stationary{s.clone(), s.shape} }

func (s *stationary) NewBlock() Block {
	return &stationaryBlock{radialBlock{scaled: scaled{ard: &s.ard}}, s.shape}
}

type stationaryBlock struct {
	radialBlock
	shape simd.Shape
}

func (b *stationaryBlock) Fill(x matrix.Dense) matrix.Dense {
	b.distances(x)
	simd.Radial(b.shape, b.k, b.slope, b.variance)
	return b.k
}

// radialBlock does everything for a function of distance but apply that function.
type radialBlock struct {
	scaled
	level
	k, slope matrix.Dense // the covariances and their derivatives by r²
	rowSums  []float64
	pull     []float64
}

func (b *radialBlock) Bind(z matrix.Dense) {
	b.bind(z)
	b.height = b.variance
}

// distances leaves r² in k.
func (b *radialBlock) distances(x matrix.Dense) {
	linalg.Resize(&b.k, x.Rows, b.z.Rows)
	linalg.Resize(&b.slope, x.Rows, b.z.Rows)
	simd.Distances(b.k, b.load(x), b.zT)
}

// Backward uses W = dk∘slope = ∂L/∂r². The gradient of scaled row zⱼ is 2 Σᵢ Wᵢⱼ (zⱼ - xᵢ) and that of a log
// length is -2 Σᵢⱼ Wᵢⱼ (xᵢ - zⱼ)²; both expand into xᵀW and the sums of the rows and columns of W.
func (b *radialBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	linalg.Grow(&b.rowSums, dk.Rows)
	grad[0] += simd.Weigh(b.slope, dk, b.k, b.rowSums)
	b.project(b.slope, dx)
	d := len(b.inputs)
	linalg.Grow(&b.pull, max(d, dk.Cols))
	for j, input := range b.inputs {
		z, xw, pull := b.zT.Row(j), b.xw.Row(j), b.pull[:dk.Cols]
		simd.Hadamard(matrix.RowVector(pull), matrix.RowVector(z), b.xw.Slice(d, d+1))
		simd.Axpy(pull, -1, xw)
		grad[1+j] -= 2 * (simd.Dot(z, pull) - simd.Dot(z, xw))
		addToColumn(dz, input, 2*b.inverse[j], pull)
	}
	for i := range dx.Rows {
		x, wz, out := b.x.Row(i), b.wz.Row(i), dx.Row(i)
		for j, input := range b.inputs {
			out[input] += 2 * b.inverse[j] * (b.rowSums[i]*x[j] - wz[j])
		}
	}
	x := b.x.View(0, 0, dk.Rows, d)
	simd.Hadamard(x, x, x)
	linalg.VecMul(b.pull[:d], b.rowSums, x, linalg.Plain)
	simd.Axpy(grad[1:1+d], -2, b.pull[:d])
}

// level is the diagonal of a stationary kernel: its variance, which is its first hyperparameter.
type level struct{ height float64 }

func (l level) Diag(dst []float64, x matrix.Dense) {
	for i := range x.Rows {
		dst[i] = l.height
	}
}

func (l level) DiagBackward(dd []float64, x matrix.Dense, grad []float64, _ matrix.Dense) {
	var sum float64
	for _, d := range dd[:x.Rows] {
		sum += d
	}
	grad[0] += sum * l.height
}

// addToColumn adds scale × v to a column of m, unless m is empty.
func addToColumn(m matrix.Dense, column int, scale float64, v []float64) {
	for i, value := range v[:m.Rows] {
		m.Data[i*m.Stride+column] += scale * value
	}
}
