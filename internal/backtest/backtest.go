// Package backtest walks forward over history with the engine of a live session.
package backtest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// emitRecords is how many records a backtest hands over at a time.
const emitRecords = 4096

// Backtest is one walk over some history.
type Backtest struct {
	History  History
	Settings record.Settings // resolved
	Program  string
	// Checkpoints adds the records that let a journal be verified in stretches.
	Checkpoints bool
}

// Header describes the backtest's journal.
func (b Backtest) Header(name string) record.Header {
	return record.Header{Name: name, Venue: "files", Mode: record.ModeBacktest, Interval: b.History.Interval}
}

// Run passes all records to emit, in batches that are valid during the call. Each symbol's model
// runs on a goroutine of its own, ahead of the books. What is open at the end stays marked at its last close.
func (b Backtest) Run(ctx context.Context, emit func([]record.Record) error) error {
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

	books := &runner.Recorder{Portfolio: engine.NewPortfolio(b.History.Interval)}
	books.Start(began, b.Program, "", b.Settings)
	books.Say(began, record.KindStart, "", "backtest began")
	var queues []*queue
	for _, series := range b.History.Series {
		model, err := pool.NewModel(began, series.Market.Symbol, "first bar", b.Settings.Model)
		if err != nil {
			return err
		}
		books.Apply(record.Listing{Time: began, Market: series.Market, Watched: true})
		books.Apply(model.Boundary())
		books.Apply(record.Status{Time: began, Status: exchange.Status{Symbol: series.Market.Symbol, State: exchange.StateLive}})
		q := newQueue(series.Market)
		queues = append(queues, q)
		models.Go(func() { q.fill(ctx, model, series.Bars) })
	}
	return b.walk(books, queues, emit)
}

// walk merges the symbols' bars by time, and applies each close whole.
func (b Backtest) walk(books *runner.Recorder, queues []*queue, emit func([]record.Record) error) error {
	var steps []runner.Step
	var closed exchange.Time
	for {
		var ended []*queue
		for _, q := range queues {
			more, err := q.advance()
			if err != nil {
				return err
			}
			if !more {
				ended = append(ended, q)
			}
		}
		if len(ended) == len(queues) {
			books.Say(closed, record.KindStop, "", "backtest ended")
			return emit(books.Take())
		}
		for _, q := range ended {
			queues = slices.DeleteFunc(queues, func(other *queue) bool { return other == q })
			if _, begun := books.LastBar(q.market.Symbol); begun {
				books.Apply(record.Listing{Time: closed, Market: q.market})
			}
		}
		steps = takeEarliest(steps[:0], queues)
		closed = steps[0].OpenTime + b.History.Interval.Span(1)
		books.Close(steps, nil)
		if len(books.Records) >= emitRecords {
			if err := emit(books.Take()); err != nil {
				return err
			}
		}
	}
}

var errNoBars = errors.New("no bars to walk through")
