package main

import (
	"context"
	"slices"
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
	await := func(done func(exchange.Series, session.Ticker) bool) bool {
		poll := time.NewTicker(100 * time.Millisecond)
		defer poll.Stop()
		for ctx.Err() == nil {
			liveState, err := s.LiveState()
			if err != nil {
				break
			}
			if !slices.ContainsFunc(market.Recorded, func(series exchange.Series) bool {
				ticker, watched := liveState.Tickers[series.Symbol]
				return watched && !done(series, ticker)
			}) {
				return true
			}
			<-poll.C
		}
		return false
	}
	loaded := func(_ exchange.Series, t session.Ticker) bool { return t.State != exchange.StateLoading }
	ended := func(series exchange.Series, t session.Ticker) bool {
		return t.LastBar >= series.Bars[len(series.Bars)-1].OpenTime
	}
	return await(loaded) && server.SetSpeed(market.Speed) == nil && await(ended)
}
