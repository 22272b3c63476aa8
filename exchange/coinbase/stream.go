package coinbase

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// Topics leaves out the candles channel, which has five-minute bars only.
func (wire) Topics(market exchange.Market, _ exchange.Interval) []feed.Topic {
	return []feed.Topic{{Channel: "ticker", ID: market.NativeID}, {Channel: "market_trades", ID: market.NativeID}}
}

// Command takes one channel a frame, and moves that channel's topics to the front.
func (wire) Command(subscribe bool, topics []feed.Topic) ([]byte, int) {
	slices.SortStableFunc(topics, func(a, b feed.Topic) int { return cmp.Compare(b.Channel, a.Channel) })
	command := struct {
		Type     string   `json:"type"`
		Channel  string   `json:"channel"`
		Products []string `json:"product_ids"`
	}{Type: "unsubscribe", Channel: topics[0].Channel}
	if subscribe {
		command.Type = "subscribe"
	}
	for _, topic := range topics {
		if topic.Channel == command.Channel {
			command.Products = append(command.Products, topic.ID)
		}
	}
	return feed.JSON(command), len(command.Products)
}

type frame struct {
	Channel, Type, Message string
	Timestamp              time.Time
	Events                 []struct {
		Type    string
		Tickers []struct {
			ID  string `json:"product_id"`
			Bid string `json:"best_bid"`
			Ask string `json:"best_ask"`
		}
		Trades []struct {
			ID    string `json:"product_id"`
			Price string
			Time  time.Time
		}
	}
}

func (wire) Decode(messages []feed.Message, data []byte) ([]feed.Message, error) {
	var f frame
	switch err := json.Unmarshal(data, &f); {
	case err != nil:
		return messages, err
	case f.Type == "error":
		return append(messages, feed.Message{Kind: feed.ErrorMessage, Text: f.Message}), nil
	case f.Channel == "heartbeats" || f.Channel == "subscriptions":
		return messages, nil
	case f.Channel != "ticker" && f.Channel != "market_trades":
		return messages, errors.New("unknown channel")
	}
	var p feed.Parser
	sent := p.Time(f.Timestamp.UnixMilli())
	for _, event := range f.Events {
		for _, t := range event.Tickers {
			messages = append(messages, feed.Message{Kind: feed.QuoteMessage, ID: t.ID, Sent: sent, Quote: p.Quote(t.Bid, t.Ask), Sequence: f.Timestamp.UnixMicro()})
		}
		if event.Type == "snapshot" { // its trades are old ones
			continue
		}
		for _, t := range slices.Backward(event.Trades) {
			price := p.Number(t.Price)
			trade := exchange.Bar{OpenTime: p.Time(t.Time.UnixMilli()), Open: price, High: price, Low: price, Close: price}
			messages = append(messages, feed.Message{Kind: feed.TradeMessage, ID: t.ID, Sent: sent, Bar: trade})
		}
	}
	return messages, p.Err
}
