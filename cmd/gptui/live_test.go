package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/journal/record"
)

// shortMarket has a demo market's edge and so little history that a session starts at once.
func shortMarket(speed float64, futureBars int) sim.Config {
	series, _ := sim.Demo(1).Series("BTCUSDT", exchange.Day.Span(20_500), 400+futureBars)
	return sim.Config{Recorded: []exchange.Series{series}, Start: series.Bars[400].OpenTime, Speed: speed}
}

const rashBook = "[books.rash]\nconfidence = 0\nskip = ['settled', 'input', 'calibration', 'cost']\ndaily_loss = 0.01\nmax_drawdown = 0"

func TestBadInputGetsOneLine(t *testing.T) {
	server, feed := serveMarket(t, shortMarket(1, 10))
	want := func(code int, phrase string, args ...string) {
		t.Helper()
		got := gptui(t, slices.Concat(args, feed, []string{"--new", "--session", "bad input"})...)
		if got.code != code || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, phrase) {
			t.Errorf("%v: got %+v, want exit %d and one line with %q", args, got, code, phrase)
		}
	}
	want(1, "NOSUCH", "nosuch")
	want(2, "1m 3m 5m", "--interval", "2m")
	want(1, "unknown key model.windw", "--config", smallConfig(t, "windw = 1"))
	want(1, "absent.toml", "--config", "absent.toml")
	want(1, "alerts.command", "--config", smallConfig(t, "[alerts]", "command = ['no-such-program']"))
	want(2, `did you mean "backtest"`, "bactest")
	want(2, "--headless")
	server.Inject(sim.Offline, time.Hour)
	want(1, "gptui demo")
}

func TestKilledAtAnyMomentLosesNothingThatWasShown(t *testing.T) {
	kills := 4
	if os.Getenv("GPTUI_LONG") != "" {
		kills = 200
	}
	_, feed := serveMarket(t, shortMarket(1200, 100_000))
	path := filepath.Join(t.TempDir(), "killed.db")
	args := append(feed, "--json", "--journal", path, "--config", smallConfig(t, "refit_every = 50", rashBook))

	var bars, events []string
	random := rand.New(rand.NewPCG(1, 1))
	for kill := range kills {
		child, log := process(t, args...), &bytes.Buffer{}
		child.Stderr = log
		out, err := child.StdoutPipe()
		if err != nil || child.Start() != nil {
			t.Fatal("cannot start gptui", err)
		}
		// Half of the kills count from the launch, so that they land in creation and resume too.
		delay := time.Duration(random.IntN(400)) * time.Millisecond
		killer := time.AfterFunc(time.Minute, func() { _ = child.Process.Kill() })
		armed := kill%2 == 0 && killer.Reset(delay/2)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			bars = append(bars, lines.Text())
			armed = armed || strings.Contains(lines.Text(), `"live"`) && killer.Reset(delay)
		}
		if _ = child.Wait(); child.ProcessState.ExitCode() != -1 || !armed {
			t.Fatalf("run %d was not live until killed: %s", kill, log)
		}
		events = append(events, strings.Split(log.String(), "\n")...)
	}

	exported := func(table string) string { return gptui(t, "export", path, "--table", table).stdout }
	forecasts, recordedBars, recordedEvents := exported("forecasts"), exported("bars"), exported("events")
	for _, line := range bars {
		var shown struct {
			Time        string
			Mean, Sigma float64
		}
		if json.Unmarshal([]byte(line), &shown) != nil {
			continue // cut short by the kill
		}
		mean, sigma := shown.Mean, shown.Sigma
		if !strings.Contains(recordedBars, shown.Time) || sigma > 0 && !hasForecast(forecasts, shown.Time, mean, sigma) {
			t.Fatalf("shown but not in the journal: %s", line)
		}
	}
	fills := 0
	for _, line := range events {
		if _, text, ok := strings.Cut(line, " fill    BTCUSDT "); ok {
			if fills++; !strings.Contains(recordedEvents, text) {
				t.Errorf("shown but not in the journal: %s", line)
			}
		}
	}
	// Verify runs one unbroken engine over the journal, so every resume must have kept its state.
	got := gptui(t, "verify", path)
	if !strings.HasPrefix(got.stdout, "identical") || strings.Contains(recordedEvents, ",gap,") {
		t.Errorf("verify: %+v", got)
	}
	t.Logf("%d kills, %d bars and %d fills shown; %s", kills, len(bars), fills, got.stdout)
}

func hasForecast(csv, at string, mean, sigma float64) bool {
	_, row, _ := strings.Cut(csv, at+",BTCUSDT,")
	var gotMean, gotSigma float64
	_, err := fmt.Sscanf(row, "%g,%g", &gotMean, &gotSigma)
	return err == nil && gotMean == mean && gotSigma == sigma
}

func TestHeadlessSessionOnAServer(t *testing.T) {
	_, feed := serveMarket(t, shortMarket(60, 10_000))
	folder := t.TempDir()
	path, alerts := filepath.Join(folder, "server.db"), filepath.Join(folder, "alerts")
	settings := smallConfig(t, "[alerts]", "kinds = ['start', 'stop', 'note']", fmt.Sprintf("command = ['tee', '-a', %q]", alerts))
	args := append(feed, "--headless", "--journal", path, "--config", settings)
	child := process(t, args...)
	out, err := child.StdoutPipe()
	if err != nil || child.Start() != nil || !bufio.NewScanner(out).Scan() {
		t.Fatal("gptui printed no bar", err)
	}

	if got := gptui(t, "status", path, "--json"); !strings.Contains(got.stdout, `"running": true`) {
		t.Errorf("status: %+v", got)
	}
	if got := gptui(t, args...); got.code != 1 || !strings.Contains(got.stderr, fmt.Sprint("pid ", child.Process.Pid)) {
		t.Errorf("a second writer: %+v", got)
	}
	if info, err := os.Stat(filepath.Join(journal.Dir(), "run")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder: %v, %v", info, err)
	}
	remote, err := session.Dial(path)
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	if err := remote.Send(record.Command{Action: record.ActionNote, Symbol: "BTCUSDT", Text: "$(false); `x`\x1b"}); err != nil {
		t.Error(err)
	}
	if err := remote.Send(record.Command{Action: record.ActionClose, Symbol: "BTCUSDT"}); err == nil || err.Error() != "there is no position in that symbol" {
		t.Errorf("a refusal came back as %v", err)
	}

	if err := child.Process.Signal(syscall.SIGTERM); err != nil || child.Wait() != nil {
		t.Errorf("SIGTERM: %v, %v", err, child.ProcessState)
	}
	if got := gptui(t, "status", path); got.code != 1 {
		t.Errorf("status of a dead session: %+v", got)
	}
	sent, _ := os.ReadFile(alerts)
	lines := strings.Split(strings.TrimSpace(string(sent)), "\n")
	if len(lines) != 3 || !strings.Contains(lines[1], "\"text\":\"$(false); `x` \"") || !strings.Contains(lines[2], `"kind":"stop"`) {
		t.Errorf("the alert command read:\n%s", sent)
	}
}
