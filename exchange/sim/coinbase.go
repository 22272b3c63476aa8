package sim

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"gptui/exchange"
)

var coinbaseGranularities = map[string]exchange.Interval{
	"ONE_MINUTE": exchange.Minute, "FIVE_MINUTE": 5 * exchange.Minute, "FIFTEEN_MINUTE": 15 * exchange.Minute, "THIRTY_MINUTE": 30 * exchange.Minute,
	"ONE_HOUR": exchange.Hour, "TWO_HOUR": 2 * exchange.Hour, "SIX_HOUR": 6 * exchange.Hour, "ONE_DAY": exchange.Day,
}

func coinbase() *dialect {
	const root = "GET /api/v3/brokerage"
	return &dialect{
		name: "coinbase", quote: "USD", lacks: exchange.FieldTrades | exchange.FieldTakerBuyVolume,
		ids: func(m *market) []string {
			if m.quoteAsset == "USDT" { // also listed in dollars, which is what a user of Coinbase asks for
				return []string{m.base + "-USDT", m.base + "-USD"}
			}
			return []string{m.base + "-" + m.quoteAsset}
		},
		weight: 10, per: time.Second, tooMany: `{"error":"RESOURCE_EXHAUSTED","message":"Too many requests"}`,
		speaker: newCoinbaseSpeaker, messagesPerSecond: 8, silenceLimit: time.Minute,
		endpoints: map[string]endpoint{
			root + "/time":            {1, coinbaseTime},
			root + "/market/products": {1, coinbaseProducts},
			root + "/market/products/{id}": coinbaseOfProduct(func(s *Server, _ *http.Request, m *market, id string) (int, []byte) {
				return http.StatusOK, coinbaseProduct(s, m, id)
			}),
			root + "/market/products/{id}/candles": coinbaseOfProduct(coinbaseCandles),
			root + "/market/product_book":          coinbaseOfProduct(coinbaseBook),
		},
	}
}

func coinbaseOfProduct(answer func(s *Server, r *http.Request, m *market, id string) (int, []byte)) endpoint {
	return endpoint{1, func(s *Server, r *http.Request) (int, []byte) {
		id := r.PathValue("id") + r.FormValue("product_id")
		if m := s.marketWithID(id); m != nil {
			return answer(s, r, m, id)
		}
		return http.StatusNotFound, []byte(`{"error":"NOT_FOUND","message":"Product not supported"}`)
	}}
}

func coinbaseTime(s *Server, _ *http.Request) (int, []byte) {
	now := s.statedTime()
	return http.StatusOK, fmt.Appendf(nil, `{"iso":"%v","epochSeconds":"%d","epochMillis":"%d"}`, now, now/1000, now)
}

func coinbaseProducts(s *Server, r *http.Request) (int, []byte) {
	markets := s.markets
	if kind := r.FormValue("product_type"); kind != "" && kind != "SPOT" {
		markets = nil
	}
	return http.StatusOK, fmt.Appendf(nil, `{"products":%s}`, list(markets, func(m *market) []byte {
		return joined(m.ids, func(id string) []byte { return coinbaseProduct(s, m, id) })
	}))
}

func coinbaseProduct(s *Server, m *market, id string) []byte {
	status := "online"
	if m.status(s.Now()) != "" {
		status = "offline"
	}
	return fmt.Appendf(nil, `{"product_id":%s,"product_type":"SPOT","alias":"","base_currency_id":%s,"quote_currency_id":%s,"status":"%s","trading_disabled":%t,`+
		`"price_increment":"%[6]s","quote_increment":"%[6]s","base_increment":"%[7]s","base_min_size":"%[7]s","base_max_size":"%s","quote_min_size":"1"}`,
		marshal(id), marshal(m.base), marshal(id[len(m.base)+1:]), status, status != "online", plain(m.grid.tick()), plain(m.grid.step()), plain(m.maxQuantity()))
}

// coinbaseCandles takes seconds, and leaves out bars without trades.
func coinbaseCandles(s *Server, r *http.Request, m *market, _ string) (int, []byte) {
	interval, in := coinbaseGranularities[r.FormValue("granularity")], integers{request: r}
	from, to := 1000*in.time("start", 0), 1000*in.time("end", -1)
	if !s.serves(interval) || in.bad != "" || to < from || to-from >= interval.Span(350) {
		return http.StatusBadRequest, []byte(`{"error":"INVALID_ARGUMENT","message":"start and end argument is invalid - number of candles requested should be less than 350"}`)
	}
	rows := slices.DeleteFunc(m.rows(interval, from, to, math.MaxInt, s.historyTime()), func(r row) bool { return r.idle })
	return http.StatusOK, fmt.Appendf(nil, `{"candles":%s}`, list(newestFirst(rows), func(r row) []byte {
		return fmt.Appendf(nil, `{"start":"%d","low":"%s","high":"%s","open":"%s","close":"%s","volume":"%s"}`,
			r.OpenTime/1000, plain(r.Low), plain(r.High), plain(r.Open), plain(r.Close), plain(r.volume()))
	}))
}

func coinbaseBook(s *Server, _ *http.Request, m *market, id string) (int, []byte) {
	quote := s.quote(m)
	side := func(price float64) string {
		if price == 0 {
			return ""
		}
		return fmt.Sprintf(`{"price":"%s","size":"%s"}`, plain(price), plain(m.depth(quote.Time)))
	}
	return http.StatusOK, fmt.Appendf(nil, `{"pricebook":{"product_id":%s,"bids":[%s],"asks":[%s],"time":"%v"}}`, marshal(id), side(quote.Bid), side(quote.Ask), s.statedTime())
}
