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

// fallingMarket has two symbols that wander for 460 bars, and then both fall by a tenth in ten.
func fallingMarket() sim.Config {
	market := sim.Config{Speed: 600}
	for _, symbol := range []string{"BTCUSDT", "ETHUSDT"} {
		series, _ := sim.Process{Seed: 1, Interval: exchange.Minute}.Series(symbol, exchange.Day.Span(20_500), 2000)
		first := series.Bars[0].Open
		for i := range series.Bars {
			scale := func(price float64, bar int) float64 {
				return math.Round(1e5*price/first*(1-0.01*float64(min(max(bar-459, 0), 10)))) / 100
			}
			b := &series.Bars[i]
			b.Open, b.Close = scale(b.Open, i-1), scale(b.Close, i)
			b.High, b.Low = max(b.Open, b.Close), min(b.Open, b.Close)
		}
		market.Recorded, market.Start = append(market.Recorded, series), series.Bars[400].OpenTime
	}
	return market
}

func TestOneFallRaisesEachAlertOnce(t *testing.T) {
	in, market := newInbox(t), fallingMarket()
	_, feed := serveMarket(t, market)
	price := market.Recorded[0].Bars[455].Close
	args := append(feed, "BTCUSDT", "ETHUSDT", "--config", smallConfig(t, "[alerts]", fmt.Sprintf("urls = [%q]", in.url), "stop_chance = 0.5",
		"[[alerts.rule]]", "name = 'sharp drop'", "when = 'close < 0.985 * close[2] || close < 0.95 * highest(close, 30)'",
		"[[alerts.rule]]", "when = 'close > 0'",
		"[[alerts.price]]", "symbol = 'eth/usdt'", fmt.Sprint("below = ", math.Round(0.95*market.Recorded[1].Bars[455].Close))))
	path := filepath.Join(t.TempDir(), "fall.db")
	b := startSession(t, path, args...)
	b.want(0, "alert set", "alert add btcusdt %.0f", 0.96*price)
	b.want(0, "alert set", "alert add BTCUSDT 5")
	b.want(0, "filled", "order buy BTCUSDT --quantity 0.1 --stop %.0f --hold 1d", 0.925*price)
	b.stop()

	b = startSession(t, path, args...)
	b.want(0, fmt.Sprintf("%.0f", 0.96*price), "alert list")
	b.want(0, "removed", "alert rm BTCUSDT 5")
	in.await(t, "(stop; closed")
	b.want(0, "No price alerts", "alert list")
	b.stop()
	for phrase, want := range map[string]int{"wild trading: fell": 1, "sharp drop": 1, "fell to your alert": 2, "chance of being reached": 1, "close \\u003e 0": 0} {
		if got := in.matching(phrase); len(got) != want {
			t.Errorf("%q came %d times, want %d: %q", phrase, len(got), want, in.matching(""))
		}
	}
	if got := gptui(t, "verify", path); got.code != 0 {
		t.Errorf("verify: %+v", got)
	}
}
