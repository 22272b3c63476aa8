package session

import (
	"context"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal"
)

// leastHistoryBars gives a model with a short window a calibration record to start with.
const leastHistoryBars = 1500

// watch lists a symbol, readies its model and asks the feed for the bars that it lacks.
func (s *Session) watch(ctx context.Context, market exchange.Market) error {
	d, symbol, now := s.driver, market.Symbol, s.feed.Now()
	history := d.interval.Span(s.historyBars)
	from := max(d.interval.Floor(now)-history, 0)

	d.apply(journal.Listing{Time: now, Market: market, Watched: true})
	var err error
	switch last, seen := d.engine.LastBar(symbol); {
	case !seen:
		err = d.afresh(now, symbol, "new symbol")
	case last < from:
		err = d.afresh(now, symbol, "away for longer than its window")
	default:
		from = last + 1 // the last bar may have been short
		err = s.resumeModel(ctx, symbol)
	}
	if err != nil {
		d.apply(journal.Listing{Time: now, Market: market})
		return err
	}
	s.from[symbol], s.loading = from, s.feed.Now()
	s.feed.Watch(symbol, from)
	return nil
}

// resumeModel loads a symbol's last checkpoint and replays the tail. If the model is no
// longer the same, a new one warms up on the recorded bars.
func (s *Session) resumeModel(ctx context.Context, symbol string) error {
	latest, err := s.reader.Latest(journal.Boundaries, symbol, journal.End)
	if err != nil {
		return err
	}
	boundary := latest.Record.(journal.Boundary)
	switch {
	case boundary.Revision != forecast.Revision:
		return s.replaceModel(ctx, boundary, "this version of gptui revises the model")
	case boundary.Model != s.driver.engine.Settings().Model:
		return s.replaceModel(ctx, boundary, "the model's settings changed")
	}

	track, err := engine.NewTrack(boundary, s.driver.interval)
	if err != nil {
		return err
	}
	if latest, err = s.reader.Latest(journal.Boundaries|journal.Checkpoints, symbol, journal.End); err != nil {
		return err
	}
	if err := track.Replay(latest.Record); err != nil {
		return err
	}
	s.driver.checkpointed[symbol] = track.Bars()
	for entry, err := range s.reader.Range(latest.Seq, journal.End, journal.Filter{Types: journal.Bars | journal.Fits, Symbol: symbol}) {
		if err == nil {
			err = track.Replay(entry.Record)
		}
		if err != nil {
			return err
		}
	}
	s.driver.engine.Adopt(track)
	return ctx.Err()
}

func (s *Session) replaceModel(ctx context.Context, old journal.Boundary, why string) error {
	d, symbol := s.driver, old.Symbol
	last, _ := d.engine.LastBar(symbol)
	// It begins where the record ends, so that missed bars are catch-up, as under the old model.
	boundary, err := engine.NewBoundary(max(last+d.interval.Span(1), old.Time), symbol, why, d.engine.Settings().Model, d.interval)
	if err != nil {
		return err
	}
	track, err := engine.NewTrack(boundary, d.interval)
	if err != nil {
		return err
	}
	after, err := s.reader.BarEnd(symbol, last-d.interval.Span(s.historyBars))
	if err != nil {
		return err
	}
	var bars []exchange.Bar
	for entry, err := range s.reader.Range(after, journal.End, journal.Filter{Types: journal.Bars, Symbol: symbol}) {
		if err != nil {
			return err
		}
		bars = append(bars, entry.Record.(journal.Bar).Bar)
	}
	// The boundary is recorded only with the checkpoint that holds its warm-up.
	if err := track.WarmUp(ctx, bars); err != nil {
		return err
	}
	d.apply(boundary)
	d.engine.Adopt(track)
	return d.checkpoint(symbol)
}
