package sim

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
)

const (
	updateEvery = 2 * time.Second // of exchange time
	// fastestUpdate is wall-clock time. Closed bars are sent however fast they come.
	fastestUpdate = 100 * time.Millisecond
	floodUpdates  = 20
)

// lastPrice finds a kline's close or a quote's bid, for Garbage to spoil.
var lastPrice = regexp.MustCompile(`("[bc]":)"[^"]*"`)

// subscription is one stream of one connection.
type subscription struct {
	name     string
	market   *market // nil for a name that means nothing, which is silent
	quotes   bool
	from     exchange.Time  // bars that open before this have been sent closed
	quote    exchange.Quote // the last one sent, which an idle market does not repeat
	updateID int64
	previous []byte
}

func (c *connection) subscribe(names []string) {
	s := c.server
	for _, name := range names {
		if len(c.subscriptions) == maxStreams || slices.ContainsFunc(c.subscriptions, func(s *subscription) bool { return s.name == name }) {
			continue
		}
		symbol, kind, _ := strings.Cut(name, "@")
		sub := &subscription{name: name, quotes: kind == "bookTicker", from: s.Now() - s.interval.Span(1) + 1}
		if symbol == strings.ToLower(symbol) && (sub.quotes || kind == "kline_"+s.interval.String()) {
			sub.market = s.market(strings.ToUpper(symbol))
		}
		c.subscriptions = append(c.subscriptions, sub)
	}
}

// publish sends what has changed, and returns the wait until it should run again.
func (c *connection) publish() time.Duration {
	s, now := c.server, c.server.Now()
	if !s.suffers(LateClose) {
		for _, frame := range c.held {
			c.send(frame)
		}
		c.held = nil
	}
	// Quotes go first, so that whoever acts on a closed bar finds the price after it.
	for _, sub := range c.subscriptions {
		if sub.market != nil && sub.quotes {
			c.publishQuote(sub, now)
		}
	}
	for _, sub := range c.subscriptions {
		if sub.market != nil && !sub.quotes {
			c.publishKlines(sub, now)
		}
	}
	next := min(max(now.Add(updateEvery), now+s.exchangeSpan(fastestUpdate)), s.interval.Floor(now)+s.interval.Span(1))
	return s.wallSpan(next - s.Now())
}

func (c *connection) publishQuote(sub *subscription, now exchange.Time) {
	quote := c.server.quote(sub.market, now)
	if quote.Time == 0 || quote.Bid == sub.quote.Bid && quote.Ask == sub.quote.Ask && sub.market.idle(now) {
		return
	}
	sub.quote = quote
	updates := 1
	if c.server.suffers(Flood) {
		updates = floodUpdates
	}
	for range updates {
		sub.updateID = max(sub.updateID+1, int64(now))
		c.emit(sub, bookTickerEvent(sub.market, quote, sub.updateID))
	}
}

func (c *connection) publishKlines(sub *subscription, now exchange.Time) {
	for _, r := range sub.market.oldest(sub.from, endOfTime, math.MaxInt, now) {
		event := klineEvent(sub.market, r, now)
		if r.closed {
			sub.from = r.OpenTime + 1
		}
		switch {
		case r.closed && c.server.suffers(LostClose):
		case r.closed && c.server.suffers(LateClose):
			c.held = append(c.held, c.frame(sub.name, event))
		default:
			c.emit(sub, event)
		}
	}
}

// emit sends one event, as the faults in force would have it.
func (c *connection) emit(sub *subscription, event []byte) {
	s, frame := c.server, c.frame(sub.name, event)
	switch {
	case s.suffers(Silence), sub.quotes && s.suffers(MuteQuotes), !sub.quotes && s.suffers(MuteKlines):
		return
	case s.suffers(Oversize):
		c.send(slices.Concat(frame, padding()))
		return
	case s.suffers(Garbage):
		c.send(frame[:len(frame)/2])
		c.send(c.frame(sub.name, []byte(`{"e":"somethingNew","E":1}`)))
		c.send(lastPrice.ReplaceAll(frame, []byte(`$1"NaN"`)))
	}
	c.send(frame)
	if s.suffers(Duplicate) && sub.previous != nil {
		c.send(frame)
		c.send(sub.previous)
	}
	sub.previous = frame
}

func (c *connection) frame(stream string, event []byte) []byte {
	if !c.combined {
		return event
	}
	return fmt.Appendf(nil, `{"stream":%s,"data":%s}`, marshal(stream), event)
}
