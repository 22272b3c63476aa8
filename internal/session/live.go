// Package session runs the engine against a feed, with the goroutines, the journal and the
// socket that a live session needs.
package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/runner"
	"gptui/journal"
	"gptui/journal/record"
)

const (
	// pollEvery is how often quotes are checked against stops and waiting exits.
	pollEvery = 100 * time.Millisecond
	// checkFilesEvery is how often an idle session makes sure that its journal is still there.
	checkFilesEvery = time.Second
	// busyWait is how long trading pauses for another program's lock on the journal.
	busyWait = 10 * time.Minute
)

// ErrEnded is what a session's Control methods return once it has stopped.
var ErrEnded = errors.New("the session has ended")

// Session is a live paper-trading session. One goroutine, Run's, owns the engine and
// writes the journal. Everything else reads the journal, so no reader can stall the feed.
type Session struct {
	interval   exchange.Interval
	books      *runner.Recorder
	pool       *runner.Pool
	models     map[string]*runner.Model // of the watched symbols
	warmUp     warmUpBatch
	barrier    *barrier
	barrierDue *time.Timer

	feed   exchange.Feed
	venue  exchange.Venue
	path   string
	writer *journal.Writer
	reader *journal.Reader
	write  func(...record.Record) error

	historyBars  int                      // that a new model warms up on
	from         map[string]exchange.Time // where each symbol's backfill began
	loading      exchange.Time            // see LiveState.Loading
	began        journal.Seq              // the last record of earlier runs
	requests     chan request
	past         map[string]pastState
	plans        []*direction.Plan // see Options
	fetched      chan fetched
	fetching     sync.WaitGroup
	historySlots *semaphore.Weighted
	fundings     map[string][]exchange.Funding // that wait for bars in the barrier
	questions    map[string]*question
	liveState    atomic.Pointer[LiveState]
	ended        chan struct{}
	// unrecorded is the stop event of a run that could not write one. It is set before ended closes.
	unrecorded *record.Event
}

// Path is the session's journal.
func (s *Session) Path() string { return s.path }

// Reader reads the journal while the session writes it.
func (s *Session) Reader() *journal.Reader { return s.reader }

// Close releases the journal. Run must have returned, or never have been called.
func (s *Session) Close() (err error) {
	if s.reader != nil {
		err = s.reader.Close()
	}
	if s.writer != nil {
		err = errors.Join(err, s.writer.Close())
	}
	s.reader, s.writer = nil, nil
	return err
}

// Run trades until ctx ends, then flattens the model-driven books. If the journal cannot be
// written it stops at once, so that nothing happens unrecorded.
func (s *Session) Run(ctx context.Context) error {
	defer close(s.ended)
	// The feed outlives ctx, because the last exits need its quotes.
	feeding, stopFeed := context.WithCancel(context.WithoutCancel(ctx))
	fitting, stopFits := context.WithCancel(ctx)
	var feed sync.WaitGroup
	defer s.pool.Wait()
	defer s.fetching.Wait()
	defer feed.Wait()
	defer stopFeed()
	defer stopFits()
	events, failed := make(chan exchange.Event), make(chan error, 1)
	feed.Go(func() { failed <- s.feed.Run(feeding, events) })
	for _, symbol := range s.books.Watched() {
		s.models[symbol].StartRefit(fitting)
	}

	poll, checkFiles := time.NewTicker(pollEvery), time.NewTicker(checkFilesEvery)
	defer poll.Stop()
	defer checkFiles.Stop()
	for {
		var err error
		select {
		case event := <-events:
			err = s.event(fitting, event)
		case <-s.barrierDue.C:
			err = s.releaseCloses(fitting)
		case r := <-s.requests:
			err = s.serve(fitting, r)
		case histories := <-s.fetched:
			err = s.takeHistory(fitting, histories)
		case <-poll.C:
			s.offerQuotes()
			if err = s.finishWarmUp(fitting); err == nil {
				err = s.commit(ctx)
			}
		case <-checkFiles.C:
			err = s.writer.CheckFiles()
		case err = <-failed:
			return errors.Join(err, s.quit(ctx, fmt.Sprintf("stopped: %v", err)))
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil && errors.Is(err, ctx.Err()) {
			return s.quit(ctx, "stopped")
		}
		if err != nil {
			s.unrecorded = new(record.Say(s.feed.Now(), record.KindStop, "", err.Error()))
			return err
		}
	}
}

// Warn adds to the session's events something that went wrong beside it.
func (s *Session) Warn(err error) {
	_ = s.Emit(record.Say(s.feed.Now(), record.KindRefused, "", err.Error())) // it fails only with the session, which says why
}

// Emit adds an event from outside the engine, and returns once that is in the journal.
func (s *Session) Emit(event record.Event) error { return s.ask(request{event: &event}) }

func (s *Session) quit(ctx context.Context, text string) error {
	s.command(record.Command{Action: record.ActionQuit})
	s.books.Say(s.feed.Now(), record.KindStop, "", text+"; "+describeOpen(s.books.Books()))
	return s.commit(ctx)
}

// commit writes what has happened, and only then lets screens know of it.
func (s *Session) commit(ctx context.Context) error {
	records := s.books.Take()
	if len(records) == 0 {
		return nil
	}
	err := s.write(records...)
	// Each try has waited some seconds for the lock.
	for began := time.Now(); errors.Is(err, journal.ErrBusy) && ctx.Err() == nil && time.Since(began) < busyWait; {
		err = s.write(records...)
	}
	if err != nil {
		return fmt.Errorf("trading has stopped: %w", err)
	}
	s.publish()
	return nil
}

func (s *Session) publish() {
	liveState := LiveState{Seq: s.writer.Last(), Speed: s.venue.Speed, Loading: s.loading, Tickers: map[string]Ticker{}}
	forming := s.interval.Floor(s.feed.Now())
	for _, symbol := range s.books.Watched() {
		ticker := Ticker{State: s.books.State(symbol), Loaded: 1, last: s.books.LastClose(symbol)}
		ticker.LastBar, _ = s.books.LastBar(symbol)
		if from := s.from[symbol]; ticker.State == exchange.StateLoading && forming > from {
			ticker.Loaded = min(max(float64(ticker.LastBar-from)/float64(forming-from), 0), 1)
		}
		liveState.Tickers[symbol] = ticker
	}
	s.liveState.Store(&liveState)
}

// LiveState implements Control.
func (s *Session) LiveState() (LiveState, error) {
	select {
	case <-s.ended:
		return LiveState{}, ErrEnded
	default:
	}
	liveState := *s.liveState.Load()
	liveState.Now, liveState.Tickers = s.feed.Now(), maps.Clone(liveState.Tickers)
	for symbol, ticker := range liveState.Tickers {
		// A price in other units would fire alerts, and value positions many times over.
		if latest := s.feed.Ticker(symbol); !s.inOtherUnits(ticker.last, latest) {
			ticker.Ticker = latest
		}
		liveState.Tickers[symbol] = ticker
	}
	return liveState, nil
}
