package backtest

import (
	"context"
	"iter"

	"gptui/exchange"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// A model runs at most queueBatches batches ahead of the books, which bounds memory.
const (
	batchBars    = 256
	queueBatches = 4
)

// queue carries one symbol's bars from its model's goroutine to the books'.
type queue struct {
	market  exchange.Market
	batches chan []runner.Step
	err     error // why batches was closed early

	ready []runner.Step // the books' side
}

func newQueue(market exchange.Market) *queue {
	return &queue{market: market, batches: make(chan []runner.Step, queueBatches)}
}

func (q *queue) fill(ctx context.Context, model *runner.Model, bars iter.Seq2[record.Bar, error]) {
	defer close(q.batches)
	batch := make([]runner.Step, 0, batchBars)
	send := func() error {
		select {
		case q.batches <- batch:
			batch = make([]runner.Step, 0, batchBars)
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	for bar, err := range bars {
		if err == nil && len(batch) == batchBars {
			err = send()
		}
		var step runner.Step
		if err == nil {
			step, err = model.Step(ctx, bar, true)
		}
		if err != nil {
			q.err = err
			return
		}
		batch = append(batch, step)
	}
	q.err = send()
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

// takeEarliest moves to steps the bars that share the earliest open time. Every queue must have advanced.
func takeEarliest(steps []runner.Step, queues []*queue) []runner.Step {
	earliest := queues[0].ready[0].OpenTime
	for _, q := range queues[1:] {
		earliest = min(earliest, q.ready[0].OpenTime)
	}
	for _, q := range queues {
		if q.ready[0].OpenTime == earliest {
			steps, q.ready = append(steps, q.ready[0]), q.ready[1:]
		}
	}
	return steps
}
