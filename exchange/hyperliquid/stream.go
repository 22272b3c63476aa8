package hyperliquid

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"gptui/exchange"
	"gptui/exchange/feed"
)

func (wire) Topics(market exchange.Market, interval exchange.Interval) []feed.Topic {
	id := market.NativeID
	return []feed.Topic{{Channel: "bbo", ID: id}, {Channel: "candle " + interval.String(), ID: id}, {Channel: "activeAssetCtx", ID: id}}
}

// Command takes one topic a frame.
func (wire) Command(subscribe bool, topics []feed.Topic) ([]byte, int) {
	var command struct {
		Method       string `json:"method"`
		Subscription struct {
			Type     string `json:"type"`
			Coin     string `json:"coin"`
			Interval string `json:"interval,omitempty"`
		} `json:"subscription"`
	}
	command.Method = "unsubscribe"
	if subscribe {
		command.Method = "subscribe"
	}
	command.Subscription.Coin = topics[0].ID
	command.Subscription.Type, command.Subscription.Interval, _ = strings.Cut(topics[0].Channel, " ")
	return feed.JSON(command), 1
}

func (wire) Decode(messages []feed.Message, data []byte) ([]feed.Message, error) {
	var frame struct {
		Channel string
		Data    json.RawMessage
	}
	if err := json.Unmarshal(data, &frame); err != nil {
		return messages, err
	}
	var p feed.Parser
	switch frame.Channel {
	case "bbo":
		var update struct {
			Coin string
			Time int64
			BBO  [2]*level
		}
		p.Err = json.Unmarshal(frame.Data, &update)
		quote := p.Quote(update.BBO[0].price(), update.BBO[1].price())
		messages = append(messages, feed.Message{Kind: feed.QuoteMessage, ID: update.Coin, Sent: p.Time(update.Time), Quote: quote, Sequence: update.Time})
	case "candle":
		candles := make([]candle, 1)
		if bytes.HasPrefix(frame.Data, []byte("[")) { // as documented; recordings have a lone object
			p.Err = json.Unmarshal(frame.Data, &candles)
		} else {
			p.Err = json.Unmarshal(frame.Data, &candles[0])
		}
		for _, c := range candles {
			messages = append(messages, feed.Message{Kind: feed.BarMessage, ID: c.Coin, Bar: c.bar(&p)})
		}
	case "activeAssetCtx":
		var update struct {
			Coin string
			Ctx  struct{ Funding, MarkPx string }
		}
		p.Err = json.Unmarshal(frame.Data, &update)
		messages = append(messages,
			feed.Message{Kind: feed.MarkMessage, ID: update.Coin, Mark: p.Number(update.Ctx.MarkPx)},
			feed.Message{Kind: feed.FundingMessage, ID: update.Coin, FundingRate: p.Number(update.Ctx.Funding)})
	case "error":
		messages = append(messages, feed.Message{Kind: feed.ErrorMessage, Text: string(frame.Data)})
	case "subscriptionResponse", "pong":
	default:
		p.Err = errors.New("unknown channel")
	}
	return messages, p.Err
}
