package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/exchange/sim"
	"gptui/journal"
)

// recordSession backtests two synthetic symbols into a named session, and returns the
// Bars CSV that it read and the Forecasts CSV that it wrote.
func recordSession(t *testing.T, name string) (bars, forecasts string) {
	t.Helper()
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	var input strings.Builder
	w := candles.NewWriter(&input)
	market := sim.Process{Seed: 1, Interval: exchange.Minute}
	a, _ := market.Series("AAAUSDT", 1_704_067_200_000, 330)
	b, _ := market.Series("BBBUSDT", 1_704_067_200_000, 330)
	for i := range a.Bars {
		_, _ = w.Write(a.Symbol, a.Bars[i]), w.Write(b.Symbol, b.Bars[i])
	}
	_ = w.Flush()
	if err := os.WriteFile("bars.csv", []byte(input.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	path, _ := journal.SessionPath(name)
	if got := gptui(t, "backtest", "bars.csv", "--model", "ewma", "--journal", path, "--forecasts", "out.csv"); got.code != 0 {
		t.Fatalf("%+v", got)
	}
	output, err := os.ReadFile("out.csv")
	if err != nil || strings.Count(string(output), "\n") < 30 {
		t.Fatalf("%v: %s", err, output)
	}
	return input.String(), string(output)
}

func TestExport(t *testing.T) {
	bars, forecasts := recordSession(t, "my desk")
	path, _ := journal.SessionPath("my desk")
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"export", "my desk", "--table", "bars"}, bars},
		{[]string{"export", path, "--table", "forecasts"}, forecasts},
		{[]string{"export"}, forecasts},
	} {
		if got := gptui(t, c.args...); got != (result{stdout: c.want}) {
			t.Errorf("%q: exit %d, %q and %d bytes, want %d bytes", c.args, got.code, got.stderr, len(got.stdout), len(c.want))
		}
	}
	if got := gptui(t, "export", "--table", "bars", "--symbol", "bbb/usdt").stdout; strings.Count(got, "BBB") != 330 || strings.Contains(got, "AAA") {
		t.Errorf("one symbol's bars: got %.200s", got)
	}

	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"export", "--table", "ticks"}, 2, "bars, forecasts, orders, fills"},
		{[]string{"export", "other"}, 1, "gptui sessions"},
		{[]string{"export", "bars.csv"}, 1, "not a gptui journal"},
		{[]string{"export", "--symbol", "CCC"}, 1, "AAAUSDT, BBBUSDT"},
	} {
		if got := gptui(t, c.args...); got.code != c.code || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%q: got %+v, want exit %d and %q", c.args, got, c.code, c.want)
		}
	}
}

func TestSessions(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	if got := gptui(t, "sessions", "--json"); got != (result{stdout: "[]\n"}) {
		t.Errorf("with no sessions: got %+v", got)
	}
	recordSession(t, "red\x1b[31m")
	if err := os.WriteFile(filepath.Join(journal.Dir(), "junk.db"), []byte("junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	table := gptui(t, "sessions").stdout
	for _, want := range []string{"red [31m", "AAAUSDT BBBUSDT", "2024-01-01 05:29", "660", "main 0.00", "not a gptui journal"} {
		if !strings.Contains(table, want) {
			t.Errorf("%q is not in\n%s", want, table)
		}
	}
	var list []sessionJSON
	if err := json.Unmarshal([]byte(gptui(t, "sessions", "--json").stdout), &list); err != nil || len(list) != 2 || list[0].Bars+list[1].Bars != 660 {
		t.Errorf("got %+v, %v", list, err)
	}
	if got := gptui(t, "export", "--table", "events"); got.code != 0 {
		t.Errorf("a newer file that is no journal was taken for the latest session: %+v", got)
	}
}

func TestSessionsRemove(t *testing.T) {
	recordSession(t, "old")
	kept, _ := journal.SessionPath("kept")
	gptui(t, "backtest", "bars.csv", "--model", "ewma", "--journal", kept)
	if got := gptui(t, "sessions", "rm", "old", "unknown"); got.code != 1 || got.stdout != "" {
		t.Errorf("with an unknown name: got %+v", got)
	}
	if got := gptui(t, "sessions", "rm", "old"); got != (result{stdout: "Removed old\n"}) {
		t.Errorf("got %+v", got)
	}
	if left, _ := filepath.Glob(filepath.Join(journal.Dir(), "old*")); left != nil {
		t.Errorf("left %v", left)
	}
	if table := gptui(t, "sessions").stdout; !strings.Contains(table, "kept") {
		t.Errorf("the other session is gone:\n%s", table)
	}
}
