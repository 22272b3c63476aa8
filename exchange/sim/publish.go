package sim

import (
	"math"
	"regexp"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
)

const (
	updateEvery = 2 * time.Second // of exchange time
	// estimateEvery is how often a channel of funding alone repeats itself, in exchange time.
	estimateEvery = time.Minute
	// fastestUpdate is wall-clock time. Closed bars are sent however fast they come.
	fastestUpdate = 100 * time.Millisecond
	floodUpdates  = 20
	maxStreams    = 1024
)

// quotedNumber finds the prices and sizes in a frame, for Garbage to spoil.
var quotedNumber = regexp.MustCompile(`"-?[\d.]+"`)

// topicKind says what a subscription carries. Zero is nothing.
type topicKind int

const (
	quoteTopic topicKind = iota + 1
	barTopic
	markTopic
	fundingTopic
)

// subscription is one stream of one connection.
type subscription struct {
	name     string
	id       string  // the market as the client named it
	market   *market // nil for a name that means nothing, which is silent
	kind     topicKind
	interval exchange.Interval

	from     exchange.Time // bars that open before this have been sent closed; estimates wait for it
	quote    exchange.Quote
	row      row // the last one sent
	sequence int64
	previous []byte
}

func (c *connection) subscribe(sub *subscription) {
	if len(c.subscriptions) < maxStreams && !slices.ContainsFunc(c.subscriptions, func(s *subscription) bool { return s.name == sub.name }) {
		if sub.kind == barTopic {
			sub.from = c.server.Now() - sub.interval.Span(1) + 1
		}
		c.subscriptions = append(c.subscriptions, sub)
	}
}

func (c *connection) unsubscribe(names ...string) {
	c.subscriptions = slices.DeleteFunc(c.subscriptions, func(s *subscription) bool { return slices.Contains(names, s.name) })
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
	// Bars go last, so that whoever acts on a closed one finds the price after it.
	for _, sub := range c.subscriptions {
		if sub.market != nil && sub.kind == quoteTopic {
			c.publishQuote(sub, now)
		} else if sub.market != nil && sub.kind != barTopic {
			c.publishMark(sub, now)
		}
	}
	for _, sub := range c.subscriptions {
		if sub.market != nil && sub.kind == barTopic {
			c.publishBars(sub, now)
		}
	}
	next := min(max(now.Add(updateEvery), now+s.exchangeSpan(fastestUpdate)), s.interval.Floor(now)+s.interval.Span(1))
	return s.wallSpan(next - s.Now())
}

// publishQuote sends a quote whose price has changed, or whose size has, as it does with every trade.
func (c *connection) publishQuote(sub *subscription, now exchange.Time) {
	quote := c.server.quote(sub.market)
	forming, open := sub.market.forming(now)
	if quote.Bid == sub.quote.Bid && quote.Ask == sub.quote.Ask && (forming.idle || !open) {
		return
	}
	sub.quote = quote
	updates := 1
	if c.server.suffers(Flood) {
		updates = floodUpdates
	}
	for range updates {
		c.emit(sub, c.speaker.quoteFrame(sub, quote))
	}
}

// publishMark keeps to a timer, as the real ones do.
func (c *connection) publishMark(sub *subscription, now exchange.Time) {
	quote, next := sub.market.quote(now), c.server.nextFunding(sub.market, now)
	if !quote.Valid() || now < sub.from {
		return
	}
	if sub.kind == fundingTopic {
		sub.from = now.Add(estimateEvery)
	}
	if next.Time > endOfTime { // the recorded funding has run out
		every := c.server.dialect.fundingEvery
		next.Time = every.Floor(now) + every.Span(1)
	}
	c.emit(sub, c.speaker.markFrame(sub, sub.market.markOf(quote.Bid), next))
}

func (c *connection) publishBars(sub *subscription, now exchange.Time) {
	s := c.server
	for _, r := range sub.market.rows(sub.interval, sub.from, endOfTime, math.MaxInt, now) {
		if r.closed {
			sub.from = r.OpenTime + 1
		}
		if flagged := r.closed && s.dialect.closesBars; !flagged && (r.idle || r.Bar == sub.row.Bar) {
			continue
		}
		switch frame := c.speaker.barFrame(sub, r); {
		case r.closed && s.suffers(LostClose):
		case r.closed && s.suffers(LateClose):
			c.held = append(c.held, frame)
		case r.closed && s.dialect.closesBars && s.suffers(Revise):
			c.emit(sub, frame)
			revised := r
			revised.Volume *= 2
			c.emit(sub, c.speaker.barFrame(sub, revised))
		default:
			c.emit(sub, frame)
		}
		sub.row = r
	}
}

// emit sends one frame, as the faults in force would have it.
func (c *connection) emit(sub *subscription, frame []byte) {
	s := c.server
	switch {
	case frame == nil, s.suffers(Silence), sub.kind == quoteTopic && s.suffers(MuteQuotes), sub.kind == barTopic && s.suffers(MuteKlines):
		return
	case s.suffers(Oversize):
		c.send(slices.Concat(frame, padding()[:feed.MaxFrameBytes]))
		return
	case s.suffers(Garbage):
		c.send(frame[:len(frame)/2])
		c.send([]byte(`{"channel":"somethingNew","e":"somethingNew","E":1}`))
		c.send(quotedNumber.ReplaceAll(frame, []byte(`"NaN"`)))
	}
	c.send(frame)
	if s.suffers(Duplicate) && sub.previous != nil {
		c.send(frame)
		c.send(sub.previous)
	}
	sub.previous = frame
}
