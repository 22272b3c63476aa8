// Package backtest walks forward over history with the engine of a live session.
package backtest

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// Backtest is one walk over some history.
type Backtest struct {
	History  History
	Settings record.Settings // resolved
	Program  string
	// Checkpoints adds the records that let a journal be verified and explained in stretches.
	Checkpoints bool
	Detail      engine.Detail
	// Cache, if set, keeps forecasts for the next walk over the same bars. A walk with Checkpoints leaves it alone.
	Cache *Cache
}

// Header describes the backtest's journal.
func (b Backtest) Header(name string) record.Header {
	return record.Header{Name: name, Venue: "files", Mode: record.ModeBacktest, Interval: b.History.Interval}
}

// Run passes all records to emit, in batches that are valid during the call. It calls emit on a goroutine
// of its own, while the books go on. What is open at the end stays marked at its last close.
func (b Backtest) Run(ctx context.Context, emit func([]record.Record) error) error {
	books, err := b.NewPlayer(b.Settings)
	if err != nil {
		return err
	}
	books.Detail = b.Detail
	const batchesAhead = 4
	batches := make(chan []record.Record, batchesAhead)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for batch := range batches {
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(batches)
		return b.play(ctx, books, func() error {
			select {
			case batches <- slices.Clone(books.Take()):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	})
	return group.Wait()
}

// play calls flush whenever the books have a batch of records.
func (b Backtest) play(ctx context.Context, books *Player, flush func() error) error {
	var closed exchange.Time
	err := b.Walk(ctx, func(moments []Moment) error {
		for i := range moments {
			if err := books.Play(&moments[i]); err != nil {
				return err
			}
			if steps := moments[i].Steps; len(steps) > 0 {
				closed = steps[0].OpenTime + b.History.Interval.Span(1)
			}
		}
		return flush()
	})
	if err != nil {
		return err
	}
	books.Say(closed, record.KindStop, "", "backtest ended")
	return flush()
}

// Walk passes the moments of the history to play, in batches that are valid during the call.
// Each symbol's model runs on a goroutine of its own, ahead of the books.
func (b Backtest) Walk(ctx context.Context, play func([]Moment) error) error {
	began, err := b.History.firstOpen()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	pool := runner.NewPool(b.History.Interval, b.Checkpoints, runtime.GOMAXPROCS(0))
	var models sync.WaitGroup
	defer pool.Wait()
	defer models.Wait()
	defer cancel()

	m := merger{interval: b.History.Interval, cues: b.History.Cues}
	for _, series := range b.History.Series {
		boundary, err := b.boundary(series, began)
		if err != nil {
			return err
		}
		source := forecaster{pool, boundary, series}.run
		if b.Cache != nil && !b.Checkpoints {
			source = b.Cache.around(source, boundary, series, b.History.Interval)
		}
		q := newQueue(series)
		m.queues = append(m.queues, q)
		models.Go(func() { q.fill(ctx, source) })
	}
	for len(m.queues) > 0 {
		moments, err := m.next()
		if err == nil {
			err = play(moments)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b Backtest) boundary(series Series, began exchange.Time) (record.Boundary, error) {
	return engine.NewBoundary(cmp.Or(series.WarmUpEnds, began), series.Market.Symbol, "first bar", b.Settings.Model, b.History.Interval)
}
