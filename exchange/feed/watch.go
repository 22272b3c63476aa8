package feed

import (
	"cmp"
	"slices"
	"time"

	"gptui/exchange"
)

const (
	// maxQueuedBars may wait for the consumer, per symbol. Older ones are fetched again.
	maxQueuedBars = 1000
	// rememberedBars are kept after delivery, to notice a revision.
	rememberedBars = 10
)

var (
	// quoteLife is how long a quote is trusted with no word that it still stands.
	quoteLife = deadline{10 * time.Second, 3 * time.Second}
	// markLife outlasts the ten seconds at which OKX repeats a mark price.
	markLife = deadline{15 * time.Second, 3 * time.Second}
)

// watch is what is known of one symbol's stream. Feed.mu guards it.
type watch struct {
	symbol string
	from   exchange.Time
	wake   chan struct{} // tells the follower to look again

	connState
	listing     checkedListing
	queue       []exchange.Bar // closed bars in order, perhaps with holes
	delivered   []exchange.Bar // the last few
	revised     exchange.Bar   // the last revision that was reported
	muted       bool           // the stream has failed to send a quote, and has sent none since
	lastMessage exchange.Time
	estimate    fundingEstimate

	// The follower says that the exchange is behind it, or that the symbol may have stopped trading.
	rewound, suspect bool
}

// connState is the part of a watch that lasts for one connection.
type connState struct {
	since    exchange.Time // when it was subscribed to; zero before that
	lastSent exchange.Time // the time on the newest message that had one

	quoteState
	mark, closingMark markPrice // the newest, and the last before the newest close

	newestOpen   exchange.Time
	forming      exchange.Bar
	formingWhole bool // it has every trade since it opened, as every later one will
	formingEnded bool // the stream has flagged it closed
}

type quoteState struct {
	quote         exchange.Quote // its Time is when it was last confirmed
	steadySince   exchange.Time  // a valid quote has been confirmed without a break since then
	sequence      int64
	updates       int // from the stream
	probed        time.Time
	quoteMismatch bool // REST has shown another quote
}

type markPrice struct {
	price float64
	time  exchange.Time
}

type fundingEstimate struct {
	rate        float64
	time, heard exchange.Time
	every       exchange.Interval
}

func (q *quoteState) fresh(c *clock) bool {
	return q.quote.Valid() && c.now()-q.quote.Time <= c.span(quoteLife)
}

// confirm takes a quote that is known to have stood at its Time.
func (q *quoteState) confirm(quote exchange.Quote, interval exchange.Interval, c *clock) {
	// A break as long as a bar could hide a closure that lasts for one.
	longestBreak := min(c.span(quoteLife), interval.Span(1)-1)
	switch {
	case !quote.Valid():
		q.steadySince = 0
	case q.steadySince == 0 || quote.Time-q.quote.Time > longestBreak:
		q.steadySince = quote.Time
	}
	q.quote, q.quoteMismatch = quote, false
}

func (w *watch) receiveQuote(m Message, interval exchange.Interval, c *clock) {
	if m.Sequence < w.sequence || m.Sequence == w.sequence && m.Quote.Bid == w.quote.Bid && m.Quote.Ask == w.quote.Ask {
		return // a straggler or a repeat
	}
	wasFresh := w.fresh(c)
	w.lastMessage, w.sequence = c.now(), m.Sequence
	w.updates, w.muted = w.updates+1, false
	m.Quote.Time = w.lastMessage
	w.confirm(m.Quote, interval, c)
	if wasFresh != w.quote.Valid() {
		trySend(w.wake, struct{}{})
	}
}

// receiveBar takes the whole of a bar so far.
func (w *watch) receiveBar(m Message, c *clock) {
	if m.Closed {
		w.enqueue(m.Bar)
	}
	if m.Closed || m.Bar.OpenTime > w.newestOpen {
		trySend(w.wake, struct{}{})
	}
	older := w.formingEnded || m.Bar.Volume < w.forming.Volume || m.Bar.High < w.forming.High || m.Bar.Low > w.forming.Low
	if m.Bar.OpenTime < w.newestOpen || m.Bar.OpenTime == w.newestOpen && older {
		return // a repeat or a straggler
	}
	w.lastMessage, w.newestOpen = c.now(), m.Bar.OpenTime
	w.forming, w.formingWhole, w.formingEnded = m.Bar, true, m.Closed
}

// pricesOnly are the fields that a bar assembled from the stream lacks, since repeats cannot be told from news.
const pricesOnly = exchange.FieldVolume | exchange.FieldTakerBuyVolume | exchange.FieldTrades

// receivePart adds a trade, or a shorter bar, to the forming bar.
func (w *watch) receivePart(m Message, interval exchange.Interval, c *clock) {
	part := m.Bar.Without(pricesOnly)
	part.OpenTime = interval.Floor(part.OpenTime)
	if part.OpenTime > w.newestOpen {
		trySend(w.wake, struct{}{})
	}
	w.lastMessage, w.newestOpen = c.now(), max(w.newestOpen, part.OpenTime)
	if part.OpenTime > w.forming.OpenTime {
		w.forming, w.formingWhole = part, w.formingWhole || w.since != 0 && w.since <= part.OpenTime
	} else if part.OpenTime == w.forming.OpenTime {
		w.forming = w.forming.Extend(part)
	}
}

// seed completes an assembled bar with what REST had of it after the subscription began.
func (w *watch) seed(bar exchange.Bar) {
	if bar.Validate() != nil {
		w.formingWhole = true // nothing had traded
		return
	}
	bar = bar.Without(pricesOnly)
	if bar.OpenTime == w.forming.OpenTime {
		bar = bar.Extend(w.forming)
	}
	if bar.OpenTime >= w.forming.OpenTime {
		w.forming, w.formingWhole = bar, true
	}
}

func (w *watch) receiveMark(m Message, interval exchange.Interval, c *clock) {
	mark := markPrice{m.Mark, cmp.Or(m.Sent, c.now())}
	if mark.time < w.mark.time {
		return
	}
	if ceil(interval, mark.time) > ceil(interval, w.mark.time) {
		w.closingMark = w.mark
	}
	w.mark = mark
}

// markAt is the mark price that stood at t, or zero if that is not known.
func (w *watch) markAt(t exchange.Time, c *clock) float64 {
	for _, mark := range [...]markPrice{w.mark, w.closingMark} {
		if mark.time <= t && t-mark.time <= c.span(markLife) {
			return mark.price
		}
	}
	return 0
}

func (w *watch) receiveEstimate(m Message, c *clock) {
	estimate := fundingEstimate{rate: m.FundingRate, time: m.FundingTime, heard: cmp.Or(m.Sent, c.now()), every: cmp.Or(m.FundingEvery, w.listing.FundingEvery)}
	if estimate.time == 0 && estimate.every != 0 {
		estimate.time = ceil(estimate.every, estimate.heard+1)
	}
	w.estimate = estimate
}

func (w *watch) enqueue(bar exchange.Bar) {
	at, found := searchBars(w.queue, bar.OpenTime)
	if !found {
		w.queue = slices.Insert(w.queue, at, bar)
	}
	w.queue = w.queue[max(len(w.queue)-maxQueuedBars, 0):]
}

func (w *watch) remember(bar exchange.Bar) {
	w.delivered = append(w.delivered[max(len(w.delivered)+1-rememberedBars, 0):], bar)
}
