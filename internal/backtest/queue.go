package backtest

import (
	"context"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/internal/strategy/signals"
	"gptui/journal/record"
	"gptui/risk"
)

// A model runs at most queueBatches batches ahead of the books, which bounds memory.
const (
	batchBars    = 256
	queueBatches = 4
)

// source passes all of one symbol's steps to send, in batches that it never touches again.
type source func(ctx context.Context, send func([]runner.Step) error) error

// forecaster takes a series through its model.
type forecaster struct {
	pool     *runner.Pool
	boundary record.Boundary
	series   Series
}

func (f forecaster) run(ctx context.Context, send func([]runner.Step) error) error {
	fresh, err := engine.NewSymbolModel(f.boundary, f.pool.Interval)
	if err != nil {
		return err
	}
	model, longer := f.pool.Adopt(fresh, 0), f.series.Longer
	batch := make([]runner.Step, 0, batchBars)
	for bar, err := range f.series.Bars {
		var loaded []record.Input
		for ; err == nil && len(longer) > 0 && longer[0].Time < bar.OpenTime; longer = longer[1:] {
			loaded, err = append(loaded, longer[0]), model.Replay(longer[0])
		}
		if err != nil {
			return err
		}
		step, err := model.Step(ctx, bar, true)
		if err != nil {
			return err
		}
		if loaded != nil {
			step.Before = append(loaded, step.Before...)
		}
		if batch = append(batch, step); len(batch) == batchBars {
			if err := send(batch); err != nil {
				return err
			}
			batch = make([]runner.Step, 0, batchBars)
		}
	}
	return send(batch)
}

// queue carries one symbol's bars from its model's goroutine to the books'.
type queue struct {
	market  exchange.Market
	batches chan []runner.Step
	err     error // why batches was closed early

	// The books' side.
	ready   []runner.Step
	phase   record.Phase     // of the last bar that was taken, if any
	signals []signals.Signal // still to come
}

func newQueue(series Series) *queue {
	return &queue{market: series.Market, signals: series.signals, batches: make(chan []runner.Step, queueBatches)}
}

func (q *queue) fill(ctx context.Context, from source) {
	defer close(q.batches)
	q.err = from(ctx, func(batch []runner.Step) error {
		select {
		case q.batches <- batch:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
}

// advance waits for the symbol's next bar, and reports whether there is one.
func (q *queue) advance() (more bool, err error) {
	for len(q.ready) == 0 {
		batch, open := <-q.batches
		if !open {
			return false, q.err
		}
		q.ready = batch
	}
	return true, nil
}

// dueSignal takes the signals that were known when the next bar opens, and returns the last of them.
func (q *queue) dueSignal() (due record.Command, found bool) {
	open := q.ready[0].OpenTime
	for ; q.phase == record.PhaseLive && len(q.signals) > 0 && q.signals[0].Time <= open; q.signals = q.signals[1:] {
		due, found = record.Command{Time: open, Action: record.ActionSignal, Symbol: q.market.Symbol, Side: risk.SideOf(float64(q.signals[0].Side))}, true
	}
	return due, found
}
