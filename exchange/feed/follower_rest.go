package feed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gptui/exchange"
)

var (
	// closingGrace is how long the stream has to close a bar before REST is asked for it.
	closingGrace = deadline{3 * time.Second, time.Second}
	// idleGrace replaces it where a bar with no trades has no row. Until the next trade, only time can close a bar there.
	idleGrace = deadline{finalAfter, 200 * time.Millisecond}
)

const (
	// repairRest, times the number of symbols, lies between two repairs of one symbol's stream. It
	// keeps them to a fifth of Binance's rate limit, however short or fast the bars.
	repairRest = 150 * time.Millisecond
	// auditEvery is the longest that REST goes unasked whether the last bars have been revised.
	auditEvery = 10 * time.Minute
)

// A restCall makes a REST call away from the follower's goroutine. Its restResult runs on it.
type (
	restCall   func(context.Context) restResult
	restResult func() error
)

// restCalls is a follower's record of its REST calls.
type restCalls struct {
	busy    bool
	results chan restResult

	complete exchange.Time // REST has given every bar that opens before this
	more     bool          // history goes on past the last page
	retry    backoff
	// Bars are asked for again at retryAt, or from restAt on if the stream has shown a
	// newer bar than seenOpen.
	restAt, retryAt time.Time
	seenOpen        exchange.Time
	seenSince       exchange.Time // the subscription that the last page followed
}

func (f *follower) nextRESTCall(v watchState) (call restCall) {
	switch {
	case f.busy || v.listing.unlisted || v.listing.at.IsZero():
		return nil
	case f.needsFunding(v):
		call = f.fetchFunding()
	case f.needsBars(v):
		call = f.fetchBars(v)
	}
	f.busy = call != nil
	return call
}

func (f *follower) needsBars(v watchState) bool {
	now := time.Now()
	grace := closingGrace
	if f.feed.venue.OmitsIdleBars {
		grace = idleGrace
	}
	missing := !f.loaded || f.more || v.newest >= f.due || v.now >= f.due+f.interval+f.clock.span(grace)
	unseeded := f.feed.assembles && v.since != f.seenSince && v.since != 0
	auditDue := now.Sub(f.restAt) >= auditEvery
	rested := !now.Before(f.retryAt) || !now.Before(f.restAt) && v.newestOpen > f.seenOpen
	return !v.ready && (missing || unseeded || auditDue) && rested
}

func (f *follower) fetchBars(v watchState) restCall {
	wanted := max(f.cursor, f.complete)
	from := wanted
	if f.loaded && !f.more && wanted <= f.due && v.now < f.due+2*rememberedBars*f.interval {
		from = max(f.due-rememberedBars*f.interval, f.watch.from) // so that a revised bar shows
	}
	f.seenOpen = v.newestOpen
	loading := !f.loaded
	return func(ctx context.Context) restResult {
		if loading {
			ctx = asBulk(ctx)
		}
		page, err := f.feed.Bars(ctx, f.watch.symbol, from)
		return func() error {
			if err == nil {
				f.takePage(page, v)
			}
			f.scheduleFetch(v, err == nil && f.complete > max(wanted, f.due), err)
			return err
		}
	}
}

func (f *follower) scheduleFetch(v watchState, progress bool, err error) {
	var rest time.Duration
	if f.feed.venue.Limit.Weight == 0 { // otherwise the budget does the pacing
		rest = repairRest * time.Duration(v.symbols)
	}
	wait, sinceClose := rest, v.now.Sub(f.due+f.interval)
	switch {
	case progress && f.more:
		f.retry, wait = backoff{}, 0
	case progress, err == nil && sinceClose < 0:
		f.retry = backoff{}
	default:
		wait = max(rest, f.retry.after(err))
	}
	// Once the bar is final REST is sure to settle it, so that moment is not slept through.
	if untilFinal := time.Duration(float64(finalAfter-sinceClose) / f.clock.pace()); err == nil && !progress && sinceClose >= 0 && untilFinal > 0 {
		wait = min(wait, max(rest, untilFinal))
	}
	f.restAt, f.retryAt = time.Now().Add(rest), time.Now().Add(wait)
}

// takePage files a page that was asked for at the moment of v.
func (f *follower) takePage(page Page, v watchState) {
	if page.Rejected > 0 {
		f.feed.notice("rejected", fmt.Sprintf("left out %d impossible %s bars", page.Rejected, f.watch.symbol))
	}
	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	w := f.watch
	for _, bar := range barsBefore(page.Bars, f.cursor) {
		f.feed.checkRevision(w, bar)
	}
	page.Bars = barsFrom(page.Bars, f.cursor)
	if w.since != 0 && slices.ContainsFunc(page.Bars, func(bar exchange.Bar) bool { return f.missedByStream(bar, v) }) {
		f.feed.dropConnection(fmt.Errorf("the stream has missed trades in %s", w.symbol))
	}
	if f.feed.assembles && v.since != 0 && v.since == w.since && !page.More {
		w.seed(page.forming)
		f.seenSince = v.since
	}
	if f.feed.venue.OmitsIdleBars {
		page = f.withIdleBars(page)
	}

	f.fetched, f.complete, f.more = page.Bars, max(f.complete, page.Next), page.More
	f.loaded = f.loaded || !page.More
	// REST has had time to show what precedes the streamed bar that waits: give the hole up.
	if waiting := v.next.OpenTime; !page.More && len(page.Bars) == 0 && v.now > waiting+f.interval+2*f.clock.span(overdue) {
		f.complete = max(f.complete, waiting)
	}
}

// missedByStream says that REST has trades in a bar of which the stream has been silent. The caller holds the feed's lock.
func (f *follower) missedByStream(bar exchange.Bar, v watchState) bool {
	w, closed := f.watch, bar.OpenTime+f.interval
	if bar.Volume == 0 || v.now < closed+f.clock.span(closingGrace) {
		return false
	}
	if w.since < bar.OpenTime && w.newestOpen < bar.OpenTime {
		return true
	}
	sawAll := w.forming.OpenTime == bar.OpenTime && w.forming.Volume == bar.Volume
	return f.feed.venue.FlagsClosedBars && !f.feed.assembles && !sawAll && max(w.since, w.lastMessage) < closed
}

// withIdleBars adds a flat bar for each that REST has omitted though the market was seen to be
// open throughout. The caller holds the feed's lock.
func (f *follower) withIdleBars(page Page) Page {
	w, last, rows := f.watch, f.last, page.Bars
	var bars []exchange.Bar
	for {
		open := f.closeOf(last.OpenTime)
		closes := open + f.interval
		omitted := page.Next >= closes || page.forming.OpenTime == 0 && page.final >= closes && w.newestOpen < open
		watched := w.steadySince != 0 && w.steadySince <= open && w.quote.Time >= closes
		switch {
		case last.OpenTime != 0 && omitted && watched && (len(rows) == 0 || rows[0].OpenTime >= closes):
			last = exchange.Bar{OpenTime: open, Open: last.Close, High: last.Close, Low: last.Close, Close: last.Close, Missing: last.Missing}
			page.Next = max(page.Next, open+1)
		case len(rows) > 0:
			last, rows = rows[0], rows[1:]
		default:
			page.Bars = bars
			return page
		}
		bars = append(bars, last)
	}
}
