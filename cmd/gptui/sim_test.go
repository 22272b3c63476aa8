package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/venue"
	"gptui/internal/doctor"
)

// serveSim runs gptui sim on a free port, and returns the arguments that it says will follow it.
func serveSim(t *testing.T, args ...string) []string {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	code := make(chan int)
	go func() {
		exit := run(ctx, append([]string{"sim", "--listen", "127.0.0.1:0"}, args...), nil, stdout, io.Discard)
		stdout.Close()
		code <- exit
	}()
	t.Cleanup(func() {
		stop()
		if exit := <-code; exit != 0 {
			t.Errorf("gptui sim exited with %d", exit)
		}
	})
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(line)[1:]
}

func TestFetchedFilePlaysBackAndPassesTheDoctor(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_DATA_HOME", dir)
	settings, file := filepath.Join(dir, "config.toml"), filepath.Join(dir, "eth.csv")
	if err := os.WriteFile(settings, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	follow := serveSim(t, "--symbols", "eth/usdt", "--interval", "1h")
	fetch := append([]string{"fetch", "--config", settings, "--from", "2026-01-01", "--to", "2026-01-03", "--out", file}, follow...)
	if got := gptui(t, fetch...); !strings.Contains(got.stdout, "48 bars (48 new) from 2026-01-01T00:00:00Z to 2026-01-02T23:00:00Z") {
		t.Fatalf("fetch gave %+v", got)
	}

	got := gptui(t, append([]string{"doctor", "--json", "--config", settings}, serveSim(t, file)...)...)
	var checks []doctor.Check
	if err := json.Unmarshal([]byte(got.stdout), &checks); err != nil || got.code != 0 || !strings.Contains(checks[5].Detail, "ETHUSDT is live") {
		t.Errorf("doctor gave %+v", got)
	}
	follow[0] = "NOPE"
	if got := gptui(t, append([]string{"doctor", "--config", settings}, follow...)...); got.code != 1 || !strings.Contains(got.stdout, "to do:") {
		t.Errorf("doctor gave %+v, want exit 1 and advice", got)
	}
}

func TestSimRejectsWrongUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--speed 0.5":            "use 1 to 60000",
		"--speed NaN":            "use 1 to 60000",
		"--edge 0.9":             "use 0 to 0.5",
		"--start 1999-01-01":     "outside the bars",
		"--fault quake:1s:1s":    "unknown fault",
		"--fault silence:1m":     "silence:30s:2m",
		"--bars 10":              "needs a candle file",
		"bars.csv --edge 0.1":    "synthetic market",
		"--symbols BTCUSDT,,ETH": "empty",
	} {
		got := gptui(t, append([]string{"sim", "--listen", "127.0.0.1:0"}, strings.Fields(args)...)...)
		if got.code != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want exit 2 and %q", args, got, want)
		}
	}
}

func TestShellWordsStayText(t *testing.T) {
	if got, want := shellWords("BTCUSDT", "A$B", "IT'S"), `BTCUSDT 'A$B' 'IT'\''S'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSameBarsGiveTheSameForecastsOnEveryVenue(t *testing.T) {
	market := shortMarket(300, 2000)
	bars := market.Recorded[0].Bars
	for i := range bars {
		bars[i] = bars[i].Without(exchange.FieldTrades | exchange.FieldTakerBuyVolume) // which leaves what every venue has
	}
	type forecast struct {
		Time                  string
		Mean, Sigma, Lo3, Hi3 float64
	}
	compared, first := bars[410].OpenTime.String(), map[string]forecast{}
	for _, market.Venue = range venue.Names() {
		_, flags := serveMarket(t, market)
		journal := filepath.Join(t.TempDir(), "session.db")
		child := process(t, append(flags, "BTC-USDT", "--venue", market.Venue, "--json", "--journal", journal, "--config", smallConfig(t))...)
		out, err := child.StdoutPipe()
		if err != nil || child.Start() != nil {
			t.Fatal("cannot start gptui", err)
		}
		var got forecast
		for lines := bufio.NewScanner(out); got.Time < compared && lines.Scan(); {
			_ = json.Unmarshal(lines.Bytes(), &got)
			if want, seen := first[got.Time]; seen && got != want {
				t.Errorf("%s forecast %+v, and another venue %+v", market.Venue, got, want)
			}
			first[got.Time] = got
		}
		if got.Sigma == 0 {
			t.Errorf("%s ended on %+v", market.Venue, got)
		}
		_ = child.Process.Kill()
		_ = child.Wait()
	}
}

func TestSimServesTLSAndKeepsOtherFiles(t *testing.T) {
	certificate := filepath.Join(t.TempDir(), "sim.pem")
	follow := serveSim(t, "--venue", "okx-swap", "--tls", certificate)[1:] // the command begins by naming the certificate
	doctor := process(t, append([]string{"doctor"}, follow...)...)
	doctor.Env = append(doctor.Env, "SSL_CERT_FILE="+certificate)
	if out, err := doctor.CombinedOutput(); runtime.GOOS == "linux" && (err != nil || !strings.Contains(string(out), "is live on wss://")) {
		t.Errorf("doctor gave %v: %s", err, out)
	}
	if got := gptui(t, "sim", "--listen", "127.0.0.1:0", "--tls", smallConfig(t)); !strings.Contains(got.stderr, "was left as it is") {
		t.Errorf("got %+v", got)
	}
}
