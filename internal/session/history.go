package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/journal"
	"gptui/journal/record"
)

// concurrentHistories leaves most of the rate limit to the session's own bars.
const concurrentHistories = 2

// pastState is how far a symbol is with the longer bars that its model and the books want.
type pastState int

const (
	pastWanted  pastState = iota // once the symbol's own bars have loaded
	pastLoading                  // in the background
	pastLoaded
)

// fetched is the longer bars of one symbol, or those that came before a failure.
type fetched struct {
	symbol    string
	histories []record.History
	err       error
}

// requestHistory starts to load what a symbol lacks, when it first goes live.
func (s *Session) requestHistory(ctx context.Context, symbol string) error {
	if s.past[symbol] != pastWanted {
		return nil
	}
	s.past[symbol] = pastLoading
	wants := s.wantedHistory(symbol)
	if len(wants) == 0 {
		return s.takeHistory(ctx, fetched{symbol: symbol})
	}
	s.fetching.Go(func() {
		select {
		case s.fetched <- s.fetchHistory(ctx, symbol, wants):
		case <-ctx.Done():
		}
	})
	return nil
}

// wantedHistory gives the count of bars to fetch at each interval.
func (s *Session) wantedHistory(symbol string) map[exchange.Interval]int {
	wants := map[exchange.Interval]int{}
	for _, want := range s.models[symbol].LacksHistory() {
		wants[want.Interval] = want.Bars
	}
	plans := slices.Clone(s.plans)
	for _, f := range s.books.Followers() {
		if slices.ContainsFunc(s.untracked(f), func(own string) bool { return own == symbol || slices.Contains(f.Others, symbol) }) {
			plans = append(plans, f.Plan)
		}
	}
	for _, plan := range plans {
		// The session's own bars do for a plan that looks back no further than they reach.
		if plan.WarmUpBars*int(plan.Interval/s.interval) > min(s.historyBars, s.models[symbol].Bars()) {
			wants[plan.Interval] = max(wants[plan.Interval], min(plan.WarmUpBars, direction.MaxHistoryBars))
		}
	}
	return wants
}

func (s *Session) fetchHistory(ctx context.Context, symbol string, wants map[exchange.Interval]int) fetched {
	result := fetched{symbol: symbol}
	if result.err = s.historySlots.Acquire(ctx, 1); result.err != nil {
		return result
	}
	defer s.historySlots.Release(1)
	for _, interval := range slices.Sorted(maps.Keys(wants)) {
		bars, err := feed.Retry(ctx, feed.Patience{}, func() ([]exchange.Bar, error) {
			until := interval.Floor(s.feed.Now())
			return s.feed.Between(ctx, symbol, interval, max(until-interval.Span(wants[interval]), 0), until)
		})
		if err != nil {
			result.err = fmt.Errorf("no %s bars from before the session's, so longer horizons and rules start with less history: %w", interval, err)
		} else if len(bars) > 0 {
			result.histories = append(result.histories, record.History{Symbol: symbol, Interval: interval, Bars: bars})
		}
	}
	return result
}

// takeHistory records longer bars, and starts the books that were waiting for them.
func (s *Session) takeHistory(ctx context.Context, f fetched) error {
	if ctx.Err() != nil || s.past[f.symbol] != pastLoading {
		return ctx.Err()
	}
	s.past[f.symbol] = pastLoaded
	if f.err != nil {
		s.books.Say(s.feed.Now(), record.KindFeed, f.symbol, f.err.Error())
	}
	for _, history := range f.histories {
		history.Time, _ = s.books.LastBar(f.symbol)
		// The record must hold nothing that was not yet known at its place in the journal.
		history.Bars = slices.DeleteFunc(history.Bars, func(bar exchange.Bar) bool {
			return bar.OpenTime+history.Interval.Span(1) > history.Time+s.interval.Span(1)
		})
		if err := s.models[f.symbol].Replay(history); err != nil {
			return err
		}
		s.books.Apply(history)
	}
	if err := s.commit(ctx); err != nil {
		return err
	}
	for _, follower := range s.books.Followers() {
		for _, symbol := range s.untracked(follower) {
			if slices.ContainsFunc(append([]string{symbol}, follower.Others...), func(read string) bool { return s.past[read] != pastLoaded }) {
				continue
			}
			if err := s.track(follower, symbol, direction.Replay.FromScratch); err != nil {
				return err
			}
		}
	}
	return s.commit(ctx)
}

// untracked lists the symbols in which a book is waiting for a tracker.
func (s *Session) untracked(f engine.Follower) []string {
	return slices.DeleteFunc(s.books.Watched(), func(symbol string) bool { return !f.Covers(symbol) || s.books.Tracker(f.Book, symbol) != nil })
}

// resumeTrackers has each book go on exactly where it was in a symbol, unless bars may have been skipped since.
func (s *Session) resumeTrackers(symbol string) error {
	boundary, err := s.reader.Latest(journal.Boundaries, symbol, journal.End)
	if err != nil {
		return err
	}
	last, _ := s.books.LastBar(symbol)
	for _, follower := range s.books.Followers() {
		saved, err := s.reader.DirectionState(follower.Book, symbol, follower.Key, last, journal.End)
		if err == nil && saved.Seq > boundary.Seq && follower.Covers(symbol) {
			err = s.track(follower, symbol, direction.Replay.Run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) track(f engine.Follower, symbol string, rebuild func(direction.Replay) (*direction.Tracker, error)) error {
	tracker, err := rebuild(direction.Replay{Reader: s.reader, Plan: f.Plan, Book: f.Book, Symbol: symbol, At: journal.End})
	if err != nil {
		return err
	}
	return s.books.SaveTracker(f, symbol, tracker)
}
