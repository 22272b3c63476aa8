package session

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/verify"
	"gptui/journal"
	"gptui/journal/record"
)

var long = os.Getenv("GPTUI_LONG") != ""

var someDay = exchange.Day.Span(20_458)

// firstBars is enough history for a first fit to have taken effect.
const firstBars = 290

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallSettings are the defaults with a model that is quick and refits often.
func smallSettings() record.Settings {
	c := config.Defaults()
	c.Model.Window, c.Model.Inducing, c.Model.RefitEvery, c.Model.RefitLag = 400, 12, 50, 5
	return must(c.Resolve()).Settings
}

func feedOf(server *sim.Server) exchange.Feed {
	return must(venue.Open(server.FeedConfig()))
}

func optionsFor(tb testing.TB, server *sim.Server) Options {
	return Options{
		Feed: feedOf(server), Interval: server.Interval(), Settings: smallSettings(), Mode: record.ModePaper,
		Location: Location{Path: filepath.Join(tb.TempDir(), "test.db")}, Fallback: []string{"BTCUSDT"},
		Waiting: func(error) {}, historyBars: firstBars,
	}
}

// launch runs a session. The function that it returns stops and closes it.
func launch(s *Session) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- s.Run(ctx) }()
	return func() error {
		cancel()
		defer s.Close()
		return <-result
	}
}

func recordsIn(path string) (records []record.Record) {
	reader := must(journal.Open(path))
	defer reader.Close()
	for entry, err := range reader.Range(0, journal.End, journal.Filter{Types: journal.AllTypes &^ journal.Checkpoints}) {
		records = append(records, must(entry, err).Record)
	}
	return records
}

func backtestOf(tb testing.TB, settings record.Settings, series exchange.Series, longer []record.History) (records []record.Record) {
	tb.Helper()
	history := must(backtest.HistoryOfCandles([]exchange.Series{series}))
	history.Series[0].Longer = longer
	err := backtest.Backtest{History: history, Settings: settings}.Run(tb.Context(), func(batch []record.Record) error {
		records = append(records, batch...)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return records
}

func only[T record.Record](records []record.Record) (found []T) {
	for _, rec := range records {
		if r, ok := rec.(T); ok {
			found = append(found, r)
		}
	}
	return found
}

func wantVerified(tb testing.TB, path string) verify.Result {
	tb.Helper()
	reader := must(journal.Open(path))
	defer reader.Close()
	result, err := verify.Journal(tb.Context(), reader, func(float64) {})
	if err != nil || !result.Identical {
		tb.Errorf("verify: %v, %v", result, err)
	}
	return result
}

func wantCleanStop(tb testing.TB, stop func() error) {
	tb.Helper()
	if err := stop(); err != nil {
		tb.Error(err)
	}
}
