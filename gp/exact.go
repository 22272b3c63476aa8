package gp

import (
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Exact is the posterior of the exact GP over a window of rows that can slide.
// Predict, Add and DropOldest cost O(n²).
type Exact struct {
	window
	*predictor
	model *Model
	ridge float64 // on the diagonal: the noise and any jitter

	// The factor of K + ridge I lies in store from (corner, corner). It creeps down the diagonal as rows come and go.
	store  matrix.Dense
	corner int
	beta   []float64 // r⁻ᵀy
}

// NewExact conditions a copy of the model on a copy of the data, in O(n³). It searches for nothing. x may have no rows.
func NewExact(m *Model, x matrix.Dense, y []float64) (*Exact, error) {
	if err := checkExactRows(x.Rows); err != nil {
		return nil, err
	}
	if err := m.checkRows(x, y); err != nil {
		return nil, err
	}
	e := blankExact(m.Clone(), newWindow(x, y))
	f := newMarginal(e.model, x, y, false)
	if _, err := f.forward(); err != nil {
		return nil, err
	}
	e.store, e.beta, e.ridge = f.r, f.alpha, e.noise+f.jitter*jitterScale(f.k)
	return e, nil
}

func blankExact(m *Model, w window) *Exact {
	e := &Exact{window: w, model: m}
	e.predictor = newPredictor(m, e.inputs(), e.project)
	return e
}

// Model returns a copy of the model, from which a later fit can start.
func (e *Exact) Model() *Model { return e.model.Clone() }

// r returns the Cholesky factor, whose lower triangle is arbitrary.
func (e *Exact) r() matrix.Dense { return e.store.View(e.corner, e.corner, e.Len(), e.Len()) }

// project solves for r⁻ᵀk, whose product with beta is the mean.
func (e *Exact) project(w *workspace, k matrix.Dense) {
	linalg.Resize(&w.explained, k.Rows, k.Cols)
	if k.Rows == 1 {
		w.explained.Copy(k)
		linalg.SolveVecT(e.r(), w.explained.Row(0))
	} else {
		linalg.Resize(&w.turned, k.Cols, k.Rows)
		linalg.Transpose(w.turned, k)
		linalg.SolveT(e.r(), w.turned)
		linalg.Transpose(w.explained, w.turned)
	}
	simd.MatVec(w.mean, w.explained, e.beta)
}

// Add conditions on one more row, by giving the factor one more column. On an error nothing changes.
func (e *Exact) Add(x []float64, y float64) error {
	n := e.Len()
	if err := checkExactRows(n + 1); err != nil {
		return err
	}
	if err := e.admit(x, y); err != nil {
		return err
	}
	w := e.acquire()
	defer e.release(w)
	e.fill(w, matrix.RowVector(x))
	p := e.prediction(w, 0)
	pivot := math.Sqrt(p.Latent + e.ridge)
	innovation := (y - p.Mean) / pivot
	if !finite([]float64{pivot, innovation}) {
		return ErrSingular
	}
	e.makeRoom()
	e.push(x, y)
	e.setSupport(e.inputs())
	r := e.r()
	for i, v := range w.explained.Row(0) {
		r.Set(i, n, v)
	}
	r.Set(n, n, pivot)
	e.beta = append(e.beta, innovation)
	return nil
}

// makeRoom moves the factor back to the start of the store, or to a larger one, if it has reached the end.
func (e *Exact) makeRoom() {
	n, old := e.Len(), e.r()
	if e.corner+n < e.store.Rows {
		return
	}
	if e.corner <= n/16 {
		size := n + n/8 + 8
		e.store = matrix.Dense{}
		linalg.Resize(&e.store, size, size)
	}
	e.corner = 0
	for i := range n {
		copy(e.store.Row(i)[i:n], old.Row(i)[i:])
	}
}

// DropOldest forgets the oldest row. Givens rotations fold the factor's first row into the others,
// which only ever adds to them, so it is stable. It fails only if there is no row.
func (e *Exact) DropOldest() error {
	if e.Len() == 0 {
		return errEmpty
	}
	r := e.r()
	first, target := r.Row(0), e.beta[0]
	for i := 1; i < r.Rows; i++ {
		row := r.Row(i)
		length := math.Sqrt(row[i]*row[i] + first[i]*first[i])
		c, s := row[i]/length, first[i]/length
		row[i] = length
		simd.Rotate(row[i+1:], first[i+1:], c, s)
		e.beta[i-1], target = c*e.beta[i]+s*target, c*target-s*e.beta[i]
	}
	e.beta = e.beta[:r.Rows-1]
	e.first++
	e.corner++
	e.setSupport(e.inputs())
	return nil
}
