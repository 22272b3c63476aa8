package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gptui/internal/headless"
	"gptui/journal"
)

// background is a headless session in this process.
type background struct {
	t    *testing.T
	path string
	// stop ends it, and returns what it printed.
	stop func() result
}

// startSession returns once the feed is live.
func startSession(t *testing.T, path string, args ...string) background {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan result, 1)
	go func() {
		var stdout, stderr strings.Builder
		code := run(ctx, slices.Concat(args, []string{"--events", "--journal", path}), io.MultiReader(), &stdout, &stderr)
		ended <- result{stdout.String(), stderr.String(), code}
	}()
	b := background{t, path, sync.OnceValue(func() result { cancel(); return <-ended })}
	t.Cleanup(func() { b.stop() })
	b.await("status --json", `"state": "live"`)
	return b
}

func (b background) run(format string, args ...any) result {
	return gptui(b.t, append(strings.Fields(fmt.Sprintf(format, args...)), "--journal", b.path)...)
}

// await repeats a command until it prints a phrase.
func (b background) await(line, phrase string) result {
	b.t.Helper()
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		got := b.run("%s", line)
		if strings.Contains(got.stdout, phrase) {
			return got
		}
		if time.Since(began) > time.Minute {
			b.t.Fatalf("%s never printed %q: %+v\nthe session: %s", line, phrase, got, b.stop().stderr)
		}
	}
}

func (b background) want(code int, phrase, format string, args ...any) {
	b.t.Helper()
	if got := b.run(format, args...); got.code != code || !strings.Contains(got.stdout+got.stderr, phrase) {
		b.t.Errorf("%s: got %+v, want exit %d and %q", fmt.Sprintf(format, args...), got, code, phrase)
	}
}

func (b background) receipt(format string, args ...any) (receipt headless.Receipt) {
	got := b.run(format+" --json", args...)
	if err := json.Unmarshal([]byte(got.stdout), &receipt); err != nil || receipt.OK != (got.code == 0) {
		b.t.Errorf("%s: got %+v: %v", fmt.Sprintf(format, args...), got, err)
	}
	return receipt
}

// quietSession runs in real time, so that prices hardly move, and returns the last close.
func quietSession(t *testing.T, settings ...string) (background, float64) {
	market := shortMarket(1, 10)
	_, feed := serveMarket(t, market)
	b := startSession(t, filepath.Join(t.TempDir(), "script.db"), append(feed, "--config", smallConfig(t, settings...))...)
	return b, market.Recorded[0].Bars[399].Close
}

func TestAScriptTrades(t *testing.T) {
	b, price := quietSession(t)
	bought := b.receipt("order buy btc/usdt --quantity 0.01 --stop %.0f --target %.0f --hold 2d", 0.9*price, 1.1*price)
	if paid, _ := bought.FillPrice.Float64(); bought.Status != "filled" || paid < 0.99*price || paid > 1.01*price || len(bought.Orders) != 4 {
		t.Fatalf("got %+v, want a fill near %v and three exits", bought, price)
	}
	stop, target := bought.Orders[1].ID, bought.Orders[2].ID
	b.want(0, fmt.Sprintf(`"stop": %.0f`, 0.9*price), "positions --json")
	b.want(0, "trailing by 3%", "order amend %d --stop %.0f --trail 3%%", stop, 0.95*price)
	b.want(1, "has the position's size", "order amend %d --quantity 1", target)
	if got := b.receipt("order amend %d --price 20%%", target); got.ID != target || math.Abs(got.Orders[0].Price/price-1.2) > 0.01 {
		t.Errorf("a target 20%% over %v: %+v", price, got)
	}
	b.want(1, "the stop must be below the price", "order protect BTCUSDT --stop %.0f", 2*price)

	resting := b.receipt("order buy BTCUSDT --quantity 0.01 --limit %.0f", 0.8*price)
	if resting.Status != "working" || resting.FillPrice != "" {
		t.Errorf("got %+v, want a resting order", resting)
	}
	b.want(0, "buy 0.02 BTCUSDT, limit", "order amend %d --quantity 0.02", resting.ID)
	b.receipt("order amend %d --limit 50%% --stop 10%% --hold 3d", resting.ID)
	amended := b.receipt("order amend %d --target 2r --size 500usdt", resting.ID)
	if !amended.OK {
		t.Fatalf("%+v", amended)
	}
	o := amended.Orders[0]
	if size, _ := o.Quantity.Float64(); math.Abs(o.Price/price-0.5) > 0.01 || math.Abs(o.Target/o.Price-1.2) > 0.001 ||
		math.Abs(size*o.Price-500) > 5 || o.HoldSeconds != 3*86400 {
		t.Errorf("500 USDT at half of %v, with a target 20%% over that: %+v", price, o)
	}
	b.want(1, "refused", "order amend %d --quantity 0.000000001", resting.ID)
	b.want(0, "stop entry", "order sell BTCUSDT --quantity 0.005 --trigger %.0f", 0.7*price)
	b.want(0, "cancelled", "order cancel %d", resting.ID)
	b.want(1, "no such working order", "order cancel %d", resting.ID)
	b.want(0, "stop entry", "order list")

	b.want(0, "entries halted", "halt")
	b.want(0, "operator", "status")
	if got := b.receipt("order buy BTCUSDT --quantity 0.01"); got.OK || got.Cause != "halted" || got.Status != "refused" {
		t.Errorf("an entry through a halt: %+v", got)
	}
	b.want(0, "closed, net", "close BTCUSDT")
	b.want(0, "entries resumed", "halt --lift")
	b.want(1, "max_leverage", "order sell BTCUSDT --quantity 50")
	b.want(1, "not on the watchlist", "order buy ETHUSDT --quantity 1")
	b.want(1, "only a manual book", "order buy BTCUSDT --quantity 0.01 --book main")
	b.want(1, "write the stop as", "order buy BTCUSDT --quantity 0.01 --stop NaN")
	risked := b.receipt("order sell BTCUSDT --size risk50 --stop 4%% --target 2r")
	if len(risked.Orders) != 3 {
		t.Fatalf("got %+v, want a short with two exits", risked)
	}
	size, _ := risked.Orders[0].Quantity.Float64()
	if loss, gain := size*(risked.Orders[1].Price-price), size*(price-risked.Orders[2].Price); loss < 40 || loss > 52 || gain < 80 || gain > 104 {
		t.Errorf("a risk of 50 loses %v before costs, and its 2r gains %v", loss, gain)
	}
	b.want(0, "deadline", "order protect BTCUSDT --hold 4h --trail 1sigma")
	b.want(0, "cancelled", "close --all")
	b.want(1, "not being held for a jump", "split BTCUSDT 4:1")
	b.want(0, "No working orders", "order list")

	printed := b.stop().stdout
	for _, phrase := range []string{`{"type":"bar",`, `"side":"buy","quantity":0.01,"price":` + bought.FillPrice.String(), `"kind":"halt"`} {
		if !strings.Contains(printed, phrase) {
			t.Errorf("--events did not print %s", phrase)
		}
	}
	b.want(1, "not running", "halt")
	b.want(0, "as last recorded", "positions")
	if got := gptui(t, "verify", b.path); got.code != 0 {
		t.Errorf("verify: %+v", got)
	}
}

func TestAScriptSignals(t *testing.T) {
	b, _ := quietSession(t, "[books.mine]", "role = 'signal'", "size = '10%'", "skip = ['settled', 'input', 'calibration']")
	if got := b.receipt("signal mine btcusdt long"); got.Status != "filled" || got.FillPrice == "" {
		t.Errorf("long: %+v", got)
	}
	b.want(0, "nothing has changed", "signal mine BTCUSDT long")
	if got := b.receipt("signal mine BTCUSDT short"); len(got.Fills) != 2 || got.Fills[1].Side != "sell" {
		t.Errorf("short: %+v", got)
	}
	b.want(0, "closed, net", "signal mine BTCUSDT flat")
	b.want(1, "refused", "signal manual BTCUSDT long")
	b.want(2, "long", "signal mine BTCUSDT sideways")
	b.want(0, "halted", "halt")
	b.want(1, "refused", "signal mine BTCUSDT long")
}

func TestScriptsAtOnceEachGetTheirOwnAnswer(t *testing.T) {
	b, price := quietSession(t)
	var scripts sync.WaitGroup
	for i := range 18 {
		scripts.Go(func() {
			limit := float64(int(price/2) + i)
			if got := b.receipt("order buy BTCUSDT --quantity 0.001 --limit %v", limit); len(got.Orders) != 1 || got.Orders[0].Price != limit {
				t.Errorf("the order at %v was answered with %+v", limit, got)
			}
		})
	}
	scripts.Wait()
}

func TestALostSocketIsNotADeadSession(t *testing.T) {
	b, _ := quietSession(t)
	if err := os.RemoveAll(filepath.Join(journal.Dir(), "run")); err != nil {
		t.Fatal(err)
	}
	b.want(1, "is running, but its socket", "status")
	b.want(1, `"running": true`, "status --json")
}

func TestScriptMistakesAreWrongUsage(t *testing.T) {
	for _, line := range []string{
		"order", "order bye BTCUSDT --quantity 1", "order buy BTCUSDT", "order buy BTCUSDT --quantity -1", "order buy BTCUSDT --quantity 1 --stop 0.0",
		"order buy BTCUSDT --quantity 1 --limit 1 --trigger 2", "order sell BTCUSDT --quantity 1 --size 5%", "order amend 3", "order cancel x",
		"order protect BTCUSDT", "close", "close BTCUSDT --all", "close --all --book manual", "halt --drawdown main", "split BTCUSDT 4:0", "alert add BTCUSDT -", "alert",
	} {
		if got := gptui(t, strings.Fields(line)...); got.code != 2 || strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("%s: got %+v, want exit 2 and one line", line, got)
		}
	}
}
