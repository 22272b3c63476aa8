package venue

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/internal/realdata"
)

func payload(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(realdata.Path(tb, "payloads/"+name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// recordings answers a request with the reply that its context keeps for a word in its path or body.
type recordings struct{ tb testing.TB }

type repliesKey struct{}

func (r recordings) RoundTrip(request *http.Request) (*http.Response, error) {
	asked := request.URL.Path
	if request.Body != nil {
		body, _ := io.ReadAll(request.Body)
		asked += string(body)
	}
	for word, reply := range request.Context().Value(repliesKey{}).(map[string][]byte) {
		if strings.Contains(asked, word) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
		}
	}
	return nil, fmt.Errorf("no recording answers %s", asked)
}

func spellBar(b exchange.Bar) string {
	return fmt.Sprint(int64(b.OpenTime), b.Open, b.High, b.Low, b.Close, b.Volume, b.Trades, b.TakerBuyVolume)
}

// The readers spell the last of what a reply holds, after a count.

func readRows(id string, interval exchange.Interval, from exchange.Time) func(context.Context, feed.Wire) (string, error) {
	return func(ctx context.Context, wire feed.Wire) (string, error) {
		rows, err := wire.Rows(ctx, exchange.Market{NativeID: id}, interval, from, feed.Forever)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(len(rows.Bars), ": ", spellBar(rows.Bars[len(rows.Bars)-1]), " ", rows.LastClosed), nil
	}
}

func readListing(symbol string) func(context.Context, feed.Wire) (string, error) {
	return func(ctx context.Context, wire feed.Wire) (string, error) {
		listings, err := wire.Listings(ctx, []string{symbol})
		at := slices.IndexFunc(listings, func(l feed.Listing) bool { return l.Market.Symbol == symbol })
		if at < 0 {
			return "", err
		}
		m := listings[at].Market
		return fmt.Sprintln(len(listings), m.NativeID, m.BaseAsset, m.QuoteAsset, "tick", m.TickSize, "step", m.StepSize, "min", m.MinQuantity, m.MinNotional,
			"market", m.MaxMarketQuantity, "margin", m.MaintenanceMargin, listings[at].FundingEvery, listings[at].Halted), err
	}
}

func readQuote(id string) func(context.Context, feed.Wire) (string, error) {
	return func(ctx context.Context, wire feed.Wire) (string, error) {
		quote, err := wire.Quote(ctx, exchange.Market{NativeID: id})
		return fmt.Sprint(quote.Bid, quote.Ask), err
	}
}

func readFunding(from exchange.Time) func(context.Context, feed.Wire) (string, error) {
	return func(ctx context.Context, wire feed.Wire) (string, error) {
		settled, _, err := wire.(feed.FundingWire).Funding(ctx, exchange.Market{}, from)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(len(settled), ": ", int64(settled[1].Time), settled[1].Rate, settled[1].Mark), nil
	}
}

// The wanted values were read from the files, not from the wires.
var recordedReplies = []struct {
	venue, file string
	read        func(context.Context, feed.Wire) (string, error)
	want        string
}{
	{"binance", "exchangeInfo_BTCUSDT.json", readListing("BTCUSDT"), "1 BTCUSDT BTC USDT tick 0.01 step 0.00001 min 0.00001 5 market 130.51205916 margin 0 0s"},
	{"binance-futures", "binance-usdm/rest_exchange_info_2025.json", readListing("ETHUSDT"), "2 ETHUSDT ETH USDT tick 0.01 step 0.001 min 0.001 20 market 2000 margin 0.025 8h"},
	{"binance-futures", "binance-usdm/rest_exchange_info_2026.json", readListing("BTCUSDT"), "1 BTCUSDT BTC USDT tick 0.1 step 0.001 min 0.001 50 market 120 margin 0.025 8h"},
	{"binance-futures", "binance-usdm/rest_book_ticker.json", readQuote("BTCUSDT"), "19115.95 19116.5"},
	{"binance-futures", "binance-usdm/rest_klines.json", readRows("BTCUSDT", exchange.Day, 0), "3: 1672704000000 16665.9 16774 16600.3 16667.2 203070.205 966813 100250.318 false"},
	{"binance-futures", "binance-usdm/rest_funding_rate_2026.json", readFunding(0), "3: 1787932800001 5.913e-05 78308.9"},
	{"okx", "okx/rest_instruments_spot.json", readListing("ETHUSD"), "2 ETH-USD ETH USD tick 0.01 step 0.000001 min 0.0001 0 market 0 margin 0 0s"},
	{"okx-swap", "okx/rest_instruments_swap.json", readListing("BTCUSDT"), "2 BTC-USDT-SWAP BTC USDT tick 0.1 step 0.0001 min 0.0001 0 market 120 margin 0.005 0s"},
	{"okx-swap", "okx/rest_instruments_swap.json", readListing("BTCUSD"), ""}, // inverse
	{"okx-swap", "okx/rest_candles_swap.json", readRows("BTC-USDT-SWAP", exchange.Minute, 1747093980000), "2: 1747094040000 102806.1 102820.4 102806.1 102820.4 10.4037 0 0 true"},
	{"okx-swap", "okx/rest_funding_history.json", readFunding(1788451200000), "2: 1788451200000 3.83236146165e-05 0"},
	{"hyperliquid", "hyperliquid/rest_meta.json", readListing("KPEPEUSDC"), "1 kPEPE kPEPE USDC tick 0.000001 step 1 min 1 10 market 0 margin 0.05 1h"},
	{"hyperliquid", "hyperliquid/rest_meta.json", readListing("MATICUSDC"), "1 MATIC MATIC USDC tick 0.00001 step 0.1 min 0.1 10 market 0 margin 0.025 1h the exchange gives its status as delisted"},
	{"hyperliquid", "hyperliquid/rest_candles.json", readRows("BTC", exchange.Hour, 0), "3: 1788771600000 79397 79515 79380 79500 169.74159 1862 0 false"},
	{"hyperliquid", "hyperliquid/rest_funding_history.json", readFunding(0), "3: 1689624000302 1.25e-05 0"},
	{"coinbase", "coinbase/rest_product.json", readListing("BTCUSD"), "1 BTC-USD BTC USD tick 0.01 step 0.00000001 min 0.00000001 1 market 0 margin 0 0s"},
	{"coinbase", "coinbase/rest_product_book.json", readQuote("BTC-USD"), "68923.66 68923.67"},
	{"coinbase", "coinbase/rest_candles.json", readRows("BTC-USD", exchange.Hour, 0), "2: 1712192400000 66312.4 66331.99 66055.14 66181.6 355.82896243 0 0 false"},
}

func TestRecordedReplies(t *testing.T) {
	for _, c := range recordedReplies {
		replies := map[string][]byte{"": payload(t, c.file)}
		if strings.Contains(c.file, "exchange_info") {
			replies = map[string][]byte{"exchangeInfo": replies[""], "fundingInfo": payload(t, fundingInfo)}
		} else if strings.Contains(c.file, "meta") { // no order book was recorded
			replies = map[string][]byte{"meta": replies[""], "l2Book": []byte(`{"time":1,"levels":[[{"px":"0.0101"}],[{"px":"0.0102"}]]}`)}
		}
		got, err := c.read(context.WithValue(t.Context(), repliesKey{}, replies), wireOf(t, c.venue))
		if err != nil || strings.TrimSpace(got) != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.file, got, err, c.want)
		}
	}
}

const fundingInfo = "binance-usdm/rest_funding_info.json"

func TestRecordedFundingInterval(t *testing.T) {
	info := bytes.ReplaceAll(payload(t, "binance-usdm/rest_exchange_info_2026.json"), []byte("BTC"), []byte("LPT"))
	ctx := context.WithValue(t.Context(), repliesKey{}, map[string][]byte{"exchangeInfo": info, "fundingInfo": payload(t, fundingInfo)})
	if listings, err := wireOf(t, "binance-futures").Listings(ctx, nil); err != nil || listings[0].FundingEvery != 4*exchange.Hour {
		t.Errorf("got %+v, %v", listings, err)
	}
}

func spellMessage(m feed.Message) string {
	switch m.Kind {
	case feed.QuoteMessage:
		return fmt.Sprint(m.ID, " quote ", m.Quote.Bid, m.Quote.Ask, int64(m.Sent))
	case feed.BarMessage:
		return fmt.Sprint(m.ID, " bar ", spellBar(m.Bar), " ", m.Closed)
	case feed.TradeMessage:
		return fmt.Sprint(m.ID, " trade ", m.Bar.Close, int64(m.Bar.OpenTime))
	case feed.MarkMessage:
		return fmt.Sprint(m.ID, " mark ", m.Mark)
	case feed.FundingMessage:
		return fmt.Sprint(m.ID, " funding ", m.FundingRate, int64(m.FundingTime), m.FundingEvery)
	case feed.RestartMessage:
		return "restart"
	}
	return "error " + m.Text
}

// recordedStreams has each file's count of messages, and some of them.
var recordedStreams = []struct {
	venue, file string
	count       int
	want        []string
}{
	{"binance-futures", "binance-usdm/ws_bookticker_2026.json", 3, []string{"ETHUSDT quote 2499.84 2499.85 1788488565776"}},
	{"binance-futures", "binance-usdm/ws_kline_rollover_2021.json", 5, []string{
		"SUSHIUSDT bar 1626992700000 7.608 7.618 7.607 7.617 3005 113 1900 true", "SUSHIUSDT bar 1626992760000 7.618 7.618 7.616 7.618 60 3 54 false",
	}},
	{"binance-futures", "binance-usdm/ws_market_2026.json", 3, []string{
		"BTCUSDT funding 3.936e-05 1786176000000 0s", "BTCUSDT mark 64991.37858696", "BTCUSDT bar 1786173300000 64970.8 64970.9 64969.4 64969.4 9.09 194 3.46 true",
	}},
	{"okx", "okx/doc_ws_candle_closed.json", 1, []string{"BTC-USDT bar 1597026383085 8533.02 8553.74 8527.17 8548.26 45247 0 0 true"}},
	{"okx", "okx/doc_ws_notice.json", 1, []string{"restart"}},
	{"okx", "okx/ws_bbo_spot.json", 1, []string{"BTC-USDT quote 82245.4 82245.5 1792409306102"}},
	{"okx-swap", "okx/ws_candles.json", 3, []string{
		"BTC-USDT-SWAP bar 1786540440000 63913 63952 63913 63952 18.0374 0 0 false", "BTC-USDT bar 1786538760000 64040.2 64040.2 64025.7 64033.5 2.16787395 0 0 false",
	}},
	{"okx-swap", "okx/ws_funding_rate.json", 1, []string{"BTC-USDT-SWAP funding 6.91479391544e-05 1788508800000 8h"}},
	{"hyperliquid", "hyperliquid/ws_asset_ctx.json", 2, []string{"BTC mark 64040", "BTC funding 1.25e-05 0 0s"}},
	{"hyperliquid", "hyperliquid/ws_bbo.json", 1, []string{"@162 quote 0.97925 0.97934 1750948919838"}},
	{"hyperliquid", "hyperliquid/ws_candle.json", 2, []string{"BTC bar 1786539540000 64082 64100 64082 64099 6.39125 124 0 false"}},
	{"coinbase", "coinbase/ws_control.json", 1, []string{"error authentication failure"}},
	{"coinbase", "coinbase/ws_market_trades.json", 2, []string{"BTC-USD trade 63310.25 1786562868266", "BTC-USD trade 63310.25 1786562868298"}},
	{"coinbase", "coinbase/ws_ticker.json", 2, []string{"BTC-USD quote 63318.86 63318.87 1786562853829"}},
}

func TestRecordedStreams(t *testing.T) {
	for _, c := range recordedStreams {
		var frames []json.RawMessage
		if err := json.Unmarshal(payload(t, c.file), &frames); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, frame := range frames {
			messages, err := wireOf(t, c.venue).Decode(nil, frame)
			if neverAskedFor := bytes.Contains(frame, []byte("aggTrade")); (err != nil) != neverAskedFor {
				t.Errorf("%s: %v", frame, err)
			}
			for _, m := range messages {
				got = append(got, spellMessage(m))
			}
		}
		if found := slices.DeleteFunc(slices.Clone(got), func(m string) bool { return !slices.Contains(c.want, m) }); len(got) != c.count || !slices.Equal(found, c.want) {
			t.Errorf("%s: got %q, want %d with %q", c.file, got, c.count, c.want)
		}
	}
}

func TestEveryRecordingIsRead(t *testing.T) {
	// gptui never asks for the premium index: the stream has the same.
	read := []string{fundingInfo, "binance-usdm/rest_premium_index.json"}
	for _, c := range recordedReplies {
		read = append(read, c.file)
	}
	for _, c := range recordedStreams {
		read = append(read, c.file)
	}
	for _, folder := range []string{"binance-usdm", "okx", "hyperliquid", "coinbase"} {
		paths, _ := filepath.Glob(filepath.Join(realdata.Path(t, "payloads/"+folder), "*"))
		for _, path := range paths {
			if name := folder + "/" + filepath.Base(path); !slices.Contains(read, name) {
				t.Errorf("no test reads %s", name)
			}
		}
	}
}

// Maps match keys by exact case, so they are an independent reading of each frame.
func TestRecordedSpotFrames(t *testing.T) {
	wire := wireOf(t, "binance")
	for name, frames := range map[string]int{"ws_combined_mainnet_2021.jsonl": 429, "ws_combined_btcusdt.jsonl": 3} {
		for line := range bytes.Lines(payload(t, name)) {
			frames--
			var frame struct{ Data map[string]json.RawMessage }
			messages, err := wire.Decode(nil, line)
			if err != nil || len(messages) != 1 || json.Unmarshal(line, &frame) != nil {
				t.Fatalf("%s: %v", line, err)
			}
			got := messages[0]
			fields, want := frame.Data, map[string]float64{"u": float64(got.Sequence), "b": got.Quote.Bid, "a": got.Quote.Ask}
			if bar := got.Bar; json.Unmarshal(frame.Data["k"], &fields) == nil {
				want = map[string]float64{
					"t": float64(bar.OpenTime), "o": bar.Open, "h": bar.High, "l": bar.Low, "c": bar.Close,
					"v": bar.Volume, "V": bar.TakerBuyVolume, "n": float64(bar.Trades),
				}
			}
			for key, value := range want {
				if stated, err := strconv.ParseFloat(strings.Trim(string(fields[key]), `"`), 64); err != nil || stated != value {
					t.Fatalf("%s: %q was read as %v", line, key, value)
				}
			}
		}
		if frames != 0 {
			t.Errorf("%s: off by %d frames", name, frames)
		}
	}
}

func TestOddRules(t *testing.T) {
	listing := func(filters string) (string, error) {
		reply := `{"symbols":[{"symbol":"BTCUSDT","status":"CANCEL_ONLY","filters":[` + filters + `]}]}`
		return readListing("BTCUSDT")(context.WithValue(t.Context(), repliesKey{}, map[string][]byte{"": []byte(reply)}), wireOf(t, "binance"))
	}
	got, err := listing(`{},{"filterType":[1]},{"filterType":"LOT_SIZE"},{"filterType":"MIN_NOTIONAL","minNotional":"10.0"}`)
	if err != nil || !strings.Contains(got, "min 0 10 ") || !strings.Contains(got, "CANCEL_ONLY") {
		t.Errorf("got %v, %v", got, err)
	}
	for _, tick := range []string{`0.01`, `"-1"`, `"1e999999999"`, `""`} {
		if _, err := listing(`{"filterType":"PRICE_FILTER","tickSize":` + tick + `}`); err == nil || !strings.Contains(err.Error(), "tickSize of PRICE_FILTER") {
			t.Errorf("%s: got %v", tick, err)
		}
	}
}
