package binance

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/realdata"
)

// script answers requests in memory, as a real exchange: it announces no simulator.
type script func(http.ResponseWriter, *http.Request)

func (s script) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s(recorder, request)
	return recorder.Result(), nil
}

func scripted(tb testing.TB, s script) *Client {
	client, err := NewClient(Config{RESTURL: sim.RESTURL, Interval: exchange.Minute, Transport: s})
	if err != nil {
		tb.Fatal(err)
	}
	return client
}

func saying(tb testing.TB, body string) *Client {
	return scripted(tb, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
}

func TestURLsAreSchemeAndHostOnly(t *testing.T) {
	for _, raw := range []string{DefaultRESTURL, "http://127.0.0.1:8765/", "http://[::1]:1"} {
		if err := CheckRESTURL(raw); err != nil {
			t.Error(err)
		}
	}
	for _, raw := range []string{"", "a.invalid", "ws://a.invalid", "https://", "https://a.invalid/api", "https://u:p@a.invalid", "https://a.invalid?x", "https://a.invalid#x", "http://a b"} {
		wantError(t, CheckRESTURL(raw), "https:// or http:// and a host")
	}
	wantError(t, CheckStreamURL("wss://a.invalid/ws"), DefaultStreamURL)
}

func TestHostsOfOneExchangeShareAName(t *testing.T) {
	for raw, want := range map[string]string{
		DefaultRESTURL: "binance", "https://API1.binance.com:443": "binance", "https://api.binance.us": "binance.us",
		"https://testnet.binance.vision": "", "https://api.binance.com.invalid": "",
	} {
		if u, _ := parseRESTURL(raw); exchangeOf(u) != want {
			t.Errorf("%s is named %q, want %q", raw, exchangeOf(u), want)
		}
	}
	_, err := New(Config{RESTURL: "https://api.binance.us", Interval: exchange.Minute})
	wantError(t, err, "different markets")

	config := configFor(newServer(t, sim.Config{})) // in memory, whatever the URLs
	config.StreamURL = ""
	feed, _ := New(config)
	_, err = feed.Connect(t.Context())
	wantError(t, err, "different markets")
}

func TestRecordedRules(t *testing.T) {
	body, err := os.ReadFile(realdata.Path(t, "payloads/exchangeInfo_BTCUSDT.json"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := saying(t, string(body)).Listing(t.Context(), btc)
	if want := "{{BTCUSDT BTC USDT 0.01 0.00001 0.00001 9000 5 130.51205916} }"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
}

func TestOddRules(t *testing.T) {
	listing := func(filters string) (Listing, error) {
		return saying(t, `{"symbols":[{"symbol":"BTCUSDT","status":"CANCEL_ONLY","filters":[`+filters+`]}]}`).Listing(t.Context(), btc)
	}
	got, err := listing(`{},{"filterType":[1]},{"filterType":"LOT_SIZE"},{"filterType":"MIN_NOTIONAL","minNotional":"10.0"}`)
	if err != nil || got.Market.MinNotional.String() != "10" || !strings.Contains(got.Halted, "CANCEL_ONLY") {
		t.Errorf("got %v, %v", got, err)
	}
	for _, tick := range []string{`0.01`, `"-1"`, `"1e999999999"`, `""`} {
		_, err := listing(`{"filterType":"PRICE_FILTER","tickSize":` + tick + `}`)
		wantError(t, err, "tickSize of PRICE_FILTER")
	}
}

func TestUnknownSymbols(t *testing.T) {
	feed := connect(t, configFor(newServer(t, sim.Config{})))
	for _, symbol := range []string{"NOPE", "btc/usdt", "", "A&symbol=BTCUSDT"} {
		if _, err := feed.Market(t.Context(), symbol); !errors.Is(err, exchange.ErrUnknownSymbol) {
			t.Errorf("%q: got %v", symbol, err)
		}
	}
}

func klineRow(minute int, high string) string {
	return fmt.Sprintf(`[%d,"2","%s","1","2","5",0,"0",3,"4","0","0"]`, 1.2e12+exchange.Minute.Span(minute), high)
}

func TestBadRepliesAreErrors(t *testing.T) {
	for _, body := range []string{
		"", "null", "{}", "<html>", "[[1]]", `[[0,0,0,0,0,0,0,0,0,0,0,0]]`, "[" + klineRow(0, "NaN") + "]",
		"[" + klineRow(1, "3") + "," + klineRow(1, "3") + "]",
	} {
		client := saying(t, body)
		_, barsErr := client.Bars(t.Context(), btc, 0)
		_, timeErr := client.Connect(t.Context())
		_, listingErr := client.Listing(t.Context(), btc)
		_, quoteErr := client.quote(t.Context(), btc)
		for i, err := range []error{barsErr, timeErr, listingErr, quoteErr} {
			if !errors.Is(err, exchange.ErrUnreachable) {
				t.Errorf("%q, call %d: got %v", body, i, err)
			}
		}
	}
}

// This machine's clock is years ahead of the exchange's in each case.
func TestNewestRowIsClosedOnlyOnTheExchangesWord(t *testing.T) {
	for past, want := range map[time.Duration]int{-time.Second: 1, 9 * time.Second: 1, 10 * time.Second: 2} {
		client := scripted(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case strings.HasSuffix(r.URL.Path, "/time"):
				fmt.Fprintf(w, `{"serverTime":%d}`, (1.2e12 + exchange.Minute.Span(3)).Add(past))
			case r.FormValue("startTime") == "0":
				fmt.Fprintf(w, "[%s,%s,%s]", klineRow(0, "3"), klineRow(1, "0.5"), klineRow(2, "3"))
			default:
				fmt.Fprintf(w, "[%s]", klineRow(2, "3"))
			}
		})
		if page, err := client.Bars(t.Context(), btc, 0); err != nil || len(page.Bars) != want || page.Rejected != 1 {
			t.Errorf("%v past the close: got %+v, %v, want %d bars and the impossible one rejected", past, page, err, want)
		}
	}
}

func TestWrongClock(t *testing.T) {
	bubble(t, "is measured at the middle of the request, and not used", func(t *testing.T) {
		feed, _ := New(Config{RESTURL: sim.RESTURL, StreamURL: sim.StreamURL, Interval: exchange.Minute, Transport: script(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Second)
			fmt.Fprintf(w, `{"serverTime":%d}`, time.Now().Add(-7*time.Second).UnixMilli())
			time.Sleep(time.Second)
		})})
		venue, err := feed.Connect(t.Context())
		if want := (exchange.Venue{Name: "simulator.invalid", Speed: 1}); err != nil || venue != want {
			t.Fatalf("got %+v, %v", venue, err)
		}
		if behind := time.Since(feed.Now().UTC()); feed.ClockOffset() != -7*time.Second || behind != 8*time.Second {
			t.Errorf("the offset is %v, and the clock %v behind this machine's", feed.ClockOffset(), behind)
		}
		r := run(t, nil, feed)
		time.Sleep(3 * clockSyncEvery)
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
		"endless ban":    {418, http.Header{"Retry-After": {"99999999999999999999"}}, longestHold},
		"firewall":       {403, nil, firewallHold},
		"weight":         {200, http.Header{"X-Mbx-Used-Weight-1m": {"4800"}, "Date": {"Sat, 01 Jan 2000 00:00:45 GMT"}}, 15 * time.Second},
	} {
		bubble(t, name, func(t *testing.T) {
			var sent []time.Time
			client := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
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

func TestBackoffDoublesToItsLimit(t *testing.T) {
	retry := backoff{limit: longestBackoff}
	for _, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
		if wait := retry.next(); wait > seconds*time.Second || wait < seconds*750*time.Millisecond {
			t.Errorf("waits %v, want a little under %d s", wait, seconds)
		}
	}
}
