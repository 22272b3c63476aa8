package feed_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
)

// script answers requests in memory, as a real exchange: it announces no simulator.
type script func(http.ResponseWriter, *http.Request)

func (s script) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s(recorder, request)
	return recorder.Result(), nil
}

func scripted(tb testing.TB, name string, s script) *feed.Client {
	client, err := venue.OpenHistory(feed.Config{Venue: name, RESTURL: sim.RESTURL, Interval: exchange.Minute, Transport: s})
	if err != nil {
		tb.Fatal(err)
	}
	return client
}

// listingBTC answers Binance's request for the rules, and passes on any other.
func listingBTC(other script) script {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/exchangeInfo") {
			fmt.Fprint(w, `{"symbols":[{"symbol":"BTCUSDT","status":"TRADING","isSpotTradingAllowed":true}]}`)
		} else {
			other(w, r)
		}
	}
}

func TestURLsAreSchemeAndHostOnly(t *testing.T) {
	v, _ := venue.Named("")
	for _, raw := range []string{v.RESTURL, "http://127.0.0.1:8765/", "http://[::1]:1"} {
		if _, err := v.ParseRESTURL(raw); err != nil {
			t.Error(err)
		}
	}
	for _, raw := range []string{"a.invalid", "ws://a.invalid", "https://", "https://a.invalid/api", "https://u:p@a.invalid", "https://a.invalid?x", "https://a.invalid#x", "http://a b"} {
		_, err := v.ParseRESTURL(raw)
		wantError(t, err, "https:// or http:// and a host")
	}
	_, err := v.ParseStreamURL("wss://a.invalid/ws")
	wantError(t, err, v.StreamURL)
}

func TestMarketsAreNotMixed(t *testing.T) {
	config := newServer(t, sim.Config{}).FeedConfig() // in memory, whatever the URLs
	config.StreamURL = ""
	f, _ := venue.Open(config)
	_, err := f.Connect(t.Context())
	wantError(t, err, "different markets")

	config.RESTURL = "https://api.binance.us"
	_, err = venue.Open(config)
	wantError(t, err, "different markets")

	for spoken, asked := range map[string]string{"okx": "okx-swap", "hyperliquid": "binance"} {
		config = newServer(t, sim.Config{Venue: spoken}).FeedConfig()
		config.Venue = asked
		f, _ = venue.Open(config)
		_, err = f.Connect(t.Context())
		wantError(t, err, "add --venue "+spoken)
	}
}

func TestOnlyRequestsForMarketDataAreSent(t *testing.T) {
	for _, name := range venue.Names() {
		client := scripted(t, name, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s sent %v", name, r.URL) })
		for _, path := range []string{"/api/v3/order", "/fapi/v1/order", "/api/v5/trade/order", "/exchange", "/api/v3/brokerage/orders", "/api/v3/brokerage/market/products/../../orders"} {
			_, err := feed.Get[struct{}](t.Context(), client.REST(), 1, path, nil)
			wantError(t, err, "was not sent")
			_, err = feed.Post[struct{}](t.Context(), client.REST(), 1, path, struct{}{})
			wantError(t, err, "was not sent")
		}
	}
}

func TestUnknownSymbols(t *testing.T) {
	onEveryVenue(t, "are refused", func(t *testing.T, name string) {
		f := connect(t, newServer(t, sim.Config{Venue: name}).FeedConfig())
		for _, symbol := range []string{"NOPE", "NOPEUSDT", "", "A&symbol=BTCUSDT", "../USDT", `"USDT`} {
			if _, err := f.Market(t.Context(), symbol); !errors.Is(err, exchange.ErrUnknownSymbol) {
				t.Errorf("%q: got %v", symbol, err)
			}
		}
		symbols, err := f.Symbols(t.Context())
		if err != nil || !slices.Contains(symbols, f.Symbol("eth")) || !slices.IsSorted(symbols) {
			t.Errorf("listed %v, %v", symbols, err)
		}
	})
}

func TestRefusalsAreToldApart(t *testing.T) {
	held, blocked, refused := errors.New("held"), feed.ErrBlocked, feed.ErrRefused
	for _, c := range []struct {
		venue, url string
		status     int
		body       string
		want       error
	}{
		{"binance", "", 400, `{"code":-1001,"msg":"Internal error"}`, exchange.ErrUnreachable},
		{"binance", "", 400, `{"code":-1000}`, exchange.ErrUnreachable},
		{"binance-futures", "", 400, `{"code":-1008}`, exchange.ErrUnreachable},
		{"binance", "", 408, "", exchange.ErrUnreachable},
		{"binance", "", 400, `{"code":-1120,"msg":"Invalid interval."}`, refused},
		{"binance", "", 403, "<html>", held},
		{"binance", "https://api.binance.us", 403, "<html>", blocked},
		{"okx", "", 200, `{"code":"50011","msg":"Too Many Requests"}`, held},
		{"okx", "", 200, `{"code":"50013","msg":"Systems are busy"}`, exchange.ErrUnreachable},
		{"coinbase", "", 403, "<html>configured to block access from your country", blocked},
	} {
		client, _ := venue.OpenHistory(feed.Config{Venue: c.venue, RESTURL: cmp.Or(c.url, sim.RESTURL), Interval: exchange.Minute, Transport: script(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})})
		_, err := client.Connect(t.Context())
		if _, isHold := errors.AsType[*feed.HoldError](err); isHold {
			err = held
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s, %d %s: got %v, want %v", c.venue, c.status, c.body, err, c.want)
		}
	}
}

func klineRow(minute int, high string) string {
	return fmt.Sprintf(`[%d,"2","%s","1","2","5",0,"0",3,"4","0","0"]`, 1.2e12+exchange.Minute.Span(minute), high)
}

// spoiler replaces the body of every reply once it is armed.
type spoiler struct {
	http.RoundTripper
	rewrite atomic.Pointer[func(body []byte) []byte]
}

func (s *spoiler) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := s.RoundTripper.RoundTrip(request)
	if rewrite := s.rewrite.Load(); err == nil && rewrite != nil {
		body, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		reply.Body = io.NopCloser(bytes.NewReader((*rewrite)(body)))
	}
	return reply, err
}

func spoilable(t *testing.T, server *sim.Server) (*feed.Feed, *spoiler) {
	config, s := server.FeedConfig(), &spoiler{RoundTripper: server.Transport()}
	config.Transport = s
	return connect(t, config), s
}

func TestBadRepliesAreErrors(t *testing.T) {
	onEveryVenue(t, "that waiting may cure", func(t *testing.T, name string) {
		f, s := spoilable(t, newServer(t, sim.Config{Venue: name}))
		if _, err := f.Market(t.Context(), btc); err != nil {
			t.Fatal(err)
		}
		for _, body := range []string{"", "null", "{}", "<html>", "[[1]]", "[null]", `{"data":[[]],"candles":[{}]}`, `[[0,0,0,0,0,0,0,0,0,0,0,0]]`} {
			s.rewrite.Store(new(func([]byte) []byte { return []byte(body) }))
			time.Sleep(time.Minute)
			_, barsErr := f.Bars(t.Context(), btc, f.Now().Add(-time.Hour))
			_, timeErr := f.Connect(t.Context())
			_, listingErr := f.Market(t.Context(), eth)
			for i, err := range []error{barsErr, timeErr, listingErr} {
				if !errors.Is(err, exchange.ErrUnreachable) {
					t.Errorf("%q, call %d: got %v", body, i, err)
				}
			}
		}
	})
}

func TestABarRevisedInHistoryIsReported(t *testing.T) {
	onEveryVenue(t, "and not sent again", func(t *testing.T, name string) {
		server := newServer(t, sim.Config{Venue: name})
		f, s := spoilable(t, server)
		r := run(t, server, f)
		r.watch(btc, 5)
		time.Sleep(5*time.Minute + 30*time.Second)
		bars, _ := r.closed(btc)
		volume := strconv.FormatFloat(bars[len(bars)-1].Volume, 'f', -1, 64)
		s.rewrite.Store(new(func(body []byte) []byte { return bytes.ReplaceAll(body, []byte(`"`+volume), []byte(`"1`+volume)) }))
		time.Sleep(5 * time.Minute)
		r.wantSaid("", "volume 1"+volume)
		r.wantEveryBar(btc)
	})
}

// This machine's clock is years ahead of the exchange's in each case.
func TestNewestRowIsClosedOnlyOnTheExchangesWord(t *testing.T) {
	for past, want := range map[time.Duration]int{-time.Second: 1, 9 * time.Second: 1, 10 * time.Second: 2} {
		client := scripted(t, "binance", listingBTC(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case strings.HasSuffix(r.URL.Path, "/time"):
				fmt.Fprintf(w, `{"serverTime":%d}`, (1.2e12 + exchange.Minute.Span(3)).Add(past))
			case r.FormValue("startTime") == "0":
				fmt.Fprintf(w, "[%s,%s,%s]", klineRow(0, "3"), klineRow(1, "0.5"), klineRow(2, "3"))
			default:
				fmt.Fprintf(w, "[%s]", klineRow(2, "3"))
			}
		}))
		if page, err := client.Bars(t.Context(), btc, 0); err != nil || len(page.Bars) != want || page.Rejected != 1 {
			t.Errorf("%v past the close: got %+v, %v, want %d bars and the impossible one rejected", past, page, err, want)
		}
	}
}

func TestWrongClock(t *testing.T) {
	bubble(t, "is measured at the middle of the request, and not used", func(t *testing.T) {
		f, _ := venue.Open(feed.Config{RESTURL: sim.RESTURL, StreamURL: sim.StreamURL, Interval: exchange.Minute, Transport: script(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Second)
			fmt.Fprintf(w, `{"serverTime":%d}`, time.Now().Add(-7*time.Second).UnixMilli())
			time.Sleep(time.Second)
		})})
		market, err := f.Connect(t.Context())
		if want := (exchange.Venue{Name: "simulator.invalid", Speed: 1, MaxSymbols: 100}); err != nil || market != want {
			t.Fatalf("got %+v, %v", market, err)
		}
		if behind := time.Since(f.Now().UTC()); f.ClockOffset() != -7*time.Second || behind != 8*time.Second {
			t.Errorf("the offset is %v, and the clock %v behind this machine's", f.ClockOffset(), behind)
		}
		r := run(t, nil, f)
		time.Sleep(3 * feed.ClockSyncEvery)
		if _, said := r.statuses(""); said != "this machine's clock is 7s off the exchange's, which is the one in use" {
			t.Errorf("said %q", said)
		}
	})
}

func TestRequestsStopWhileHeld(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		header http.Header
		hold   time.Duration
	}{
		"Retry-After":    {429, http.Header{"Retry-After": {"7"}}, 7 * time.Second},
		"no Retry-After": {429, nil, time.Minute},
		"endless ban":    {418, http.Header{"Retry-After": {"99999999999999999999"}}, feed.LongestHold},
		"firewall":       {403, nil, feed.FirewallHold},
		"weight":         {200, http.Header{"X-Mbx-Used-Weight-1m": {"4800"}, "Date": {"Sat, 01 Jan 2000 00:00:45 GMT"}}, 15 * time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			var sent []time.Time
			client := scripted(t, "binance", func(w http.ResponseWriter, _ *http.Request) {
				sent = append(sent, time.Now())
				maps.Copy(w.Header(), c.header)
				w.WriteHeader(c.status)
			})
			for _, wait := range []time.Duration{0, c.hold - 1, 1} {
				time.Sleep(wait)
				if _, err := client.Connect(t.Context()); !errors.Is(err, exchange.ErrUnreachable) {
					t.Errorf("got %v", err)
				}
			}
			if len(sent) != 2 || sent[1].Sub(sent[0]) != c.hold {
				t.Errorf("sent at %v, want two requests %v apart", sent, c.hold)
			}
		})
	}
}

func TestRetryDoublesItsWaitsToALimit(t *testing.T) {
	bubble(t, "eight tries", func(t *testing.T) {
		want := []time.Duration{1, 2, 4, 8, 16, 30, 30}
		_, err := feed.Retry(t.Context(), feed.Patience{Tries: 8, Waiting: func(_ error, wait time.Duration) {
			if wait > want[0]*time.Second || wait < want[0]*750*time.Millisecond {
				t.Errorf("waits %v, want a little under %d s", wait, want[0])
			}
			want = want[1:]
		}}, func() (int, error) { return 0, exchange.ErrUnreachable })
		if len(want) > 0 || err == nil {
			t.Errorf("ended with %v and %d waits to go", err, len(want))
		}
	})
}
