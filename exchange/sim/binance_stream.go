package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"gptui/exchange"
)

type binanceSpeaker struct {
	*connection
	carries  []topicKind // any other stream is accepted, and silent
	combined bool
}

var binancePath = regexp.MustCompile(`^(/market|/public|)/(stream$|ws(?:/(.*))?$)`)

// binanceSpeakerFor takes what is carried under each start of the path.
func binanceSpeakerFor(carried map[string][]topicKind) func(*connection, *http.Request) speaker {
	return func(c *connection, r *http.Request) speaker {
		path := binancePath.FindStringSubmatch(r.URL.Path)
		if path == nil || carried[path[1]] == nil {
			return nil
		}
		b, names := binanceSpeaker{c, carried[path[1]], path[2] == "stream"}, path[3]
		if b.combined {
			names = r.URL.Query().Get("streams")
		}
		b.subscribeTo(strings.FieldsFunc(names, func(r rune) bool { return r == '/' }))
		return b
	}
}

func (b binanceSpeaker) subscribeTo(names []string) {
	for _, name := range names {
		symbol, channel, _ := strings.Cut(name, "@")
		sub := &subscription{name: name, id: strings.ToUpper(symbol)}
		interval, served := b.server.binanceInterval(strings.TrimPrefix(channel, "kline_"))
		switch {
		case channel == "bookTicker":
			sub.kind = quoteTopic
		case channel == "markPrice" || channel == "markPrice@1s":
			sub.kind = markTopic
		case served:
			sub.kind, sub.interval = barTopic, interval
		}
		if symbol == strings.ToLower(symbol) && slices.Contains(b.carries, sub.kind) {
			sub.market = b.server.marketWithID(sub.id)
		}
		if sub.market != nil {
			sub.quote = b.server.quote(sub.market) // there is no first snapshot
		}
		b.subscribe(sub)
	}
}

func (b binanceSpeaker) obey(message []byte) { b.send(b.reply(message)) }

func (b binanceSpeaker) reply(message []byte) []byte {
	var command struct {
		Method string
		Params []string
		ID     json.RawMessage
	}
	if !json.Valid(message) {
		return marshal(apiError{3, "Invalid JSON"})
	}
	if json.Unmarshal(message, &command) != nil {
		return marshal(apiError{2, "Invalid request"})
	}
	var result []string
	switch command.Method {
	case "SUBSCRIBE":
		b.subscribeTo(command.Params)
	case "UNSUBSCRIBE":
		b.unsubscribe(command.Params...)
	case "LIST_SUBSCRIPTIONS":
		result = []string{}
		for _, s := range b.subscriptions {
			result = append(result, s.name)
		}
	default:
		return marshal(apiError{2, "Invalid request: unknown method"})
	}
	return fmt.Appendf(nil, `{"result":%s,"id":%s}`, marshal(result), marshal(command.ID))
}

func (b binanceSpeaker) wrap(stream string, event []byte) []byte {
	if !b.combined {
		return event
	}
	return fmt.Appendf(nil, `{"stream":%s,"data":%s}`, marshal(stream), event)
}

func (b binanceSpeaker) isFutures() bool { return b.server.dialect.fundingEvery != 0 }

func (b binanceSpeaker) quoteFrame(sub *subscription, quote exchange.Quote) []byte {
	if quote.Time == 0 {
		return nil
	}
	stamps := ""
	if b.isFutures() {
		stamps = fmt.Sprintf(`"e":"bookTicker","T":%[1]d,"E":%[1]d,`, b.server.statedTime())
	}
	sub.sequence = max(sub.sequence+1, int64(quote.Time))
	return b.wrap(sub.name, fmt.Appendf(nil, `{%s"u":%d,"s":%s,"b":"%s","B":"%[5]s","a":"%[6]s","A":"%[5]s"}`,
		stamps, sub.sequence, marshal(sub.id), number(quote.Bid), number(sub.market.depth(quote.Time)), number(quote.Ask)))
}

func (b binanceSpeaker) barFrame(sub *subscription, r row) []byte {
	symbol := marshal(sub.id)
	firstTrade, lastTrade := int64(-1), int64(-1)
	if r.Trades > 0 {
		firstTrade, lastTrade = int64(r.OpenTime), int64(r.OpenTime)+r.Trades-1
	}
	return b.wrap(sub.name, fmt.Appendf(nil, `{"e":"kline","E":%d,"s":%s,"k":{"t":%d,"T":%d,"s":%s,"i":"%v","f":%d,"L":%d,`+
		`"o":"%s","c":"%s","h":"%s","l":"%s","v":"%s","n":%d,"x":%t,"q":"%s","V":"%s","Q":"%s","B":"0"}}`,
		b.server.statedTime(), symbol, r.OpenTime, r.end-1, symbol, sub.interval, firstTrade, lastTrade,
		number(r.Open), number(r.Close), number(r.High), number(r.Low), number(r.volume()), r.trades(), r.closed,
		r.turnover(r.volume()), number(r.takerVolume()), r.turnover(r.takerVolume())))
}

func (b binanceSpeaker) markFrame(sub *subscription, mark float64, next exchange.Funding) []byte {
	return b.wrap(sub.name, fmt.Appendf(nil, `{"e":"markPriceUpdate","E":%d,"s":%s,"p":"%[3]s","ap":"%[3]s","P":"%[4]s","i":"%[4]s","r":"%s","T":%d,"st":1}`,
		b.server.statedTime(), marshal(sub.id), number(mark), number(sub.market.markOf(mark)), number(next.Rate), next.Time))
}

func (b binanceSpeaker) restartFrame() []byte {
	if b.isFutures() {
		return nil
	}
	return b.wrap("!serverShutdown", fmt.Appendf(nil, `{"e":"serverShutdown","E":%d}`, b.server.statedTime()))
}
