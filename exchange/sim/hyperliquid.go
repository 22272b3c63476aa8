package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"gptui/exchange"
)

const hyperliquidKeptBars, hyperliquidFundingRows = 5000, 500

func hyperliquid() *dialect {
	return &dialect{
		name: "hyperliquid", quote: "USDC", oneQuote: true, ids: func(m *market) []string { return []string{m.base} }, lacks: exchange.FieldTakerBuyVolume,
		fundingEvery: exchange.Hour, fundsAtLastPrice: true,
		endpoints: map[string]endpoint{"POST /info": {2, hyperliquidInfo}},
		weight:    1200, per: time.Minute, tooMany: "null", silenceLimit: time.Minute,
		speaker: func(c *connection, r *http.Request) speaker {
			if r.URL.Path != "/ws" {
				return nil
			}
			return hyperliquidSpeaker{c}
		},
	}
}

func (s *Server) hyperliquidInterval(name string) (exchange.Interval, bool) {
	interval, err := exchange.ParseInterval(name)
	return interval, err == nil && interval >= exchange.Minute && interval != 6*exchange.Hour && s.serves(interval)
}

type hyperliquidQuery struct {
	Type, Coin, Interval string
	StartTime, EndTime   exchange.Time
}

func hyperliquidInfo(s *Server, r *http.Request) (int, []byte) {
	var request struct {
		hyperliquidQuery
		Req hyperliquidQuery
	}
	if r.Header.Get("Content-Type") != "application/json" {
		return http.StatusUnsupportedMediaType, []byte("Expected request with `Content-Type: application/json`")
	}
	_ = json.NewDecoder(io.LimitReader(r.Body, maxCommandBytes)).Decode(&request) // a bad body has no type
	if request.Type != "l2Book" {
		s.charge(18)
	}
	m := s.marketWithID(request.Coin + request.Req.Coin)
	interval, served := s.hyperliquidInterval(request.Req.Interval)
	switch {
	case request.Type == "meta":
		return http.StatusOK, hyperliquidMeta(s)
	case request.Type == "metaAndAssetCtxs":
		return http.StatusOK, fmt.Appendf(nil, "[%s,%s]", hyperliquidMeta(s), list(s.markets, func(m *market) []byte {
			return hyperliquidContext(m, m.markOf(m.quote(s.Now()).Bid), s.nextFunding(m, s.Now()))
		}))
	case request.Type == "l2Book":
		return http.StatusOK, hyperliquidBook(s, m, request.Coin)
	case request.Type != "fundingHistory" && (request.Type != "candleSnapshot" || !served):
		return http.StatusUnprocessableEntity, []byte("Failed to deserialize the JSON body into the target type")
	case m == nil:
		return http.StatusInternalServerError, []byte("null")
	case request.Type == "fundingHistory":
		settled := s.published(m, request.StartTime, cmp.Or(request.EndTime, endOfTime), hyperliquidFundingRows)
		s.charge(len(settled) / 20)
		return http.StatusOK, list(settled, func(f exchange.Funding) []byte {
			return fmt.Appendf(nil, `{"coin":%s,"fundingRate":"%s","premium":"0.0001","time":%d}`, marshal(m.base), plain(f.Rate), f.Time.Add(stampLag))
		})
	}
	return http.StatusOK, hyperliquidCandles(s, m, interval, request.Req)
}

func hyperliquidMeta(s *Server) []byte {
	return fmt.Appendf(nil, `{"universe":%s,"marginTables":[]}`, list(s.markets, func(m *market) []byte {
		delisted := ""
		if m.status(s.Now()) != "" {
			delisted = `,"isDelisted":true`
		}
		return fmt.Appendf(nil, `{"szDecimals":%d,"name":%s,"maxLeverage":40%s}`, m.grid.quantityDecimals, marshal(m.base), delisted)
	}))
}

// hyperliquidLevel is one side of a quote, or absent if it has none.
func hyperliquidLevel(m *market, price float64, at exchange.Time, absent string) string {
	if price == 0 {
		return absent
	}
	return fmt.Sprintf(`{"px":"%s","sz":"%s","n":1}`, pointed(price, 1), pointed(m.depth(at), 1))
}

// hyperliquidBook always has bitcoin's, if only an empty one, since clients read the time from it.
func hyperliquidBook(s *Server, m *market, coin string) []byte {
	var quote exchange.Quote
	if m != nil {
		quote = s.quote(m)
	} else if coin != "BTC" {
		return []byte("null")
	}
	return fmt.Appendf(nil, `{"coin":%s,"time":%d,"levels":[[%s],[%s]]}`,
		marshal(coin), s.statedTime(), hyperliquidLevel(m, quote.Bid, quote.Time, ""), hyperliquidLevel(m, quote.Ask, quote.Time, ""))
}

// hyperliquidCandles includes the bar that the start lies in. Bars without trades appear only once trading resumes.
func hyperliquidCandles(s *Server, m *market, interval exchange.Interval, query hyperliquidQuery) []byte {
	now := s.historyTime()
	from := max(interval.Floor(query.StartTime), interval.Floor(now)-interval.Span(hyperliquidKeptBars-1))
	rows := m.rows(interval, from, query.EndTime, hyperliquidKeptBars, now)
	for query.EndTime >= now && len(rows) > 0 && rows[len(rows)-1].idle {
		rows = rows[:len(rows)-1]
	}
	s.charge(len(rows) / 60)
	return list(rows, func(r row) []byte { return hyperliquidCandle(m, interval, r) })
}

func hyperliquidCandle(m *market, interval exchange.Interval, r row) []byte {
	return fmt.Appendf(nil, `{"t":%d,"T":%d,"s":%s,"i":"%v","o":"%s","c":"%s","h":"%s","l":"%s","v":"%s","n":%d}`, r.OpenTime, r.end-1, marshal(m.base), interval,
		pointed(r.Open, 1), pointed(r.Close, 1), pointed(r.High, 1), pointed(r.Low, 1), pointed(r.volume(), 1), r.trades())
}

func hyperliquidContext(m *market, mark float64, next exchange.Funding) []byte {
	return fmt.Appendf(nil, `{"funding":"%s","openInterest":"1000.0","premium":"0.0001","oraclePx":"%[2]s","markPx":"%[3]s","midPx":"%[2]s"}`,
		plain(next.Rate), pointed(m.grid.price(mark/(1+markPremium)), 1), pointed(mark, 1))
}

type hyperliquidSpeaker struct{ *connection }

func (h hyperliquidSpeaker) obey(message []byte) {
	var command struct {
		Method       string
		Subscription hyperliquidQuery
	}
	_ = json.Unmarshal(message, &command) // a bad one has no method
	topic := command.Subscription
	sub := &subscription{name: fmt.Sprint(topic), id: topic.Coin, market: h.server.marketWithID(topic.Coin)}
	sub.kind = map[string]topicKind{"bbo": quoteTopic, "activeAssetCtx": markTopic}[topic.Type]
	if interval, served := h.server.hyperliquidInterval(topic.Interval); topic.Type == "candle" && served {
		sub.kind, sub.interval = barTopic, interval
	}
	switch {
	case command.Method == "ping":
		h.send([]byte(`{"channel":"pong"}`))
		return
	case sub.kind == 0 || command.Method != "subscribe" && command.Method != "unsubscribe":
		h.send([]byte(`{"channel":"error","data":"Error parsing JSON into valid websocket request"}`))
		return
	case sub.market == nil:
		h.cut() // with no close frame, as the real one does
	case command.Method == "subscribe":
		h.subscribe(sub)
	default:
		h.unsubscribe(sub.name)
	}
	h.send(fmt.Appendf(nil, `{"channel":"subscriptionResponse","data":%s}`, message))
}

func (h hyperliquidSpeaker) quoteFrame(sub *subscription, quote exchange.Quote) []byte {
	return fmt.Appendf(nil, `{"channel":"bbo","data":{"coin":%s,"time":%d,"bbo":[%s,%s]}}`, marshal(sub.id), h.server.statedTime(),
		hyperliquidLevel(sub.market, quote.Bid, quote.Time, "null"), hyperliquidLevel(sub.market, quote.Ask, quote.Time, "null"))
}

func (hyperliquidSpeaker) barFrame(sub *subscription, r row) []byte {
	return fmt.Appendf(nil, `{"channel":"candle","data":%s}`, hyperliquidCandle(sub.market, sub.interval, r))
}

func (hyperliquidSpeaker) markFrame(sub *subscription, mark float64, next exchange.Funding) []byte {
	return fmt.Appendf(nil, `{"channel":"activeAssetCtx","data":{"coin":%s,"ctx":%s}}`, marshal(sub.id), hyperliquidContext(sub.market, mark, next))
}

func (hyperliquidSpeaker) restartFrame() []byte { return nil }
