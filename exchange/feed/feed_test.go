package feed_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
)

func TestHistoryThenLiveBarsAtAnySpeed(t *testing.T) {
	for _, c := range []struct {
		interval exchange.Interval
		speed    float64
		history  int
		run      time.Duration
	}{
		{exchange.Minute, 1, 2100, 3 * time.Minute},
		{exchange.Second, 1, 10, 20 * time.Second},
		{exchange.Minute, 60, 0, 10 * time.Second},
		{exchange.Minute, 6000, 10, 2 * time.Second},
		{exchange.Week, 500000, 10, 5 * time.Second},
	} {
		bubble(t, fmt.Sprintf("%v at %vx", c.interval, c.speed), func(t *testing.T) {
			server := newServer(t, sim.Config{Process: sim.Process{Interval: c.interval}, Speed: c.speed})
			r := run(t, server, connect(t, server.FeedConfig()))
			r.watch(btc, c.history)
			time.Sleep(c.run)
			r.wantEveryBar(btc)
			r.wantStates(btc, unmoved)
			if _, backfilled := r.closed(btc); backfilled != c.history {
				t.Errorf("%d bars were backfilled, want the %d of history", backfilled, c.history)
			}
			if ticker := r.feed.Ticker(btc); ticker.Forming.OpenTime != c.interval.Floor(server.Now()) || r.feed.Now() != server.Now() {
				t.Errorf("at %v the feed's time is %v and its ticker %+v", server.Now(), r.feed.Now(), ticker)
			}
		})
	}
}

func TestSymbolsComeAndGoOnOneConnection(t *testing.T) {
	bubble(t, "sixty", func(t *testing.T) {
		symbols := []string{"币安USDT"}
		for i := range 59 {
			symbols = append(symbols, fmt.Sprintf("S%dUSDT", i))
		}
		server := newServer(t, sim.Config{Symbols: symbols, Process: sim.Process{Interval: exchange.Second}})
		config, dials := server.FeedConfig(), new(atomic.Int32)
		config.Transport = server.Transport()
		config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			dials.Add(1)
			return server.Dial(ctx, network, address)
		}
		r := run(t, server, connect(t, config))
		for i, symbol := range symbols {
			r.watch(symbol, 2)
			if i%2 == 1 {
				r.feed.Unwatch(symbol)
			}
			time.Sleep(50 * time.Millisecond)
		}
		r.feed.Unwatch(symbols[2])
		before, _ := r.closed(symbols[2])
		time.Sleep(8 * time.Second)
		if after, _ := r.closed(symbols[2]); len(after) != len(before) || r.feed.Ticker(symbols[2]) != (exchange.Ticker{}) {
			t.Errorf("an unwatched symbol went from %d bars to %d", len(before), len(after))
		}
		for _, symbol := range []string{symbols[0], symbols[4], symbols[58]} {
			r.wantEveryBar(symbol)
			r.wantLive(symbol)
		}
		if dials.Load() != 1 {
			t.Errorf("dialled %d times, want once", dials.Load())
		}
	})
}

func TestSymbolsPastTheLimitOrUnknownAreHalted(t *testing.T) {
	bubble(t, "unknown", func(t *testing.T) {
		r := start(t, sim.Config{}, btc)
		for i := range exchange.MaxSymbols {
			r.watch(fmt.Sprintf("S%dUSDT", i+1), 1)
		}
		time.Sleep(time.Second)
		r.wantSaid("S1USDT", "does not list it")
		r.wantSaid(fmt.Sprintf("S%dUSDT", exchange.MaxSymbols), "symbols can be watched")
		r.wantLive(btc)
	})
}

func TestSlowConsumerStallsNothing(t *testing.T) {
	bubble(t, "past the queue's end", func(t *testing.T) {
		r := start(t, sim.Config{Speed: 1000}, btc)
		before, backfilled := r.closed(btc)
		r.pauses <- 66 * time.Second // 1,100 bars
		time.Sleep(65 * time.Second)
		queued := r.feed.Queued(btc)
		if ticker := r.feed.Ticker(btc); queued != feed.MaxQueuedBars || r.server.Now()-ticker.Quote.Time > exchange.Minute.Span(1) {
			t.Errorf("%d bars are queued and the ticker is %+v", queued, ticker)
		}
		time.Sleep(time.Second)
		r.wantEveryBar(btc)
		r.wantLive(btc)
		if after, late := r.closed(btc); late-backfilled != len(after)-len(before)-1 {
			t.Errorf("of %d bars that waited, %d are backfilled: want all but the newest", len(after)-len(before), late-backfilled)
		}
	})
}

// recording has a gap of 30 bars after its tenth, and no trade counts or taker volume.
func recording() exchange.Series {
	series, _ := sim.Process{}.Series(btc, 1.6e12, 45)
	series.Bars = slices.Delete(series.Bars, 10, 40)
	for i := range series.Bars {
		bar := &series.Bars[i]
		bar.Trades, bar.TakerBuyVolume, bar.Missing = 0, 0, exchange.FieldTrades|exchange.FieldTakerBuyVolume
		bar.Volume /= 3 // more decimals than Binance sends
	}
	return series
}

func TestRecordingPlaysThroughItsGapToItsEnd(t *testing.T) {
	bubble(t, "60x", func(t *testing.T) {
		series := recording()
		r := start(t, sim.Config{Recorded: []exchange.Series{series}, Start: series.Bars[5].OpenTime, Speed: 60}, btc)
		time.Sleep(time.Minute)
		if got, backfilled := r.closed(btc); !slices.Equal(got, series.Bars) || backfilled != 5 {
			t.Errorf("got %d backfilled of %+v, want 5 of %+v", backfilled, got, series.Bars)
		}
		r.wantStates(btc, "loading live stale live stale halted")
		r.wantSaid("", "the recording ended at 2020-09-13T13:11:00Z")
	})
}

// switchboard leads to whichever server is current, as a port does.
type switchboard struct{ atomic.Pointer[sim.Server] }

func (s *switchboard) config() feed.Config {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		return s.Load().Dial(ctx, network, address)
	}
	return feed.Config{
		RESTURL: sim.RESTURL, StreamURL: sim.StreamURL, Interval: exchange.Minute,
		Dial: dial, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true},
	}
}

func TestRestartedSimulator(t *testing.T) {
	restart := func(t *testing.T, seed uint64) *rig {
		var port switchboard
		port.Store(newServer(t, sim.Config{Speed: 60}))
		r := run(t, port.Load(), connect(t, port.config()))
		r.watch(btc, 5)
		time.Sleep(10 * time.Second)
		r.seen()
		r.server = newServer(t, sim.Config{Speed: 60, Process: sim.Process{Seed: seed}})
		port.Swap(r.server).Close()
		return r
	}
	bubble(t, "same market", func(t *testing.T) {
		r := restart(t, 0)
		time.Sleep(5 * time.Second)
		if quote := r.feed.Ticker(btc).Quote; quote.Valid() {
			t.Errorf("a quote from the past can be filled at: %+v", quote)
		}
		time.Sleep(10500 * time.Millisecond)
		r.wantEveryBar(btc)
		r.wantStates(btc, recovered)
	})
	bubble(t, "another market", func(t *testing.T) {
		wantError(t, <-restart(t, 1).ended, "now serves the market sim-")
	})
}

func TestRunRefuses(t *testing.T) {
	bubble(t, "an interval that is not served", func(t *testing.T) {
		server := newServer(t, sim.Config{})
		config := server.FeedConfig()
		config.Interval = exchange.Second
		f, _ := venue.Open(config)
		_, err := f.Connect(t.Context())
		wantError(t, err, "serves only 1m")
	})
	bubble(t, "a stream of another market", func(t *testing.T) {
		server := newServer(t, sim.Config{})
		config := server.FeedConfig()
		config.Transport = server.Transport()
		config.Dial = newServer(t, sim.Config{Process: sim.Process{Seed: 1}}).Dial
		r := run(t, server, connect(t, config))
		r.watch(btc, 1)
		wantError(t, <-r.ended, "different markets")
	})
}

func TestWallClockJumpIsADisconnect(t *testing.T) {
	bubble(t, "an hour", func(t *testing.T) {
		server := newServer(t, sim.Config{})
		f, slept := connect(t, server.FeedConfig()), new(atomic.Int64)
		f.SetWallClock(func() time.Time { return time.Now().Add(time.Duration(slept.Load())) })
		r := run(t, server, f)
		r.watch(btc, 1)
		time.Sleep(2500 * time.Millisecond)
		r.wantLive(btc)
		slept.Store(int64(time.Hour))
		time.Sleep(5 * time.Second)
		r.wantStates(btc, recovered)
		r.wantSaid(btc, "this machine slept")
	})
}

func TestOverLoopback(t *testing.T) {
	server := newServer(t, sim.Config{Speed: 600})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go server.Serve(listener) //nolint:errcheck // a failure shows as a failure to connect
	address := listener.Addr().String()
	f := connect(t, feed.Config{RESTURL: "http://" + address, StreamURL: "ws://" + address, Interval: exchange.Minute})
	from := exchange.Minute.Floor(f.Now()) - exchange.Minute.Span(5)
	f.Watch(btc, from)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	events, ended := make(chan exchange.Event), make(chan error)
	go func() { ended <- f.Run(ctx, events) }()
	var got []exchange.Bar
	for live := false; !live; {
		select {
		case event := <-events:
			if closed, ok := event.(exchange.Closed); ok {
				got, live = append(got, closed.Bar), !closed.Backfilled
			}
		case err := <-ended:
			t.Fatalf("no live bar came: %v", err)
		}
	}
	cancel()
	if err := <-ended; err != nil || !slices.Equal(got, server.Closed(btc, from)[:len(got)]) {
		t.Errorf("got %v and bars %+v", err, got)
	}
}

// MuteQuotes drops the quote that the simulator sends on subscribing, which Binance does not promise.
func TestQuietMarketGetsItsFirstQuoteFromREST(t *testing.T) {
	bubble(t, "idle", func(t *testing.T) {
		server := newServer(t, sim.Config{})
		server.Inject(sim.Idle, time.Hour)
		time.Sleep(time.Minute)
		server.Inject(sim.MuteQuotes, time.Second)
		r := run(t, server, connect(t, server.FeedConfig()))
		r.watch(btc, 1)
		time.Sleep(2 * time.Minute)
		r.wantStates(btc, unmoved)
		r.wantLive(btc)
	})
}

func TestQuietMarketIsLiveWithinSeconds(t *testing.T) {
	onEveryVenue(t, "and its idle bars come on time", func(t *testing.T, name string) {
		server := newServer(t, sim.Config{Venue: name})
		server.Inject(sim.Idle, time.Hour)
		time.Sleep(30 * time.Second)
		r := run(t, server, connect(t, server.FeedConfig()))
		r.watch(btc, 1)
		time.Sleep(5 * time.Minute)
		r.wantStates(btc, unmoved)
		if bars, backfilled := r.closed(btc); len(bars) != 6 || backfilled != 1 || !slices.Equal(bars, server.Closed(btc, r.from[btc])) {
			t.Errorf("got %d backfilled of %+v", backfilled, bars)
		}
	})
}

func TestAQuoteThatRESTContradictsIsWithdrawnAtOnce(t *testing.T) {
	onEveryVenue(t, "before it has grown old", func(t *testing.T, name string) {
		r := start(t, sim.Config{Venue: name, Process: sim.Demo(1), Start: settlement.Add(20 * time.Second)}, btc)
		r.server.Inject(sim.MuteQuotes, time.Minute)
		time.Sleep(5 * time.Second)
		before := r.feed.Ticker(btc).Quote
		time.Sleep(2 * time.Second) // REST is asked once the quote is six seconds old
		if after := r.feed.Ticker(btc).Quote; !before.Valid() || after.Valid() || r.feed.Now().Sub(before.Time) > 9*time.Second {
			t.Errorf("at %v the quote has gone from %+v to %+v", r.feed.Now(), before, after)
		}
	})
}

func TestNetworkChangeOverHTTP2(t *testing.T) {
	bubble(t, "costs no bar its moment", func(t *testing.T) {
		r := start(t, sim.Config{TLS: true}, btc)
		if reply, err := r.feed.REST().HTTPClient().Get(r.server.FeedConfig().RESTURL + "/api/v3/time"); err != nil || reply.Body.Close() != nil || reply.ProtoMajor != 2 {
			t.Fatalf("got %+v, %v, want HTTP/2", reply, err)
		}
		r.server.Inject(sim.NetworkChange, time.Second)
		time.Sleep(70 * time.Second)
		r.wantEveryBar(btc)
		r.wantLive(btc)
		if _, backfilled := r.closed(btc); backfilled != 5 {
			t.Errorf("%d bars were backfilled, want the 5 of history", backfilled)
		}
	})
}

func TestManyQuietSymbolsStayWithinTheRateLimit(t *testing.T) {
	for name, limit := range map[string]int{"binance": 1200, "okx": 0, "hyperliquid": 0, "coinbase": 0} { // Binance.US allows 1,200
		bubble(t, name, func(t *testing.T) {
			v, _ := venue.Named(name)
			var symbols []string
			for i := range v.MaxSymbols {
				symbols = append(symbols, fmt.Sprintf("S%dUSDT", i))
			}
			series, _ := sim.Process{}.Series(btc, 1.6e12, 20)
			config := sim.Config{Venue: name, RateLimit: limit, Start: series.Bars[10].OpenTime}
			for _, symbol := range symbols {
				config.Recorded = append(config.Recorded, exchange.Series{Symbol: symbol, Interval: series.Interval, Bars: series.Bars})
			}
			r := start(t, config, symbols...)
			r.server.Inject(sim.Idle, time.Hour)
			time.Sleep(4*time.Minute + 30*time.Second)
			for _, symbol := range symbols {
				r.wantLive(symbol)
				r.wantEveryBar(symbol)
			}
			if _, said := r.statuses(""); said != "" {
				t.Errorf("the feed said %q", said)
			}
		})
	}
}

func TestEveryVenueStreamsIntervalsThatItLacks(t *testing.T) {
	for _, interval := range []exchange.Interval{3 * exchange.Minute, 4 * exchange.Hour, 6 * exchange.Hour, 8 * exchange.Hour, exchange.Week} {
		onEveryVenue(t, interval.String(), func(t *testing.T, name string) {
			speed := interval.Duration().Seconds() / 4
			r := start(t, sim.Config{Venue: name, Process: sim.Process{Interval: interval}, Speed: speed}, btc)
			time.Sleep(8200 * time.Millisecond)
			r.wantEveryBar(btc)
			r.wantStates(btc, unmoved)
			time.Sleep(time.Second)
			forming := r.feed.Ticker(btc).Forming
			time.Sleep(time.Second)
			bars, backfilled := r.closed(btc)
			if last := bars[len(bars)-1]; backfilled != 5 || forming.OpenTime != last.OpenTime || forming.Open != last.Open || forming.High > last.High {
				t.Errorf("%d bars were backfilled, and %+v closed as %+v", backfilled, forming, last)
			}
		})
	}
}

func TestFeedFollowsASimulatorsSpeed(t *testing.T) {
	onEveryVenue(t, "through a pause", func(t *testing.T, name string) {
		server := newServer(t, sim.Config{Venue: name, Speed: 30})
		config := server.FeedConfig()
		config.Clock = server
		r := run(t, server, connect(t, config))
		r.watch(btc, 5)
		for _, speed := range []float64{300, 0, 1, 60} {
			time.Sleep(8300 * time.Millisecond)
			if err := server.SetSpeed(speed); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(3 * time.Second)
		r.wantEveryBar(btc)
		r.wantStates(btc, unmoved)
	})
}

func TestConnectionIsRenewedBeforeItIsCut(t *testing.T) {
	if os.Getenv("GPTUI_LONG") == "" {
		t.Skip("set GPTUI_LONG=1")
	}
	bubble(t, "two days", func(t *testing.T) {
		r := start(t, sim.Config{}, btc)
		time.Sleep(48 * time.Hour)
		r.wantEveryBar(btc)
		r.wantStates(btc, unmoved)
	})
}
