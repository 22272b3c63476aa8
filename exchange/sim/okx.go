package sim

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"gptui/exchange"
)

var okxBars = map[string]exchange.Interval{
	"1m": exchange.Minute, "3m": 3 * exchange.Minute, "5m": 5 * exchange.Minute, "15m": 15 * exchange.Minute, "30m": 30 * exchange.Minute,
	"1H": exchange.Hour, "2H": 2 * exchange.Hour, "4H": 4 * exchange.Hour,
	"6Hutc": 6 * exchange.Hour, "12Hutc": 12 * exchange.Hour, "1Dutc": exchange.Day, "1Wutc": exchange.Week,
}

// lotsPerContract makes a swap's lot a hundredth of a contract, as bitcoin's is.
const lotsPerContract = 100

func okx(name, instType string) *dialect {
	d := &dialect{
		name: name, quote: "USDT", lacks: exchange.FieldTrades | exchange.FieldTakerBuyVolume,
		ids:    func(m *market) []string { return []string{m.base + "-" + m.quoteAsset} },
		weight: 20, per: 2 * time.Second, tooMany: `{"code":"50011","msg":"Too Many Requests","data":[]}`,
		speaker: newOKXSpeaker, closesBars: true, silenceLimit: 30 * time.Second,
		endpoints: map[string]endpoint{
			"GET /api/v5/public/time": {1, func(s *Server, _ *http.Request) (int, []byte) {
				return okxData(fmt.Appendf(nil, `[{"ts":"%d"}]`, s.statedTime()))
			}},
			"GET /api/v5/public/instruments":     okxOfMarkets(instType, okxInstrument),
			"GET /api/v5/market/ticker":          okxOfMarkets(instType, okxTicker),
			"GET /api/v5/market/tickers":         okxOfMarkets(instType, okxTicker),
			"GET /api/v5/market/candles":         okxCandles(1440, 300, okxCandle),
			"GET /api/v5/market/history-candles": okxCandles(math.MaxInt32, 300, okxCandle),
		},
	}
	if instType == "SWAP" {
		d.fundingEvery = 8 * exchange.Hour
		d.ids = func(m *market) []string { return []string{m.base + "-" + m.quoteAsset + "-SWAP"} }
		d.endpoints["GET /api/v5/market/history-mark-price-candles"] = okxCandles(math.MaxInt32, 100, okxMarkCandle)
		d.endpoints["GET /api/v5/public/funding-rate-history"] = endpoint{2, okxFunding}
	}
	return d
}

func okxData(data []byte) (int, []byte) {
	return http.StatusOK, fmt.Appendf(nil, `{"code":"0","msg":"","data":%s}`, data)
}

func okxUnknown() (int, []byte) {
	return http.StatusOK, []byte(`{"code":"51001","msg":"Instrument ID does not exist","data":[]}`)
}

func okxBadParameter(name string) (int, []byte) {
	return http.StatusBadRequest, fmt.Appendf(nil, `{"code":"51000","msg":"Parameter %s error","data":[]}`, name)
}

// okxOfMarkets describes the market of instId, or else all of instType.
func okxOfMarkets(instType string, describe func(*Server, *market) []byte) endpoint {
	return endpoint{1, func(s *Server, r *http.Request) (int, []byte) {
		markets := s.markets
		if id := r.FormValue("instId"); id != "" {
			if markets = []*market{s.marketWithID(id)}; markets[0] == nil {
				return okxUnknown()
			}
		} else if r.FormValue("instType") != instType {
			markets = nil
		}
		return okxData(list(markets, func(m *market) []byte { return describe(s, m) }))
	}}
}

// okxSize is a quantity in the units of an order: contracts on a swap.
func okxSize(s *Server, m *market, quantity float64) string {
	if s.dialect.fundingEvery == 0 || quantity < 0 {
		return plain(quantity)
	}
	return plain(math.Round(quantity/m.grid.step()) / lotsPerContract)
}

func okxInstrument(s *Server, m *market) []byte {
	state := "live"
	if m.status(s.Now()) != "" {
		state = "suspend"
	}
	assets := fmt.Sprintf(`"instType":"SPOT","baseCcy":%s,"quoteCcy":%s,"settleCcy":"","ctType":"","ctVal":"","ctMult":"","ctValCcy":"","lever":"","uly":"","maxMktSz":"1000000"`,
		marshal(m.base), marshal(m.quoteAsset))
	if s.dialect.fundingEvery != 0 {
		assets = fmt.Sprintf(`"instType":"SWAP","baseCcy":"","quoteCcy":"","settleCcy":%s,"ctType":"linear","ctVal":"%s","ctMult":"1","ctValCcy":%s,"lever":"100","uly":%s,"maxMktSz":"%s"`,
			marshal(m.quoteAsset), plain(m.grid.quantity(lotsPerContract*m.grid.step())), marshal(m.base), marshal(m.base+"-"+m.quoteAsset), okxSize(s, m, m.maxQuantity()))
	}
	return fmt.Appendf(nil, `{"instId":%s,%s,"state":"%s","listTime":"%d","expTime":"","tickSz":"%s","lotSz":"%[6]s","minSz":"%[6]s","maxLmtSz":"%s"}`,
		marshal(m.ids[0]), assets, state, m.earliest(), plain(m.grid.tick()), okxSize(s, m, m.grid.step()), okxSize(s, m, m.maxQuantity()))
}

func okxTicker(s *Server, m *market) []byte {
	quote := s.quote(m)
	return fmt.Appendf(nil, `{"instId":%s,"last":"%[2]s","bidPx":"%[2]s","askPx":"%s","ts":"%d"}`, marshal(m.ids[0]), plain(quote.Bid), plain(quote.Ask), s.statedTime())
}

// okxCandles serves the newest kept rows. "after" means older than, and "before" newer than.
func okxCandles(kept, mostRows int, encode func(*Server, *market, row) []byte) endpoint {
	return endpoint{1, func(s *Server, r *http.Request) (int, []byte) {
		m, interval, in := s.marketWithID(r.FormValue("instId")), okxBars[r.FormValue("bar")], integers{request: r}
		from, to, limit := in.time("before", -1)+1, in.time("after", endOfTime)-1, in.limit(100, mostRows)
		switch {
		case m == nil:
			return okxUnknown()
		case !s.serves(interval):
			return okxBadParameter("bar")
		case in.bad != "":
			return okxBadParameter(in.bad)
		}
		now := s.historyTime()
		rows := m.newestRows(interval, max(from, now-interval.Span(kept)+1), to, limit, now)
		return okxData(list(newestFirst(rows), func(r row) []byte { return encode(s, m, r) }))
	}}
}

func okxConfirm(r row) int {
	if r.closed {
		return 1
	}
	return 0
}

func okxCandle(s *Server, m *market, r row) []byte {
	turnover := r.turnover(r.volume())
	inCurrency := turnover
	if s.dialect.fundingEvery != 0 {
		inCurrency = plain(r.volume())
	}
	return fmt.Appendf(nil, `["%d","%s","%s","%s","%s","%s","%s","%s","%d"]`,
		r.OpenTime, plain(r.Open), plain(r.High), plain(r.Low), plain(r.Close), okxSize(s, m, r.volume()), inCurrency, turnover, okxConfirm(r))
}

func okxMarkCandle(_ *Server, m *market, r row) []byte {
	return fmt.Appendf(nil, `["%d","%s","%s","%s","%s","%d"]`,
		r.OpenTime, plain(m.markOf(r.Open)), plain(m.markOf(r.High)), plain(m.markOf(r.Low)), plain(m.markOf(r.Close)), okxConfirm(r))
}

// okxFunding keeps three months, and stamps them on the hour.
func okxFunding(s *Server, r *http.Request) (int, []byte) {
	m, in := s.marketWithID(r.FormValue("instId")), integers{request: r}
	from, to, limit := in.time("before", -1)+1, in.time("after", endOfTime)-1, in.limit(400, 400)
	if m == nil {
		return okxUnknown()
	} else if in.bad != "" {
		return okxBadParameter(in.bad)
	}
	settled := newestFirst(s.published(m, max(from, s.Now()-exchange.Day.Span(92)).Add(stampLag), to.Add(stampLag), math.MaxInt))
	return okxData(list(settled[:min(len(settled), limit)], func(f exchange.Funding) []byte {
		return fmt.Appendf(nil, `{"instId":%s,"instType":"SWAP","fundingRate":"%[2]s","realizedRate":"%[2]s","fundingTime":"%d"}`, marshal(m.ids[0]), plain(f.Rate), f.Time)
	}))
}
