package feed_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
)

const btc, eth = "BTCUSDT", "ETHUSDT"

// rig is a feed on a simulator, and a consumer that keeps what it is sent. It belongs in a synctest bubble.
type rig struct {
	*testing.T
	server   *sim.Server
	feed     *feed.Feed
	interval exchange.Interval
	from     map[string]exchange.Time
	pauses   chan time.Duration
	ended    chan error
	unseen   atomic.Int64 // jumps of the clock, which a feed cut off from the exchange cannot know of

	mu     sync.Mutex
	events []exchange.Event
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func newServer(tb testing.TB, config sim.Config) *sim.Server {
	server, err := sim.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Close)
	return server
}

func connect(tb testing.TB, config feed.Config) *feed.Feed {
	f, err := venue.Open(config)
	if err == nil {
		_, err = f.Connect(tb.Context())
	}
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// start runs a feed of symbols, each with five bars of history, until they are live.
func start(t *testing.T, config sim.Config, symbols ...string) *rig {
	server := newServer(t, config)
	r := run(t, server, connect(t, server.FeedConfig()))
	for _, symbol := range symbols {
		r.watch(symbol, 5)
	}
	time.Sleep(2500 * time.Millisecond)
	return r
}

func run(t *testing.T, server *sim.Server, f *feed.Feed) *rig {
	r := &rig{T: t, server: server, feed: f, interval: f.Interval(), from: map[string]exchange.Time{}, pauses: make(chan time.Duration), ended: make(chan error, 1)}
	ctx, cancel := context.WithCancel(t.Context())
	events := make(chan exchange.Event)
	var running sync.WaitGroup
	running.Go(func() { r.ended <- f.Run(ctx, events) })
	running.Go(func() {
		for ctx.Err() == nil {
			select {
			case event := <-events:
				r.take(event)
			case pause := <-r.pauses:
				feed.Sleep(ctx, pause)
			case <-ctx.Done():
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	return r
}

// take keeps an event, and checks what must hold of every bar that may be acted on.
func (r *rig) take(event exchange.Event) {
	if closed, ok := event.(exchange.Closed); ok && !closed.Backfilled {
		age := r.server.Now().Sub(closed.Bar.OpenTime) - r.interval.Duration()
		if age < -time.Second || r.server.Venue().Speed == 1 && age > 20*time.Second+time.Duration(r.unseen.Load()) {
			r.Errorf("the bar of %v came %v after its close, not backfilled", closed.Bar.OpenTime, age)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

func (r *rig) watch(symbol string, history int) {
	r.from[symbol] = r.interval.Floor(r.server.Now()) - r.interval.Span(history)
	r.feed.Watch(symbol, r.from[symbol])
}

func (r *rig) seen() []exchange.Event {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

func (r *rig) closed(symbol string) (bars []exchange.Bar, backfilled int) {
	for _, event := range r.seen() {
		if closed, ok := event.(exchange.Closed); ok && closed.Symbol == symbol {
			if bars = append(bars, closed.Bar); closed.Backfilled {
				backfilled++
			}
		}
	}
	return bars, backfilled
}

// statuses returns a symbol's states and their details, each joined by spaces.
func (r *rig) statuses(symbol string) (states, details string) {
	for _, event := range r.seen() {
		if status, ok := event.(exchange.Status); ok && status.Symbol == symbol {
			states, details = states+" "+string(status.State), details+" "+status.Detail
		}
	}
	return strings.TrimSpace(states), strings.TrimSpace(details)
}

// wantEveryBar checks that symbol's closed bars all came, exactly, once each and in order.
func (r *rig) wantEveryBar(symbol string) {
	r.Helper()
	got, _ := r.closed(symbol)
	want := r.server.Closed(symbol, r.from[symbol])
	if r.venue().Name == "coinbase" { // a bar without trades is known only if it was watched
		want = slices.DeleteFunc(want, func(bar exchange.Bar) bool { return bar.Volume == 0 && !slices.Contains(got, bar) })
	}
	r.wantEverySettlement(symbol)
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			r.Fatalf("%s bar %d is %+v, want %+v", symbol, i, got[i], want[i])
		}
	}
	if len(got) != len(want) || len(want) == 0 {
		r.Errorf("%s: got %d bars, want %d", symbol, len(got), len(want))
	}
}

// wantEverySettlement checks that symbol's funding all came, once each, and in order of time among its bars.
func (r *rig) wantEverySettlement(symbol string) {
	r.Helper()
	var got []exchange.Funding
	var reached exchange.Time
	for _, event := range r.seen() {
		at := reached
		if closed, ok := event.(exchange.Closed); ok && closed.Symbol == symbol {
			at = r.interval.Floor(closed.Bar.OpenTime) + r.interval.Span(1)
		} else if funded, ok := event.(exchange.Funded); ok && funded.Symbol == symbol {
			at, got = funded.Funding.Time+1, append(got, funded.Funding)
		}
		if at < reached {
			r.Errorf("%+v came after what happened at %v", event, reached)
		}
		reached = at
	}
	want := r.server.Funded(symbol, r.from[symbol])
	if n := len(want); n == len(got)+1 && r.server.Now().Sub(want[n-1].Time) < 5*time.Second*time.Duration(r.server.Speed()) {
		want = want[:n-1] // it has only just happened
	}
	if !slices.Equal(got, want) {
		r.Errorf("%s: got the funding %+v, want %+v", symbol, got, want)
	}
}

func (r *rig) venue() feed.Venue {
	v, _ := venue.Named(r.server.FeedConfig().Venue)
	return v
}

// onEveryVenue runs a test in a bubble for each venue.
func onEveryVenue(t *testing.T, name string, test func(t *testing.T, venue string)) {
	for _, v := range venue.Names() {
		bubble(t, name+"/"+v, func(t *testing.T) { test(t, v) })
	}
}

// wantStates takes a regular expression.
func (r *rig) wantStates(symbol, want string) {
	r.Helper()
	if got, details := r.statuses(symbol); !regexp.MustCompile("^" + want + "$").MatchString(got) {
		r.Errorf("%s went through %q (%s), want %q", symbol, got, details, want)
	}
}

func (r *rig) wantLive(symbol string) {
	r.Helper()
	if states, details := r.statuses(symbol); !strings.HasSuffix(states, "live") || !r.feed.Ticker(symbol).Quote.Valid() {
		r.Errorf("%s went through %q (%s) and has %+v, want it live with a quote", symbol, states, details, r.feed.Ticker(symbol))
	}
}

// wantSaid checks the details of symbol's statuses, or with no symbol the notices.
func (r *rig) wantSaid(symbol, want string) {
	r.Helper()
	if _, details := r.statuses(symbol); !strings.Contains(details, want) {
		r.Errorf("statuses of %q said %q, want %q", symbol, details, want)
	}
}

func wantError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("got error %v, want one with %q", err, want)
	}
}
