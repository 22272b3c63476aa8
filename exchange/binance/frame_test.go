package binance

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/realdata"
)

const (
	quoteFrame = `{"stream":"btcusdt@bookTicker","data":{"u":400900217,"s":"BTCUSDT","b":"64000.10000000","B":"3.10000000","a":"64000.11000000","A":"4.20000000"}}`
	klineFrame = `{"stream":"btcusdt@kline_1m","data":{"e":"kline","E":1700000100003,"s":"BTCUSDT","k":{"t":1700000040000,"T":1700000099999,` +
		`"s":"BTCUSDT","i":"1m","f":-1,"L":-1,"o":"2.00000000","c":"3.00000000","h":"4.00000000","l":"1.00000000","v":"6.00000000",` +
		`"n":7,"x":true,"q":"8.00000000","V":"5.00000000","Q":"9.00000000","B":"0"}}}`
)

var goodFrames = map[string]frame{
	quoteFrame: {kind: frameQuote, stream: "btcusdt@bookTicker", updateID: 400900217, quote: exchange.Quote{Bid: 64000.1, Ask: 64000.11}},
	klineFrame: {
		kind: frameKline, stream: "btcusdt@kline_1m", closed: true, sent: 1700000100003,
		bar: exchange.Bar{OpenTime: 1700000040000, Open: 2, High: 4, Low: 1, Close: 3, Volume: 6, TakerBuyVolume: 5, Trades: 7},
	},
	`{"stream":"!serverShutdown","data":{"e":"serverShutdown","E":1}}`: {kind: frameShutdown, stream: "!serverShutdown"},
	`{"result":null,"id":1}`: {kind: frameReply},
}

func TestDecodeFrame(t *testing.T) {
	for data, want := range goodFrames {
		if got, err := decodeFrame([]byte(data)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", data, got, err)
		}
	}
	for _, data := range []string{
		"", "null", "[]", "{}", `{"code":2,"msg":"Invalid request"}`, quoteFrame[:60],
		strings.Replace(quoteFrame, "64000.10000000", "NaN", 1),
		strings.Replace(quoteFrame, "64000.11000000", "Inf", 1),
		strings.Replace(quoteFrame, `"64000.10000000"`, "64000.1", 1),
		strings.Replace(klineFrame, "3.00000000", "", 1),
		strings.Replace(klineFrame, "4.00000000", "0.5", 1),
		strings.Replace(klineFrame, "1700000040000", "1700000040000000", 1),
		strings.Replace(klineFrame, "1700000040000", "1800000040000", 1),
		strings.Replace(klineFrame, `"kline"`, `"trade"`, 1),
	} {
		if got, err := decodeFrame([]byte(data)); err == nil {
			t.Errorf("%s: got %+v, want an error", data, got)
		}
	}
}

// Maps match keys by exact case, so they are an independent reading of each frame.
func TestRecordedFrames(t *testing.T) {
	for name, frames := range map[string]int{"ws_combined_mainnet_2021.jsonl": 429, "ws_combined_btcusdt.jsonl": 3} {
		data, err := os.ReadFile(realdata.Path(t, "payloads/"+name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			frames--
			var message struct{ Data map[string]json.RawMessage }
			got, err := decodeFrame(line)
			if err != nil || json.Unmarshal(line, &message) != nil {
				t.Fatalf("%s: %v", line, err)
			}
			fields, want := message.Data, map[string]float64{"u": float64(got.updateID), "b": got.quote.Bid, "a": got.quote.Ask}
			if bar := got.bar; json.Unmarshal(message.Data["k"], &fields) == nil {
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

func FuzzDecodeFrame(f *testing.F) {
	for data := range goodFrames {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := decodeFrame(data)
		if err != nil {
			return
		}
		if math.IsNaN(got.quote.Bid*0+got.quote.Ask*0) || got.kind == frameKline && (got.bar.Validate() != nil || !plausible(got.bar.OpenTime)) {
			t.Errorf("accepted %+v", got)
		}
	})
}

// BenchmarkReceive decodes and files one frame.
func BenchmarkReceive(b *testing.B) {
	for name, text := range map[string]string{"bookTicker": quoteFrame, "kline": klineFrame} {
		b.Run(name, func(b *testing.B) {
			feed := connect(b, configFor(newServer(b, sim.Config{})))
			feed.Watch(btc, 0)
			feed.client.clock.stated = 1700000100003
			data := []byte(text)
			b.ReportAllocs()
			for b.Loop() {
				feed.watches[btc].updateID = 0
				if err := feed.receive(data); err != nil || feed.skipped > 0 {
					b.Fatal(err, feed.skipped)
				}
			}
		})
	}
}
