package forecast

import (
	"context"

	"gptui/exchange"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/journal/record"
)

var exactModel = model{
	own:       record.Model{Name: "exact", Kernel: svgpModel.own.Kernel, Window: 500, RefitEvery: 250},
	maxWindow: 2000,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		return newRowModel(s, interval, exact{func(d dataset) (kernel.Kernel, error) { return scalePriors.kernel(s.Kernel, d) }})
	},
}

// exact is the exact GP, with a kernel over a dataset's inputs.
type exact struct {
	kernel func(dataset) (kernel.Kernel, error)
}

// parsed is the kernel that an expression describes, with the library's own priors.
func parsed(expression string) func(dataset) (kernel.Kernel, error) {
	return func(d dataset) (kernel.Kernel, error) { return kernel.Parse(expression, d.inputs) }
}

func (e exact) search(ctx context.Context, d dataset, earlier []byte) (found, error) {
	return e.fit(ctx, d, earlier, evaluations(earlier))
}

func (e exact) fit(ctx context.Context, d dataset, earlier []byte, maxEvaluations int) (found, error) {
	k, err := e.kernel(d)
	if err != nil {
		return found{}, err
	}
	m, err := startModel(k, d, earlier)
	if err != nil {
		return found{}, err
	}
	result, err := m.FitExact(ctx, d.x, d.y, gp.FitOptions{MaxEvaluations: maxEvaluations})
	if err != nil {
		return found{}, err
	}
	return foundModel(m, d, result.Evaluations)
}

func (e exact) condition(d dataset, parameters []byte) (posterior, error) {
	k, err := e.kernel(d)
	if err != nil {
		return nil, err
	}
	m, err := gp.RestoreModel(k, parameters)
	if err != nil {
		return nil, err
	}
	return gp.NewExact(m, d.x, d.y)
}
