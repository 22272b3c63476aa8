package gp

import (
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Sparse is the posterior of the sparse variational GP, with the optimal q(u), over a window of rows that can slide.
// Predict, Add and DropOldest cost O(m²) for m inducing points and do not allocate.
//
// With k = k(Z,x) and Σ = Kuu + Kuf Kfu/noise, the mean at x is k·weights and the variance is
// k(x,x) - kᵀKuu⁻¹k + kᵀΣ⁻¹k. A row changes a square root of Σ⁻¹ by a rank-one term (Potter's method),
// which keeps variances positive and, unlike a Cholesky update, has no chain of dependent divisions.
type Sparse struct {
	window
	*predictor
	model *Model

	u       matrix.Dense // upper triangular; u uᵀ = Kuu⁻¹
	t       matrix.Dense // t tᵀ = Σ⁻¹
	weights []float64

	f, g []float64 // scratch
}

// NewSparse conditions a copy of the model, which needs inducing points, on a copy of the data, in O(nm²).
// It searches for nothing. x may have no rows.
func NewSparse(m *Model, x matrix.Dense, y []float64) (*Sparse, error) {
	if err := m.checkRows(x, y); err != nil {
		return nil, err
	}
	if err := m.checkInducing(x.Cols); err != nil {
		return nil, err
	}
	s := blankSparse(m.Clone(), newWindow(x, y))
	if err := s.rebuild(); err != nil {
		return nil, err
	}
	return s, nil
}

func blankSparse(m *Model, w window) *Sparse {
	size := m.Inducing.Rows
	s := &Sparse{
		window: w, model: m,
		weights: make([]float64, size), f: make([]float64, size), g: make([]float64, size),
	}
	linalg.Resize(&s.u, size, size)
	linalg.Resize(&s.t, size, size)
	s.predictor = newPredictor(m, m.Inducing, s.project)
	return s
}

// rebuild computes the posterior afresh from the window. On an error it changes nothing.
func (s *Sparse) rebuild() error {
	c := newCollapsed(s.model, s.inputs(), s.targets(), false)
	if loss, err := c.forward(); err != nil || !finite([]float64{loss}) {
		return ErrSingular
	}
	s.adopt(c)
	return nil
}

// adopt takes the posterior that c has solved for.
func (s *Sparse) adopt(c *collapsed) {
	s.u.Copy(c.u)
	linalg.Transpose(c.h, c.vb)
	linalg.Mul(s.t, 1, c.u, c.h, 0, linalg.UpperB)
	copy(s.weights, c.weights)
}

// Model returns a copy of the model, from which a later fit can start.
func (s *Sparse) Model() *Model { return s.model.Clone() }

func (s *Sparse) project(w *workspace, k matrix.Dense) {
	simd.MatVec(w.mean, k, s.weights)
	linalg.Resize(&w.explained, k.Rows, k.Cols)
	linalg.Resize(&w.uncertain, k.Rows, k.Cols)
	linalg.Mul(w.explained, 1, k, s.u, 0, linalg.UpperB)
	linalg.Mul(w.uncertain, 1, k, s.t, 0, linalg.Plain)
}

// Add conditions on one more row. On an error nothing changes.
func (s *Sparse) Add(x []float64, y float64) error {
	if err := s.admit(x, y); err != nil {
		return err
	}
	if !s.update(x, y, s.noise) {
		return ErrSingular
	}
	s.push(x, y)
	return nil
}

// DropOldest forgets the oldest row. Where rounding would spoil that, it rebuilds the posterior from
// the other rows in O(nm²). On an error nothing changes.
func (s *Sparse) DropOldest() error {
	if s.Len() == 0 {
		return errEmpty
	}
	x, y := s.inputs().Row(0), s.targets()[0]
	s.first++
	if s.update(x, y, -s.noise) {
		return nil
	}
	err := s.rebuild()
	if err != nil {
		s.first--
	}
	return err
}

// update observes a row with the given noise; the negative of that noise takes the observation back.
// It reports false, and changes nothing, if the row alone holds up so much of the posterior that too few digits would remain.
func (s *Sparse) update(x []float64, y, noise float64) bool {
	const minRemainder = 1e-4
	w := s.acquire()
	defer s.release(w)
	k := w.block.Fill(matrix.RowVector(x)).Row(0)
	linalg.VecMul(s.f, k, s.t, linalg.Plain)
	ratio := 1 + simd.Dot(s.f, s.f)/noise
	if !(ratio > minRemainder && ratio <= math.MaxFloat64) {
		return false
	}
	simd.MatVec(s.g, s.t, s.f)
	simd.Axpy(s.weights, (y-simd.Dot(k, s.weights))/(noise*ratio), s.g)
	linalg.AddOuter(s.t, -1/(noise*(ratio+math.Sqrt(ratio))), s.g, s.f)
	return true
}
