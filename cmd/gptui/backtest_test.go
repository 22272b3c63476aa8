package main

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/exchange/sim"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/report"
)

// marketFile writes hourly synthetic bars from 2024-01-01 as a candle file.
func marketFile(t testing.TB, symbol string, bars int) string {
	t.Helper()
	series, _ := sim.Process{Seed: 1, Interval: exchange.Hour}.Series(symbol, 1_704_067_200_000, bars)
	var out strings.Builder
	writer := candles.NewWriter(&out)
	for _, bar := range series.Bars {
		if err := writer.Write(symbol, bar); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	return textFile(t, symbol+"-1h.csv", out.String())
}

func textFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// decoded runs a command that must succeed, with --json.
func decoded[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	got := gptui(t, append(args, "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &value); err != nil || got.code != 0 {
		t.Fatalf("%v: %v in %+v", args, err, got)
	}
	return value
}

type reported struct {
	Bars        int
	Calibration struct{ Live struct{ Skill float64 } }
	Books       map[string]struct {
		Trades            int
		Gross, Costs, Net float64
	}
	Settings struct{ Model struct{ Name string } }
	Race     *struct{ Models []struct{ Model string } }
	WhatIf   *struct {
		Changes  []struct{ Key string }
		Original reported
	} `json:"what_if"`
}

const anyConfidence = "[books.eager]\nconfidence = 0\n"

func TestReportAndWhatIfRepeatTheBacktest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.db")
	want := decoded[reported](t, "backtest", marketFile(t, "BTCUSDT", 400), "--model", "arima", "--journal", path,
		"--config", textFile(t, "c.toml", anyConfidence))
	if b := want.Books["eager"]; b.Trades == 0 || b.Costs <= 0 || b.Gross != b.Net+b.Costs {
		t.Fatalf("eager is %+v", b)
	}
	if diff := cmp.Diff(want, decoded[reported](t, "report", path)); diff != "" {
		t.Errorf("the journal's report differs:\n%s", diff)
	}
	same := decoded[reported](t, "backtest", path)
	if diff := cmp.Diff(want.Books, same.Books) + cmp.Diff(want, same.WhatIf.Original); diff != "" || len(same.WhatIf.Changes) > 0 {
		t.Errorf("a what-if with no change has %v and differs:\n%s", same.WhatIf.Changes, diff)
	}
	day := decoded[reported](t, "backtest", path, "--config", textFile(t, "c.toml", "[costs]\nfee_bps = 1\n"), "--from", "2024-01-15", "--to", "2024-01-16")
	if day.Bars != 24 || day.WhatIf.Original.Bars != 24 || len(day.WhatIf.Changes) != 1 || day.Books["eager"].Trades == 0 ||
		day.Calibration != day.WhatIf.Original.Calibration {
		t.Errorf("a day at a lower fee: got %+v against %+v", day, day.WhatIf)
	}
	if got := gptui(t, "report", path, "--html"); !strings.HasPrefix(got.stdout, "<!doctype html>") || !strings.Contains(got.stdout, "<svg") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIfOfASimulatedSessionSaysSo(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", 1_704_067_200_000, 100)
	history, _ := backtest.HistoryOfCandles([]exchange.Series{series})
	c := config.Defaults()
	c.Model.Name = "ewma"
	c, _ = c.Resolve()
	run := report.Run{Backtest: backtest.Backtest{History: history, Settings: c.Settings}, Simulated: true}
	outputs := backtestOutputs{journal: filepath.Join(t.TempDir(), "run.db")}
	if err := outputs.record(&run, nil, func() error {
		_, err := report.RunRace(t.Context(), []report.Run{run}, func(float64) {})
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if got := decoded[struct{ Simulated bool }](t, "backtest", outputs.journal); !got.Simulated {
		t.Error("the what-if passes simulated bars off as real")
	}
}

func TestBacktestRacesModels(t *testing.T) {
	got := decoded[reported](t, "backtest", marketFile(t, "BTCUSDT", 600), "--model", "garch,ewma", "--model", "garch")
	if got.Settings.Model.Name != "garch" || len(got.Race.Models) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestBacktestRefusesAndLosesNothing(t *testing.T) {
	bars, path := marketFile(t, "BTCUSDT", 100), filepath.Join(t.TempDir(), "run.db")
	before, _ := os.ReadFile(bars)
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{bars, "--forecasts", filepath.Dir(bars) + "/./" + filepath.Base(bars)}, 1, "would overwrite"},
		{[]string{filepath.Dir(bars), "--forecasts", bars}, 1, "would overwrite"},
		{[]string{bars, "--journal", path, "--forecasts", path}, 1, "would overwrite"},
		{[]string{bars, "--journal", path, "--forecasts", path + "-wal"}, 1, "would overwrite"},
		{[]string{bars, "--horizons", "4h"}, 2, "--horizon-forecasts"},
		{[]string{bars, "--horizons", "90m", "--horizon-forecasts", path}, 2, "whole number of 1h bars"},
		{[]string{bars, "--sweep", "trend.fast=1,2"}, 2, "--strategy"},
		{[]string{bars, "--strategy", "trend", "--sweep", "trend.fast=1,2", "--journal", path}, 2, "writes no journal"},
		{[]string{bars, "--strategy", "moon"}, 2, "breakout"},
		{[]string{bars, "--signals", textFile(t, "s.csv", "time,symbol,side\n2024-01-02,ETHUSDT,long\n")}, 1, "ETHUSDT"},
		{[]string{bars, "--config", textFile(t, "c.toml", "[books.mine]\nlong = 'close > ETHUSDT.close'")}, 1, "add its file"},
		{[]string{bars, "--config", textFile(t, "c.toml", "[books.mine]\nlong = 'true'\ninterval = '90m'")}, 1, "whole bars of 1h"},
		{[]string{bars, "--journal", bars}, 1, filepath.Base(bars)},
		{[]string{bars, "--journal", path, "--bars", "10"}, 1, "no forecast"},
		{[]string{bars, "--journal", path, "--model", "garch"}, 2, "only one"},
		{[]string{bars, "--model", "oracle"}, 2, "svgp"},
		{[]string{bars, "--json", "--html"}, 2, "html"},
	} {
		got := gptui(t, append([]string{"backtest", "--model", "ewma"}, c.args...)...)
		after, _ := os.ReadFile(bars)
		left, _ := os.ReadDir(filepath.Dir(path))
		if got.code != c.code || !strings.Contains(got.stderr, c.says) || string(after) != string(before) || len(left) > 0 {
			t.Errorf("%v: got %+v, and it left %v", c.args, got, left)
		}
	}
}

func TestFromTradesLaterAndForecastsAlike(t *testing.T) {
	bars, whole, late := marketFile(t, "BTCUSDT", 400), filepath.Join(t.TempDir(), "whole.csv"), filepath.Join(t.TempDir(), "late.csv")
	gptui(t, "backtest", bars, "--model", "ewma", "--forecasts", whole)
	path := filepath.Join(t.TempDir(), "run.db")
	gptui(t, "backtest", bars, "--model", "ewma", "--forecasts", late, "--from", "2024-01-15", "--strategy", "hold", "--journal", path)
	all, _ := os.ReadFile(whole)
	some, _ := os.ReadFile(late)
	if _, rows, _ := strings.Cut(string(some), "\n"); !strings.HasPrefix(rows, "2024-01-15T00:00:00Z") || !strings.HasSuffix(string(all), rows) {
		t.Errorf("the forecasts from that time are not the whole run's:\n%.300s", rows)
	}
	if fills := gptui(t, "export", path, "--table", "fills").stdout; !strings.Contains(fills, "\n2024-01-15T00:00:00Z,hold,") {
		t.Errorf("hold did not buy at the first open:\n%.300s", fills)
	}
}

func TestFundingIsRateTimesMarkTimesQuantity(t *testing.T) {
	bars, path := marketFile(t, "BTCUSDT", 100), filepath.Join(t.TempDir(), "run.db")
	settings := textFile(t, "c.toml", "[books.told]\nrole = 'signal'\nsize = '50%'\nskip = ['settled', 'model']\ndaily_loss = 0\nmax_drawdown = 0")
	signals := textFile(t, "s.csv", "time,symbol,side\n2024-01-01 03:30,BTCUSDT,long\n2024-01-01 20:00,BTCUSDT,flat\n")
	rates := textFile(t, "f.csv", "funding_time,funding_rate,mark_price\n2024-01-01 00:00,0.01,100\n2024-01-01 08:00,0.0003,50000\n2024-01-01 16:00,-0.0001,60000\n2024-01-02 00:00,0.01,100\n")
	got := decoded[struct {
		Books map[string]struct{ Funding float64 }
	}](t, "backtest", bars, "--model", "ewma", "--config", settings, "--signals", signals, "--funding", rates, "--journal", path)
	fills, _ := csv.NewReader(strings.NewReader(gptui(t, "export", path, "--table", "fills").stdout)).ReadAll()
	quantity, _ := strconv.ParseFloat(fills[1][3], 64)
	if want := quantity * (0.0003*50000 - 0.0001*60000); math.Abs(got.Books["told"].Funding-want) > 1e-7 || want <= 0 {
		t.Errorf("paid %v, want %v", got.Books["told"].Funding, want)
	}
	if verified := gptui(t, "verify", path); verified.code != 0 {
		t.Errorf("%+v", verified)
	}
}

func TestAnotherModelKeepsWhatTheFileSpellsOut(t *testing.T) {
	path := textFile(t, "c.toml", "[model]\nwindow = 8000\n[display]\nzone = 'utc'")
	if got := decoded[config.Config](t, "config", "--config", path, "--model", "garch"); got.Model.Window != 8000 || got.Display.Zone != "UTC" {
		t.Errorf("got %+v and %+v", got.Model, got.Display)
	}
}

func TestEveryBuiltInStrategyCanBePrintedAndReadBack(t *testing.T) {
	for _, name := range config.Strategies() {
		printed := textFile(t, "c.toml", gptui(t, "config", "--strategy", name).stdout)
		whole := textFile(t, "c.toml", gptui(t, "config", "--config", printed).stdout)
		if got, want := gptui(t, "config", "--config", whole, "--json"), gptui(t, "config", "--strategy", name, "--json"); got != want || !strings.Contains(got.stdout, `"rule"`) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
