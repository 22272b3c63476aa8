package forecast

import (
	"context"
	"slices"

	"gptui/exchange"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/journal/record"
)

var lstmModel = model{
	own:       record.Model{Name: "lstm-gp", Kernel: svgpModel.own.Kernel, Window: 4000, Inducing: 32, RefitEvery: MaxRefitEvery},
	maxWindow: 10_000, maxInducing: 256,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		return newRowModel(s, interval, lstm{s.Kernel, s.Inducing})
	},
}

// errorPriors expect the network to have left little to explain.
var errorPriors = priors{variance: 0.02, varianceSpread: 1, length: 2, lengthSpread: 1}

// lstm is an LSTM with a sparse GP of its errors. Each search trains a new network, so that no row of the GP's is one that it has seen.
type lstm struct {
	expression string
	inducing   int
}

func (l lstm) kernel(d dataset) (kernel.Kernel, error) {
	d.inputs = slices.Clone(d.inputs)
	for _, name := range gp.LSTMInputs() {
		d.inputs = append(d.inputs, kernel.Input{Name: name})
	}
	return errorPriors.kernel(l.expression, d)
}

func (l lstm) search(ctx context.Context, d dataset, _ []byte) (found, error) {
	const maxSteps = 200
	k, err := l.kernel(d)
	if err != nil {
		return found{}, err
	}
	search := gp.FitOptions{MaxEvaluations: evaluations(nil), FixInducing: true}
	fitted, result, err := gp.FitLSTM(ctx, k, d.x, d.y, gp.LSTMOptions{FitOptions: search, Steps: maxSteps, Inducing: l.inducing})
	if err != nil {
		return found{}, err
	}
	f, err := foundModel(fitted.Errors, d, result.Evaluations)
	if err == nil {
		f.parameters, err = fitted.MarshalBinary()
	}
	return f, err
}

func (l lstm) condition(d dataset, parameters []byte) (posterior, error) {
	k, err := l.kernel(d)
	if err != nil {
		return nil, err
	}
	fitted, err := gp.RestoreLSTM(k, parameters)
	if err != nil {
		return nil, err
	}
	return gp.NewHybrid(fitted, d.x, d.y)
}
