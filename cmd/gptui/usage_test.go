package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// scratch moves to an empty folder that is also home, and holds one bar in bar.csv.
func scratch(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("XDG_DATA_HOME", dir)
	for name, content := range map[string]string{
		"bar.csv":   "time,open,high,low,close,symbol\n2024-01-01,5,6,4,5,BTCUSDT\n",
		"month.csv": "time,open,high,low,close\n2024-01-01,5,6,4,5\n2024-02-01,5,6,4,5\n2024-03-01,5,6,4,5\n",
		"empty.csv": "",
		"old.csv":   "kept",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMistakesSayWhatToDo(t *testing.T) {
	scratch(t)
	const nowhere = " --rest-url http://127.0.0.1:0 --stream-url ws://127.0.0.1:0"
	for _, c := range []struct {
		line, want string
		code       int
	}{
		{"fetch", "an argument is missing: write gptui fetch SYMBOL", 2},
		{"study edge", "write gptui study edge FILE...", 2},
		{"sessions x", "too many arguments", 2},
		{"completion tcsh", "name a shell", 2},
		{"bar.csv" + nowhere, "gptui backtest", 2},
		{"version" + nowhere, "gptui --version", 2},
		{"fit bar.csv --rows many", "use a whole number", 2},
		{"fit bar.csv --rows -1", "negative", 2},
		{"report --json --html", "not both", 2},
		{"config --kernel nope", "expected a kernel", 2},
		{"config --rest-url nope", "must be https://", 2},
		{"demo --speed 0", "--speed", 2},
		{"sim --speed 0 --listen 127.0.0.1:0", "--speed", 2},
		{"backtest bar.csv --forecasts -", "name a file", 2},
		{"candles nope.csv", "check the path", 1},
		{"candles empty.csv", "name a table", 1},
		{"diagnose month.csv", "use weekly or shorter", 1},
		{"report bar.csv", "makes one from candles", 1},
		{"status bar.csv", "makes one from candles", 1},
		{"backtest bar.csv --forecasts .", "name a file", 1},
		{"backtest bar.csv --forecasts old.csv", "give it more", 1},
		{"fit bar.csv --predictions nope/out.csv", "nope/out.csv", 1},
	} {
		got := gptui(t, strings.Fields(c.line)...)
		lines := strings.Split(strings.TrimSpace(got.stderr), "\n")
		if got.code != c.code || got.stdout != "" || !strings.Contains(lines[len(lines)-1], c.want) {
			t.Errorf("%s: got %+v, want exit %d and %q", c.line, got, c.code, c.want)
		}
	}
	if got, _ := os.ReadFile("old.csv"); string(got) != "kept" {
		t.Errorf("a failed backtest left %q in an earlier file of forecasts", got)
	}
	if got := gptui(t, "candles", "month.csv"); got.code != 0 || !strings.Contains(got.stderr, "1M: 3 bars") {
		t.Errorf("got %+v, want three monthly bars", got)
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(rootCommand())
}

func TestCompletion(t *testing.T) {
	scratch(t)
	for line, want := range map[string]string{
		"completion bash":                "__start_gptui",
		"__complete export --table f":    "fills",
		"__complete candles --decimal c": "comma",
		"__complete sim --interval 1":    "15m",
	} {
		if got := gptui(t, strings.Fields(line)...); got.code != 0 || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

func TestAnInterruptDoesNotWaitForArithmetic(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := untilInterrupted(ctx, func() (int, error) {
		interrupt()
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interruption", err)
	}
}

func TestASavedConfigTakesAnotherModel(t *testing.T) {
	scratch(t)
	if err := os.WriteFile("saved.toml", []byte(gptui(t, "config").stdout), 0o600); err != nil {
		t.Fatal(err)
	}
	got, want := gptui(t, "config", "--config", "saved.toml", "--model", "exact"), gptui(t, "config", "--model", "exact")
	if got.code != 0 || got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
