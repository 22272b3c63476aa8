package binance

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"gptui/exchange"
)

var (
	// prompt is how long after its close a bar may be acted on, if bars are at least that long.
	prompt = deadline{15 * time.Second, 500 * time.Millisecond}
	// overdue is how long after its close a missing bar makes a symbol stale.
	overdue   = deadline{15 * time.Second, 3 * time.Second}
	lookEvery = deadline{time.Second, 100 * time.Millisecond}
)

// follower delivers one symbol's bars, once each and in order, and reports its state.
// Its REST calls run beside it, one at a time, so that they never delay a streamed bar.
//
// Its states, and what moves it between them:
//
//	loading  until history has been delivered up to the present; it never comes back here
//	live     the stream is up, the quote is fresh and no bar is overdue
//	stale    any of those three has failed, or the exchange's clock has gone back
//	halted   the exchange says that the symbol does not trade; this overrides live and stale
//
// At all times:
//
//   - Every bar that opens before cursor has been delivered or given up, and cursor only rises.
//   - A bar is delivered only when no bar can be missing before it: it is the one that is due, or
//     REST has shown that there is none before it.
//   - A bar is marked Backfilled unless it is the newest, came promptly, and the state is not loading.
//   - A change of state is sent before any bar that depends on it, and live only after every missed bar.
type follower struct {
	feed     *Feed
	watch    *watch
	clock    *clock
	interval exchange.Time // the length of a bar
	events   chan<- exchange.Event
	started  time.Time

	state   exchange.State
	cursor  exchange.Time  // bars that open before it have been delivered
	due     exchange.Time  // when the next bar is expected to open
	fetched []exchange.Bar // from REST, with no holes that could be filled
	loaded  bool           // history has been fetched up to the present
	idle    bool           // nothing traded in the last bar

	restCalls
}

// watchState is a watch at one moment.
type watchState struct {
	connState
	now     exchange.Time
	fresh   bool
	outage  error
	listing checkedListing
	symbols int // how many are watched

	next   exchange.Bar  // the oldest bar that waits; zero if none does
	ready  bool          // no bar is missing before next
	newest exchange.Time // the open time of the newest bar known to have closed
}

// follow starts a follower. stop returns once it has ended.
func (f *Feed) follow(parent context.Context, w *watch, events chan<- exchange.Event, fail func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(parent)
	interval := f.client.interval
	follower := &follower{
		feed: f, watch: w, clock: f.client.clock, interval: interval.Span(1), events: events, started: time.Now(),
		cursor: w.from, due: interval.Floor(w.from + interval.Span(1) - 1), restCalls: newRESTCalls(),
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := follower.run(ctx, &running); err != nil {
			fail(err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// run offers the consumer one event at a time. While the consumer is busy the event is
// worked out anew on every change, so what it takes is true when it takes it.
func (f *follower) run(ctx context.Context, running *sync.WaitGroup) error {
	timer := time.NewTimer(0)
	for {
		v := f.snapshot()
		if restCall := f.nextRESTCall(v); restCall != nil {
			running.Go(func() { f.results <- restCall(ctx) })
		}
		event, events := f.nextEvent(v), f.events
		if event == nil {
			events = nil
		}
		timer.Reset(f.clock.wait(lookEvery))
		select {
		case events <- event:
			f.sent(event)
		case restResult := <-f.results:
			f.busy = false
			if err := f.feed.noticeUnlessFatal(ctx, restResult()); err != nil {
				return err
			}
		case <-f.watch.wake:
		case <-timer.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *follower) snapshot() watchState {
	feed, w := f.feed, f.watch
	feed.mu.Lock()
	defer feed.mu.Unlock()
	w.queue, f.fetched = barsFrom(w.queue, f.cursor), barsFrom(f.fetched, f.cursor)
	v := watchState{
		connState: w.connState, now: f.clock.now(), fresh: w.fresh(f.clock), outage: feed.outage,
		listing: feed.listings[w.symbol], symbols: len(feed.watches), newest: w.newestOpen - f.interval,
	}
	if n := len(w.queue); n > 0 {
		v.next, v.newest = w.queue[0], max(v.newest, w.queue[n-1].OpenTime)
		v.ready = v.next.OpenTime <= max(f.due, f.complete)
	}
	if n := len(f.fetched); n > 0 {
		v.next, v.ready, v.newest = f.fetched[0], true, max(v.newest, f.fetched[n-1].OpenTime)
	} else {
		f.due = max(f.due, min(f.complete, cmp.Or(v.next.OpenTime, f.complete)))
	}
	w.noFills = v.listing.Halted != "" || f.rewound(v)
	if w.quoteMismatch && v.now-w.quote.Time > f.clock.span(quoteLife) {
		feed.dropConnection(fmt.Errorf("the stream has stopped sending quotes for %s", w.symbol))
	}
	return v
}

// rewound is true when the exchange is behind the bars asked for, as a restarted simulator is.
func (f *follower) rewound(v watchState) bool {
	return f.due > v.now+f.interval+f.clock.span(lookEvery)
}

func (f *follower) nextEvent(v watchState) exchange.Event {
	if state, detail := f.nextState(v); state != f.state {
		return exchange.Status{Symbol: f.watch.symbol, State: state, Detail: detail}
	}
	if v.ready {
		return exchange.Closed{Symbol: f.watch.symbol, Bar: v.next, Backfilled: f.late(v)}
	}
	return nil
}

// late says whether it is too late to act on v.next.
func (f *follower) late(v watchState) bool {
	window := f.clock.span(deadline{min(prompt.exchange, f.interval.Sub(0)), prompt.wall})
	return f.state == exchange.StateLoading || v.newest > v.next.OpenTime || v.now > v.next.OpenTime+f.interval+window
}

func (f *follower) nextState(v watchState) (exchange.State, string) {
	loading := f.state == exchange.StateLoading
	switch {
	case f.state == "":
		return exchange.StateLoading, ""
	case loading && (v.ready || !f.loaded && !f.unlisted):
		return f.state, ""
	case v.listing.Halted != "":
		return exchange.StateHalted, v.listing.Halted
	}
	if staleReason := f.staleReason(v); staleReason != "" {
		if loading && time.Since(f.started) < f.clock.wait(overdue) {
			return f.state, "" // give the stream time to start
		}
		return exchange.StateStale, staleReason
	}
	if behind := v.ready && f.late(v) || !v.ready && v.newest >= f.due; behind {
		return f.state, ""
	}
	return exchange.StateLive, ""
}

// staleReason says why the symbol cannot be live, if there is a reason.
func (f *follower) staleReason(v watchState) string {
	switch {
	case v.outage != nil:
		return v.outage.Error()
	case f.rewound(v):
		return fmt.Sprintf("the exchange's clock has gone back: waiting for the bar of %v", f.due)
	case v.now > f.due+f.interval+f.clock.span(overdue):
		if v.ready {
			return "catching up"
		}
		return fmt.Sprintf("the bar of %v has not come", f.due)
	case !v.fresh:
		return "no fresh quote"
	}
	return ""
}

func (f *follower) sent(event exchange.Event) {
	switch event := event.(type) {
	case exchange.Status:
		f.state = event.State
	case exchange.Closed:
		bar := event.Bar
		// A bar that opened off the grid may be short, so the next is due on the grid.
		f.cursor, f.due = bar.OpenTime+1, f.feed.client.interval.Floor(bar.OpenTime)+f.interval
		f.retry.wait = 0
		f.idle = bar.Has(exchange.FieldVolume) && bar.Volume == 0
		if f.feed.client.interval.Floor(bar.OpenTime) != bar.OpenTime {
			f.feed.notice("grid", fmt.Sprintf("the %s bar of %v is off the %v grid", event.Symbol, bar.OpenTime, f.feed.client.interval))
		}
	}
}
