package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/forecast/card"
)

// simulatedHours writes 600 simulated bars to the current folder.
func simulatedHours(t *testing.T) string {
	series, _ := sim.Process{Seed: 1, Interval: exchange.Hour}.Series("BTCUSDT", exchange.Day.Span(20_000), 600)
	rows := "time,open,high,low,close\n"
	for _, b := range series.Bars {
		rows += fmt.Sprintf("%d,%v,%v,%v,%v\n", b.OpenTime, b.Open, b.High, b.Low, b.Close)
	}
	if err := os.WriteFile("BTCUSDT-1h.csv", []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	return "BTCUSDT-1h.csv"
}

func answerOf(t *testing.T, args ...string) (a card.Answer) {
	t.Helper()
	got := gptui(t, append([]string{"forecast", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &a); err != nil || got.code != 0 {
		t.Fatalf("%v: %+v", err, got)
	}
	return a
}

func TestForecastOfAFileIsTheBacktestsLast(t *testing.T) {
	scratch(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	file := simulatedHours(t)
	a := answerOf(t, file, "--horizon", "6h", "--stop", "1 sigma", "--target", "2 sigma", "--level", "-1 sigma")
	if got := gptui(t, "backtest", file, "--horizons", "6h", "--horizon-forecasts", "rows.csv"); got.code != 0 {
		t.Fatalf("%+v", got)
	}
	written, _ := os.ReadFile("rows.csv")
	rows, err := csv.NewReader(strings.NewReader(string(written))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for column, got := range map[int]float64{4: a.Sigma, 5: a.Lo3, 9: a.Hi2, 12: a.Low10, 16: a.High2} {
		if want, _ := strconv.ParseFloat(rows[len(rows)-1][column], 64); math.Abs(got/want-1) > 1e-6 {
			t.Errorf("%s is %v, and in the backtest %v", rows[0][column], got, want)
		}
	}
	if a.Side != "long" || math.Abs(a.StopFirst+a.TargetFirst+a.Neither-1) > 1e-9 || a.StopFirst <= a.TargetFirst || a.StopFirst > a.Levels[0].Chance || a.Expected >= 0 {
		t.Errorf("%+v, %+v", a.Trade, a.Levels)
	}
	for _, flags := range []string{"--stop 1% --short", "--stop +1%", "--target -1%"} {
		if a := answerOf(t, append(strings.Fields(flags), file)...); a.Side != "short" || a.HorizonBars != 24 {
			t.Errorf("%s: %+v", flags, a.Trade)
		}
	}
	shown := gptui(t, "forecast", file, "--horizon", "1w", "--stop", "1%").stdout
	for _, want := range []string{"░", "+ stop", "History is too short"} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in\n%s", want, shown)
		}
	}
}

func TestForecastDoesNotNarrowWhileNothingTrades(t *testing.T) {
	scratch(t)
	series, _ := sim.Process{Seed: 1, Interval: exchange.Minute}.Series("BTCUSDT", exchange.Day.Span(20_000), 660)
	price := series.Bars[599].Close
	for i := 600; i < len(series.Bars); i++ {
		series.Bars[i] = exchange.Bar{OpenTime: series.Bars[i].OpenTime, Open: price, High: price, Low: price, Close: price}
	}
	file := candleFile(t, series)
	before, during := answerOf(t, file, "--horizon", "15m", "--to", series.Bars[600].OpenTime.String()), answerOf(t, file, "--horizon", "15m")
	if before.Frozen || !during.Frozen || during.Sigma < 0.9*before.Sigma {
		t.Errorf("sigma was %v (frozen %v), and after an hour with no trade is %v (frozen %v)", before.Sigma, before.Frozen, during.Sigma, during.Frozen)
	}
}

// officeHours is a market that trades for six hours of each day.
func officeHours(days int) exchange.Series {
	series, _ := sim.Process{Seed: 1, Interval: exchange.Hour}.Series("STOCK", exchange.Day.Span(20_000), 6*days)
	for i := range series.Bars {
		series.Bars[i].OpenTime = exchange.Day.Span(20_000+i/6) + exchange.Hour.Span(9+i%6)
	}
	return series
}

func TestForecastCountsOnlyTheHoursThatTrade(t *testing.T) {
	scratch(t)
	file := candleFile(t, officeHours(80))
	for horizon, want := range map[string]int{"4h": 4, "1d": 6, "1w": 42} {
		if got := answerOf(t, file, "--horizon", horizon, "--model", "ewma").HorizonBars; got != want {
			t.Errorf("%s is %d bars, want %d", horizon, got, want)
		}
	}
}

func TestForecastFromTheExchangeKnowsTheWeek(t *testing.T) {
	scratch(t)
	_, feed := serveMarket(t, sim.Config{})
	if a := answerOf(t, append(feed, "BTCUSDT", "--horizon", "1w")...); a.Young || !a.Simulated || a.HorizonBars != 10080 || a.Trade != nil {
		t.Errorf("%+v", a)
	}
	if got := gptui(t, append([]string{"forecast", "NOSUCHUSDT"}, feed...)...); got.code == 0 || !strings.Contains(got.stderr, "NOSUCHUSDT") {
		t.Errorf("%+v", got)
	}
}

func TestForecastRefusesWhatItCannotAnswer(t *testing.T) {
	scratch(t)
	file := simulatedHours(t)
	for flags, want := range map[string]string{
		"--horizon 90m":           "whole number of 1h bars",
		"--horizon 40d":           "limit of 31d",
		"--horizon 0s":            "at least one bar",
		"--stop -1% --target -2%": "the reverse",
		"--stop -1% --short":      "the reverse",
		"--level NaN":             "as a price",
		"--level 0":               "over zero",
		"--bars 100":              "too few",
	} {
		if got := gptui(t, append([]string{"forecast", file}, strings.Fields(flags)...)...); got.code == 0 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: %+v", flags, got)
		}
	}
}
