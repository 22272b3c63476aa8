package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
)

const defaultKlines, maxKlines = 500, 1000

// endpoint answers with a JSON body, or with the error of a 400.
type endpoint struct {
	weight     int
	parameters []string
	answer     func(*Server, url.Values) ([]byte, *apiError)
}

var endpoints = map[string]endpoint{
	"/api/v3/ping":              {1, nil, (*Server).ping},
	"/api/v3/time":              {1, nil, (*Server).serverTime},
	"/api/v3/klines":            {2, []string{"symbol", "interval", "startTime", "endTime", "limit"}, (*Server).klines},
	"/api/v3/exchangeInfo":      {20, []string{"symbol", "symbols", "showPermissionSets"}, (*Server).exchangeInfo},
	"/api/v3/ticker/bookTicker": {2, []string{"symbol", "symbols"}, (*Server).bookTicker},
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request) {
	e, ok := endpoints[r.URL.Path]
	if !ok || r.Method != http.MethodGet {
		writePage(w, http.StatusNotFound)
		return
	}
	if !s.admit(w, e.weight) {
		return
	}
	body, refusal := e.call(s, r.URL.Query())
	s.dawdle(r.Context())
	switch {
	case refusal != nil:
		writeJSON(w, http.StatusBadRequest, refusal)
		return
	case s.suffers(EmptyReply):
		body = []byte("null")
	case s.suffers(Oversize):
		body = append(body, padding()...)
	}
	writeBody(w, http.StatusOK, jsonType, body)
}

func (e endpoint) call(s *Server, query url.Values) ([]byte, *apiError) {
	for name, values := range query {
		if len(values) > 1 {
			return nil, &apiError{-1101, "Duplicate values for a parameter detected."}
		}
		if !slices.Contains(e.parameters, name) {
			return nil, &apiError{-1104, "Not all sent parameters were read."}
		}
	}
	return e.answer(s, query)
}

func (s *Server) ping(url.Values) ([]byte, *apiError) { return []byte("{}"), nil }

func (s *Server) serverTime(url.Values) ([]byte, *apiError) {
	return fmt.Appendf(nil, `{"serverTime":%d}`, s.Now()), nil
}

func (s *Server) klines(query url.Values) ([]byte, *apiError) {
	if query.Get("symbol") == "" || query.Get("interval") == "" {
		return nil, &apiError{-1102, "Mandatory parameter 'symbol' or 'interval' was not sent."}
	}
	markets, refusal := s.chosen(query)
	if refusal != nil {
		return nil, refusal
	}
	interval, err := exchange.ParseInterval(query.Get("interval"))
	if err != nil || interval%s.interval != 0 && (s.interval%interval != 0 || !query.Has("endTime")) {
		return nil, &apiError{-1120, fmt.Sprintf("Invalid interval. This simulator serves only %v, its multiples, and its parts between two times.", s.interval)}
	}
	integer := func(name string, absent int64) int64 {
		value, err := strconv.ParseUint(query.Get(name), 10, 62)
		if !query.Has(name) {
			return absent
		} else if err != nil {
			refusal = &apiError{-1100, fmt.Sprintf("Illegal characters found in parameter '%s'.", name)}
		}
		return int64(value)
	}
	from, to := exchange.Time(integer("startTime", 0)), exchange.Time(integer("endTime", int64(endOfTime)))
	limit := int(min(integer("limit", defaultKlines), maxKlines))
	if refusal != nil {
		return nil, refusal
	}
	now := s.Now()
	if s.suffers(LaggingAPI) {
		now = now.Add(-5 * time.Second)
	}
	if interval > s.interval {
		return klineRows(markets[0].longer(interval, from, to, limit, now)), nil
	}
	if interval != s.interval {
		return klineRows(markets[0].parts(interval, from, to, limit, now)), nil
	}
	if query.Has("startTime") {
		return klineRows(markets[0].oldest(from, to, limit, now)), nil
	}
	return klineRows(markets[0].newest(to, limit, now)), nil
}

func (s *Server) exchangeInfo(query url.Values) ([]byte, *apiError) {
	markets, refusal := s.chosen(query)
	now := s.Now()
	symbols := joined(markets, func(m *market) []byte {
		guess := exchange.GuessMarket(m.symbol)
		base, quote := cmp.Or(guess.BaseAsset, m.symbol), cmp.Or(guess.QuoteAsset, "USD")
		return fmt.Appendf(nil, `{"symbol":%s,"status":"%s","baseAsset":%s,"baseAssetPrecision":8,"quoteAsset":%s,`+
			`"quotePrecision":8,"quoteAssetPrecision":8,"orderTypes":["LIMIT","MARKET"],"isSpotTradingAllowed":true,"filters":[`+
			`{"filterType":"PRICE_FILTER","minPrice":"%[5]s","maxPrice":"0.00000000","tickSize":"%[5]s"},`+
			`{"filterType":"LOT_SIZE","minQty":"%[6]s","maxQty":"%[7]s","stepSize":"%[6]s"},`+
			`{"filterType":"NOTIONAL","minNotional":"5.00000000","applyMinToMarket":true,"maxNotional":"9000000.00000000",`+
			`"applyMaxToMarket":false,"avgPriceMins":5}],"permissions":[],"permissionSets":[["SPOT"]]}`,
			marshal(m.symbol), m.status(now), marshal(base), marshal(quote),
			number(m.grid.tick()), number(m.grid.step()), number(m.grid.quantity(9e11*m.grid.step())))
	})
	return fmt.Appendf(nil, `{"timezone":"UTC","serverTime":%d,"rateLimits":[{"rateLimitType":"REQUEST_WEIGHT",`+
		`"interval":"MINUTE","intervalNum":1,"limit":%d}],"exchangeFilters":[],"symbols":[%s]}`, now, weightPerMinute, symbols), refusal
}

func (s *Server) bookTicker(query url.Values) ([]byte, *apiError) {
	markets, refusal := s.chosen(query)
	tickers := joined(markets, func(m *market) []byte {
		quote := s.quote(m, s.Now())
		return fmt.Appendf(nil, `{"symbol":%s,"bidPrice":"%s","bidQty":"%[3]s","askPrice":"%[4]s","askQty":"%[3]s"}`,
			marshal(m.symbol), number(quote.Bid), m.depth(), number(quote.Ask))
	})
	if query.Has("symbol") {
		return tickers, refusal
	}
	return fmt.Appendf(nil, "[%s]", tickers), refusal
}

// quote is m's, spoiled during BadQuotes: zero and crossed by turns.
func (s *Server) quote(m *market, now exchange.Time) exchange.Quote {
	quote := m.quote(now)
	if s.suffers(BadQuotes) {
		quote.Bid, quote.Ask = quote.Ask, quote.Bid
		if now.UTC().Second()%4 < 2 {
			quote.Bid = 0
		}
	}
	return quote
}

// chosen returns the markets that symbol or symbols names, or all of them.
func (s *Server) chosen(query url.Values) ([]*market, *apiError) {
	illegal := &apiError{-1100, "Illegal characters found in parameter 'symbol'."}
	names := query["symbol"]
	switch {
	case query.Has("symbol") && query.Has("symbols"):
		return nil, &apiError{-1128, "Combination of optional parameters invalid."}
	case query.Has("symbols"):
		if json.Unmarshal([]byte(query.Get("symbols")), &names) != nil {
			return nil, illegal
		}
	case names == nil:
		return s.markets, nil
	}
	markets := make([]*market, len(names))
	for i, name := range names {
		if markets[i] = s.market(name); markets[i] != nil {
			continue
		}
		if name != strings.ToUpper(name) || strings.ContainsAny(name, "/ ") {
			return nil, illegal
		}
		return nil, &apiError{-1121, "Invalid symbol."}
	}
	return markets, nil
}

func klineRows(rows []row) []byte { return fmt.Appendf(nil, "[%s]", joined(rows, klineRow)) }

// joined encodes items with commas between them.
func joined[T any](items []T, encode func(T) []byte) []byte {
	parts := make([][]byte, len(items))
	for i, item := range items {
		parts[i] = encode(item)
	}
	return bytes.Join(parts, []byte(","))
}
