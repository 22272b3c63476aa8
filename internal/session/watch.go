package session

import (
	"context"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal"
	"gptui/journal/record"
)

// leastHistoryBars gives a model with a short window a calibration record to start with.
const leastHistoryBars = 1500

// watch lists a symbol, readies its model and asks the feed for the bars that it lacks.
func (s *Session) watch(ctx context.Context, market exchange.Market) error {
	symbol, now := market.Symbol, s.feed.Now()
	from := max(s.interval.Floor(now)-s.interval.Span(s.historyBars), 0)
	for _, f := range s.books.Followers() {
		from = min(from, f.FormingFrom(now))
	}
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

func (s *Session) resetModel(now exchange.Time, symbol, why string) error {
	model, err := s.pool.NewModel(now, symbol, why, s.books.Settings().Model)
	if err != nil {
		return err
	}
	s.models[symbol] = model
	s.books.Apply(model.Boundary())
	return nil
}

// resumeModel loads a symbol's last checkpoint and replays the tail. If the model is no
// longer the same, a new one warms up on the recorded bars.
func (s *Session) resumeModel(ctx context.Context, symbol string) error {
	latest, err := s.reader.Latest(journal.Boundaries, symbol, journal.End)
	if err != nil {
		return err
	}
	boundary := latest.Record.(record.Boundary)
	switch {
	case boundary.Model != s.books.Settings().Model:
		return s.replaceModel(ctx, boundary, "the model's settings changed")
	case boundary.Revision != forecast.Revision(boundary.Model.Name):
		return s.replaceModel(ctx, boundary, "this version of gptui revises the model")
	}

	model, err := engine.NewSymbolModel(boundary, s.interval)
	if err != nil {
		return err
	}
	if latest, err = s.reader.Latest(journal.Boundaries|journal.Checkpoints, symbol, journal.End); err != nil {
		return err
	}
	if err := model.Replay(latest.Record); err != nil {
		return err
	}
	checkpointBar := model.Bars()
	for entry, err := range s.reader.Range(latest.Seq, journal.End, journal.Filter{Types: journal.Bars | journal.Fits | journal.Histories, Symbol: symbol}) {
		if err == nil {
			err = model.Replay(entry.Record)
		}
		if err != nil {
			return err
		}
		if bar, ok := entry.Record.(record.Bar); ok && bar.Phase == record.PhaseWarmUp {
			checkpointBar = model.Bars()
		}
	}
	s.models[symbol] = s.pool.Adopt(model, checkpointBar)
	return ctx.Err()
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
