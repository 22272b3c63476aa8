package session

import (
	"cmp"
	"slices"
	"time"

	"gptui/exchange"
)

// How long a close is held for a symbol whose bar has not come, on the wall clock.
const (
	longestLiveWait  = 2 * time.Second
	shortestLiveWait = 100 * time.Millisecond
	catchUpWait      = 20 * time.Second // a page of history may take this long
	// awaitFor is how long a missing bar keeps the books that hold its symbol from being valued.
	// After that they count it at its last price, so that one dead symbol cannot disarm a loss limit.
	awaitFor = 5 * time.Minute
	// tooLateAfter is how long a live bar may be held behind missed ones and still be acted on.
	tooLateAfter = 5 * time.Second
)

// barrier gathers each symbol's bars, which come in order but at their own pace, into closes in order of time.
type barrier struct {
	liveWait time.Duration
	lanes    map[string]*lane

	// The close that is being held, and since when.
	heldOpen   exchange.Time
	heldSince  time.Time
	releasedAt time.Time // the last one
}

// lane is one symbol's part of a barrier.
type lane struct {
	waiting []arrival
	// Since its last bar: when a close first went without it, and the longest wait that it has used up.
	leftBehind time.Time
	waited     time.Duration
}

type arrival struct {
	exchange.Closed
	at time.Time
}

// peer is a symbol whose bar a close should have.
type peer struct {
	symbol  string
	lastBar exchange.Time
	live    bool // its feed is
}

func newBarrier(interval exchange.Interval, speed float64) *barrier {
	quarterBar := time.Duration(float64(interval.Duration()) / 4 / max(speed, 1))
	return &barrier{liveWait: min(max(quarterBar, shortestLiveWait), longestLiveWait), lanes: map[string]*lane{}}
}

func (b *barrier) lane(symbol string) *lane {
	if b.lanes[symbol] == nil {
		b.lanes[symbol] = &lane{}
	}
	return b.lanes[symbol]
}

func (b *barrier) add(bar exchange.Closed, now time.Time) {
	l := b.lane(bar.Symbol)
	if n := len(l.waiting); n == 0 || bar.Bar.OpenTime > l.waiting[n-1].Bar.OpenTime {
		*l = lane{waiting: append(l.waiting, arrival{bar, now})}
	}
}

func (b *barrier) forget(symbol string) { delete(b.lanes, symbol) }

// holds reports whether any of a symbol's bars is waiting.
func (b *barrier) holds(symbol string) bool { return len(b.lane(symbol).waiting) > 0 }

// newest is the last of a symbol's bars that is waiting.
func (b *barrier) newest(symbol string) (bar exchange.Bar, found bool) {
	l := b.lanes[symbol]
	if l == nil || len(l.waiting) == 0 {
		return bar, false
	}
	return l.waiting[len(l.waiting)-1].Bar, true
}

// holdsMissed reports whether a symbol's books are behind by more than the close of a moment ago.
func (b *barrier) holdsMissed(symbol string) bool {
	waiting := b.lane(symbol).waiting
	return len(waiting) > 1 || len(waiting) == 1 && waiting[0].Backfilled
}

// release returns the earliest close, if it is complete or has waited long enough, and the peers whose
// bars are still awaited. Otherwise it says how long to wait, which is zero if nothing is held.
func (b *barrier) release(peers []peer, now time.Time) (bars []exchange.Closed, awaited []string, wait time.Duration) {
	open, missed, found := b.earliest()
	if !found {
		return nil, nil, 0
	}
	if open != b.heldOpen {
		b.heldOpen, b.heldSince = open, now
		if missed && now.Sub(b.releasedAt) > catchUpWait { // all were cut off, so none has yet fallen behind
			for _, l := range b.lanes {
				l.leftBehind, l.waited = time.Time{}, 0
			}
		}
	}
	patience := b.liveWait
	if missed {
		patience = catchUpWait
	}
	absent := slices.DeleteFunc(peers, func(p peer) bool { return p.lastBar >= open || b.holds(p.symbol) })
	worthWaitingFor := func(p peer) bool { return (missed || p.live) && b.lane(p.symbol).waited < patience }
	if wait = b.heldSince.Add(patience).Sub(now); wait > 0 && slices.ContainsFunc(absent, worthWaitingFor) {
		return nil, nil, wait
	}
	for _, p := range absent {
		l := b.lane(p.symbol)
		if l.leftBehind.IsZero() {
			l.leftBehind = now
		}
		if l.waited = max(l.waited, patience); now.Sub(l.leftBehind) < awaitFor {
			awaited = append(awaited, p.symbol)
		}
	}
	b.heldOpen, b.releasedAt = 0, now
	return b.take(open, now), awaited, 0
}

// earliest finds the first open time that is waiting, and whether any bar of it was missed.
func (b *barrier) earliest() (open exchange.Time, missed, found bool) {
	for _, l := range b.lanes {
		if len(l.waiting) == 0 {
			continue
		}
		switch next := l.waiting[0]; {
		case !found || next.Bar.OpenTime < open:
			open, missed, found = next.Bar.OpenTime, next.Backfilled, true
		case next.Bar.OpenTime == open:
			missed = missed || next.Backfilled
		}
	}
	return open, missed, found
}

func (b *barrier) take(open exchange.Time, now time.Time) (bars []exchange.Closed) {
	for _, l := range b.lanes {
		if len(l.waiting) == 0 || l.waiting[0].Bar.OpenTime != open {
			continue
		}
		bar := l.waiting[0]
		l.waiting = l.waiting[1:]
		bar.Backfilled = bar.Backfilled || len(l.waiting) > 0 || now.Sub(bar.at) > tooLateAfter
		bars = append(bars, bar.Closed)
	}
	slices.SortFunc(bars, func(a, b exchange.Closed) int { return cmp.Compare(a.Symbol, b.Symbol) })
	return bars
}
