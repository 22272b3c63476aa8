// Package binance is the wire of Binance's spot market and of its USD-margined perpetuals.
package binance

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	api "github.com/adshao/go-binance/v2"
	"github.com/adshao/go-binance/v2/futures"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/feed"
)

const (
	pageRows = 1000
	// commandEvery keeps commands, pings and pongs under Binance's five a second.
	commandEvery = 500 * time.Millisecond
	// maxDialledStreams keeps the URL short. The other streams follow by command.
	maxDialledStreams = 100
	usMarket          = "binance.us"
)

// marketOf names the market that a host is known to serve, or is empty.
func marketOf(host string) string {
	switch {
	case strings.Contains(host, "testnet") || strings.HasPrefix(host, "demo-"):
		return ""
	case host == "fapi.binance.com" || host == "fstream.binance.com":
		return "binance-futures"
	case strings.HasSuffix(host, ".binance.com") || strings.HasSuffix(host, ".binance.vision"):
		return "binance"
	case strings.HasSuffix(host, ".binance.us"):
		return usMarket
	}
	return ""
}

// common is what the two markets' wires share.
type common struct {
	rest        *feed.REST
	weightLimit atomic.Int64 // a minute
	served      atomic.Bool  // some request has succeeded
}

// Binance's error codes that do not mean "this request is wrong".
const (
	codeUnknown, codeDisconnected        = -1000, -1001
	codeUnexpectedReply, codeTimeout     = -1006, -1007
	codeBusy                             = -1008
	codeTooManyRequests                  = -1003
	codeIllegalCharacters, codeBadSymbol = -1100, -1121
)

// Inspect implements feed.Wire.
func (c *common) Inspect(reply *http.Response, body []byte) (pauseUntil time.Time, err error) {
	if reply.StatusCode == http.StatusOK {
		c.served.Store(true)
		if strings.HasSuffix(reply.Request.URL.Path, "/klines") && !strings.HasPrefix(strings.TrimSpace(string(body[:min(len(body), 64)])), "[") {
			err = errors.New("its reply is not a list of bars") // go-binance would take it for a span with none
		}
		return c.pause(reply.Header), err
	}
	// Binance.US turns countries away with the status of its firewall, which no first request can have provoked.
	if reply.StatusCode == http.StatusForbidden && !c.served.Load() && c.inUS() {
		return pauseUntil, feed.ErrBlocked
	}
	var stated struct {
		Code int
		Msg  string
	}
	_ = json.Unmarshal(body, &stated) // a body that is not Binance's leaves it zero
	switch stated.Code {
	case 0, codeTooManyRequests: // the status says it all
	case codeUnknown, codeDisconnected, codeUnexpectedReply, codeTimeout, codeBusy:
		err = fmt.Errorf("%w (code %d)", feed.ErrBusy, stated.Code)
	case codeIllegalCharacters, codeBadSymbol:
		err = exchange.ErrUnknownSymbol
	default:
		err = fmt.Errorf("%w (code %d): %.200s", feed.ErrRefused, stated.Code, stated.Msg)
	}
	return pauseUntil, err
}

func (c *common) inUS() bool { return marketOf(strings.ToLower(c.rest.URL().Hostname())) == usMarket }

// pause is the end of the minute once most of its weight is used, and otherwise zero.
func (c *common) pause(header http.Header) time.Time {
	used, _ := strconv.Atoi(header.Get("X-MBX-USED-WEIGHT-1M"))
	if float64(used) < feed.LimitShare*float64(c.weightLimit.Load()) {
		return time.Time{}
	}
	stamped, _ := http.ParseTime(header.Get("Date")) // the minute is the server's; with no Date, wait a whole one
	return time.Now().Add(time.Minute - time.Duration(stamped.Second())*time.Second)
}

func (c *common) noteLimit(limit api.RateLimit) {
	if limit.RateLimitType == "REQUEST_WEIGHT" && limit.Interval == "MINUTE" && limit.IntervalNum == 1 && limit.Limit > 0 {
		c.weightLimit.Store(limit.Limit)
	}
}

// listingOf reads the filters itself, because go-binance's accessors panic on odd ones and do not know NOTIONAL.
func listingOf(symbol, base, quote, status string, filters []map[string]any) (feed.Listing, error) {
	listing := feed.Listing{Market: exchange.Market{Symbol: symbol, NativeID: symbol, BaseAsset: base, QuoteAsset: quote}}
	if status != "TRADING" {
		listing.Halted = fmt.Sprintf("the exchange gives its status as %.40s", status)
	}
	m := &listing.Market
	rules := []struct {
		filter, key string
		value       *decimal.Decimal
	}{
		{"PRICE_FILTER", "tickSize", &m.TickSize},
		{"LOT_SIZE", "stepSize", &m.StepSize},
		{"LOT_SIZE", "minQty", &m.MinQuantity},
		{"LOT_SIZE", "maxQty", &m.MaxQuantity},
		{"MARKET_LOT_SIZE", "maxQty", &m.MaxMarketQuantity},
		{"NOTIONAL", "minNotional", &m.MinNotional},
		{"MIN_NOTIONAL", "minNotional", &m.MinNotional},
		{"MIN_NOTIONAL", "notional", &m.MinNotional},
	}
	for _, filter := range filters {
		for _, rule := range rules {
			if filter["filterType"] != rule.filter || filter[rule.key] == nil {
				continue
			}
			var p feed.Parser
			spelt, _ := filter[rule.key].(string)
			if *rule.value = p.Rule(spelt); p.Err != nil || spelt == "" {
				return listing, fmt.Errorf("%s of %s is not a decimal", rule.key, rule.filter)
			}
		}
	}
	return listing, nil
}

func timeOf(milliseconds int64, err error) (exchange.Time, error) {
	p := feed.Parser{Err: err}
	stated := p.Time(milliseconds)
	return stated, p.Err
}

// rowsOf takes either market's klines, which are alike.
func rowsOf[Kline api.Kline | futures.Kline](klines []*Kline, to exchange.Time) (feed.Rows, error) {
	var p feed.Parser
	rows := feed.Rows{Bars: make([]exchange.Bar, len(klines)), End: to, Cut: len(klines) >= pageRows}
	for i, kline := range klines {
		k := api.Kline(*kline)
		bar := p.Bar(p.Time(k.OpenTime), k.Open, k.High, k.Low, k.Close, k.Volume)
		rows.Bars[i] = p.WithTakerVolume(p.WithTrades(bar, k.TradeNum), k.TakerBuyBaseAssetVolume)
	}
	return rows, p.Err
}

// quotesOf takes either market's book tickers, which are alike.
func quotesOf[Ticker api.BookTicker | futures.BookTicker](tickers []*Ticker, err error) (map[string]exchange.Quote, error) {
	p := feed.Parser{Err: err}
	quotes := make(map[string]exchange.Quote, len(tickers))
	for _, ticker := range tickers {
		if ticker == nil || api.BookTicker(*ticker).Symbol == "" {
			return nil, errors.New("no quote")
		}
		t := api.BookTicker(*ticker)
		quotes[t.Symbol] = p.Quote(t.BidPrice, t.AskPrice)
	}
	return quotes, p.Err
}

func streamNames(topics []feed.Topic) []string {
	names := make([]string, len(topics))
	for i, topic := range topics {
		names[i] = strings.ToLower(topic.ID) + "@" + topic.Channel
	}
	return names
}

func streamQuery(topics []feed.Topic) (query string, count int) {
	count = min(len(topics), maxDialledStreams)
	escaped := url.QueryEscape(strings.Join(streamNames(topics[:count]), "/"))
	return "streams=" + strings.NewReplacer("%2F", "/", "%40", "@").Replace(escaped), count // Binance documents these two unescaped
}

// Command implements feed.Wire.
func (*common) Command(subscribe bool, topics []feed.Topic) ([]byte, int) {
	command := struct {
		Method string   `json:"method"`
		Params []string `json:"params"`
		ID     int      `json:"id"`
	}{"UNSUBSCRIBE", streamNames(topics), 1}
	if subscribe {
		command.Method = "SUBSCRIBE"
	}
	return feed.JSON(command), len(topics)
}
