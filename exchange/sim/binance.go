package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

const defaultKlines, maxKlines = 500, 1000

// apiError is Binance's error body.
type apiError struct {
	Code    int    `json:"code"`
	Message string `json:"msg"`
}

func binanceDialect(name string, weight int) *dialect {
	return &dialect{
		name: name, quote: "USD", ids: func(m *market) []string { return []string{m.symbol} },
		weight: weight, per: time.Minute, isBinance: true, tooMany: string(marshal(apiError{-1003, "Too much request weight used."})),
		closesBars: true, messagesPerSecond: 5,
	}
}

var klineParameters = []string{"symbol", "interval", "startTime", "endTime", "limit"}

func binanceSpot() *dialect {
	d := binanceDialect("binance", 6000)
	d.speaker = binanceSpeakerFor(map[string][]topicKind{"": {quoteTopic, barTopic}})
	d.endpoints = map[string]endpoint{
		"GET /api/v3/ping":              binanceEndpoint(1, binancePing),
		"GET /api/v3/time":              binanceEndpoint(1, binanceTime),
		"GET /api/v3/klines":            binanceEndpoint(2, binanceKlines, klineParameters...),
		"GET /api/v3/exchangeInfo":      binanceEndpoint(20, spotInfo, "symbol", "symbols", "showPermissionSets"),
		"GET /api/v3/ticker/bookTicker": binanceEndpoint(2, binanceBookTicker, "symbol", "symbols"),
	}
	return d
}

// binanceEndpoint answers with a body or the error of a 400, and refuses any parameter but those given.
func binanceEndpoint(weight int, answer func(*Server, *http.Request) ([]byte, *apiError), parameters ...string) endpoint {
	return endpoint{weight, func(s *Server, r *http.Request) (int, []byte) {
		for name, values := range r.URL.Query() {
			if len(values) > 1 {
				return http.StatusBadRequest, marshal(apiError{-1101, "Duplicate values for a parameter detected."})
			}
			if !slices.Contains(parameters, name) {
				return http.StatusBadRequest, marshal(apiError{-1104, "Not all sent parameters were read."})
			}
		}
		body, refusal := answer(s, r)
		if refusal != nil {
			return http.StatusBadRequest, marshal(refusal)
		}
		return http.StatusOK, body
	}}
}

func illegal(parameter string) *apiError {
	return &apiError{-1100, fmt.Sprintf("Illegal characters found in parameter '%s'.", parameter)}
}

// number spells x with Binance's eight decimals, or with more if it takes more to be exact.
func number(x float64) string { return pointed(x, wireDecimals) }

func binancePing(*Server, *http.Request) ([]byte, *apiError) { return []byte("{}"), nil }

func binanceTime(s *Server, _ *http.Request) ([]byte, *apiError) {
	return fmt.Appendf(nil, `{"serverTime":%d}`, s.statedTime()), nil
}

// binanceInterval reports false for a name that the venue lacks or the market cannot serve.
func (s *Server) binanceInterval(name string) (exchange.Interval, bool) {
	interval, err := exchange.ParseInterval(name)
	return interval, err == nil && s.serves(interval) && (interval >= exchange.Minute || s.dialect.fundingEvery == 0)
}

func binanceKlines(s *Server, r *http.Request) ([]byte, *apiError) {
	query := r.URL.Query()
	if query.Get("symbol") == "" || query.Get("interval") == "" {
		return nil, &apiError{-1102, "Mandatory parameter 'symbol' or 'interval' was not sent."}
	}
	markets, refusal := binanceMarkets(s, r)
	if refusal != nil {
		return nil, refusal
	}
	interval, served := s.binanceInterval(query.Get("interval"))
	if !served {
		return nil, &apiError{-1120, "Invalid interval."}
	}
	in := integers{request: r}
	from, to, limit := in.time("startTime", 0), in.time("endTime", endOfTime), in.limit(defaultKlines, maxKlines)
	switch {
	case in.bad != "":
		return nil, illegal(in.bad)
	case query.Has("startTime"):
		return list(markets[0].rows(interval, from, to, limit, s.historyTime()), klineRow), nil
	}
	return list(markets[0].newestRows(interval, 0, to, limit, s.historyTime()), klineRow), nil
}

func (r row) takerVolume() float64 {
	if !r.Has(exchange.FieldTakerBuyVolume) {
		return simwire.Missing
	}
	return r.TakerBuyVolume
}

// klineRow writes the twelve cells of a REST kline.
func klineRow(r row) []byte {
	return fmt.Appendf(nil, `[%d,"%s","%s","%s","%s","%s",%d,"%s",%d,"%s","%s","0"]`,
		r.OpenTime, number(r.Open), number(r.High), number(r.Low), number(r.Close),
		number(r.volume()), r.end-1, r.turnover(r.volume()), r.trades(), number(r.takerVolume()), r.turnover(r.takerVolume()))
}

// binanceInfo wraps each market's rules.
func binanceInfo(s *Server, symbols []byte) []byte {
	return fmt.Appendf(nil, `{"timezone":"UTC","serverTime":%d,"rateLimits":[{"rateLimitType":"REQUEST_WEIGHT",`+
		`"interval":"MINUTE","intervalNum":1,"limit":%d}],"exchangeFilters":[],"symbols":%s}`, s.statedTime(), s.dialect.weight, symbols)
}

// binanceFilters are those that both markets have.
func binanceFilters(m *market) string {
	return fmt.Sprintf(`{"filterType":"PRICE_FILTER","minPrice":"%[1]s","maxPrice":"0.00000000","tickSize":"%[1]s"},`+
		`{"filterType":"LOT_SIZE","minQty":"%[2]s","maxQty":"%[3]s","stepSize":"%[2]s"}`,
		number(m.grid.tick()), number(m.grid.step()), number(m.maxQuantity()))
}

// minNotional is Binance's least order: five dollars, or a ten-thousandth of a coin that is worth far more than one.
func minNotional(m *market) string {
	if slices.Contains([]string{"BTC", "ETH", "BNB"}, m.quoteAsset) {
		return "0.00010000"
	}
	return "5.00000000"
}

func spotInfo(s *Server, r *http.Request) ([]byte, *apiError) {
	markets, refusal := binanceMarkets(s, r)
	return binanceInfo(s, list(markets, func(m *market) []byte {
		return fmt.Appendf(nil, `{"symbol":%s,"status":"%s","baseAsset":%s,"baseAssetPrecision":8,"quoteAsset":%s,`+
			`"quotePrecision":8,"quoteAssetPrecision":8,"orderTypes":["LIMIT","MARKET"],"isSpotTradingAllowed":true,"filters":[%s,`+
			`{"filterType":"NOTIONAL","minNotional":"%s","applyMinToMarket":true,"maxNotional":"9000000.00000000",`+
			`"applyMaxToMarket":false,"avgPriceMins":5}],"permissions":[],"permissionSets":[["SPOT"]]}`,
			marshal(m.ids[0]), cmp.Or(m.status(s.Now()), "TRADING"), marshal(m.base), marshal(m.quoteAsset), binanceFilters(m), minNotional(m))
	})), refusal
}

func binanceBookTicker(s *Server, r *http.Request) ([]byte, *apiError) {
	markets, refusal := binanceMarkets(s, r)
	tickers := joined(markets, func(m *market) []byte {
		quote := s.quote(m)
		return fmt.Appendf(nil, `{"symbol":%s,"bidPrice":"%s","bidQty":"%[3]s","askPrice":"%[4]s","askQty":"%[3]s"}`,
			marshal(m.ids[0]), number(quote.Bid), number(m.depth(quote.Time)), number(quote.Ask))
	})
	if r.URL.Query().Has("symbol") {
		return tickers, refusal
	}
	return fmt.Appendf(nil, "[%s]", tickers), refusal
}

// binanceMarkets returns the markets that symbol or symbols names, or all of them.
func binanceMarkets(s *Server, r *http.Request) ([]*market, *apiError) {
	query := r.URL.Query()
	names := query["symbol"]
	switch {
	case query.Has("symbol") && query.Has("symbols"):
		return nil, &apiError{-1128, "Combination of optional parameters invalid."}
	case query.Has("symbols"):
		if json.Unmarshal([]byte(query.Get("symbols")), &names) != nil {
			return nil, illegal("symbol")
		}
	case names == nil:
		return s.markets, nil
	}
	markets := make([]*market, len(names))
	for i, name := range names {
		if markets[i] = s.marketWithID(name); markets[i] != nil {
			continue
		}
		if name != strings.ToUpper(name) || strings.ContainsAny(name, "/ ") {
			return nil, illegal("symbol")
		}
		return nil, &apiError{-1121, "Invalid symbol."}
	}
	return markets, nil
}
