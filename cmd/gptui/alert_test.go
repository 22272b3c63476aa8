package main

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
)

const secret = "s3cretT0ken"

// inbox is a webhook on loopback. It refuses a path that has "wrong" in it, quoting the path.
type inbox struct {
	url    string
	mu     sync.Mutex
	bodies []string
}

func newInbox(t *testing.T) *inbox {
	in := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "wrong") {
			http.Error(w, r.URL.Path, http.StatusNotFound)
			return
		}
		body, _ := io.ReadAll(r.Body)
		in.mu.Lock()
		defer in.mu.Unlock()
		in.bodies = append(in.bodies, string(body))
	}))
	t.Cleanup(server.Close)
	in.url = server.URL + "/" + secret
	return in
}

func (in *inbox) matching(phrase string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(in.bodies), func(body string) bool { return !strings.Contains(body, phrase) })
}

func (in *inbox) await(t *testing.T, phrase string) {
	t.Helper()
	for began := time.Now(); len(in.matching(phrase)) == 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("no alert said %q: %q", phrase, in.matching(""))
		}
	}
}

func TestAFailingURLShowsInStatusAndIsShownNowhere(t *testing.T) {
	in := newInbox(t)
	settings := []string{"[alerts]", fmt.Sprintf("urls = [%q, %q]", in.url, in.url+"/wrong")}
	b, _ := quietSession(t, settings...)
	b.want(0, "halted", "halt")
	in.await(t, "entries halted")
	shown := []result{b.await("status --json", `"failures": 2`), b.run("status")}
	b.want(1, "URL 2 (webhook)", "status")

	path := smallConfig(t, settings...)
	tested := gptui(t, "alert", "test", "--config", path)
	if tested.code != 1 || tested.stdout != "URL 1 (webhook): delivered\nURL 2 (webhook): it answered 404 Not Found: check the URL\n" {
		t.Errorf("alert test: %+v", tested)
	}
	shown = append(shown, tested, gptui(t, "config", "--config", path), gptui(t, "config", "--json", "--config", path), b.stop())
	for _, broken := range []string{"urls = %q", "urls = [%s]", `urls = ["%s]`, "url = [%q]", "%q = 1", "urls = [%q x]", "urls = ['x %s']", "command = ['curl %s']"} {
		got := gptui(t, "alert", "test", "--config", smallConfig(t, "[alerts]", fmt.Sprintf(broken, in.url)))
		if shown = append(shown, got); got.code != 1 {
			t.Errorf("%s: %+v", broken, got)
		}
	}
	files, _ := filepath.Glob(b.path + "*")
	for _, file := range files {
		content, _ := os.ReadFile(file)
		shown = append(shown, result{stdout: string(content), stderr: file})
	}
	for _, got := range shown {
		if all := got.stdout + got.stderr; strings.Contains(all, secret) || strings.Contains(all, strings.TrimSuffix(in.url, secret)) {
			t.Errorf("the URL was shown: %.300q %.300q", got.stdout, got.stderr)
		}
	}
	if got := gptui(t, "export", b.path, "--table", "events"); !strings.Contains(got.stdout, "2 failures in a row") {
		t.Errorf("the journal does not tell of each failure: %+v", got)
	}
}

// fallingMarket has two symbols that wander near 1,000 for 460 bars, and then both fall by a tenth in ten.
func fallingMarket() (market []exchange.Series) {
	for _, symbol := range []string{"BTCUSDT", "ETHUSDT"} {
		series, _ := sim.Process{Seed: 1, Interval: exchange.Minute}.Series(symbol, exchange.Day.Span(20_500), 475)
		before := series.Bars[459].Close
		scale := func(price float64, bar int) float64 {
			return math.Round(1e5*price/before*(1-0.01*float64(min(max(bar-459, 0), 10)))) / 100
		}
		for i := range series.Bars {
			b := &series.Bars[i]
			b.Open, b.Close = scale(b.Open, i-1), scale(b.Close, i)
			b.High, b.Low = max(b.Open, b.Close), min(b.Open, b.Close)
		}
		market = append(market, series)
	}
	return market
}

func TestOneFallRaisesEachAlertOnce(t *testing.T) {
	market, folder := fallingMarket(), t.TempDir()
	sent := filepath.Join(folder, "alerts")
	settings := smallConfig(t, "[alerts]", fmt.Sprintf("command = ['tee', '-a', %q]", sent), "stop_chance = 0.5",
		"[[alerts.rule]]", "name = 'sharp drop'", "when = 'close < 955'",
		"[[alerts.rule]]", "name = 'always'", "when = 'close > 0'",
		"[[alerts.price]]", "symbol = 'eth/usdt'", "below = 950",
		"[books.held]", "long = 'true'", "size = '5%'", "stop = '11%'", "symbols = ['BTCUSDT']", "skip = ['settled', 'input', 'calibration']")
	got := gptui(t, "demo", candleFile(t, market[0]), candleFile(t, market[1]), "--from", market[0].Bars[448].OpenTime.String(),
		"--speed", "300", "--headless", "--config", settings, "--journal", filepath.Join(folder, "fall.db"))
	lines, _ := os.ReadFile(sent)
	for phrase, want := range map[string]int{"wild trading: fell": 1, "sharp drop": 1, "fell to your alert": 1, "chance of being reached": 1, "always": 0} {
		if count := strings.Count(string(lines), phrase); count != want {
			t.Errorf("%q came %d times, want %d:\n%s%s", phrase, count, want, lines, got.stderr)
		}
	}
}

func TestAPriceReachedWhileClosedIsToldOnResuming(t *testing.T) {
	in, market, path := newInbox(t), fallingMarket(), filepath.Join(t.TempDir(), "away.db")
	settings := smallConfig(t, "[alerts]", fmt.Sprintf("urls = [%q]", in.url))
	runAt := func(bar int) background {
		_, feed := serveMarket(t, sim.Config{Recorded: market, Start: market[0].Bars[bar].OpenTime})
		return startSession(t, path, append(feed, "--config", settings)...)
	}
	b := runAt(450)
	b.want(0, "alert set at 960", "alert add btcusdt 960")
	b.want(0, "alert set at 5", "alert add BTCUSDT 5")
	b.stop()

	b = runAt(471)
	in.await(t, "fell to your alert at 960, while away")
	b.want(0, "falls to", "alert list")
	b.want(0, "removed", "alert rm BTCUSDT 5")
	b.want(0, "No price alerts", "alert list")
	b.stop()
	if got := gptui(t, "verify", path); got.code != 0 || len(in.matching("your alert")) != 1 {
		t.Errorf("verify: %+v; sent %q", got, in.matching(""))
	}
}
