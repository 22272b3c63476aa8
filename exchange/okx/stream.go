package okx

import (
	"encoding/json"
	"errors"
	"strings"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// Candles have a socket of their own, and the other refuses them.
const (
	businessSocket = iota
	publicSocket
)

const codeUpgradeSoon = "64008"

func (w wire) Topics(market exchange.Market, interval exchange.Interval) []feed.Topic {
	id := market.NativeID
	topics := []feed.Topic{{Socket: businessSocket, Channel: "candle" + barNames[interval], ID: id}, {Socket: publicSocket, Channel: "bbo-tbt", ID: id}}
	if market.Kind == exchange.Perpetual {
		topics = append(topics, feed.Topic{Socket: publicSocket, Channel: "mark-price", ID: id}, feed.Topic{Socket: publicSocket, Channel: "funding-rate", ID: id})
	}
	return topics
}

type argument struct {
	Channel string `json:"channel"`
	InstID  string `json:"instId"`
}

func (wire) Command(subscribe bool, topics []feed.Topic) ([]byte, int) {
	command := struct {
		Op   string     `json:"op"`
		Args []argument `json:"args"`
	}{Op: "unsubscribe"}
	if subscribe {
		command.Op = "subscribe"
	}
	for _, topic := range topics {
		command.Args = append(command.Args, argument{topic.Channel, topic.ID})
	}
	return feed.JSON(command), len(topics)
}

func (wire) Decode(messages []feed.Message, data []byte) ([]feed.Message, error) {
	if string(data) == "pong" {
		return messages, nil
	}
	var frame struct {
		Event, Code, Msg string
		Arg              argument
		Data             json.RawMessage
	}
	switch err := json.Unmarshal(data, &frame); {
	case err != nil:
		return messages, err
	case frame.Event == "notice" && frame.Code == codeUpgradeSoon:
		return append(messages, feed.Message{Kind: feed.RestartMessage}), nil
	case frame.Event == "error":
		return append(messages, feed.Message{Kind: feed.ErrorMessage, Text: frame.Msg}), nil
	case frame.Event != "":
		return messages, nil
	case strings.HasPrefix(frame.Arg.Channel, "candle"):
		return decodeCandles(messages, frame.Arg.InstID, frame.Data)
	}
	return decodeUpdates(messages, frame.Arg, frame.Data)
}

func decodeCandles(messages []feed.Message, id string, data []byte) ([]feed.Message, error) {
	var rows [][]string
	p := feed.Parser{Err: json.Unmarshal(data, &rows)}
	for _, row := range rows {
		bar, closed := parseCandle(&p, id, row)
		messages = append(messages, feed.Message{Kind: feed.BarMessage, ID: id, Bar: bar, Closed: closed})
	}
	return messages, p.Err
}

func decodeUpdates(messages []feed.Message, arg argument, data []byte) ([]feed.Message, error) {
	var updates []struct {
		TS, MarkPx                                string
		Bids, Asks                                [][]string
		FundingRate, FundingTime, NextFundingTime string
	}
	p := feed.Parser{Err: json.Unmarshal(data, &updates)}
	for _, u := range updates {
		m := feed.Message{ID: arg.InstID, Sent: p.TimeText(u.TS)}
		switch arg.Channel {
		case "bbo-tbt":
			m.Kind, m.Quote, m.Sequence = feed.QuoteMessage, p.Quote(bestPrice(u.Bids), bestPrice(u.Asks)), int64(m.Sent)
		case "mark-price":
			m.Kind, m.Mark = feed.MarkMessage, p.Number(u.MarkPx)
		case "funding-rate": // the rate is due at fundingTime, and nextFundingTime is the one after that
			m.Kind, m.FundingRate, m.FundingTime = feed.FundingMessage, p.Number(u.FundingRate), p.TimeText(u.FundingTime)
			m.FundingEvery = exchange.Interval(max(p.TimeText(u.NextFundingTime).Sub(m.FundingTime), 0))
		default:
			return messages, errors.New("unknown channel")
		}
		messages = append(messages, m)
	}
	return messages, p.Err
}

func bestPrice(levels [][]string) string {
	if len(levels) == 0 || len(levels[0]) == 0 {
		return ""
	}
	return levels[0][0]
}
