package gp

import (
	"fmt"
	"math"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Regression is what Fit returns: a Posterior in the units of the data, and an account of the search.
type Regression struct {
	// FitResult describes the last search, but Evaluations counts them all. LogLikelihood is in the target's units,
	// and is NaN for an EnKF and an LSTM, which have none. A minibatch fit makes no test of convergence.
	FitResult
	Method Method // never MethodAuto
	Inputs []Scale
	Target Scale
	// Standardised is the method's own posterior, such as an *Exact, over the standardised inputs and target.
	Standardised Posterior

	model *Model
}

// Predict returns the distribution at x. It panics if x is not as long as a row.
func (r *Regression) Predict(x []float64) Prediction {
	return r.restore(r.Standardised.Predict(standardise(matrix.RowVector(x), r.Inputs).Data))
}

// PredictBatch returns the distribution at each row of x.
func (r *Regression) PredictBatch(x matrix.Reader) []Prediction {
	predictions := r.Standardised.PredictBatch(standardise(matrix.From(x), r.Inputs))
	for i, p := range predictions {
		predictions[i] = r.restore(p)
	}
	return predictions
}

// Joint returns the distribution of the function at all the rows of x together.
func (r *Regression) Joint(x matrix.Reader) Joint {
	j, square := r.Standardised.Joint(standardise(matrix.From(x), r.Inputs)), r.Target.unit()*r.Target.unit()
	for i, mean := range j.Mean {
		j.Mean[i] = r.Target.restore(mean)
	}
	if len(j.Mean) > 0 {
		j.Latent.ScaleSym(square, j.Latent)
	}
	j.Noise *= square
	return j
}

func (r *Regression) restore(p Prediction) Prediction {
	square := r.Target.unit() * r.Target.unit()
	return Prediction{Mean: r.Target.restore(p.Mean), Latent: square * p.Latent, Noisy: square * p.Noisy, Prior: square * p.Prior}
}

// Add conditions on one more row, with no new search. LOVE and a minibatch fit cannot.
func (r *Regression) Add(x []float64, y float64) error {
	p, ok := r.Standardised.(interface {
		Add(x []float64, y float64) error
	})
	if !ok {
		return fmt.Errorf("gp: a %s posterior cannot take more rows: fit again", r.Method)
	}
	if err := (&window{width: len(r.Inputs)}).admit(x, y); err != nil {
		return err
	}
	return p.Add(standardise(matrix.RowVector(x), r.Inputs).Data, r.Target.standardise(y))
}

// Params returns a copy of the fitted hyperparameters, then the noise. Lengths and periods are in the inputs' units
// and variances in the target's squared, but for the variance of 1 that a later factor of a product holds.
func (r *Regression) Params() []*kernel.Param {
	params := r.model.Clone().Params()
	r.rescale(params, 1)
	for _, p := range params {
		if p.Role == kernel.Variance && (!p.Fixed || p.Raw != 0) {
			p.Rescale(r.Target.unit() * r.Target.unit())
		}
	}
	return params
}

// rescale multiplies the lengths and periods by a power of their input's unit. The inputs that
// an LSTM adds are in the target's units.
func (r *Regression) rescale(params []*kernel.Param, power float64) {
	for _, p := range params {
		if !p.InInputUnits() {
			continue
		}
		scale := r.Target
		if p.Input < len(r.Inputs) {
			scale = r.Inputs[p.Input]
		}
		p.Rescale(math.Pow(scale.unit(), power))
	}
}

// Relevance returns each input's share of kernel.Relevance, which is zero for a constant one.
// For an LSTM, LSTMInputs follow the others.
func (r *Regression) Relevance() []float64 {
	count := len(r.Inputs)
	if r.Method == MethodLSTM {
		count += len(LSTMInputs())
	}
	shares, total := kernel.Relevance(r.model.Kernel, count), 0.0
	for j := range shares {
		if j < len(r.Inputs) && r.Inputs[j].Deviation == 0 {
			shares[j] = 0
		}
		total += shares[j]
	}
	for j := range shares {
		if total > 0 {
			shares[j] /= total
		}
	}
	return shares
}
