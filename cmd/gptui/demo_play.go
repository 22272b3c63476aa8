package main

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/journal/record"
)

// play runs a session on a simulator in this process.
func play(cmd *cobra.Command, run *trading, c config.Config, market sim.Config) error {
	server, err := sim.New(market)
	if err != nil {
		return usageError{err}
	}
	defer server.Close()
	source := server.FeedConfig()
	source.Clock = server
	feed, err := venue.Open(source)
	if err != nil {
		return err
	}
	run.pace = server
	if len(market.Recorded) > 0 {
		run.beside = func(ctx context.Context, s session.Control, stop func()) {
			if playRecording(ctx, s, server, market) && run.headless {
				stop()
			}
		}
		// Not before: the session learns as it connects that this clock is a fast one.
		run.connected = func() error { return server.SetSpeed(0) }
	}
	return run.trade(cmd, c, feed, record.ModeDemo)
}

// playRecording starts a paused market once its history has loaded, so that no bar passes unseen.
// It reports true when the session has had the last bar, and false if ctx or the session ends first.
func playRecording(ctx context.Context, s session.Control, server *sim.Server, market sim.Config) bool {
	marketCloses := slices.ContainsFunc(market.Recorded, func(series exchange.Series) bool { return closes(series.Bars, series.Interval) })
	poll := time.NewTicker(100 * time.Millisecond)
	defer poll.Stop()
	for started := false; ctx.Err() == nil; <-poll.C {
		liveState, err := s.LiveState()
		if err != nil {
			return false
		}
		next, loading := nextBar(market.Recorded, liveState.Tickers)
		switch {
		case !started && loading:
		case !started:
			started, err = true, server.SetSpeed(market.Speed)
		case next == 0:
			return true
		case marketCloses: // an outage of a market that never closes is worth sitting through
			skipTo(server, next)
		}
		if err != nil {
			return false
		}
	}
	return false
}

// skipTo moves a running clock forward.
func skipTo(server *sim.Server, t exchange.Time) {
	if wait, speed := t.Sub(server.Now()), server.Speed(); wait > 0 && speed > 0 {
		server.Inject(sim.ClockJump, time.Duration(float64(wait)/speed))
	}
}

// nextBar is when the first bar opens that the session has yet to have, or zero if it has had them all.
func nextBar(recorded []exchange.Series, tickers map[string]session.Ticker) (next exchange.Time, loading bool) {
	for _, series := range recorded {
		ticker, watched := tickers[series.Symbol]
		at := sort.Search(len(series.Bars), func(i int) bool { return series.Bars[i].OpenTime > ticker.LastBar })
		if watched && at < len(series.Bars) && (next == 0 || series.Bars[at].OpenTime < next) {
			next = series.Bars[at].OpenTime
		}
		loading = loading || watched && ticker.State == exchange.StateLoading
	}
	return next, loading
}
