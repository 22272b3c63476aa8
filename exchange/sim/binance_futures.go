package sim

import (
	"cmp"
	"fmt"
	"net/http"

	"gptui/exchange"
)

func binanceFutures() *dialect {
	d := binanceDialect("binance-futures", 2400)
	d.quote, d.fundingEvery, d.messagesPerSecond = "USDT", 8*exchange.Hour, 10
	d.ids = func(m *market) []string { return []string{m.base + m.quoteAsset} }
	// The address from before the split still connects, and carries only quotes.
	d.speaker = binanceSpeakerFor(map[string][]topicKind{"/market": {barTopic, markTopic}, "/public": {quoteTopic}, "": {quoteTopic}})
	d.endpoints = map[string]endpoint{
		"GET /fapi/v1/ping":              binanceEndpoint(1, binancePing),
		"GET /fapi/v1/time":              binanceEndpoint(1, binanceTime),
		"GET /fapi/v1/klines":            binanceEndpoint(0, futuresKlines, klineParameters...),
		"GET /fapi/v1/exchangeInfo":      binanceEndpoint(1, futuresInfo),
		"GET /fapi/v1/ticker/bookTicker": binanceEndpoint(2, binanceBookTicker, "symbol"),
		"GET /fapi/v1/fundingInfo":       binanceEndpoint(0, func(*Server, *http.Request) ([]byte, *apiError) { return []byte("[]"), nil }),
		"GET /fapi/v1/fundingRate":       binanceEndpoint(0, futuresFunding, "symbol", "startTime", "endTime", "limit"),
	}
	return d
}

// futuresKlines weighs more for a higher limit.
func futuresKlines(s *Server, r *http.Request) ([]byte, *apiError) {
	switch limit := (&integers{request: r}).limit(defaultKlines, maxKlines); {
	case limit < 100:
		s.charge(1)
	case limit < 500:
		s.charge(2)
	default:
		s.charge(5)
	}
	return binanceKlines(s, r)
}

func futuresInfo(s *Server, _ *http.Request) ([]byte, *apiError) {
	return binanceInfo(s, list(s.markets, func(m *market) []byte {
		return fmt.Appendf(nil, `{"symbol":%[1]s,"pair":%[1]s,"contractType":"PERPETUAL","deliveryDate":4133404800000,"onboardDate":%d,`+
			`"status":"%s","maintMarginPercent":"2.5000","requiredMarginPercent":"5.0000","baseAsset":%s,"quoteAsset":%[5]s,"marginAsset":%[5]s,`+
			`"pricePrecision":%d,"quantityPrecision":%d,"filters":[%s,{"filterType":"MIN_NOTIONAL","notional":"5"}],"orderTypes":["LIMIT","MARKET"]}`,
			marshal(m.ids[0]), m.earliest(), cmp.Or(m.status(s.Now()), "TRADING"), marshal(m.base), marshal(m.quoteAsset),
			m.grid.priceDecimals, m.grid.quantityDecimals, binanceFilters(m))
	})), nil
}

func futuresFunding(s *Server, r *http.Request) ([]byte, *apiError) {
	markets, refusal := binanceMarkets(s, r)
	in := integers{request: r}
	to, limit := in.time("endTime", s.Now()), in.limit(100, 1000)
	from := in.time("startTime", to-s.dialect.fundingEvery.Span(limit))
	if refusal != nil {
		return nil, refusal
	} else if in.bad != "" {
		return nil, illegal(in.bad)
	}
	return list(s.published(markets[0], from, to, limit), func(f exchange.Funding) []byte {
		mark := ""
		if f.Mark > 0 {
			mark = number(f.Mark)
		}
		return fmt.Appendf(nil, `{"symbol":%s,"fundingTime":%d,"fundingRate":"%s","markPrice":"%s","rateType":"Regular"}`,
			marshal(markets[0].ids[0]), f.Time.Add(stampLag), number(f.Rate), mark)
	}), nil
}
