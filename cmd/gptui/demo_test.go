package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
)

func candleFile(t *testing.T, series exchange.Series) string {
	rows := []string{"time,open,high,low,close,volume"}
	for _, b := range series.Bars {
		rows = append(rows, fmt.Sprintf("%v,%v,%v,%v,%v,%v", b.OpenTime, b.Open, b.High, b.Low, b.Close, b.Volume))
	}
	path := filepath.Join(t.TempDir(), fmt.Sprintf("%s-%v.csv", series.Symbol, series.Interval))
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPracticePlaysAFileFromATimeAndKeepsTheSession(t *testing.T) {
	series, _ := sim.Process{Seed: 3, Interval: exchange.Hour}.Series("ETHUSDT", exchange.Day.Span(20_000), 420)
	path := candleFile(t, series)
	in := newInbox(t)
	settings := smallConfig(t, "[alerts]", fmt.Sprintf("urls = [%q]", in.url))
	got := gptui(t, "demo", path, "--from", series.Bars[410].OpenTime.String(), "--speed", "18000", "--json", "--config", settings)
	phases := map[string]int{}
	for line := range strings.Lines(got.stdout) {
		var bar struct{ Type, Phase string }
		if err := json.Unmarshal([]byte(line), &bar); err != nil || bar.Type != "" {
			t.Fatalf("%s: %v", line, err)
		}
		phases[bar.Phase]++
	}
	if got.code != 0 || phases["warm-up"] != 410 || phases["live"]+phases["catch-up"] != 10 {
		t.Errorf("got %v, exit %d, want 410 bars of warm-up and 10 more: %s", phases, got.code, got.stderr)
	}
	if sent := in.matching(""); len(sent) > 0 {
		t.Errorf("practice sent %q", sent)
	}
	if got := gptui(t, "report", "practice.1"); got.code != 0 {
		t.Errorf("report: %+v", got)
	}
	if got := gptui(t, "sessions", "rm", "practice.1"); got.code != 0 {
		t.Errorf("sessions rm: %+v", got)
	}
}

func TestPracticeSkipsTheNights(t *testing.T) {
	series := officeHours(80)
	last := len(series.Bars) - 1
	series.Bars[last].OpenTime += exchange.Day.Span(400) // over half an hour to sit through
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	run(ctx, []string{
		"demo", candleFile(t, series), "--from", series.Bars[last-7].OpenTime.String(), "--speed", "18000", "--json",
		"--config", smallConfig(t), "--journal", filepath.Join(t.TempDir(), "stock.db"),
	}, io.MultiReader(), &stdout, &stderr)
	if ctx.Err() != nil || !strings.Contains(stdout.String(), series.Bars[last].OpenTime.String()) {
		t.Errorf("the last bar never came: %s", stderr.String())
	}
}
