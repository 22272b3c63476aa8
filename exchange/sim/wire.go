package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

const jsonType = "application/json;charset=UTF-8"

// padding is the white space that Oversize adds to a frame or reply.
var padding = sync.OnceValue(func() []byte { return bytes.Repeat([]byte(" "), 5<<20) })

// number spells x with Binance's eight decimals, or with more if it takes more to be exact.
func number(x float64) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return whole + "." + fraction + strings.Repeat("0", max(wireDecimals-len(fraction), 0))
}

// activity is a row's volumes and trade count as they are sent.
type activity struct {
	volume, quoteVolume, taker, takerQuote string
	trades                                 int64
}

func (r row) activity() activity {
	typical := (r.High + r.Low + r.Close) / 3
	spell := func(volume float64, field exchange.Field) (base, quote string) {
		if !r.Has(field) {
			return number(simwire.Missing), number(simwire.Missing)
		}
		return number(volume), strconv.FormatFloat(volume*typical, 'f', wireDecimals, 64)
	}
	a := activity{trades: r.Trades}
	a.volume, a.quoteVolume = spell(r.Volume, exchange.FieldVolume)
	a.taker, a.takerQuote = spell(r.TakerBuyVolume, exchange.FieldTakerBuyVolume)
	if !r.Has(exchange.FieldTrades) {
		a.trades = simwire.Missing
	}
	return a
}

// klineRow writes the twelve cells of a REST kline.
func klineRow(r row) []byte {
	a := r.activity()
	return fmt.Appendf(nil, `[%d,"%s","%s","%s","%s","%s",%d,"%s",%d,"%s","%s","0"]`,
		r.OpenTime, number(r.Open), number(r.High), number(r.Low), number(r.Close),
		a.volume, r.end-1, a.quoteVolume, a.trades, a.taker, a.takerQuote)
}

func klineEvent(m *market, r row, now exchange.Time) []byte {
	a, symbol := r.activity(), marshal(m.symbol)
	firstTrade, lastTrade := int64(-1), int64(-1)
	if r.Trades > 0 {
		firstTrade, lastTrade = int64(r.OpenTime), int64(r.OpenTime)+r.Trades-1
	}
	return fmt.Appendf(nil, `{"e":"kline","E":%d,"s":%s,"k":{"t":%d,"T":%d,"s":%s,"i":"%v","f":%d,"L":%d,`+
		`"o":"%s","c":"%s","h":"%s","l":"%s","v":"%s","n":%d,"x":%t,"q":"%s","V":"%s","Q":"%s","B":"0"}}`,
		now, symbol, r.OpenTime, r.end-1, symbol, m.interval, firstTrade, lastTrade,
		number(r.Open), number(r.Close), number(r.High), number(r.Low), a.volume, a.trades, r.closed, a.quoteVolume, a.taker, a.takerQuote)
}

// depth is the size shown on both sides of a quote.
func (m *market) depth() string { return number(m.grid.quantity(1e5 * m.grid.step())) }

func bookTickerEvent(m *market, quote exchange.Quote, updateID int64) []byte {
	return fmt.Appendf(nil, `{"u":%d,"s":%s,"b":"%s","B":"%[4]s","a":"%[5]s","A":"%[4]s"}`,
		updateID, marshal(m.symbol), number(quote.Bid), m.depth(), number(quote.Ask))
}

// apiError is Binance's error body.
type apiError struct {
	Code    int    `json:"code"`
	Message string `json:"msg"`
}

// marshal is for this package's own values, which always encode.
func marshal[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	writeBody(w, status, jsonType, marshal(body))
}

// writePage answers as a CDN does.
func writePage(w http.ResponseWriter, status int) {
	writeBody(w, status, "text/html", fmt.Appendf(nil, "<html><body><h1>%d ERROR</h1></body></html>", status))
}

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no reply
}
