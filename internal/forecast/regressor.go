package forecast

import (
	"context"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// regressor is a method of learning one number from scaled inputs. It holds no state, and
// gives the same result for the same arguments: a learner restores a posterior by making it again.
type regressor interface {
	// search finds parameters. Earlier holds the last ones, or nil if the inputs have changed since.
	search(ctx context.Context, d dataset, earlier []byte) (found, error)
	// condition returns the posterior of d's rows under parameters from a search.
	condition(d dataset, parameters []byte) (posterior, error)
}

// posterior is what a regressor knows of a sliding window of rows. Predict must not change it.
type posterior interface {
	Predict(x []float64) gp.Prediction
	Add(x []float64, y float64) error
	DropOldest() error
}

// dataset is a window of rows, oldest first.
type dataset struct {
	x      matrix.Dense
	y      []float64
	inputs []input
}

// latest returns at most the last n rows.
func (d dataset) latest(n int) dataset {
	from := max(0, len(d.y)-n)
	return dataset{d.x.Slice(from, len(d.y)), d.y[from:], d.inputs}
}

// found is the result of a regressor's search.
type found struct {
	parameters      []byte
	evaluations     int
	hyperparameters []Named
	relevance       []float64 // by input, on any scale
}

// foundModel describes a fitted GP.
func foundModel(m *gp.Model, d dataset, evaluations int) (found, error) {
	f := found{evaluations: evaluations, relevance: kernel.Relevance(m.Kernel, len(d.inputs))}
	for _, p := range m.Params() {
		if p.Role != kernel.Length || p.Input == kernel.NoInput {
			f.hyperparameters = append(f.hyperparameters, Named{p.Name, p.Value()})
		}
	}
	var err error
	f.parameters, err = m.MarshalBinary()
	return f, err
}

// startModel returns the model that earlier holds, or else a new one with kernel k.
func startModel(k kernel.Kernel, d dataset, earlier []byte) (*gp.Model, error) {
	if earlier != nil {
		return gp.RestoreModel(k, earlier)
	}
	return gp.NewModel(k, d.x, d.y)
}

// novelty is the latent variance over its prior.
func novelty(p gp.Prediction) float64 {
	if p.Prior <= 0 {
		return 0
	}
	return min(p.Latent/p.Prior, 1)
}
