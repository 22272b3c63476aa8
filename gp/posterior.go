package gp

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"gptui/gp/internal/linalg"
	"gptui/gp/matrix"
)

// Posterior is a Gaussian process that has seen data. Any number of goroutines may call its methods at once, while
// none adds or drops a row. Each method panics if it is given the wrong number of inputs.
type Posterior interface {
	// Predict returns the distribution at one row of inputs.
	Predict(x []float64) Prediction
	// PredictBatch returns the distribution at each row of x.
	PredictBatch(x matrix.Reader) []Prediction
	// Joint returns the distribution of the function at all the rows of x together, from which samples can be drawn.
	Joint(x matrix.Reader) Joint
}

var _ = []Posterior{(*Exact)(nil), (*LOVE)(nil), (*Sparse)(nil), Regressors{}, Variational{}, (*SKI)(nil), (*EnKF)(nil), (*Hybrid)(nil)}

// Prediction is the normal distribution that a posterior gives at one input.
type Prediction struct {
	Mean   float64
	Latent float64 // variance of the function
	Noisy  float64 // variance of a new observation: Latent plus the noise
	Prior  float64 // variance of the function before any data; Latent nears it at unfamiliar inputs
}

// predicted assembles a Prediction. Rounding may have left latent just outside what is possible.
func predicted(mean, latent, prior, noise float64) Prediction {
	latent = max(0, min(latent, prior))
	return Prediction{Mean: mean, Latent: latent, Noisy: latent + noise, Prior: prior}
}

// predictEach is PredictBatch for a posterior that gains nothing from seeing the rows together.
func predictEach(p Posterior, x matrix.Reader) []Prediction {
	rows := matrix.From(x)
	predictions := make([]Prediction, rows.Rows)
	for i := range predictions {
		predictions[i] = p.Predict(rows.Row(i))
	}
	return predictions
}

// Joint is the normal distribution of the function at several inputs.
type Joint struct {
	Mean   []float64
	Latent *mat.SymDense // the covariance of the function
	Noise  float64       // the variance that a new observation adds, independently at each input
}

// newJoint takes over the mean, and copies the covariance.
func newJoint(mean []float64, covariance matrix.Dense, noise float64) Joint {
	j := Joint{Mean: mean, Latent: new(mat.SymDense), Noise: noise}
	if len(mean) == 0 {
		return j
	}
	j.Latent = mat.NewSymDense(len(mean), covariance.Clone().Data)
	for i := range mean {
		j.Latent.SetSym(i, i, max(0, j.Latent.At(i, i)))
	}
	return j
}

// Sample returns count draws of the function, one in each row and without the noise, in O(n³ + count n²) for n inputs.
func (j Joint) Sample(count int, source rand.Source) (*mat.Dense, error) {
	n := len(j.Mean)
	if count < 1 || n == 0 {
		return nil, fmt.Errorf("gp: sampling needs a positive number of draws and of inputs, not %d and %d", count, n)
	}
	// The covariance of close inputs is singular. A millionth of the noise mends that unseen.
	var r matrix.Dense
	if _, err := factor(&r, matrix.From(j.Latent), minJitter*j.Noise, 0); err != nil {
		return nil, err
	}
	for i := range n {
		clear(r.Row(i)[:i])
	}
	random := rand.New(source)
	white, draws := matrix.New(count, n), matrix.New(count, n)
	for i := range white.Data {
		white.Data[i] = random.NormFloat64()
	}
	draws.Copy(matrix.Repeat(j.Mean, count))
	linalg.Mul(draws, 1, white, r, 1, linalg.UpperB)
	return mat.NewDense(count, n, draws.Data), nil
}

// addGram adds alpha a aᵀ to c.
func addGram(c matrix.Dense, alpha float64, a matrix.Dense) {
	turned := matrix.New(a.Cols, a.Rows)
	linalg.Transpose(turned, a)
	linalg.Mul(c, alpha, a, turned, 1, linalg.Plain)
}

// mustHaveWidth panics on a prediction at the wrong number of inputs, which is the caller's bug.
func mustHaveWidth(got, want int) {
	if got != want {
		panic(fmt.Sprintf("gp: prediction at %d inputs from a posterior over %d", got, want))
	}
}
