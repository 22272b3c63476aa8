package binance

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"

	api "github.com/adshao/go-binance/v2"
	"github.com/adshao/go-binance/v2/futures"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// The streams are split between two addresses. The old single one still connects, but carries no bars.
const (
	marketSocket = iota
	publicSocket
)

// Futures is Binance's market in USD-margined perpetuals.
var Futures = feed.Venue{
	Name: "binance-futures", Kind: exchange.Perpetual, RESTURL: "https://fapi.binance.com", StreamURL: "wss://fstream.binance.com",
	Quote: "USDT", MakerBps: 2, TakerBps: 5, MaxSymbols: exchange.MaxSymbols,
	Elsewhere: "--venue hyperliquid or okx-swap for perpetuals, or coinbase for spot",
	MarketOf:  ownHosts("binance-futures"),
	Intervals: exchange.Intervals()[1:], FlagsClosedBars: true,
	Requests: []string{
		"GET /fapi/v1/time", "GET /fapi/v1/exchangeInfo", "GET /fapi/v1/klines", "GET /fapi/v1/ticker/bookTicker",
		"GET /fapi/v1/fundingRate", "GET /fapi/v1/fundingInfo",
	},
	Sockets:      []feed.Socket{marketSocket: {Path: "/market/stream", Query: streamQuery}, publicSocket: {Path: "/public/stream", Query: streamQuery}},
	CommandEvery: commandEvery, NewWire: newPerpetuals,
}

type perpetuals struct {
	common
	api *futures.Client
}

func newPerpetuals(rest *feed.REST) feed.Wire {
	w := &perpetuals{common: common{rest: rest}, api: futures.NewClient("", "")}
	w.api.BaseURL, w.api.HTTPClient = rest.URL().String(), rest.HTTPClient()
	w.weightLimit.Store(2400)
	return w
}

func (w *perpetuals) Time(ctx context.Context) (exchange.Time, error) {
	return timeOf(w.api.NewServerTimeService().Do(ctx))
}

// Listings returns every perpetual, as the exchange cannot be asked for fewer.
func (w *perpetuals) Listings(ctx context.Context, _ []string) (listings []feed.Listing, err error) {
	info, err := w.api.NewExchangeInfoService().Do(ctx)
	if err != nil {
		return nil, err
	} else if len(info.Symbols) == 0 {
		return nil, errors.New("no markets")
	}
	for _, limit := range info.RateLimits {
		w.noteLimit(api.RateLimit(limit))
	}
	adjusted, err := feed.Get[[]struct {
		Symbol               string
		FundingIntervalHours uint8
	}](ctx, w.rest, 0, "/fapi/v1/fundingInfo", nil)
	if err != nil {
		return nil, err
	}
	hours := map[string]uint8{}
	for _, a := range adjusted {
		hours[a.Symbol] = a.FundingIntervalHours
	}
	var p feed.Parser
	for _, symbol := range info.Symbols {
		if symbol.ContractType != futures.ContractTypePerpetual {
			continue
		}
		listing, err := listingOf(symbol.Symbol, symbol.BaseAsset, symbol.QuoteAsset, symbol.Status, symbol.Filters)
		if err != nil {
			return nil, err
		}
		// The true rate depends on the position's size and needs a key. The public one is on the cautious side.
		listing.Market.MaintenanceMargin = max(p.Optional(symbol.MaintMarginPercent)/100, exchange.DefaultMaintenanceMargin)
		listing.FundingEvery = exchange.Hour * exchange.Interval(cmp.Or(hours[symbol.Symbol], 8))
		listings = append(listings, listing)
	}
	return listings, p.Err
}

func (w *perpetuals) Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error) {
	quotes, err := quotesOf(w.api.NewListBookTickersService().Symbol(market.NativeID).Do(ctx))
	return quotes[market.NativeID], err
}

func (w *perpetuals) Quotes(ctx context.Context) (map[string]exchange.Quote, error) {
	return quotesOf(w.api.NewListBookTickersService().Do(ctx))
}

func (w *perpetuals) Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (feed.Rows, error) {
	// A call's weight grows with its limit, so a repair asks for few rows.
	limit := pageRows
	if min(to, w.rest.Now())-from < interval.Span(shortPageRows/2) {
		limit = shortPageRows
	}
	request := w.api.NewKlinesService().Symbol(market.NativeID).Interval(interval.String()).StartTime(int64(from)).Limit(limit)
	if to != feed.Forever {
		request.EndTime(int64(to - 1))
	}
	klines, err := request.Do(ctx)
	if err != nil {
		return feed.Rows{}, err
	}
	rows, err := rowsOf(klines, to)
	rows.Cut = len(klines) >= limit
	return rows, err
}

const shortPageRows = 99

// Funding makes its own request, because go-binance's drops the mark price.
func (w *perpetuals) Funding(ctx context.Context, market exchange.Market, from exchange.Time) ([]exchange.Funding, bool, error) {
	rows, err := feed.Get[[]struct {
		FundingTime            int64
		FundingRate, MarkPrice string
	}](ctx, w.rest, 0, "/fapi/v1/fundingRate", url.Values{
		"symbol": {market.NativeID}, "limit": {strconv.Itoa(pageRows)},
		"startTime": {strconv.FormatInt(int64(max(from, 1)), 10)}, // zero would be taken for none, and give the newest
	})
	p := feed.Parser{Err: err}
	settled := make([]exchange.Funding, len(rows))
	for i, row := range rows {
		settled[i] = exchange.Funding{Time: p.Time(row.FundingTime), Rate: p.Number(row.FundingRate), Mark: p.Optional(row.MarkPrice)}
	}
	return settled, len(rows) >= pageRows, p.Err
}

func (*perpetuals) Topics(market exchange.Market, interval exchange.Interval) []feed.Topic {
	return []feed.Topic{
		{Socket: marketSocket, Channel: "kline_" + interval.String(), ID: market.NativeID},
		{Socket: marketSocket, Channel: "markPrice@1s", ID: market.NativeID},
		{Socket: publicSocket, Channel: "bookTicker", ID: market.NativeID},
	}
}
