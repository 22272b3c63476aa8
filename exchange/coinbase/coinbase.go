// Package coinbase is the wire of Coinbase's spot market, by its Advanced Trade API.
package coinbase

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
	"gptui/exchange/feed"
)

const (
	root = "/api/v3/brokerage"
	// windowBars stays clear of the 350 at which a request is refused.
	windowBars = 300
)

var granularities = map[exchange.Interval]string{
	exchange.Minute: "ONE_MINUTE", 5 * exchange.Minute: "FIVE_MINUTE", 15 * exchange.Minute: "FIFTEEN_MINUTE", 30 * exchange.Minute: "THIRTY_MINUTE",
	exchange.Hour: "ONE_HOUR", 2 * exchange.Hour: "TWO_HOUR", 6 * exchange.Hour: "SIX_HOUR", exchange.Day: "ONE_DAY",
}

// Venue is Coinbase. REST closes each bar and confirms each quiet quote, which is what limits its symbols.
var Venue = feed.Venue{
	Name: "coinbase", RESTURL: "https://api.coinbase.com", StreamURL: "wss://advanced-trade-ws.coinbase.com",
	Quote: "USD", MakerBps: 50, TakerBps: 90, MaxSymbols: 20,
	Elsewhere: "--venue okx or binance",
	MarketOf: func(host string) string {
		if strings.HasSuffix(host, ".coinbase.com") && !strings.Contains(host, "sandbox") {
			return "coinbase"
		}
		return ""
	},
	Intervals: slices.Sorted(maps.Keys(granularities)), StreamsTrades: true, OmitsIdleBars: true,
	Requests: []string{
		"GET " + root + "/time", "GET " + root + "/market/products", "GET " + root + "/market/products/*",
		"GET " + root + "/market/products/*/candles", "GET " + root + "/market/product_book",
	},
	Limit:        feed.Limit{Weight: 10, Per: time.Second},
	Sockets:      []feed.Socket{{Hello: `{"type":"subscribe","channel":"heartbeats"}`}}, // without which quiet channels are closed
	CommandEvery: 200 * time.Millisecond,
	NewWire:      func(rest *feed.REST) feed.Wire { return wire{rest} },
}

type wire struct{ rest *feed.REST }

func (wire) Inspect(reply *http.Response, body []byte) (pauseUntil time.Time, err error) {
	if reply.StatusCode == http.StatusOK {
		return pauseUntil, nil
	}
	var stated struct{ Error, Message string }
	_ = json.Unmarshal(body, &stated) // a body that is not Coinbase's leaves it empty
	switch {
	case stated.Error == "NOT_FOUND", stated.Error == "INVALID_ARGUMENT" && strings.Contains(strings.ToLower(stated.Message), "product"):
		err = exchange.ErrUnknownSymbol
	case stated.Error == "INVALID_ARGUMENT":
		// Not fatal, as a window that begins just past the exchange's clock is refused so too.
		err = fmt.Errorf("it finds the request wrong: %.200s", stated.Message)
	}
	return pauseUntil, err
}

func (w wire) Time(ctx context.Context) (exchange.Time, error) {
	reply, err := feed.Get[struct{ EpochMillis string }](ctx, w.rest, 1, root+"/time", nil)
	p := feed.Parser{Err: err}
	stated := p.TimeText(reply.EpochMillis)
	return stated, p.Err
}

type product struct {
	ID              string `json:"product_id"`
	Alias           string `json:"alias"`
	Base            string `json:"base_currency_id"`
	Quote           string `json:"quote_currency_id"`
	Tick            string `json:"price_increment"`
	Step            string `json:"base_increment"`
	MinQuantity     string `json:"base_min_size"`
	MaxQuantity     string `json:"base_max_size"`
	MinNotional     string `json:"quote_min_size"`
	Status          string `json:"status"`
	TradingDisabled bool   `json:"trading_disabled"`
	CancelOnly      bool   `json:"cancel_only"`
}

func (w wire) Listings(ctx context.Context, symbols []string) ([]feed.Listing, error) {
	products, err := w.products(ctx, symbols)
	p := feed.Parser{Err: err}
	listings := make([]feed.Listing, len(products))
	for i, product := range products {
		listings[i].Market = exchange.Market{
			Symbol: exchange.NormalSymbol(product.ID), BaseAsset: product.Base, QuoteAsset: product.Quote,
			NativeID: cmp.Or(product.Alias, product.ID), // most USDC products share a dollar book, and stream under its name
			TickSize: p.Rule(product.Tick), StepSize: p.Rule(product.Step),
			MinQuantity: p.Rule(product.MinQuantity), MaxQuantity: p.Rule(product.MaxQuantity), MinNotional: p.Rule(product.MinNotional),
		}
		if product.Status != "online" {
			listings[i].Halted = fmt.Sprintf("the exchange gives its status as %.40s", product.Status)
		} else if product.TradingDisabled || product.CancelOnly {
			listings[i].Halted = "the exchange gives its status as trading disabled"
		}
	}
	return listings, p.Err
}

// products asks for a lone symbol by its likely id, which spares a reply of a megabyte.
func (w wire) products(ctx context.Context, symbols []string) ([]product, error) {
	if len(symbols) == 1 {
		if base, quote, likely := feed.LikelyAssets(symbols[0]); likely {
			one, err := feed.Get[product](ctx, w.rest, 1, root+"/market/products/"+base+"-"+quote, nil)
			if err == nil && one.ID == "" {
				err = errors.New("no product")
			}
			if !errors.Is(err, exchange.ErrUnknownSymbol) {
				return []product{one}, err
			}
		}
	}
	all, err := feed.Get[struct{ Products []product }](ctx, w.rest, 1, root+"/market/products", url.Values{"product_type": {"SPOT"}})
	if err == nil && len(all.Products) == 0 {
		err = errors.New("no products")
	}
	return all.Products, err
}

func (w wire) Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error) {
	reply, err := feed.Get[struct {
		Pricebook struct{ Bids, Asks [1]struct{ Price string } }
	}](ctx, w.rest, 1, root+"/market/product_book", url.Values{"product_id": {market.NativeID}, "limit": {"1"}})
	p := feed.Parser{Err: err}
	quote := p.Quote(reply.Pricebook.Bids[0].Price, reply.Pricebook.Asks[0].Price)
	return quote, p.Err
}

// Rows asks in seconds, with both bounds included, and gets the newest row first.
func (w wire) Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (feed.Rows, error) {
	rows := feed.Rows{End: feed.Window(interval, from, to, windowBars)}
	seconds := func(t exchange.Time) []string { return []string{strconv.FormatInt(int64(t/1000), 10)} }
	reply, err := feed.Get[struct {
		Candles []struct{ Start, Open, High, Low, Close, Volume string }
	}](ctx, w.rest, 1, root+"/market/products/"+market.NativeID+"/candles", url.Values{
		"start": seconds(interval.Floor(from)), "end": seconds(rows.End - 1), "granularity": {granularities[interval]},
	})
	if err == nil && reply.Candles == nil {
		err = errors.New("no list of bars")
	}
	p := feed.Parser{Err: err}
	for _, c := range slices.Backward(reply.Candles) {
		rows.Bars = append(rows.Bars, p.Bar(p.Time(int64(1000*p.Number(c.Start))), c.Open, c.High, c.Low, c.Close, c.Volume))
	}
	return rows, p.Err
}
