// Package hyperliquid is the wire of Hyperliquid's own perpetuals.
package hyperliquid

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/feed"
)

const collateral = "USDC"

// Venue is Hyperliquid. REST closes each bar, at a fiftieth of a minute's allowance, which is what limits its symbols.
var Venue = feed.Venue{
	Name: "hyperliquid", Kind: exchange.Perpetual, RESTURL: "https://api.hyperliquid.xyz", StreamURL: "wss://api.hyperliquid.xyz",
	Quote: collateral, OneQuote: true, MakerBps: 1.5, TakerBps: 4.5, MaxSymbols: 10,
	Elsewhere: "--venue okx-swap for perpetuals, or coinbase for spot",
	MarketOf: func(host string) string {
		if strings.HasSuffix(host, ".hyperliquid.xyz") {
			return "hyperliquid"
		}
		return ""
	},
	// Its weeks are left out, as nothing promises that they open on Monday.
	Intervals: []exchange.Interval{
		exchange.Minute, 3 * exchange.Minute, 5 * exchange.Minute, 15 * exchange.Minute, 30 * exchange.Minute,
		exchange.Hour, 2 * exchange.Hour, 4 * exchange.Hour, 8 * exchange.Hour, 12 * exchange.Hour, exchange.Day,
	},
	OmitsIdleBars: true,
	Requests:      []string{"POST /info"}, // orders go to /exchange
	Limit:         feed.Limit{Weight: 1200, Per: time.Minute},
	Sockets:       []feed.Socket{{Path: "/ws", Ping: `{"method":"ping"}`}},
	CommandEvery:  40 * time.Millisecond,
	NewWire:       func(rest *feed.REST) feed.Wire { return wire{rest} },
}

const (
	callWeight, bookWeight = 20, 2
	// A reply's weight grows by one for so many rows.
	candlesPerWeight, settlementsPerWeight = 60, 20
	// pageRows is the cap on a reply. Candles may come ten times as many, which is all that is kept of an interval.
	pageRows, keptCandles = 500, 5000
)

type wire struct{ rest *feed.REST }

type request struct {
	Type      string         `json:"type"`
	Coin      string         `json:"coin,omitempty"`
	StartTime *exchange.Time `json:"startTime,omitempty"`
	Req       *candleRequest `json:"req,omitempty"`
}

type candleRequest struct {
	Coin      string        `json:"coin"`
	Interval  string        `json:"interval"`
	StartTime exchange.Time `json:"startTime"`
	EndTime   exchange.Time `json:"endTime"`
}

// Inspect finds nothing: Hyperliquid has no codes of its own.
func (wire) Inspect(*http.Response, []byte) (time.Time, error) { return time.Time{}, nil }

type level struct{ Px string }

func (l *level) price() string {
	if l == nil {
		return ""
	}
	return l.Px
}

func (w wire) book(ctx context.Context, coin string) (exchange.Quote, error) {
	book, err := feed.Post[struct {
		Time   int64
		Levels [2][1]*level
	}](ctx, w.rest, bookWeight, "/info", request{Type: "l2Book", Coin: coin})
	p := feed.Parser{Err: err}
	quote := p.Quote(book.Levels[0][0].price(), book.Levels[1][0].price())
	quote.Time = p.Time(book.Time)
	return quote, p.Err
}

// Time is that of the busiest order book, as there is no clock to ask.
func (w wire) Time(ctx context.Context) (exchange.Time, error) {
	quote, err := w.book(ctx, "BTC")
	return quote.Time, err
}

func (w wire) Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error) {
	quote, err := w.book(ctx, market.NativeID)
	return exchange.Quote{Bid: quote.Bid, Ask: quote.Ask}, err
}

// Listings returns only the symbols asked for, since a tick needs the market's price.
func (w wire) Listings(ctx context.Context, symbols []string) (listings []feed.Listing, err error) {
	meta, err := feed.Post[struct {
		Universe []struct {
			Name        string
			SzDecimals  uint8
			MaxLeverage float64
			IsDelisted  bool
		}
	}](ctx, w.rest, callWeight, "/info", request{Type: "meta"})
	if err != nil || len(meta.Universe) == 0 {
		return nil, cmp.Or(err, errors.New("no markets"))
	}
	for _, coin := range meta.Universe {
		step := decimal.New(1, int(min(coin.SzDecimals, 8)))
		listing := feed.Listing{FundingEvery: exchange.Hour, Market: exchange.Market{
			Symbol: strings.ToUpper(coin.Name) + collateral, NativeID: coin.Name, BaseAsset: coin.Name, QuoteAsset: collateral,
			StepSize: step, MinQuantity: step, MinNotional: decimal.New(10, 0), MaintenanceMargin: feed.MaintenanceMargin(coin.MaxLeverage),
		}}
		asked := slices.Contains(symbols, listing.Market.Symbol)
		var quote exchange.Quote
		if coin.IsDelisted {
			listing.Halted = "the exchange gives its status as delisted"
		} else if asked {
			if quote, err = w.book(ctx, coin.Name); err != nil {
				return nil, err
			}
		}
		listing.Market.TickSize = tickAt(quote.Ask, int(coin.SzDecimals))
		if asked || len(symbols) == 0 {
			listings = append(listings, listing)
		}
	}
	return listings, nil
}

// tickAt is the tick near a price, which may be zero if unknown. A price has five significant figures
// and at most 6 − sizeDecimals decimals, but any whole number is valid.
func tickAt(price float64, sizeDecimals int) decimal.Decimal {
	decimals := 6 - sizeDecimals
	if price > 0 {
		decimals = min(decimals, 4-int(math.Floor(math.Log10(price))))
	}
	return decimal.New(1, max(decimals, 0))
}

// candle declares T, which encoding/json would otherwise let overwrite t.
type candle struct {
	Opens  int64  `json:"t"`
	Closes int64  `json:"T"`
	Coin   string `json:"s"`
	Open   string `json:"o"`
	High   string `json:"h"`
	Low    string `json:"l"`
	Close  string `json:"c"`
	Volume string `json:"v"`
	Trades int64  `json:"n"`
}

func (c candle) bar(p *feed.Parser) exchange.Bar {
	return p.WithTrades(p.Bar(p.Time(c.Opens), c.Open, c.High, c.Low, c.Close, c.Volume), c.Trades)
}

// rowsWeight is the weight of a call whose rows lie between two times, one every so often.
func rowsWeight(from, to exchange.Time, every exchange.Interval, most, perWeight int) int {
	return callWeight + min(int(max(to-from, 0)/every.Span(1)), most)/perWeight
}

func (w wire) Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (feed.Rows, error) {
	end := min(to, max(from, w.rest.Now())+exchange.Day.Span(1))
	candles, err := feed.Post[[]candle](ctx, w.rest, rowsWeight(from, min(to, w.rest.Now()), interval, keptCandles, candlesPerWeight), "/info", request{
		Type: "candleSnapshot", Req: &candleRequest{market.NativeID, interval.String(), from, end - 1},
	})
	p := feed.Parser{Err: err}
	rows := feed.Rows{Bars: make([]exchange.Bar, len(candles)), End: end, Cut: len(candles) >= pageRows}
	for i, c := range candles {
		rows.Bars[i] = c.bar(&p)
	}
	return rows, p.Err
}

func (w wire) Funding(ctx context.Context, market exchange.Market, from exchange.Time) ([]exchange.Funding, bool, error) {
	rows, err := feed.Post[[]struct {
		Time        int64
		FundingRate string
	}](ctx, w.rest, rowsWeight(from, w.rest.Now(), exchange.Hour, pageRows, settlementsPerWeight), "/info", request{
		Type: "fundingHistory", Coin: market.NativeID, StartTime: &from,
	})
	p := feed.Parser{Err: err}
	settled := make([]exchange.Funding, len(rows))
	for i, row := range rows {
		settled[i] = exchange.Funding{Time: p.Time(row.Time), Rate: p.Number(row.FundingRate)}
	}
	return settled, len(rows) >= pageRows, p.Err
}

// FundingPrices gives traded prices. Funding applies to the oracle's, of which there is no history.
func (w wire) FundingPrices(ctx context.Context, market exchange.Market, from, to exchange.Time) (feed.Rows, error) {
	return w.Rows(ctx, market, exchange.Hour, from, to)
}
