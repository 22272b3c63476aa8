package forecast

import (
	"context"

	"gptui/exchange"
	"gptui/gp"
	"gptui/journal/record"
)

var svgpModel = model{
	own:       record.Model{Name: "svgp", Kernel: "linear + matern52", Window: 8000, Inducing: 64, RefitEvery: MaxRefitEvery},
	maxWindow: MaxWindow, maxInducing: 512,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		return newRowModel(s, interval, sparse{s.Kernel, s.Inducing, scalePriors, scaleEffort})
	},
}

// The scale's priors expect a smooth function that explains a good part of the target. The
// direction's expect a signal of a tenth of a percent, and give way only to strong evidence.
var (
	scalePriors = priors{variance: 0.1, varianceSpread: 1, length: 2, lengthSpread: 1}
	directionGP = sparse{"rbf", 32, priors{variance: 0.001, varianceSpread: 2, length: 0.7, lengthSpread: 0.7}, fullEffort}
)

// effort bounds a search: the latest rows that it fits, and its evaluations when it starts from earlier parameters.
type effort struct{ rows, warmEvaluations int }

// scaleEffort is small, because more forecasts no better and refits are most of a backtest's work.
// The direction needs more to find a faint signal.
var scaleEffort = effort{2000, 3}

var fullEffort = effort{3000, 8}

// grownRows is how large a window must be before a refit changes little. Smaller ones get fullEffort.
const grownRows = 4000

// sparse is the sparse variational GP. Its inducing points are chosen afresh at each fit, by
// greedy variance: searching for them too costs more and forecasts no better.
type sparse struct {
	kernel   string
	inducing int
	priors   priors
	effort   effort
}

func (s sparse) search(ctx context.Context, d dataset, earlier []byte) (found, error) {
	k, err := s.priors.kernel(s.kernel, d)
	if err != nil {
		return found{}, err
	}
	spend := s.effort
	if len(d.y) < grownRows {
		spend = fullEffort
	}
	d = d.latest(spend.rows)
	m, err := startModel(k, d, earlier)
	if err != nil {
		return found{}, err
	}
	if err := m.ChooseInducing(d.x.Spaced(gp.PoolPerInducing*s.inducing), s.inducing); err != nil {
		return found{}, err
	}
	options := gp.FitOptions{MaxEvaluations: evaluations(nil), FixInducing: true}
	if earlier != nil {
		options.MaxEvaluations = spend.warmEvaluations
	}
	result, err := m.FitSparse(ctx, d.x, d.y, options)
	if err != nil {
		return found{}, err
	}
	return foundModel(m, d, result.Evaluations)
}

func (s sparse) condition(d dataset, parameters []byte) (posterior, error) {
	m, err := restoreModel(s.kernel, d, parameters)
	if err != nil {
		return nil, err
	}
	return gp.NewSparse(m, d.x, d.y)
}
