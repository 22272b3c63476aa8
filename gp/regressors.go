package gp

import "gptui/gp/internal/simd"

// Regressors is the subset-of-regressors view of a sparse posterior: the same mean, without the variance that the
// inducing points leave unexplained. Far from them its variance falls to zero where it should rise to the prior's.
type Regressors struct{ *Sparse }

// Predict returns the distribution at x. It panics if x is not as long as a row.
func (r Regressors) Predict(x []float64) Prediction {
	p := r.Sparse.Predict(x)
	return predicted(p.Mean, simd.Dot(r.f, r.f), p.Prior, r.noise)
}
