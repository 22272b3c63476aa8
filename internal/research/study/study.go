// Package study answers six open questions with numbers, on any bars: one file for each.
// Every study is deterministic but for the timings of Cost.
package study

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/internal/backtest"
	"gptui/internal/page"
	"gptui/internal/report"
	"gptui/journal/record"
)

// Study is the bars to work on.
type Study struct {
	Series []exchange.Series
	// Progress is told the share done, from any goroutine.
	Progress func(share float64)
	// Cache, if set, saves making the same forecasts twice.
	Cache *backtest.Cache
}

// Answer is what every study's result begins with.
type Answer struct {
	Verdict []string `json:"verdict"`
	Data    string   `json:"data"`
}

func (s Study) answer(verdict ...string) Answer {
	var names []string
	bars := 0
	for _, series := range s.Series {
		names, bars = append(names, series.Symbol+" "+series.Interval.String()), bars+len(series.Bars)
	}
	return Answer{verdict, page.Counted(bars, "bar") + " of " + strings.Join(names, ", ")}
}

func (a Answer) page(question string) page.Page {
	return page.Page{Title: fmt.Sprintf("%s On %s.", question, a.Data), Verdict: a.Verdict}
}

// stage returns the study with its progress confined to a part of the whole.
func (s Study) stage(from, to float64) Study {
	whole := s.Progress
	s.Progress = func(share float64) { whole(from + share*(to-from)) }
	return s
}

// each does a job for every item, on all cores, and returns the results in order.
func each[T, R any](ctx context.Context, s Study, items []T, job func(context.Context, T) (R, error)) ([]R, error) {
	var done atomic.Int64
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = job(ctx, item)
				s.Progress(float64(done.Add(1)) / float64(len(items)))
			}
			return err
		})
	}
	return results, group.Wait()
}

// walk backtests every series by itself under each of the settings. Results are by settings,
// then series. Watch, if not nil, sees the records of each run on that run's goroutine.
func (s Study) walk(ctx context.Context, all []record.Settings, watch func(settings, series int, r record.Record)) ([][]report.Result, error) {
	var runs []report.Run
	for i, settings := range all {
		for j := range s.Series {
			history, err := backtest.HistoryOfCandles(s.Series[j : j+1])
			if err != nil {
				return nil, err
			}
			run := report.Run{Backtest: backtest.Backtest{History: history, Settings: settings, Cache: s.Cache}}
			if watch != nil {
				run.Sinks = append(run.Sinks, func(records ...record.Record) error {
					for _, rec := range records {
						watch(i, j, rec)
					}
					return nil
				})
			}
			runs = append(runs, run)
		}
	}
	results, err := report.Backtest(ctx, runs, s.Progress)
	return slices.Collect(slices.Chunk(results, len(s.Series))), err
}
