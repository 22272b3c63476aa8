package report

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"gptui/internal/backtest"
	"gptui/internal/page"
	"gptui/journal/record"
)

// Run is a backtest to report on.
type Run struct {
	backtest.Backtest
	Span Span
	// Book is the one to review, or empty for the usual ones.
	Book string
	// Simulated marks bars that a journal recorded from the simulator.
	Simulated bool
	// Sinks get the records too, in batches that are valid during the call.
	Sinks []func(...record.Record) error
}

// Header describes the run's journal.
func (r Run) Header(name string) record.Header {
	header := r.Backtest.Header(name)
	header.Simulated = r.Simulated
	return header
}

// Backtest makes the runs side by side, and returns their reports in the same order.
// It calls progress, from any goroutine, with the share of bars done.
func Backtest(ctx context.Context, runs []Run, progress func(share float64)) ([]Result, error) {
	var total float64
	var done atomic.Int64
	for _, run := range runs {
		if err := CheckBook(run.Book, run.Settings.BookNames()); err != nil {
			return nil, err
		}
		for _, series := range run.History.Series {
			total += float64(series.Count)
		}
	}
	results := make([]Result, len(runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		group.Go(func() (err error) {
			results[i], err = run.report(ctx, func(bars int) { progress(float64(done.Add(int64(bars))) / total) })
			return err
		})
	}
	return results, group.Wait()
}

func (r Run) report(ctx context.Context, walked func(bars int)) (Result, error) {
	fold := NewFold(r.Header(""), r.Span)
	err := r.Run(ctx, func(records []record.Record) error {
		before := fold.allBars
		for _, rec := range records {
			fold.Add(rec)
		}
		walked(fold.allBars - before)
		for _, sink := range r.Sinks {
			if err := sink(records...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	if !fold.couldTrade() {
		return Result{}, fmt.Errorf("%s gave %s no forecast: a model first learns from up to 300 bars that follow no gap and in which the price moves both ways, so give it more",
			page.Counted(fold.allBars, "bar"), r.Settings.Model.Name)
	}
	return fold.Result(r.Book)
}

// couldTrade reports whether there was any forecast, or a book that needed none.
func (s *Fold) couldTrade() bool {
	for _, m := range s.symbols {
		if m.tradable || m.sigma > 0 {
			return true
		}
	}
	return false
}
