package forecast

import (
	"context"

	"gptui/gp"
	"gptui/gp/kernel"
)

// exact is the exact GP with the kernel that an expression describes.
type exact struct{ kernel string }

func (e exact) search(ctx context.Context, d dataset, earlier []byte) (found, error) {
	k, err := kernel.Parse(e.kernel, d.inputs)
	if err != nil {
		return found{}, err
	}
	m, err := startModel(k, d, earlier)
	if err != nil {
		return found{}, err
	}
	result, err := m.FitExact(ctx, d.x, d.y, gp.FitOptions{MaxEvaluations: evaluations(earlier)})
	if err != nil {
		return found{}, err
	}
	return foundModel(m, d, result.Evaluations)
}

func (e exact) condition(d dataset, parameters []byte) (posterior, error) {
	m, err := restoreModel(e.kernel, d, parameters)
	if err != nil {
		return nil, err
	}
	return gp.NewExact(m, d.x, d.y)
}
