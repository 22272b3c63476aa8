package session

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/internal/runner"
	"gptui/journal"
	"gptui/journal/record"
)

// leastHistoryBars gives a model with a short window a calibration record to start with.
const leastHistoryBars = 1500

// watch lists a symbol, readies its model and asks the feed for the bars that it lacks.
// The model may have been replayed already.
func (s *Session) watch(ctx context.Context, market exchange.Market, replayed *runner.Model) error {
	symbol, now := market.Symbol, s.feed.Now()
	from := s.warmUpFrom(now)
	last, seen := s.books.LastBar(symbol)
	afterLast := last + 1 // the last bar may have been short

	s.books.Apply(record.Listing{Time: now, Market: market, Watched: true})
	var err error
	switch {
	case !seen:
		err = s.resetModel(now, symbol, "new symbol")
	case last < from:
		err = s.resetModel(now, symbol, "away for longer than its window")
		if s.books.Involves(symbol) { // any missed bar may have filled an order
			from = afterLast
		}
	case replayed != nil:
		from, s.models[symbol] = afterLast, replayed
	default:
		from, err = afterLast, s.resumeModel(ctx, symbol)
	}
	if err == nil && seen && from == afterLast { // no bar is skipped
		err = s.resumeTrackers(symbol)
	}
	if err != nil {
		s.books.Apply(record.Listing{Time: now, Market: market})
		return err
	}
	s.from[symbol], s.loading, s.past[symbol] = from, s.feed.Now(), pastWanted
	s.feed.Watch(symbol, from)
	return nil
}

// warmUpFrom is the first bar that a new symbol needs.
func (s *Session) warmUpFrom(now exchange.Time) exchange.Time {
	from := max(s.interval.Floor(now)-s.interval.Span(s.historyBars), 0)
	for _, f := range s.books.Followers() {
		from = min(from, f.FormingFrom(now))
	}
	return from
}

func (s *Session) resetModel(now exchange.Time, symbol, why string) error {
	model, err := s.pool.NewModel(now, symbol, why, s.books.Settings().Model)
	if err != nil {
		return err
	}
	s.models[symbol] = model
	s.books.Apply(model.Boundary())
	return nil
}

// resumeModel goes on with a symbol's model. If that is no longer the same, a new one warms up on the recorded bars.
func (s *Session) resumeModel(ctx context.Context, symbol string) error {
	boundary, why, err := s.recordedModel(symbol)
	if err != nil {
		return err
	}
	if why != "" {
		return s.replaceModel(ctx, boundary, why)
	}
	s.models[symbol], err = s.replayModel(ctx, boundary)
	return err
}

// recordedModel returns a symbol's last boundary, and why its model cannot go on, if it cannot.
func (s *Session) recordedModel(symbol string) (boundary record.Boundary, why string, err error) {
	latest, err := s.reader.Latest(journal.Boundaries, symbol, journal.End)
	switch boundary, _ = latest.Record.(record.Boundary); {
	case boundary.Model != s.books.Settings().Model:
		why = "the model's settings changed"
	case boundary.Revision != forecast.Revision(boundary.Model.Name):
		why = "this version of gptui revises the model"
	}
	return boundary, why, err
}

// replayModels replays, on all cores, the models that can go on as they were. The rest are nil.
func (s *Session) replayModels(ctx context.Context, markets []exchange.Market, progress func(share float64)) ([]*runner.Model, error) {
	models, from := make([]*runner.Model, len(markets)), s.warmUpFrom(s.feed.Now())
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, market := range markets {
		if progress != nil {
			progress(float64(i) / float64(len(markets)))
		}
		if last, seen := s.books.LastBar(market.Symbol); !seen || last < from {
			continue
		}
		group.Go(func() error {
			boundary, why, err := s.recordedModel(market.Symbol)
			if err == nil && why == "" {
				models[i], err = s.replayModel(ctx, boundary)
			}
			return err
		})
	}
	return models, group.Wait()
}

// replayModel loads a model's last checkpoint, and takes it through all that was recorded since.
func (s *Session) replayModel(ctx context.Context, boundary record.Boundary) (*runner.Model, error) {
	symbol := boundary.Symbol
	model, err := engine.NewSymbolModel(boundary, s.interval)
	if err != nil {
		return nil, err
	}
	latest, err := s.reader.Latest(journal.Boundaries|journal.Checkpoints, symbol, journal.End)
	if err != nil {
		return nil, err
	}
	if err := model.Replay(latest.Record); err != nil {
		return nil, err
	}
	checkpointBar := model.Bars()
	for entry, err := range s.reader.Range(latest.Seq, journal.End, journal.Filter{Types: journal.Bars | journal.Fits | journal.Histories, Symbol: symbol}) {
		if err == nil {
			err = model.Replay(entry.Record)
		}
		if err != nil {
			return nil, err
		}
		if bar, ok := entry.Record.(record.Bar); ok && bar.Phase == record.PhaseWarmUp {
			checkpointBar = model.Bars()
		}
	}
	return s.pool.Adopt(model, checkpointBar), ctx.Err()
}

func (s *Session) replaceModel(ctx context.Context, old record.Boundary, why string) error {
	symbol := old.Symbol
	last, _ := s.books.LastBar(symbol)
	// It begins where the record ends, so that missed bars are catch-up, as under the old model.
	model, err := s.pool.NewModel(max(last+s.interval.Span(1), old.Time), symbol, why, s.books.Settings().Model)
	if err != nil {
		return err
	}
	after, err := s.reader.BarEnd(symbol, last-s.interval.Span(s.historyBars))
	if err != nil {
		return err
	}
	var bars []exchange.Bar
	for entry, err := range s.reader.Range(after, journal.End, journal.Filter{Types: journal.Bars, Symbol: symbol}) {
		if err != nil {
			return err
		}
		bars = append(bars, entry.Record.(record.Bar).Bar)
	}
	// The boundary is recorded only with the checkpoint that holds its warm-up.
	if err := model.WarmUp(ctx, direction.SinceSplit(bars)); err != nil {
		return err
	}
	checkpoint, err := model.Checkpoint()
	if err != nil {
		return err
	}
	s.models[symbol] = s.pool.Adopt(model.SymbolModel, model.Bars())
	s.books.Apply(model.Boundary())
	s.books.Apply(checkpoint)
	return nil
}
