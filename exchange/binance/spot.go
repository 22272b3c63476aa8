package binance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "github.com/adshao/go-binance/v2"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// Spot is Binance's spot market, and by other hosts that of Binance.US.
var Spot = feed.Venue{
	Name: "binance", RESTURL: "https://data-api.binance.vision", StreamURL: "wss://data-stream.binance.vision",
	Quote: "USDT", MakerBps: 10, TakerBps: 10, MaxSymbols: exchange.MaxSymbols,
	Elsewhere: "--venue coinbase, okx or hyperliquid; in the US also --rest-url https://api.binance.us with " +
		"--stream-url wss://stream.binance.us:9443, a separate exchange",
	MarketOf:  ownHosts("binance", usMarket),
	Intervals: exchange.Intervals(), FlagsClosedBars: true,
	Requests:     []string{"GET /api/v3/time", "GET /api/v3/exchangeInfo", "GET /api/v3/klines", "GET /api/v3/ticker/bookTicker"},
	Sockets:      []feed.Socket{{Path: "/stream", Query: streamQuery}},
	CommandEvery: commandEvery, NewWire: newSpot,
}

func ownHosts(markets ...string) func(host string) string {
	return func(host string) string {
		if market := marketOf(host); slices.Contains(markets, market) {
			return market
		}
		return ""
	}
}

type spot struct {
	common
	api *api.Client
}

func newSpot(rest *feed.REST) feed.Wire {
	s := &spot{common: common{rest: rest}, api: api.NewClient("", "")}
	s.api.BaseURL, s.api.HTTPClient = rest.URL().String(), rest.HTTPClient()
	s.weightLimit.Store(6000)
	if s.inUS() {
		s.weightLimit.Store(1200)
	}
	return s
}

func (s *spot) Time(ctx context.Context) (exchange.Time, error) {
	return timeOf(s.api.NewServerTimeService().Do(ctx))
}

func (s *spot) Listings(ctx context.Context, symbols []string) (listings []feed.Listing, err error) {
	if len(symbols) == 0 {
		return s.quoted(ctx)
	}
	request := s.api.NewExchangeInfoService()
	if len(symbols) == 1 {
		request.Symbol(symbols[0])
	} else {
		request.Symbols(symbols...)
	}
	info, err := request.Do(ctx)
	switch unknown := errors.Is(err, exchange.ErrUnknownSymbol); {
	case unknown && len(symbols) == 1:
		return nil, nil
	case unknown: // one unknown symbol fails them all
		first, err := s.Listings(ctx, symbols[:len(symbols)/2])
		if err != nil {
			return nil, err
		}
		second, err := s.Listings(ctx, symbols[len(symbols)/2:])
		return append(first, second...), err
	case err != nil:
		return nil, err
	case len(info.Symbols) == 0:
		return nil, fmt.Errorf("no rules for %s", symbols[0])
	}
	for _, limit := range info.RateLimits {
		s.noteLimit(limit)
	}
	for _, symbol := range info.Symbols {
		listing, err := listingOf(symbol.Symbol, symbol.BaseAsset, symbol.QuoteAsset, symbol.Status, symbol.Filters)
		if err != nil {
			return nil, err
		}
		if listing.Halted == "" && !symbol.IsSpotTradingAllowed {
			listing.Halted = "the exchange allows no spot trading in it"
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

// quoted names the markets that have a quote. The rules of all would take over ten megabytes.
func (s *spot) quoted(ctx context.Context) (listings []feed.Listing, err error) {
	quotes, err := s.Quotes(ctx)
	for symbol, quote := range quotes {
		if quote.Valid() {
			listings = append(listings, feed.Listing{Market: exchange.Market{Symbol: symbol}})
		}
	}
	return listings, err
}

func (s *spot) Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error) {
	quotes, err := quotesOf(s.api.NewListBookTickersService().Symbol(market.NativeID).Do(ctx))
	return quotes[market.NativeID], err
}

func (s *spot) Quotes(ctx context.Context) (map[string]exchange.Quote, error) {
	return quotesOf(s.api.NewListBookTickersService().Do(ctx))
}

func (s *spot) Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (feed.Rows, error) {
	request := s.api.NewKlinesService().Symbol(market.NativeID).Interval(interval.String()).StartTime(int64(from)).Limit(pageRows)
	if to != feed.Forever {
		request.EndTime(int64(to - 1))
	}
	klines, err := request.Do(ctx)
	if err != nil {
		return feed.Rows{}, err
	}
	return rowsOf(klines, to)
}

func (*spot) Topics(market exchange.Market, interval exchange.Interval) []feed.Topic {
	return []feed.Topic{{Channel: "bookTicker", ID: market.NativeID}, {Channel: "kline_" + interval.String(), ID: market.NativeID}}
}
