package feed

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

// follower delivers one symbol's bars and settlements, once each and in order, and reports its
// state. Its REST calls run beside it, one at a time, so that they never delay a streamed bar.
// The package's comment lists the states and what always holds.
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
	last    exchange.Bar   // the last one delivered
	fetched []exchange.Bar // from REST, with no holes that could be filled
	loaded  bool           // history has been fetched up to the present
	funding fundingLog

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

	next     exchange.Bar  // the oldest bar that waits; zero if none does
	nextMark float64       // the mark price at its close
	ready    bool          // no bar is missing before next
	newest   exchange.Time // the open time of the newest bar known to have closed
}

// follow starts a follower. stop returns once it has ended.
func (f *Feed) follow(parent context.Context, w *watch, events chan<- exchange.Event, fail func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(parent)
	follower := &follower{
		feed: f, watch: w, clock: f.clock, interval: f.interval.Span(1), events: events, started: time.Now(),
		cursor: w.from, due: ceil(f.interval, w.from), funding: newFundingLog(f.venue.Kind, w.from),
		restCalls: restCalls{results: make(chan restResult, 1)},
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
	timer := time.NewTimer(time.Hour)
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
		listing: w.listing, symbols: len(feed.watches), newest: feed.interval.Floor(w.newestOpen) - f.interval,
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
	v.nextMark = w.markAt(f.closeOf(v.next.OpenTime), f.clock)
	f.funding.hear(w.estimate)
	w.rewound = f.rewound(v)
	idle := f.last.OpenTime != 0 && f.last.Has(exchange.FieldVolume) && f.last.Volume == 0
	w.suspect = idle || f.state == exchange.StateStale || f.state == exchange.StateHalted
	return v
}

// closeOf is on the grid, since a bar that opened off it may be short.
func (f *follower) closeOf(open exchange.Time) exchange.Time {
	return f.feed.interval.Floor(open) + f.interval
}

// rewound is true when the exchange is behind the bars asked for, as a restarted simulator is.
func (f *follower) rewound(v watchState) bool {
	return f.due > v.now+f.interval+f.clock.span(lookEvery)
}

func (f *follower) nextEvent(v watchState) exchange.Event {
	symbol, nextClose := f.watch.symbol, f.closeOf(f.due)
	if v.ready {
		nextClose = f.closeOf(v.next.OpenTime)
	}
	switch state, detail := f.nextState(v); {
	case state != f.state:
		return exchange.Status{Symbol: symbol, State: state, Detail: detail}
	case f.funding.pendingBefore(nextClose):
		return exchange.Funded{Symbol: symbol, Funding: f.funding.pending[0]}
	case v.ready && f.funding.knownBefore(nextClose):
		return exchange.Closed{Symbol: symbol, Bar: v.next, Backfilled: f.late(v), Mark: v.nextMark}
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
	case loading && !v.listing.unlisted && (v.ready || !f.loaded || f.funding.pendingBefore(f.closeOf(f.due))):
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
	switch missed := v.now > f.due+f.interval+f.clock.span(overdue); {
	case v.outage != nil:
		return v.outage.Error()
	case f.rewound(v):
		return fmt.Sprintf("the exchange's clock has gone back: waiting for the bar of %v", f.due)
	case missed && !v.ready:
		return fmt.Sprintf("the bar of %v has not come", f.due)
	case missed && !f.funding.knownBefore(f.closeOf(v.next.OpenTime)):
		return "waiting for the exchange's funding"
	case missed:
		return "catching up"
	case !v.fresh:
		return "no fresh quote"
	}
	return ""
}

func (f *follower) sent(event exchange.Event) {
	switch event := event.(type) {
	case exchange.Status:
		f.state = event.State
	case exchange.Funded:
		f.funding.pending = f.funding.pending[1:]
	case exchange.Closed:
		bar := event.Bar
		f.last, f.cursor, f.due, f.retry = bar, bar.OpenTime+1, f.closeOf(bar.OpenTime), backoff{}
		if f.feed.interval.Floor(bar.OpenTime) != bar.OpenTime {
			f.feed.notice("grid", fmt.Sprintf("the %s bar of %v is off the %v grid", event.Symbol, bar.OpenTime, f.feed.interval))
		}
		f.feed.mu.Lock()
		defer f.feed.mu.Unlock()
		f.watch.remember(bar)
	}
}
