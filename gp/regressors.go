package gp

import (
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Regressors is the subset-of-regressors view of a sparse posterior: the same mean, without the variance that the
// inducing points leave unexplained. Far from them its variance falls to zero where it should rise to the prior's.
type Regressors struct{ *Sparse }

// Predict returns the distribution at x. It panics if x is not as long as a row.
func (r Regressors) Predict(x []float64) Prediction {
	w := r.acquire()
	defer r.release(w)
	r.fill(w, r.row(x))
	f := w.uncertain.Row(0)
	return predicted(w.mean[0], simd.Dot(f, f), w.prior[0], r.noise)
}

// PredictBatch returns the distribution at each row of x.
func (r Regressors) PredictBatch(x matrix.Reader) []Prediction { return predictEach(r, x) }

// Joint returns the distribution of the function at all the rows of x together.
func (r Regressors) Joint(x matrix.Reader) Joint {
	w, rows := r.projectAll(x)
	covariance := matrix.New(rows.Rows, rows.Rows)
	addGram(covariance, 1, w.uncertain)
	return newJoint(w.mean, covariance, r.noise)
}
