package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange"
)

func newServer(t *testing.T, config Config) *Server {
	s, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func bubble(t *testing.T, name string, config Config, test func(*testing.T, *Server)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newServer(t, config)) }) })
}

func get(t *testing.T, s *Server, path string) (status int, body string) {
	reply, err := (&http.Client{Transport: s.Transport()}).Get(RESTURL + "/api/v3/" + path)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	data, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(data)
}

func dial(t *testing.T, s *Server, path string) *websocket.Conn {
	socket, reply, err := (&websocket.Dialer{NetDialContext: s.Dial}).Dial(StreamURL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	t.Cleanup(func() { socket.Close() })
	return socket
}

// readUntilCut returns every message and the error that ended them.
func readUntilCut(socket *websocket.Conn) (messages []string, err error) {
	for {
		_, message, err := socket.ReadMessage()
		if err != nil {
			return messages, err
		}
		messages = append(messages, string(message))
	}
}

func TestKlineBounds(t *testing.T) {
	bubble(t, "in minutes from the forming bar", Config{}, func(t *testing.T, s *Server) {
		at := func(minutes int) exchange.Time { return syntheticStart + exchange.Minute.Span(minutes) }
		for query, want := range map[string][2]int{ // the first row, and the count
			"":                                     {-499, 500},
			"&limit=5000":                          {-999, 1000},
			"&startTime=0&limit=3":                 {-HistoryBars, 3},
			fmt.Sprintf("&startTime=%d", at(-3)+1): {-2, 3},
			fmt.Sprintf("&startTime=%d", at(1)):    {0, 0},
			fmt.Sprintf("&endTime=%d&limit=2", at(-7)):           {-8, 2},
			fmt.Sprintf("&endTime=%d&limit=2", at(99)):           {-1, 2},
			fmt.Sprintf("&startTime=%d&endTime=%[1]d", at(-600)): {-600, 1},
		} {
			var rows [][]json.RawMessage
			_, body := get(t, s, "klines?symbol=BTCUSDT&interval=1m"+query)
			if err := json.Unmarshal([]byte(body), &rows); err != nil || len(rows) != want[1] {
				t.Errorf("%q: got %d rows and %v, want %d", query, len(rows), err, want[1])
			} else if want[1] > 0 && (len(rows[0]) != 12 || fmt.Sprintf("%s %s", rows[0][0], rows[0][6]) != fmt.Sprintf("%d %d", at(want[0]), at(want[0]+1)-1)) {
				t.Errorf("%q: the first row is %s, want minute %d", query, rows[0], want[0])
			}
		}
	})
}

func TestRepliesAndErrorCodes(t *testing.T) {
	bubble(t, "as Binance's", Config{}, func(t *testing.T, s *Server) {
		for path, want := range map[string]string{
			"ping":                                      "200 {}",
			"time":                                      `200 {"serverTime":1767571200000}`,
			"ticker/bookTicker":                         `200 [{"symbol":"BTCUSDT","bidPrice":"`,
			`exchangeInfo?symbols=["ETHUSDT"]`:          `"baseAsset":"ETH"`,
			`exchangeInfo?symbols=["A"]`:                `400 {"code":-1121`,
			"exchangeInfo?symbol=A&symbols=[]":          "-1128",
			"klines?symbol=BTCUSDT":                     "-1102",
			"klines?symbol=btcusdt&interval=1m":         "-1100",
			"klines?symbol=BTCUSDT&interval=1M":         "-1120",
			"klines?symbol=A&symbol=B":                  "-1101",
			"klines?symbol=BTCUSDT&interval=1m&limit=x": "-1100",
			"time?x=1":                                  "-1104",
			"klines?symbol=BTCUSDT&interval=1h&limit=1": `200 [[1767571200000,`,
			"order": "404 <html>",
		} {
			if status, body := get(t, s, path); !strings.Contains(fmt.Sprint(status, " ", body), want) {
				t.Errorf("%s: got %d %.200s, want %s", path, status, body, want)
			}
		}
	})
}

func TestCarryingOnPastTheLimitIsBanned(t *testing.T) {
	bubble(t, "weight 20", Config{Symbols: []string{"AUSDT"}}, func(t *testing.T, s *Server) {
		counts := map[int]int{}
		for range 312 {
			status, _ := get(t, s, "exchangeInfo")
			counts[status]++
		}
		time.Sleep(banLength)
		if status, _ := get(t, s, "ping"); fmt.Sprint(counts) != "map[200:300 418:2 429:10]" || status != 200 {
			t.Errorf("got %v, then %d", counts, status)
		}
	})
}

func TestFormingBarGrowsFromItsOpenToItsClose(t *testing.T) {
	bubble(t, "each second", Config{Process: Demo(1)}, func(t *testing.T, s *Server) {
		m := s.market("BTCUSDT")
		for _, final := range s.Closed("BTCUSDT", syntheticStart-exchange.Minute.Span(40)) {
			last := exchange.Bar{Open: final.Open, High: final.Open, Low: final.Open}
			for now := final.OpenTime; now < final.OpenTime+60000; now += 1000 {
				r := m.newestRows(exchange.Minute, 0, endOfTime, 1, now)[0]
				switch {
				case r.Validate() != nil || r.closed || r.OpenTime != final.OpenTime || r.Open != final.Open:
				case r.High > final.High || r.Low < final.Low || r.Volume >= final.Volume || r.Volume < last.Volume:
				case r.High < last.High || r.Low > last.Low:
				case m.quote(now).Bid != r.Close || now == final.OpenTime && r.Close != final.Open:
				default:
					last = r.Bar
					continue
				}
				t.Fatalf("at %v the bar went from %+v to %+v on its way to %+v", now, last, r.Bar, final)
			}
			if r := m.newestRows(exchange.Minute, 0, endOfTime, 1, final.OpenTime+59999)[0]; math.Abs(r.Close/final.Close-1) > 1e-5 {
				t.Fatalf("the last update %+v is far from the close %v", r.Bar, final.Close)
			}
		}
	})
}

func TestTapeIsTheGeneratorInAnyOrder(t *testing.T) {
	series, _ := Demo(1).Series("BTCUSDT", 0, 5*pageBars)
	tape := newSyntheticTape(Demo(1).Generator("BTCUSDT", 0))
	for step := range 40 {
		if i := (step + 3) * 769 % len(series.Bars); tape.at(i) != series.Bars[i] {
			t.Fatalf("bar %d is %+v, want %+v", i, tape.at(i), series.Bars[i])
		}
	}
}

func TestNameFollowsThePricesAlone(t *testing.T) {
	a, _ := Process{}.Series("AUSDT", 1e12, 9)
	b, _ := Process{}.Series("BUSDT", 1e12, 9)
	names := map[string]bool{}
	for _, same := range [][]Config{
		{{}, {Speed: 60, Start: syntheticStart + 1e7, Symbols: []string{"AUSDT"}}},
		{{Process: Process{Seed: 1}}},
		{{Process: Process{Edge: 0.1}}},
		{{Recorded: []exchange.Series{a}}, {Recorded: []exchange.Series{a}, Start: a.Bars[1].OpenTime}},
		{{Recorded: []exchange.Series{b}}},
		{{Recorded: []exchange.Series{a, b}}, {Recorded: []exchange.Series{b, a}}},
	} {
		name := newServer(t, same[0]).Venue().Name
		if names[name] || name != newServer(t, same[len(same)-1]).Venue().Name {
			t.Errorf("%+v: the name %s is taken, or not shared", same, name)
		}
		names[name] = true
	}
}

func TestStreamRules(t *testing.T) {
	bubble(t, "raw events, until the 24th hour", Config{Process: Process{Interval: exchange.Hour}}, func(t *testing.T, s *Server) {
		socket, began := dial(t, s, "/ws/btcusdt@kline_1h"), time.Now()
		if _, first, _ := socket.ReadMessage(); !strings.HasPrefix(string(first), `{"e":"kline","E":1767571200000,"s":"BTCUSDT","k":{"t":1767571200000,"T":1767574799999`) {
			t.Errorf("got %s", first)
		}
		if err := socket.WriteMessage(websocket.TextMessage, []byte(`{"method":"UNSUBSCRIBE","params":["btcusdt@kline_1h"],"id":"a"}`)); err != nil {
			t.Fatal(err)
		}
		got, err := readUntilCut(socket)
		if !slices.Equal(got, []string{`{"result":null,"id":"a"}`}) || !websocket.IsCloseError(err, 1001) || time.Since(began).Round(time.Hour) != connectionLife {
			t.Errorf("got %q and %v after %v", got, err, time.Since(began))
		}
	})
	bubble(t, "upper case is silent, and pongs are due", Config{}, func(t *testing.T, s *Server) {
		socket := dial(t, s, "/stream?streams=BTCUSDT@bookTicker/btcusdt@bookticker")
		socket.SetPingHandler(func(string) error { return nil })
		if got, err := readUntilCut(socket); len(got) > 0 || !strings.Contains(err.Error(), "Pong timeout") {
			t.Errorf("got %q and %v", got, err)
		}
	})
	bubble(t, "five messages a second", Config{}, func(t *testing.T, s *Server) {
		socket := dial(t, s, "/stream")
		for _, command := range []string{`{`, `{"method":"X"}`, `{"method":"SUBSCRIBE","params":["a"],"id":1}`, `{"method":"LIST_SUBSCRIPTIONS","id":2}`, `1`, `1`} {
			if err := socket.WriteMessage(websocket.TextMessage, []byte(command)); err != nil {
				t.Fatal(err)
			}
		}
		got, err := readUntilCut(socket)
		if len(got) != 5 || !strings.Contains(got[0], `"code":3`) || !strings.Contains(got[1], `"code":2`) || got[3] != `{"result":["a"],"id":2}` || !websocket.IsCloseError(err, 1008) {
			t.Errorf("got %q and %v", got, err)
		}
	})
}

func TestPlayInjectsThePlanAndTellsTheEnd(t *testing.T) {
	series, _ := Process{}.Series("BTCUSDT", 0, 4)
	bubble(t, "two minutes", Config{Recorded: []exchange.Series{series}}, func(t *testing.T, s *Server) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var said []string
		s.Play(ctx, []Planned{{Ban, 3 * time.Minute, time.Hour}, {Flood, time.Second, time.Second}}, func(line string) { said = append(said, line[:min(len(line), 43)]) })
		want := []string{"1970-01-01T00:02:01Z: flood for 1s", "the recording ended at 1970-01-01T00:04:00Z", "1970-01-01T00:05:00Z: ban for 1h0m0s"}
		if status, _ := get(t, s, "ping"); !slices.Equal(said, want) || status != http.StatusTeapot {
			t.Errorf("said %q, then answered %d", said, status)
		}
	})
}
