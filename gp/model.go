package gp

import (
	"errors"
	"fmt"
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Model is a Gaussian process before it has seen data: zero mean, a kernel and Gaussian noise.
// A fit changes it in place, starting from the values that it holds, so a second fit is a warm start.
type Model struct {
	Kernel kernel.Kernel
	// Noise is the variance of an observation about the latent function.
	Noise kernel.Param
	// Inducing has a row for each inducing point of the sparse methods. See ChooseInducing.
	Inducing matrix.Dense
}

// ErrSingular means that a covariance matrix could not be factored, even with jitter.
var ErrSingular = errors.New("gp: the covariance matrix is singular: standardise the inputs and the target, or allow more noise")

// NewModel returns a model with a copy of k, whose starting values and priors suit the data, and whose equal terms start apart.
// Values, priors and Fixed flags already set on k are kept.
func NewModel(k kernel.Kernel, x matrix.Dense, y []float64) (*Model, error) {
	const noiseShare, noiseSpread = 0.25, 1.5
	m := blankModel(k)
	if err := m.check(x, y); err != nil {
		return nil, err
	}
	variance := meanSquare(y)
	kernel.Separate(m.Kernel, x, y)
	m.Kernel.Start(x, y, variance)
	m.Noise.Suggest(noiseShare*variance, kernel.LogNormal(noiseShare*variance, noiseSpread))
	return m, nil
}

func blankModel(k kernel.Kernel) *Model {
	return &Model{Kernel: k.Clone(), Noise: kernel.Param{Name: "noise", Role: kernel.Variance, Input: kernel.NoInput}}
}

// Clone returns a copy that shares nothing with m.
func (m *Model) Clone() *Model {
	return &Model{Kernel: m.Kernel.Clone(), Noise: m.Noise, Inducing: m.Inducing.Clone()}
}

// Params returns the hyperparameters of the kernel, then the noise. Changing one changes the model.
func (m *Model) Params() []*kernel.Param { return append(m.Kernel.Params(), &m.Noise) }

// Values returns the Raw value of each of Params.
func (m *Model) Values() []float64 {
	params := m.Params()
	values := make([]float64, len(params))
	for i, p := range params {
		values[i] = p.Raw
	}
	return values
}

// SetValues puts back what Values returned for a model with the same kind of kernel.
func (m *Model) SetValues(values []float64) error {
	params := m.Params()
	if len(values) != len(params) || !finite(values) {
		return fmt.Errorf("gp: kernel %v and the noise need %d finite values, got %d", m.Kernel, len(params), len(values))
	}
	for i, p := range params {
		p.Raw = values[i]
	}
	return nil
}

// check refuses data that the model cannot be fitted to.
func (m *Model) check(x matrix.Dense, y []float64) error {
	if x.Rows == 0 {
		return errors.New("gp: there are no rows to fit")
	}
	return m.checkRows(x, y)
}

// checkRows is check for callers that can do with no rows.
func (m *Model) checkRows(x matrix.Dense, y []float64) error {
	if err := kernel.Check(m.Kernel); err != nil {
		return err
	}
	if x.Rows != len(y) {
		return fmt.Errorf("gp: %d rows of inputs but %d targets", x.Rows, len(y))
	}
	if width := max(1, m.Kernel.Width()); x.Cols < width {
		return fmt.Errorf("gp: kernel %v needs %d inputs, but the rows have %d", m.Kernel, width, x.Cols)
	}
	if x.Rows > 0 && (x.Stride < x.Cols || len(x.Data) < (x.Rows-1)*x.Stride+x.Cols) {
		return errors.New("gp: the matrix of inputs has too small a stride or too little data: build it with matrix.Of")
	}
	if x.Stride == x.Cols && finite(x.Data[:x.Rows*x.Cols]) && finite(y) {
		return nil // one pass is much quicker than one for each row
	}
	for i, target := range y {
		if !finite(x.Row(i)) || !finite([]float64{target}) {
			return fmt.Errorf("gp: row %d holds a value that is missing, infinite or too large to square", i+1)
		}
	}
	return nil
}

// finite reports whether the sum of the squares of v is a number.
func finite(v []float64) bool { return simd.Dot(v, v) <= math.MaxFloat64 }

// meanSquare is the variance of y about the model's mean of zero, or 1 if that is zero.
func meanSquare(y []float64) float64 {
	if squares := simd.Dot(y, y); squares > 0 {
		return squares / float64(len(y))
	}
	return 1
}

// Jitter is added to the diagonal of a covariance matrix, as a share of that diagonal's mean.
const minJitter, maxJitter = 1e-6, 1e-2

// factor sets r to the Cholesky factor of k + (noise + jitter × the mean of k's diagonal) I, given the upper
// triangle of k. It raises the jitter, from the one given, until that works, and returns the one used.
func factor(r *matrix.Dense, k matrix.Dense, noise, jitter float64) (float64, error) {
	linalg.Resize(r, k.Rows, k.Cols)
	scale := jitterScale(k)
	for ; jitter < 2*maxJitter; jitter = max(minJitter, 10*jitter) {
		if linalg.Cholesky(*r, k, noise+jitter*scale) {
			return jitter, nil
		}
	}
	return 0, ErrSingular
}

// jitterScale is the mean of k's diagonal, kept above zero for a kernel that vanishes on every row.
func jitterScale(k matrix.Dense) float64 {
	return max(linalg.Trace(k)/float64(max(1, k.Rows)), 1e-100)
}

// Arithmetic names the instructions that this process computes with: "avx512", "avx2", "neon" or "portable".
// Results repeat bit for bit under one of them on one architecture, and differ by rounding between them.
func Arithmetic() string { return simd.Level() }
