package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"gptui/exchange"
	"gptui/journal"
)

const (
	// pollEvery is how often quotes are checked against stops and waiting exits.
	pollEvery = 100 * time.Millisecond
	// backfillBatch is how many records of history may wait for one transaction.
	backfillBatch = 4096
)

// ErrEnded is what a session's Desk methods return once it has stopped.
var ErrEnded = errors.New("the session has ended")

// Session is a live paper-trading session. One goroutine, Run's, owns the engine and
// writes the journal. Everything else reads the journal, so no reader can stall the feed.
type Session struct {
	driver *driver
	feed   exchange.Feed
	venue  exchange.Venue
	path   string
	writer *journal.Writer
	reader *journal.Reader
	write  func(...journal.Record) error

	historyBars int                      // that a new model warms up on
	from        map[string]exchange.Time // where each symbol's backfill began
	loading     exchange.Time            // see Pulse.Loading
	began       journal.Seq              // the last record of earlier runs
	requests    chan request
	warnings    chan error
	pulse       atomic.Pointer[Pulse]
	ended       chan struct{}
	// unrecorded is the stop event of a run that could not write one. It is set before ended closes.
	unrecorded *journal.Event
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

// Run trades until ctx ends, then flattens the automatic books. If the journal cannot be
// written it stops at once, so that nothing happens unrecorded.
func (s *Session) Run(ctx context.Context) error {
	defer close(s.ended)
	// The feed outlives ctx, because the last exits need its quotes.
	work, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer s.driver.running.Wait()
	defer stop()
	events, failed := make(chan exchange.Event), make(chan error, 1)
	s.driver.running.Go(func() { failed <- s.feed.Run(work, events) })
	fits, stopFits := context.WithCancel(ctx)
	defer stopFits()
	for _, symbol := range s.driver.engine.Watched() {
		s.driver.startRefit(fits, symbol)
	}

	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		var err error
		select {
		case event := <-events:
			err = s.event(fits, event)
		case r := <-s.requests:
			err = s.serve(fits, r)
		case warning := <-s.warnings:
			s.driver.tell(s.feed.Now(), journal.KindRefused, warning.Error())
		case <-poll.C:
			s.offerQuotes()
			err = s.commit()
		case err = <-failed:
			return errors.Join(err, s.quit(fmt.Sprintf("stopped: %v", err)))
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil && errors.Is(err, ctx.Err()) {
			return s.quit("stopped")
		}
		if err != nil {
			s.unrecorded = &journal.Event{Time: s.feed.Now(), Kind: journal.KindStop, Text: err.Error()}
			return err
		}
	}
}

// Warn adds to the session's events something that went wrong beside it.
func (s *Session) Warn(err error) {
	select {
	case s.warnings <- err:
	case <-s.ended:
	}
}

func (s *Session) event(ctx context.Context, event exchange.Event) error {
	e := s.driver.engine
	switch event := event.(type) {
	case exchange.Status:
		if event.Symbol == "" || e.Watches(event.Symbol) {
			s.driver.apply(journal.Status{Time: s.feed.Now(), Status: event})
		}
	case exchange.Closed:
		if !e.Expects(event.Symbol, event.Bar.OpenTime) {
			return nil
		}
		bar := journal.Bar{Symbol: event.Symbol, Phase: journal.PhaseLive, Bar: event.Bar}
		if event.Backfilled {
			bar.Phase, s.loading = e.Track(event.Symbol).Phase(event.Bar), s.feed.Now()
		}
		// Only a bar in real time cannot wait for a fit.
		if err := s.driver.bar(ctx, bar, event.Backfilled || s.venue.Speed > 1); err != nil {
			return err
		}
		if event.Backfilled && len(s.driver.records) < backfillBatch {
			return nil
		}
		s.offerQuote(event.Symbol)
	}
	return s.commit()
}

// offerQuote reads the quote after the decision, so that no fill uses one that was superseded.
func (s *Session) offerQuote(symbol string) {
	e := s.driver.engine
	if !e.WantsQuote(symbol) {
		return
	}
	quote := s.feed.Ticker(symbol).Quote
	last, _ := e.LastBar(symbol)
	quote.Time = max(s.feed.Now(), last+s.driver.interval.Span(1))
	s.driver.apply(journal.Quote{Symbol: symbol, Quote: quote})
}

func (s *Session) offerQuotes() {
	for _, symbol := range s.driver.engine.Watched() {
		s.offerQuote(symbol)
	}
}

func (s *Session) quit(text string) error {
	s.driver.apply(journal.Command{Time: s.feed.Now(), Action: journal.ActionQuit})
	s.offerQuotes()
	s.driver.tell(s.feed.Now(), journal.KindStop, text+"; "+describeOpen(s.driver.engine.Positions()))
	return s.commit()
}

// commit writes what has happened, and only then lets screens know of it.
func (s *Session) commit() error {
	records := s.driver.take()
	if len(records) == 0 {
		return nil
	}
	if err := s.write(records...); err != nil {
		return fmt.Errorf("trading has stopped: %w", err)
	}
	e := s.driver.engine
	pulse := Pulse{Seq: s.writer.Last(), Speed: s.venue.Speed, Loading: s.loading, Tickers: map[string]Ticker{}}
	forming := s.driver.interval.Floor(s.feed.Now())
	for _, symbol := range e.Watched() {
		ticker := Ticker{State: e.State(symbol), Loaded: 1}
		ticker.LastBar, _ = e.LastBar(symbol)
		if from := s.from[symbol]; ticker.State == exchange.StateLoading && forming > from {
			ticker.Loaded = min(max(float64(ticker.LastBar-from)/float64(forming-from), 0), 1)
		}
		pulse.Tickers[symbol] = ticker
	}
	s.pulse.Store(&pulse)
	return nil
}

// Pulse implements Desk.
func (s *Session) Pulse() (Pulse, error) {
	select {
	case <-s.ended:
		return Pulse{}, ErrEnded
	default:
	}
	pulse := *s.pulse.Load()
	pulse.Now, pulse.Tickers = s.feed.Now(), maps.Clone(pulse.Tickers)
	for symbol, ticker := range pulse.Tickers {
		ticker.Ticker = s.feed.Ticker(symbol)
		pulse.Tickers[symbol] = ticker
	}
	return pulse, nil
}
