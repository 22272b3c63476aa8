package binance

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	api "github.com/adshao/go-binance/v2"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

type frameKind int

const (
	frameReply frameKind = iota // to a command that worked
	frameQuote
	frameKline
	frameShutdown
)

// frame is one message of a combined stream.
type frame struct {
	kind   frameKind
	stream string

	quote    exchange.Quote // not yet stamped, and perhaps zero or crossed
	updateID int64

	bar    exchange.Bar
	closed bool
	sent   exchange.Time
}

func quoteStream(symbol string) string { return strings.ToLower(symbol) + "@bookTicker" }

func klineStream(symbol string, interval exchange.Interval) string {
	return strings.ToLower(symbol) + "@kline_" + interval.String()
}

// decodeFrame reads every kind of event in one pass. Each key is declared in both its
// cases, since encoding/json would otherwise let one overwrite the other.
func decodeFrame(data []byte) (frame, error) {
	var message struct {
		Stream string `json:"stream"`
		Data   struct {
			api.WsBookTickerEvent
			Event string      `json:"e"`
			Time  int64       `json:"E"`
			Kline api.WsKline `json:"k"`
		} `json:"data"`
		Result json.RawMessage `json:"result"`
	}
	err := json.Unmarshal(data, &message)
	f, event := frame{stream: message.Stream}, &message.Data
	switch {
	case err != nil:
	case strings.HasSuffix(f.stream, "@bookTicker"):
		f.kind, f.updateID = frameQuote, event.UpdateID
		f.quote, err = parseQuote(event.BestBidPrice, event.BestAskPrice)
	case event.Event == "kline" && plausible(exchange.Time(event.Time)):
		k := &event.Kline
		f.kind, f.closed, f.sent = frameKline, k.IsFinal, exchange.Time(event.Time)
		if f.bar, err = parseBar(k.StartTime, k.TradeNum, k.Open, k.High, k.Low, k.Close, k.Volume, k.ActiveBuyVolume); err == nil {
			err = f.bar.Validate()
		}
		if f.bar.OpenTime > f.sent {
			err = errors.New("a bar from the future")
		}
	case event.Event == "serverShutdown":
		f.kind = frameShutdown
	case message.Result == nil:
		err = errors.New("unknown event")
	}
	return f, err
}

// plausible is true of milliseconds, and false of zero and of microseconds.
func plausible(t exchange.Time) bool { return t > 0 && t < 1e14 }

func parseQuote(bid, ask string) (quote exchange.Quote, err error) {
	if quote.Bid, err = parseNumber(bid); err == nil {
		quote.Ask, err = parseNumber(ask)
	}
	return quote, err
}

// parseBar takes open, high, low, close, volume and taker volume, in that order.
func parseBar(openTime, trades int64, numbers ...string) (bar exchange.Bar, err error) {
	bar = exchange.Bar{OpenTime: exchange.Time(openTime), Trades: trades}
	if !plausible(bar.OpenTime) {
		return bar, fmt.Errorf("%d is not a time", openTime)
	}
	for i, field := range [...]*float64{&bar.Open, &bar.High, &bar.Low, &bar.Close, &bar.Volume, &bar.TakerBuyVolume} {
		if *field, err = parseNumber(numbers[i]); err != nil {
			return bar, err
		}
	}
	if bar.Volume == simwire.Missing {
		bar.Volume, bar.Missing = 0, bar.Missing|exchange.FieldVolume
	}
	if bar.TakerBuyVolume == simwire.Missing {
		bar.TakerBuyVolume, bar.Missing = 0, bar.Missing|exchange.FieldTakerBuyVolume
	}
	if bar.Trades == simwire.Missing {
		bar.Trades, bar.Missing = 0, bar.Missing|exchange.FieldTrades
	}
	return bar, nil
}

func parseNumber(spelt string) (float64, error) {
	x, err := strconv.ParseFloat(spelt, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a number", spelt)
	}
	return x, nil
}
