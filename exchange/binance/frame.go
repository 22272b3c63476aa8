package binance

import (
	"encoding/json"
	"errors"
	"strings"

	api "github.com/adshao/go-binance/v2"

	"gptui/exchange/feed"
)

// frame holds every kind of event of a combined stream, to be read in one pass. Each key is declared
// in both its cases, since encoding/json would otherwise let one overwrite the other.
type frame struct {
	Stream string `json:"stream"`
	Data   struct {
		api.WsBookTickerEvent
		Event       string      `json:"e"`
		Time        int64       `json:"E"`
		Kline       api.WsKline `json:"k"`
		Mark        string      `json:"p"`
		Settlement  string      `json:"P"`
		FundingRate string      `json:"r"`
		FundingTime int64       `json:"T"`
	} `json:"data"`
	// These answer a command.
	Result json.RawMessage `json:"result"`
	Msg    string          `json:"msg"`
}

// Decode implements feed.Wire.
func (*common) Decode(messages []feed.Message, data []byte) ([]feed.Message, error) {
	var f frame
	if err := json.Unmarshal(data, &f); err != nil {
		return messages, err
	}
	var p feed.Parser
	event := &f.Data
	m := feed.Message{ID: event.Symbol}
	switch {
	case strings.HasSuffix(f.Stream, "@bookTicker") && event.Symbol != "":
		m.Kind, m.Quote, m.Sequence = feed.QuoteMessage, p.Quote(event.BestBidPrice, event.BestAskPrice), event.UpdateID
		if event.Time != 0 { // spot has none
			m.Sent = p.Time(event.Time)
		}
	case event.Event == "kline":
		k := &event.Kline
		m.Kind, m.Sent, m.Closed = feed.BarMessage, p.Time(event.Time), k.IsFinal
		m.Bar = p.WithTakerVolume(p.WithTrades(p.Bar(p.Time(k.StartTime), k.Open, k.High, k.Low, k.Close, k.Volume), k.TradeNum), k.ActiveBuyVolume)
	case event.Event == "markPriceUpdate":
		m.Kind, m.Sent, m.Mark = feed.MarkMessage, p.Time(event.Time), p.Number(event.Mark)
		if event.FundingTime != 0 { // a delisted contract has none
			messages = append(messages, feed.Message{
				Kind: feed.FundingMessage, ID: m.ID, Sent: m.Sent, FundingRate: p.Number(event.FundingRate), FundingTime: p.Time(event.FundingTime),
			})
		}
	case event.Event == "serverShutdown":
		m.Kind = feed.RestartMessage
	case f.Msg != "":
		m.Kind, m.Text = feed.ErrorMessage, f.Msg
	case f.Result != nil:
		return messages, nil
	default:
		return messages, errors.New("unknown event")
	}
	return append(messages, m), p.Err
}
