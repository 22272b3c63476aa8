// Package okx is the wire of OKX's spot market and of its linear perpetual swaps.
package okx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/feed"
)

// Spot and Swap are OKX's two markets, which share their hosts.
var (
	Spot = describe("okx", exchange.Spot, 8, 10)
	Swap = describe("okx-swap", exchange.Perpetual, 2, 5)
)

const (
	pageRows = 300
	// recentRows is how far back the quicker of the two candle endpoints goes, less a margin.
	recentRows = 1400
)

// barNames are the venue's intervals. Without "utc" the longer ones would open on Hong Kong time.
var barNames = map[exchange.Interval]string{
	exchange.Minute: "1m", 3 * exchange.Minute: "3m", 5 * exchange.Minute: "5m", 15 * exchange.Minute: "15m", 30 * exchange.Minute: "30m",
	exchange.Hour: "1H", 2 * exchange.Hour: "2H", 4 * exchange.Hour: "4H",
	6 * exchange.Hour: "6Hutc", 12 * exchange.Hour: "12Hutc", exchange.Day: "1Dutc", exchange.Week: "1Wutc",
}

func describe(name string, kind exchange.Kind, makerBps, takerBps float64) feed.Venue {
	return feed.Venue{
		Name: name, Kind: kind, RESTURL: "https://www.okx.com", StreamURL: "wss://ws.okx.com",
		Quote: "USDT", MakerBps: makerBps, TakerBps: takerBps, MaxSymbols: exchange.MaxSymbols,
		Elsewhere: "--venue coinbase or hyperliquid, or OKX's regional hosts, such as --rest-url https://us.okx.com with --stream-url wss://wsus.okx.com",
		MarketOf: func(host string) string {
			switch sub, own := strings.CutSuffix(host, ".okx.com"); {
			case !own || strings.Contains(sub, "pap"): // the hosts of its demo
				return ""
			case sub == "us" || sub == "wsus" || sub == "eea" || sub == "wseea":
				return name + "." + strings.TrimPrefix(sub, "ws")
			}
			return name
		},
		Intervals: slices.Sorted(maps.Keys(barNames)), FlagsClosedBars: true,
		Requests: []string{
			"GET /api/v5/public/time", "GET /api/v5/public/instruments", "GET /api/v5/public/funding-rate-history",
			"GET /api/v5/market/ticker", "GET /api/v5/market/tickers", "GET /api/v5/market/candles", "GET /api/v5/market/history-candles",
			"GET /api/v5/market/history-mark-price-candles",
		},
		Limit:        feed.Limit{Weight: 20, Per: 2 * time.Second}, // each endpoint has its own; this is the usual one
		Sockets:      []feed.Socket{businessSocket: {Path: "/ws/v5/business", Ping: "ping"}, publicSocket: {Path: "/ws/v5/public", Ping: "ping"}},
		CommandEvery: 500 * time.Millisecond,
		NewWire: func(rest *feed.REST) feed.Wire {
			if kind == exchange.Perpetual {
				return swapWire{wire{rest, "SWAP", swapSuffix}}
			}
			return wire{rest, "SPOT", ""}
		},
	}
}

type wire struct {
	rest               *feed.REST
	instType, idSuffix string
}

const swapSuffix = "-SWAP"

func get[Row any](ctx context.Context, w wire, weight int, path string, query url.Values) ([]Row, error) {
	reply, err := feed.Get[struct{ Data []Row }](ctx, w.rest, weight, "/api/v5/"+path, query)
	if err == nil && reply.Data == nil {
		err = errors.New("no data")
	}
	return reply.Data, err
}

// Inspect reads the code in the body, since most errors come with HTTP 200.
func (wire) Inspect(_ *http.Response, body []byte) (pauseUntil time.Time, err error) {
	var stated struct{ Code, Msg string }
	_ = json.Unmarshal(body, &stated) // a body that is not OKX's leaves it empty
	switch stated.Code {
	case "", "0":
	case "50011", "50040", "50061":
		err = feed.ErrRateLimit
	case "51001":
		err = exchange.ErrUnknownSymbol
	case "50014", "51000": // a parameter is missing or wrong
		err = fmt.Errorf("%w (code %s): %.200s", feed.ErrRefused, stated.Code, stated.Msg)
	default:
		err = fmt.Errorf("%w (code %.10s)", feed.ErrBusy, stated.Code)
	}
	return pauseUntil, err
}

func (w wire) Time(ctx context.Context) (exchange.Time, error) {
	rows, err := get[struct{ TS string }](ctx, w, 2, "public/time", nil)
	if err != nil || len(rows) == 0 {
		return 0, cmp.Or(err, errors.New("no time"))
	}
	var p feed.Parser
	stated := p.TimeText(rows[0].TS)
	return stated, p.Err
}

type instrument struct {
	InstID, State, BaseCcy, QuoteCcy                  string
	TickSz, LotSz, MinSz, MaxLmtSz, MaxMktSz          string
	CtType, CtVal, CtMult, CtValCcy, SettleCcy, Lever string
}

func (w wire) Listings(ctx context.Context, symbols []string) (listings []feed.Listing, err error) {
	query := url.Values{"instType": {w.instType}}
	// A lone symbol is asked for by its likely id, which spares a reply of a megabyte.
	if len(symbols) == 1 {
		if base, quote, likely := feed.LikelyAssets(symbols[0]); likely {
			query.Set("instId", base+"-"+quote+w.idSuffix)
		}
	}
	instruments, err := get[instrument](ctx, w, 1, "public/instruments", query)
	if query.Has("instId") && (errors.Is(err, exchange.ErrUnknownSymbol) || err == nil && len(instruments) == 0) {
		return w.Listings(ctx, nil)
	}
	p := feed.Parser{Err: err}
	for _, i := range instruments {
		if w.instType == "SPOT" || i.CtType == "linear" {
			listings = append(listings, i.listing(&p))
		}
	}
	return listings, p.Err
}

func (i instrument) listing(p *feed.Parser) feed.Listing {
	m := exchange.Market{Symbol: exchange.NormalSymbol(i.InstID), NativeID: i.InstID, BaseAsset: i.BaseCcy, QuoteAsset: i.QuoteCcy, TickSize: p.Rule(i.TickSz)}
	basePerSize := decimal.New(1, 0)
	// A swap's sizes are contracts. On spot, the limit of a market order is in dollars, and is left out.
	if i.CtType != "" {
		basePerSize = p.Rule(i.CtVal).Mul(p.Rule(i.CtMult))
		m.BaseAsset, m.QuoteAsset, m.MaxMarketQuantity = i.CtValCcy, i.SettleCcy, p.Rule(i.MaxMktSz).Mul(basePerSize)
		m.MaintenanceMargin = feed.MaintenanceMargin(p.Optional(i.Lever))
	}
	m.StepSize, m.MinQuantity, m.MaxQuantity = p.Rule(i.LotSz).Mul(basePerSize), p.Rule(i.MinSz).Mul(basePerSize), p.Rule(i.MaxLmtSz).Mul(basePerSize)
	listing := feed.Listing{Market: m}
	if i.State != "live" {
		listing.Halted = fmt.Sprintf("the exchange gives its status as %.40s", i.State)
	}
	return listing
}

func (w wire) Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error) {
	quotes, err := w.tickers(ctx, "market/ticker", url.Values{"instId": {market.NativeID}})
	return quotes[market.NativeID], err
}

func (w wire) Quotes(ctx context.Context) (map[string]exchange.Quote, error) {
	return w.tickers(ctx, "market/tickers", url.Values{"instType": {w.instType}})
}

func (w wire) tickers(ctx context.Context, path string, query url.Values) (map[string]exchange.Quote, error) {
	tickers, err := get[struct{ InstID, BidPx, AskPx string }](ctx, w, 1, path, query)
	p := feed.Parser{Err: err}
	quotes := make(map[string]exchange.Quote, len(tickers))
	for _, t := range tickers {
		quotes[t.InstID] = p.Quote(t.BidPx, t.AskPx)
	}
	return quotes, p.Err
}

func (w wire) Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (feed.Rows, error) {
	path := "market/history-candles"
	if w.rest.Now()-from < interval.Span(recentRows) {
		path = "market/candles"
	}
	return w.window(ctx, path, market, interval, from, to, pageRows, parseCandle)
}

// shortestFullPage is the lowest cap that a page has had, so that only a shorter page proves the end.
const shortestFullPage = 100

// window reads every row of a window of limit bars. Pages come newest first, and "after" means older than.
func (w wire) window(ctx context.Context, path string, market exchange.Market, interval exchange.Interval, from, to exchange.Time, limit int,
	parse func(p *feed.Parser, id string, row []string) (bar exchange.Bar, closed bool),
) (feed.Rows, error) {
	rows := feed.Rows{End: feed.Window(interval, from, to, limit)}
	for after := rows.End; after > from; {
		page, err := get[[]string](ctx, w, 1, path, url.Values{
			"instId": {market.NativeID}, "bar": {barNames[interval]}, "limit": {strconv.Itoa(limit)},
			"after": {milliseconds(after)}, "before": {milliseconds(max(from-1, 0))},
		})
		p := feed.Parser{Err: err}
		for _, row := range page {
			bar, closed := parse(&p, market.NativeID, row)
			rows.LastClosed = rows.LastClosed || closed && len(rows.Bars) == 0
			rows.Bars = append(rows.Bars, bar)
		}
		if p.Err != nil {
			return rows, p.Err
		}
		if len(page) < shortestFullPage {
			break
		}
		oldest := rows.Bars[len(rows.Bars)-1].OpenTime
		if oldest >= after || oldest-interval.Span(1) < from {
			break
		}
		after = oldest
	}
	slices.Reverse(rows.Bars)
	return rows, nil
}

func milliseconds(t exchange.Time) string { return strconv.FormatInt(int64(t), 10) }

// parseCandle reads time, four prices, size, size in a currency, quote volume and the closed flag.
// On a swap the size is in contracts, and the next cell is the base volume.
func parseCandle(p *feed.Parser, id string, row []string) (bar exchange.Bar, closed bool) {
	if len(row) < 9 {
		p.Err = cmp.Or(p.Err, errors.New("a short row"))
		return bar, false
	}
	volume := row[5]
	if strings.HasSuffix(id, swapSuffix) {
		volume = row[6]
	}
	return p.Bar(p.TimeText(row[0]), row[1], row[2], row[3], row[4], volume), row[8] == "1"
}
