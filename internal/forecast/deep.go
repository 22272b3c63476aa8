package forecast

import (
	"context"
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/gp/kernel"
	"gptui/journal/record"
)

var deepModel = model{
	own:       record.Model{Name: "deep", Kernel: "matern32", Window: 500, RefitEvery: 250},
	maxWindow: 1000,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		// The kernel setting is over the network's two features.
		inner, err := deepPriors.kernel(s.Kernel, dataset{inputs: kernel.DeepInputs()})
		method := deep{exact{func(d dataset) (kernel.Kernel, error) { return kernel.Deep(inner, d.varied()...), nil }}}
		l := newLearner(task{name: "scale", inputs: features.ScaleNames(), method: method, centred: true}, s)
		return newTwoGP(s, interval, rowSizer{l}), err
	},
}

// deepPriors pin the length scales, so that the priors on the weights restrain the network.
var deepPriors = priors{variance: 0.3, varianceSpread: 1, length: math.Sqrt2, lengthSpread: 0.2}

// deep is the exact GP with a deep kernel.
type deep struct{ exact }

// search always starts cold, since a unit that the priors have shrunk to nothing never recovers.
func (e deep) search(ctx context.Context, d dataset, _ []byte) (found, error) {
	const maxEvaluations = 50
	return e.fit(ctx, d, nil, maxEvaluations)
}

// varied returns the inputs that are not all zeros.
func (d dataset) varied() (inputs []int) {
	for i, input := range d.inputs {
		if !input.NamedOnly {
			inputs = append(inputs, i)
		}
	}
	return inputs
}
