package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"gptui/exchange"
)

type okxSpeaker struct {
	*connection
	business bool // the socket of candles
}

func newOKXSpeaker(c *connection, r *http.Request) speaker {
	if r.URL.Path != "/ws/v5/business" && r.URL.Path != "/ws/v5/public" {
		return nil
	}
	return okxSpeaker{c, r.URL.Path == "/ws/v5/business"}
}

type okxArgument struct {
	Channel string `json:"channel"`
	InstID  string `json:"instId"`
}

func (o okxSpeaker) obey(message []byte) {
	var command struct {
		Op   string
		Args []okxArgument
	}
	if string(message) == "ping" {
		o.send([]byte("pong"))
		return
	}
	if json.Unmarshal(message, &command) != nil || command.Op != "subscribe" && command.Op != "unsubscribe" {
		o.send([]byte(`{"event":"error","code":"60012","msg":"Illegal request","connId":"1"}`))
		return
	}
	for _, arg := range command.Args {
		sub := o.subscriptionTo(arg)
		switch {
		case sub.market == nil || sub.kind == 0:
			o.send(fmt.Appendf(nil, `{"event":"error","code":"60018","msg":%s,"connId":"1"}`,
				marshal(fmt.Sprintf("Wrong URL or channel:%s,instId:%s doesn't exist.", arg.Channel, arg.InstID))))
			continue
		case command.Op == "subscribe":
			o.subscribe(sub)
		default:
			o.unsubscribe(sub.name)
		}
		o.send(fmt.Appendf(nil, `{"event":"%s","arg":%s,"connId":"1"}`, command.Op, sub.name))
	}
}

// subscriptionTo names a subscription by its argument, which every frame repeats.
func (o okxSpeaker) subscriptionTo(arg okxArgument) *subscription {
	sub := &subscription{name: string(marshal(arg)), id: arg.InstID, market: o.server.marketWithID(arg.InstID)}
	bar, isCandle := strings.CutPrefix(arg.Channel, "candle")
	switch {
	case isCandle != o.business:
	case isCandle && o.server.serves(okxBars[bar]):
		sub.kind, sub.interval = barTopic, okxBars[bar]
	case arg.Channel == "bbo-tbt":
		sub.kind = quoteTopic
	case o.server.dialect.fundingEvery == 0:
	case arg.Channel == "mark-price":
		sub.kind = markTopic
	case arg.Channel == "funding-rate":
		sub.kind = fundingTopic
	}
	return sub
}

func okxFrame(sub *subscription, data []byte) []byte {
	return fmt.Appendf(nil, `{"arg":%s,"data":[%s]}`, sub.name, data)
}

func (o okxSpeaker) quoteFrame(sub *subscription, quote exchange.Quote) []byte {
	side := func(price float64) string {
		if price == 0 {
			return ""
		}
		return fmt.Sprintf(`["%s","%s","0","1"]`, pointed(price, 1), okxSize(o.server, sub.market, sub.market.depth(quote.Time)))
	}
	sub.sequence++
	return okxFrame(sub, fmt.Appendf(nil, `{"asks":[%s],"bids":[%s],"ts":"%d","seqId":%d}`, side(quote.Ask), side(quote.Bid), o.server.statedTime(), sub.sequence))
}

func (o okxSpeaker) barFrame(sub *subscription, r row) []byte {
	return okxFrame(sub, okxCandle(o.server, sub.market, r))
}

func (o okxSpeaker) markFrame(sub *subscription, mark float64, next exchange.Funding) []byte {
	s := o.server
	if sub.kind == markTopic {
		return okxFrame(sub, fmt.Appendf(nil, `{"instType":"SWAP","instId":%s,"markPx":"%s","ts":"%d"}`, marshal(sub.id), plain(mark), s.statedTime()))
	}
	return okxFrame(sub, fmt.Appendf(nil, `{"instType":"SWAP","instId":%s,"fundingRate":"%s","fundingTime":"%d","nextFundingRate":"","nextFundingTime":"%d","ts":"%d"}`,
		marshal(sub.id), plain(next.Rate), next.Time, next.Time+s.dialect.fundingEvery.Span(1), s.statedTime()))
}

func (o okxSpeaker) restartFrame() []byte {
	if o.business {
		return nil
	}
	return []byte(`{"event":"notice","code":"64008","msg":"The connection will soon be closed for a service upgrade. Please reconnect.","connId":"1"}`)
}
