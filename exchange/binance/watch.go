package binance

import (
	"cmp"
	"slices"
	"time"

	"gptui/exchange"
)

// maxQueuedBars may wait for the consumer, per symbol. Older ones are fetched again.
const maxQueuedBars = 1000

// quoteLife is how long a quote is trusted with no word that it still stands.
var quoteLife = deadline{10 * time.Second, 3 * time.Second}

// watch is what is known of one symbol's stream. Feed.mu guards it.
type watch struct {
	symbol string
	from   exchange.Time
	wake   chan struct{} // tells the follower to look again

	connState
	queue       []exchange.Bar // closed bars in order, perhaps with holes
	forming     exchange.Bar
	lastMessage exchange.Time
	noFills     bool // the follower forbids fills
}

// connState is the part of a watch that lasts for one connection.
type connState struct {
	since   exchange.Time // when it was subscribed to; zero before that
	flowing bool          // something has arrived

	quote         exchange.Quote
	updateID      int64
	quoteMismatch bool // REST has shown another quote

	lastSent   exchange.Time // the time on the newest kline event
	newestOpen exchange.Time
}

func (h *connState) fresh(c *clock) bool {
	return h.flowing && h.quote.Valid() && c.now()-h.quote.Time <= c.span(quoteLife)
}

func (w *watch) receiveQuote(f frame, c *clock) {
	if f.updateID <= w.updateID {
		return
	}
	wasFresh := w.fresh(c)
	w.lastMessage, w.flowing = c.now(), true
	w.quote, w.updateID, w.quoteMismatch = f.quote, f.updateID, false
	w.quote.Time = w.lastMessage
	if wasFresh != w.quote.Valid() {
		trySend(w.wake, struct{}{})
	}
}

func (w *watch) receiveKline(f frame, c *clock) {
	if f.closed {
		w.enqueue(f.bar)
	}
	if f.closed || f.bar.OpenTime > w.newestOpen {
		trySend(w.wake, struct{}{})
	}
	if f.sent < w.lastSent || f.bar.OpenTime < w.newestOpen {
		return // a repeat or a straggler
	}
	w.lastMessage, w.flowing = c.now(), true
	w.lastSent, w.newestOpen, w.forming = f.sent, f.bar.OpenTime, f.bar
	if f.closed {
		w.forming = exchange.Bar{}
	}
}

func (w *watch) enqueue(bar exchange.Bar) {
	at, found := searchBars(w.queue, bar.OpenTime)
	if !found {
		w.queue = slices.Insert(w.queue, at, bar)
	}
	w.queue = w.queue[max(len(w.queue)-maxQueuedBars, 0):]
}

func searchBars(bars []exchange.Bar, open exchange.Time) (at int, found bool) {
	return slices.BinarySearchFunc(bars, open, func(b exchange.Bar, t exchange.Time) int { return cmp.Compare(b.OpenTime, t) })
}

// barsFrom drops the bars that open before from.
func barsFrom(bars []exchange.Bar, from exchange.Time) []exchange.Bar {
	at, _ := searchBars(bars, from)
	return bars[at:]
}
