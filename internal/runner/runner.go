// Package runner gives the engine's models what the engine may not have: goroutines for their
// refits, and a clock. Live sessions and backtests share it.
package runner

import (
	"context"
	"sync"
	"time"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/journal/record"
)

// checkpointEveryBars trades journal size against the bars that a resume must replay.
const checkpointEveryBars = 10_000

// Pool runs refits for the models of one session or backtest.
type Pool struct {
	Interval exchange.Interval
	// Checkpoints adds the records that let a model resume without replaying all its bars.
	Checkpoints bool
	// Search does a refit's work.
	Search func(*engine.Refit, context.Context) record.Fit

	slots   chan struct{}
	running sync.WaitGroup
}

// NewPool returns a pool that runs at most so many refits at once.
func NewPool(interval exchange.Interval, checkpoints bool, atOnce int) *Pool {
	return &Pool{Interval: interval, Checkpoints: checkpoints, Search: (*engine.Refit).Run, slots: make(chan struct{}, atOnce)}
}

// Wait returns once every refit has ended, as each does soon after its context.
func (p *Pool) Wait() { p.running.Wait() }

// Model is one symbol's model and its running refit. It is for one goroutine at a time.
type Model struct {
	*engine.SymbolModel
	pool          *Pool
	checkpointBar int // Bars at the last checkpoint
	refit         *engine.Refit
	done          chan record.Fit
}

// Adopt takes over a model whose last checkpoint was at the given count of bars.
func (p *Pool) Adopt(model *engine.SymbolModel, checkpointBar int) *Model {
	return &Model{SymbolModel: model, pool: p, checkpointBar: checkpointBar}
}

// NewModel returns a model that has seen no bar. Its Boundary must be recorded.
func (p *Pool) NewModel(now exchange.Time, symbol, why string, settings record.Model) (*Model, error) {
	boundary, err := engine.NewBoundary(now, symbol, why, settings, p.Interval)
	if err != nil {
		return nil, err
	}
	model, err := engine.NewSymbolModel(boundary, p.Interval)
	return p.Adopt(model, 0), err
}

// Step is a bar that has been through its model, and the inputs that go before and after it.
type Step struct {
	Before []record.Input
	engine.ClosedBar
	Checkpoint *record.Checkpoint
}

// Step takes in a closed bar, after any refit that is due before it. Waiting for that
// refit makes the result independent of timing.
func (m *Model) Step(ctx context.Context, bar record.Bar, waitForFit bool) (step Step, err error) {
	step.Bar = bar
	if lateBars, due := m.FitDue(); due && (waitForFit || len(m.done) > 0) {
		fit, err := m.finishRefit(ctx)
		if err != nil {
			return step, err
		}
		fit.LateBars = lateBars
		step.Before = append(step.Before, fit)
	}
	step.ModelOutput, err = m.SymbolModel.Step(bar)
	if err != nil {
		// A model that broke would break again on every resume, so it is replaced.
		fresh, err := m.pool.NewModel(bar.OpenTime, bar.Symbol, err.Error(), m.Boundary().Model)
		if err != nil {
			return step, err
		}
		*m, step.Before = *fresh, append(step.Before, fresh.Boundary())
		if step.ModelOutput, err = m.SymbolModel.Step(bar); err != nil {
			return step, err
		}
	}
	m.StartRefit(ctx)

	if bar.Phase == record.PhaseWarmUp { // replaying a warm-up is quick, and a checkpoint is as large as all its bars
		m.checkpointBar = m.Bars()
	}
	due := m.Bars()-m.checkpointBar >= checkpointEveryBars
	if m.pool.Checkpoints && due && m.PendingRefit() == nil {
		checkpoint, err := m.Checkpoint()
		if err != nil {
			return step, err
		}
		step.Checkpoint, m.checkpointBar = &checkpoint, m.Bars()
	}
	return step, nil
}

// StartRefit launches the model's pending refit, unless it is running already.
func (m *Model) StartRefit(ctx context.Context) {
	refit, pool := m.PendingRefit(), m.pool
	if refit == nil || refit == m.refit {
		return
	}
	done := make(chan record.Fit, 1)
	m.refit, m.done = refit, done
	pool.running.Go(func() {
		pool.slots <- struct{}{}
		defer func() { <-pool.slots }()
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		fit := pool.Search(refit, ctx)
		fit.Seconds = time.Since(began).Seconds()
		if ctx.Err() == nil { // an interrupted fit is not a failed one
			done <- fit
		}
	})
}

func (m *Model) finishRefit(ctx context.Context) (record.Fit, error) {
	select {
	case fit := <-m.done:
		m.refit, m.done = nil, nil
		if err := m.Install(fit); err != nil {
			fit.Failure, fit.Parameters = err.Error(), nil
		}
		return fit, nil
	case <-ctx.Done():
		return record.Fit{}, ctx.Err()
	}
}
