package gp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

func isDeep(k kernel.Kernel) bool {
	return slices.ContainsFunc(k.Params(), func(p *kernel.Param) bool { return p.Role == kernel.Weight })
}

// trainer trains the network of a deep kernel. The likelihood does not charge for a network's freedom,
// so rows that it is not trained on choose among the draws and say when to stop.
type trainer struct {
	*fitting
	trainX, heldX matrix.Dense
	trainY, heldY []float64
	random        *rand.Rand
}

// startDeep sets the model to one whose network is trained and then Fixed.
func (f *fitting) startDeep(ctx context.Context) error {
	const maxRows, round, patience = 10_000, 60, 2
	x, y := shuffled(f.x, f.y, min(f.x.Rows, maxRows), f.Seed)
	split := x.Rows - x.Rows/6
	t := trainer{f, x.Slice(0, split), x.Slice(split, x.Rows), y[:split], y[split:], rand.New(rand.NewPCG(f.Seed, 7))}
	m, lowest, err := t.bestDraw(ctx, round)
	if err != nil {
		return err
	}
	f.model = m.Clone()
	for idle := 0; idle < patience && f.stepsLeft() > 1; {
		loss, err := t.train(ctx, m, min(round, f.stepsLeft()-1))
		if err != nil {
			return err
		}
		idle++
		if loss < lowest-converged {
			f.model, lowest, idle = m.Clone(), loss, 0
		}
	}
	for _, p := range f.model.Params() {
		p.Fixed = p.Fixed || p.Role == kernel.Weight
	}
	return nil
}

// bestDraw trains several draws of the weights for a while, since some never recover. It returns the best, with its loss.
func (t trainer) bestDraw(ctx context.Context, evaluations int) (best *Model, lowest float64, err error) {
	const usualDraws = 8
	draws := max(1, min(usualDraws, t.stepsLeft()/2/evaluations))
	for range draws {
		m, err := NewModel(kernel.Redraw(t.Kernel, t.random.Uint64()), t.trainX, t.trainY)
		if err != nil {
			return nil, 0, err
		}
		loss, err := t.train(ctx, m, min(evaluations, t.stepsLeft()-1))
		if err != nil {
			return nil, 0, err
		}
		if best == nil || loss < lowest {
			best, lowest = m, loss
		}
	}
	return best, lowest, nil
}

// train searches for so many evaluations, and returns the mean negative log density of the held-out rows, less a constant.
func (t trainer) train(ctx context.Context, m *Model, evaluations int) (loss float64, err error) {
	const inducing = 32 // cover the network's two features
	if err := m.drawInducing(t.trainX, inducing, t.random); err != nil {
		return 0, err
	}
	if evaluations > 0 {
		o := t.sparseSearch()
		o.MaxEvaluations, o.Restarts = evaluations, 0
		if err := t.record(m.FitSparse(ctx, t.trainX, t.trainY, o)); err != nil {
			return 0, err
		}
	}
	posterior, err := NewSparse(m, t.trainX, t.trainY)
	if err != nil {
		return 0, err
	}
	for i, p := range posterior.PredictBatch(t.heldX) {
		miss := t.heldY[i] - p.Mean
		loss += (math.Log(p.Noisy) + miss*miss/p.Noisy) / float64(2*len(t.heldY))
	}
	return loss, nil
}
