package session

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// warmUpBatchBars is how many bars may wait, so that several symbols' models can take them side by side.
const warmUpBatchBars = 4000

// warmUpBatch holds bars that matter to nothing but their models.
type warmUpBatch struct {
	bars  map[string][]exchange.Bar
	count int
}

func (s *Session) queueWarmUp(ctx context.Context, closed exchange.Closed) error {
	if s.warmUp.bars == nil {
		s.warmUp.bars = map[string][]exchange.Bar{}
	}
	s.warmUp.bars[closed.Symbol] = append(s.warmUp.bars[closed.Symbol], closed.Bar)
	if s.warmUp.count++; s.warmUp.count < warmUpBatchBars {
		return nil
	}
	return s.finishWarmUp(ctx)
}

// finishWarmUp takes the waiting bars through their models, and records them. It comes before any other input.
func (s *Session) finishWarmUp(ctx context.Context) error {
	if s.warmUp.count == 0 {
		return nil
	}
	waiting := s.warmUp.bars
	s.warmUp = warmUpBatch{}
	symbols := slices.Sorted(maps.Keys(waiting))
	steps := make([][]runner.Step, len(symbols))
	var models errgroup.Group
	models.SetLimit(runtime.GOMAXPROCS(0) + 1) // one is often waiting for its refit
	for i, symbol := range symbols {
		models.Go(func() (err error) {
			steps[i] = make([]runner.Step, len(waiting[symbol]))
			for k := 0; k < len(steps[i]) && err == nil; k++ {
				steps[i][k], err = s.models[symbol].Step(ctx, record.Bar{Symbol: symbol, Phase: record.PhaseWarmUp, Bar: waiting[symbol][k]}, true)
			}
			return err
		})
	}
	if err := models.Wait(); err != nil {
		return err
	}
	for _, each := range steps {
		for k := range each {
			if err := s.books.Close(each[k:k+1], nil); err != nil {
				return err
			}
		}
	}
	return s.commit(ctx)
}

// newestBar is a symbol's latest bar, wherever it is waiting. It is zero if there is none.
func (s *Session) newestBar(symbol string) exchange.Bar {
	if bar, waiting := s.barrier.newest(symbol); waiting {
		return bar
	}
	if bars := s.warmUp.bars[symbol]; len(bars) > 0 {
		return bars[len(bars)-1]
	}
	return s.books.LastClose(symbol)
}
