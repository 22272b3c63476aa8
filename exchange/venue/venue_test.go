package venue

import (
	"math"
	"net/url"
	"testing"

	"gptui/exchange"
	"gptui/exchange/feed"
)

func TestSymbolsInAnySpellingHaveOneName(t *testing.T) {
	spellings := []string{"btc", "BTCUSDT", "BTC-USDT", "btc-usdt-swap", "BTC/USDT:USDT", "BTC-PERP"}
	for name, want := range map[string]string{"binance": "BTCUSDT", "binance-futures": "BTCUSDT", "okx": "BTCUSDT", "okx-swap": "BTCUSDT", "hyperliquid": "BTCUSDC"} {
		v, _ := Named(name)
		for _, typed := range append(spellings, want) {
			if got := v.Symbol(typed); got != want {
				t.Errorf("%s on %s is %s, want %s", typed, name, got, want)
			}
		}
	}
	for _, c := range [][3]string{
		{"coinbase", "BTC", "BTCUSD"}, {"coinbase", "eth-eur", "ETHEUR"}, {"binance", "ORCL", "ORCL"},
		{"hyperliquid", "kPEPE", "KPEPEUSDC"}, {"hyperliquid", "ETH-USD", "ETHUSDC"}, {"binance-futures", "1000pepe", "1000PEPEUSDT"},
	} {
		if v, _ := Named(c[0]); v.Symbol(c[1]) != c[2] {
			t.Errorf("%s on %s is %s, want %s", c[1], c[0], v.Symbol(c[1]), c[2])
		}
	}
}

// Sessions are named after these, so a change would orphan them.
func TestHostsOfOneMarketShareAName(t *testing.T) {
	for _, v := range venues {
		rest, _ := v.ParseRESTURL("")
		stream, _ := v.ParseStreamURL("")
		if v.MarketAt(rest) != v.Name || v.MarketAt(stream) != v.Name {
			t.Errorf("the hosts of %s are named %q and %q", v.Name, v.MarketAt(rest), v.MarketAt(stream))
		}
	}
	for _, c := range [][3]string{
		{"binance", "API1.binance.com:443", "binance"}, {"binance", "api.binance.us", "binance.us"}, {"binance", "testnet.binance.vision", ""},
		{"binance", "api.binance.com.invalid", ""}, {"okx-swap", "wseea.okx.com", "okx-swap.eea"}, {"hyperliquid", "api.hyperliquid-testnet.xyz", ""},
	} {
		v, _ := Named(c[0])
		if u := (&url.URL{Host: c[1]}); v.MarketAt(u) != c[2] || CheckHost(v, u) != nil {
			t.Errorf("%s is named %q on %s, want %q", c[1], v.MarketAt(u), c[0], c[2])
		}
	}
	if spot, _ := Named("binance"); CheckHost(spot, &url.URL{Host: "fapi.binance.com"}) == nil {
		t.Error("a host of perpetuals was taken for spot")
	}
}

func wireOf(tb testing.TB, name string) feed.Wire {
	v, _ := Named(name)
	var wire feed.Wire
	newWire := v.NewWire
	v.NewWire = func(rest *feed.REST) feed.Wire {
		wire = newWire(rest)
		return wire
	}
	if _, err := feed.NewClient(v, feed.Config{RESTURL: "http://recording.invalid", Interval: exchange.Minute, Transport: recordings{tb}}); err != nil {
		tb.Fatal(err)
	}
	return wire
}

var sampleFrames = map[string]string{
	"binance": `{"stream":"btcusdt@bookTicker","data":{"u":7,"s":"BTCUSDT","b":"64000.1","B":"3.1","a":"64000.2","A":"4.2"}}`,
	"binance-futures": `{"stream":"btcusdt@kline_1m","data":{"e":"kline","E":1700000100003,"s":"BTCUSDT","k":{"t":1700000040000,"T":1700000099999,` +
		`"s":"BTCUSDT","i":"1m","f":-1,"L":-1,"o":"2","c":"3","h":"4","l":"1","v":"6","n":7,"x":true,"q":"8","V":"5","Q":"9","B":"0"}}}`,
	"okx":         `{"arg":{"channel":"bbo-tbt","instId":"A-USDT"},"data":[{"asks":[["2","1","0","8"]],"bids":[["1","1","0","1"]],"ts":"1700000100003"}]}`,
	"okx-swap":    `{"arg":{"channel":"candle1m","instId":"A-USDT-SWAP"},"data":[["1700000040000","2","4","1","3","600","6","18","1"]]}`,
	"hyperliquid": `{"channel":"candle","data":[{"t":1700000040000,"T":1700000099999,"s":"A","o":"2","c":"3","h":"4","l":"1","v":"6","n":7}]}`,
	"coinbase":    `{"channel":"ticker","timestamp":"2023-11-14T22:15:00.003Z","events":[{"tickers":[{"product_id":"A-USD","best_bid":"1","best_ask":"2"}]}]}`,
}

func FuzzDecode(f *testing.F) {
	var wires []feed.Wire
	for name, frame := range sampleFrames {
		wires = append(wires, wireOf(f, name))
		if messages, err := wires[len(wires)-1].Decode(nil, []byte(frame)); err != nil || len(messages) != 1 {
			f.Errorf("%s: got %+v, %v", name, messages, err)
		}
		f.Add([]byte(frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		for _, wire := range wires {
			messages, err := wire.Decode(nil, frame)
			for _, m := range messages {
				finite := !math.IsNaN(0*m.Quote.Bid + 0*m.Quote.Ask + 0*m.Mark + 0*m.FundingRate + 0*m.Bar.Close)
				if err == nil && (!finite || m.Kind == 0 || m.Sent < 0 || m.Bar.OpenTime < 0) {
					t.Errorf("accepted %+v", m)
				}
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	for _, name := range Names() {
		b.Run(name, func(b *testing.B) {
			wire, frame := wireOf(b, name), []byte(sampleFrames[name])
			var messages []feed.Message
			b.ReportAllocs()
			for b.Loop() {
				messages, _ = wire.Decode(messages[:0], frame)
			}
		})
	}
}
