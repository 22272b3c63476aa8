package forecast

import (
	"context"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/journal/record"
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
	inputs []kernel.Input // a NamedOnly one is the clock, or never varied and is all zeros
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
	hyperparameters []record.Named
	relevance       []float64 // by input, on any scale
}

// foundModel describes a fitted GP.
func foundModel(m *gp.Model, d dataset, evaluations int) (found, error) {
	f := found{evaluations: evaluations, relevance: kernel.Relevance(m.Kernel, len(d.inputs))}
	for _, p := range m.Params() {
		if p.Role != kernel.Weight && (p.Role != kernel.Length || p.Input == kernel.NoInput) {
			f.hyperparameters = append(f.hyperparameters, record.Named{Name: p.Name, Value: p.Value()})
		}
	}
	var err error
	f.parameters, err = m.MarshalBinary()
	return f, err
}

// startModel returns a model with kernel k and priors that suit d. It starts from the
// hyperparameters in earlier, if there are any.
func startModel(k kernel.Kernel, d dataset, earlier []byte) (*gp.Model, error) {
	m, err := gp.NewModel(k, d.x, d.y)
	if err != nil || earlier == nil {
		return m, err
	}
	last, err := gp.RestoreModel(k, earlier)
	if err != nil {
		return nil, err
	}
	values := last.Values()
	for i, p := range m.Params() {
		// A fixed one was given in the input's own units, whose scale changes at each fit.
		if !p.Fixed {
			p.Raw = values[i]
		}
	}
	return m, nil
}

// evaluations caps a search. One that starts from earlier parameters has little way to go.
func evaluations(earlier []byte) int {
	if earlier == nil {
		return 30
	}
	return 8
}

// restoreModel reads the parameters of a GP whose kernel is an expression over d's inputs.
func restoreModel(expression string, d dataset, parameters []byte) (*gp.Model, error) {
	k, err := kernel.Parse(expression, d.inputs)
	if err != nil {
		return nil, err
	}
	return gp.RestoreModel(k, parameters)
}

// latentShare is the latent variance over its prior.
func latentShare(p gp.Prediction) float64 {
	if p.Prior <= 0 {
		return 0
	}
	return min(p.Latent/p.Prior, 1)
}
