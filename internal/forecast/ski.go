package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

var skiModel = model{
	own:       record.Model{Name: "ski", Kernel: "matern12(time) + matern32(time)", Window: 2000, Inducing: 256, RefitEvery: 250},
	maxWindow: MaxWindow, maxInducing: 2048,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		method := ski{s.Kernel, max(gp.MinGrid, s.Inducing)}
		l := newLearner(task{name: "scale", inputs: []string{"time"}, method: method, centred: true, clock: interval}, s)
		return newTwoGP(s, interval, &timeSizer{rowSizer: rowSizer{l}}), method.check(l.task)
	},
}

// timeSizer learns the log size of a move, in absolute terms, as a function of time alone.
type timeSizer struct {
	rowSizer
	state struct {
		Started bool
		Start   exchange.Time
		LogUnit float64
	}
}

func (t *timeSizer) size(m features.Move, _ []float64, unit float64) (gp.Prediction, bool) {
	s := &t.state
	if !s.Started {
		s.Started, s.Start = true, m.OpenTime
	}
	s.LogUnit = math.Log(unit)
	p, ready := t.rowSizer.size(m, []float64{float64(m.OpenTime-s.Start) / float64(t.clock.Span(1))}, unit)
	if ready {
		p.Mean -= s.LogUnit
	}
	return p, ready
}

func (t *timeSizer) learn(target float64) error { return t.learner.learn(target + t.state.LogUnit) }

func (t *timeSizer) persist(a *archive.Archive) {
	a.Values(&t.state)
	t.learner.persist(a)
}

// ski is structured kernel interpolation on a grid of so many nodes.
type ski struct {
	kernel string
	nodes  int
}

// check says why the kernel does not suit the task or a grid, by trying it on two rows.
func (s ski) check(t task) error {
	d := dataset{x: matrix.Column([]float64{0, 1000}), y: []float64{-1, 1}, inputs: []kernel.Input{t.input(0)}}
	m, err := s.start(d)
	if err != nil {
		return err
	}
	if _, err = gp.NewSKI(context.Background(), m, d.x, d.y, gp.MinGrid); errors.Is(err, gp.ErrNotGridded) {
		return fmt.Errorf("ski needs a stationary kernel of time, such as matern32(time), not %q", s.kernel)
	}
	return nil
}

func (s ski) start(d dataset) (*gp.Model, error) {
	k, err := kernel.Parse(s.kernel, d.inputs)
	if err != nil {
		return nil, err
	}
	return gp.NewModel(k, d.x, d.y)
}

func (s ski) grid(d dataset) int { return min(s.nodes, len(d.y)+2) }

// search always starts cold, since the scale of the clock changes with the window.
func (s ski) search(ctx context.Context, d dataset, _ []byte) (found, error) {
	m, err := s.start(d)
	if err != nil {
		return found{}, err
	}
	result, err := m.FitSKI(ctx, d.x, d.y, s.grid(d), gp.FitOptions{MaxEvaluations: evaluations(nil) / 2})
	if err != nil {
		return found{}, err
	}
	return foundModel(m, d, result.Evaluations)
}

func (s ski) condition(d dataset, parameters []byte) (posterior, error) {
	m, err := restoreModel(s.kernel, d, parameters)
	if err != nil {
		return nil, err
	}
	p, err := gp.NewSKI(context.Background(), m, d.x, d.y, s.grid(d))
	return growing{p}, err
}

// growing is a posterior that keeps its rows until the next fit.
type growing struct{ *gp.SKI }

func (growing) DropOldest() error { return errors.ErrUnsupported }
