package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"gptui/exchange"
)

type coinbaseSpeaker struct {
	*connection
	sent *int // frames so far, on all channels
}

func newCoinbaseSpeaker(c *connection, r *http.Request) speaker {
	if r.URL.Path != "/" {
		return nil
	}
	return coinbaseSpeaker{c, new(int)}
}

func (c coinbaseSpeaker) frame(channel string, event []byte) []byte {
	*c.sent++
	return fmt.Appendf(nil, `{"channel":"%s","timestamp":"%v","sequence_num":%d,"events":[%s]}`, channel, c.server.statedTime(), *c.sent-1, event)
}

// obey acknowledges an unknown product by leaving it out.
func (c coinbaseSpeaker) obey(message []byte) {
	var command struct {
		Type, Channel string
		Products      []string `json:"product_ids"`
	}
	_ = json.Unmarshal(message, &command) // a bad one has no type
	kind := map[string]topicKind{"ticker": quoteTopic, "market_trades": barTopic}[command.Channel]
	switch {
	case command.Type != "subscribe" && command.Type != "unsubscribe" || kind == 0 && command.Channel != "heartbeats":
		c.send([]byte(`{"type":"error","message":"authentication failure"}`))
		return
	case kind == 0:
		c.heartbeat = func() []byte { return c.frame("heartbeats", fmt.Appendf(nil, `{"heartbeat_counter":%d}`, *c.sent)) }
	}
	for _, id := range command.Products {
		sub := &subscription{name: command.Channel + " " + id, id: id, market: c.server.marketWithID(id), kind: kind, interval: c.server.interval}
		if command.Type == "unsubscribe" {
			c.unsubscribe(sub.name)
		} else if sub.market != nil && kind != 0 {
			c.subscribe(sub)
			c.replayTrades(sub)
		}
	}
	subscribed := map[string][]string{}
	for _, sub := range c.subscriptions {
		channel, id, _ := strings.Cut(sub.name, " ")
		subscribed[channel] = append(subscribed[channel], id)
	}
	c.send(c.frame("subscriptions", fmt.Appendf(nil, `{"subscriptions":%s}`, marshal(subscribed))))
}

// replayTrades sends the snapshot of old trades that opens a subscription to them.
func (c coinbaseSpeaker) replayTrades(sub *subscription) {
	if forming, _ := sub.market.forming(c.server.Now()); sub.kind == barTopic && forming.OpenTime != 0 {
		if !forming.idle {
			c.send(c.trades("snapshot", sub, forming))
		}
		sub.row = forming
	}
}

func (c coinbaseSpeaker) quoteFrame(sub *subscription, quote exchange.Quote) []byte {
	kind := "update"
	if sub.sequence++; sub.sequence == 1 {
		kind = "snapshot"
	}
	return c.frame("ticker", fmt.Appendf(nil, `{"type":"%s","tickers":[{"type":"ticker","product_id":%s,"best_bid":"%[3]s","best_ask":"%s","price":"%[3]s",`+
		`"best_bid_quantity":"%[5]s","best_ask_quantity":"%[5]s"}]}`, kind, marshal(sub.id), plain(quote.Bid), plain(quote.Ask), plain(sub.market.depth(quote.Time))))
}

func (c coinbaseSpeaker) barFrame(sub *subscription, r row) []byte { return c.trades("update", sub, r) }

// trades invents those that lead from the row last sent to r, newest first.
func (c coinbaseSpeaker) trades(kind string, sub *subscription, r row) []byte {
	before, prices := sub.row, []float64{}
	if before.OpenTime != r.OpenTime {
		before, prices = row{Bar: exchange.Bar{High: r.Open, Low: r.Open}}, append(prices, r.Open)
	}
	if r.High > before.High {
		prices = append(prices, r.High)
	}
	if r.Low < before.Low {
		prices = append(prices, r.Low)
	}
	prices = append(prices, r.Close)
	size, at := sub.market.grid.quantity((r.Volume-before.Volume)/float64(len(prices))), min(c.server.Now(), r.end-1)
	sub.sequence += int64(len(prices))
	id := sub.sequence + 1
	return c.frame("market_trades", fmt.Appendf(nil, `{"type":"%s","trades":%s}`, kind, list(newestFirst(prices), func(price float64) []byte {
		id--
		return fmt.Appendf(nil, `{"product_id":%s,"trade_id":"%d","price":"%s","size":"%s","time":"%v","side":"BUY"}`, marshal(sub.id), id, plain(price), plain(size), at)
	})))
}

func (coinbaseSpeaker) markFrame(*subscription, float64, exchange.Funding) []byte { return nil }
func (coinbaseSpeaker) restartFrame() []byte                                      { return nil }
