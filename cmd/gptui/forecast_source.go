package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/exchange/venue"
	"gptui/features"
	"gptui/internal/config"
	"gptui/internal/engine"
	"gptui/internal/forecast/card"
	"gptui/internal/forecast/horizon"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/risk"
)

// The most bars that one forecast walks through. Longer bars tell it of the time before them.
const maxFetchedBars, maxWalkedBars = 3000, 50_000

// forecastSource is where one forecast gets its bars.
type forecastSource struct {
	config    config.Config
	symbol    string
	interval  exchange.Interval
	simulated bool
	// own is how many bars to walk through, and latest returns about so many of an interval.
	own    int
	latest func(ctx context.Context, want horizon.Want) ([]exchange.Bar, error)
	now    exchange.Time // 0 for a file
}

func openForecastSource(cmd *cobra.Command, files *history, settings *settingFlags, args []string) (forecastSource, error) {
	_, err := os.Stat(args[0])
	if err == nil || len(args) > 1 || args[0] == "-" || filepath.Ext(args[0]) != "" {
		return forecastFiles(cmd, files, settings, args)
	}
	for _, name := range []string{"symbol", "from", "to", "bars", "columns", "zone", "jumps", "split", "skip-bad-rows", "date-order", "decimal"} {
		if cmd.Flags().Changed(name) {
			return forecastSource{}, usageError{fmt.Errorf("--%s is for candle files, and there is no file %q", name, args[0])}
		}
	}
	if settings.symbols = args; files.options.Interval != 0 {
		settings.interval = files.options.Interval.String()
	}
	c, err := settings.load()
	if err != nil {
		return forecastSource{}, err
	}
	return forecastExchange(cmd.Context(), c)
}

func forecastFiles(cmd *cobra.Command, files *history, settings *settingFlags, paths []string) (forecastSource, error) {
	c, err := settings.load()
	if err != nil {
		return forecastSource{}, err
	}
	all, err := files.read(cmd, paths)
	if err != nil {
		return forecastSource{}, err
	}
	if len(all) != 1 {
		return forecastSource{}, usageError{fmt.Errorf("the bars are of %d symbols: pick one with --symbol", len(all))}
	}
	series := all[0]
	if series.Interval == 0 || series.Interval == exchange.Month {
		return forecastSource{}, errors.New("a forecast needs a few hundred bars of a fixed length, up to a week")
	}
	source := forecastSource{config: c, symbol: series.Symbol, interval: series.Interval, own: maxWalkedBars}
	source.latest = func(_ context.Context, want horizon.Want) ([]exchange.Bar, error) {
		if want.Interval != series.Interval && len(series.Bars) <= maxWalkedBars {
			return nil, nil // the model builds the same from the bars that it walks through
		}
		bars := exchange.Aggregate(series.Bars, series.Interval, want.Interval)
		return bars[max(0, len(bars)-want.Bars):], nil
	}
	return source, nil
}

func forecastExchange(ctx context.Context, c config.Config) (forecastSource, error) {
	feed, err := venue.OpenHistory(c.FeedConfig())
	if err != nil {
		return forecastSource{}, err
	}
	host, err := feed.Connect(ctx)
	if err != nil {
		return forecastSource{}, err
	}
	source := forecastSource{config: c, symbol: c.Symbols[0], interval: c.BarInterval(), simulated: host.Simulated, own: maxFetchedBars}
	if _, err := feed.Market(ctx, source.symbol); err != nil {
		return forecastSource{}, err
	}
	source.now = feed.Now()
	source.latest = func(ctx context.Context, want horizon.Want) ([]exchange.Bar, error) {
		from := max(0, want.Interval.Floor(source.now)-want.Interval.Span(want.Bars))
		return feed.Between(ctx, source.symbol, want.Interval, from, source.now)
	}
	return source, nil
}

// fetch gets the bars of every want at once.
func (s forecastSource) fetch(ctx context.Context, wants []horizon.Want) ([][]exchange.Bar, error) {
	bars := make([][]exchange.Bar, len(wants))
	group, ctx := errgroup.WithContext(ctx)
	for i, want := range wants {
		group.Go(func() (err error) {
			bars[i], err = s.latest(ctx, want)
			return err
		})
	}
	return bars, group.Wait()
}

// forecast walks a new model through the bars, and returns the part of a question that they settle.
// The holding time is in bars as the clock counts them.
func (s forecastSource) forecast(cmd *cobra.Command, clockBars int) (q card.Question, err error) {
	boundary, err := engine.NewBoundary(0, s.symbol, "", s.config.Model, s.interval)
	if err != nil {
		return q, err
	}
	model, err := engine.NewSymbolModel(boundary, s.interval)
	if err != nil {
		return q, err
	}
	longer := model.LacksHistory()
	fetched, err := s.fetch(cmd.Context(), append([]horizon.Want{{Interval: s.interval, Bars: s.own}}, longer...))
	if err != nil {
		return q, err
	}
	bars := fetched[0]
	tooFew := fmt.Errorf("%s has %s, too few: a forecast needs about 300, or 30 with --model ewma", s.symbol, page.Counted(len(bars), "bar"))
	if len(bars) == 0 {
		return q, tooFew
	}
	last := bars[len(bars)-1]
	if age := s.now.Sub(last.OpenTime + s.interval.Span(1)); s.now != 0 && age > 2*s.interval.Duration() {
		warn(cmd, fmt.Sprintf("the last bar of %s closed %s ago", s.symbol, page.Duration(age)))
	}
	q = card.Question{
		Series: exchange.Series{Symbol: s.symbol, Interval: s.interval, Bars: bars}, Hold: s.interval.Span(clockBars).Sub(0), HoldBars: clockBars,
		Costs: s.config.Costs, Simulated: s.simulated, Closes: closes(bars, s.interval),
	}
	if q.Closes {
		q.HoldBars = mostBarsWithin(bars, s.interval.Span(clockBars))
	}
	// Bands collapse while nothing trades, so, as on a ticket, the widest since before that stands.
	from := settledUntil(bars, s.config.Gate.SettleBars)
	if q.Frozen = from < len(bars)-1; q.Frozen {
		from = max(from-s.config.Gate.SettleBars, 0)
	}
	if err := model.WarmUp(cmd.Context(), bars[:from]); err != nil {
		return q, err
	}
	found := false
	for i, bar := range bars[from:] {
		for j := 0; j < len(longer) && from+i == len(bars)-1; j++ { // they reach to the present, so only the last bar may see them
			if err := model.Replay(record.History{Symbol: s.symbol, Interval: longer[j].Interval, Bars: fetched[1+j]}); err != nil {
				return q, err
			}
		}
		made, err := model.Step(record.Bar{Bar: bar})
		if err != nil {
			return q, err
		}
		if f := made.Forecast; f != nil && (!found || f.Over(q.HoldBars).Sigma > q.Forecast.Over(q.HoldBars).Sigma) {
			q.Forecast, found = f.Prediction, true
		}
	}
	if !found {
		return q, tooFew
	}
	return q, nil
}

// settledUntil returns the index of the last bar by which enough had traded since any lull, or the oldest that a desk would show.
func settledUntil(bars []exchange.Bar, enough int) int {
	at := len(bars) - 1
	for at > max(len(bars)-engine.RecordedWarmUpBars, enough) && risk.SettledBars(bars[max(at+1-risk.RecentBars, 0):at+1], 0) < enough {
		at--
	}
	return at
}

// mostBarsWithin is the most bars that have lately opened within a stretch of time.
func mostBarsWithin(bars []exchange.Bar, span exchange.Time) (most int) {
	bars = bars[max(len(bars)-maxWalkedBars/2, 0):]
	first := 0
	for last, bar := range bars {
		for bars[first].OpenTime+span <= bar.OpenTime {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// closes reports whether the bars show a regular closure.
func closes(bars []exchange.Bar, interval exchange.Interval) bool {
	tape := features.NewTape(interval)
	return slices.ContainsFunc(bars, func(bar exchange.Bar) bool { return tape.Next(bar).Closed > 0 })
}
