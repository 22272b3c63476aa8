package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
)

const (
	// maxNotices may wait for the consumer; later ones are dropped.
	maxNotices = 16
	// noticeRest is the least time between two notices on one topic.
	noticeRest = time.Minute
)

// noticeUnlessFatal returns an error if it is fatal, and otherwise makes a notice of it.
func (f *Feed) noticeUnlessFatal(ctx context.Context, err error) error {
	if isFatal(err) {
		return err
	}
	f.report(ctx, err)
	return nil
}

func (f *Feed) report(ctx context.Context, err error) {
	hold, held := errors.AsType[*HoldError](err)
	switch {
	case err == nil || ctx.Err() != nil || isFatal(err):
	case held:
		f.noticeUntil(hold.Reason, hold.Error(), hold.Until)
	default:
		f.notice("network", err.Error())
	}
}

func (f *Feed) notice(topic, detail string) { f.noticeUntil(topic, detail, time.Now().Add(noticeRest)) }

// noticeUntil tells the consumer something, and nothing more on that topic before rest.
func (f *Feed) noticeUntil(topic, detail string, rest time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.noticeLocked(topic, detail, rest)
}

func (f *Feed) noticeLocked(topic, detail string, rest time.Time) {
	if !time.Now().Before(f.noticed[topic]) {
		f.noticed[topic] = rest
		trySend(f.notices, exchange.Status{Detail: detail})
	}
}

// checkRevision reports a closed bar that differs from the one that came first. The caller holds f.mu.
func (f *Feed) checkRevision(w *watch, bar exchange.Bar) {
	first := w.delivered
	if len(barsFrom(first, bar.OpenTime)) == 0 {
		first = w.queue
	}
	at, found := searchBars(first, bar.OpenTime)
	if !found || first[at] == bar || w.revised == bar {
		return
	}
	spell := func(b exchange.Bar) string {
		return fmt.Sprintf("open %v, high %v, low %v, close %v, volume %v", b.Open, b.High, b.Low, b.Close, b.Volume)
	}
	detail := fmt.Sprintf("the exchange has revised the %s bar of %v to %s; the session keeps it as it first came: %s", w.symbol, bar.OpenTime, spell(bar), spell(first[at]))
	f.noticeLocked("revision of "+w.symbol, detail, time.Now().Add(noticeRest))
	w.revised = bar
}

// relayVenueNotice passes on a change in what a simulator announces, such as its end.
func (f *Feed) relayVenueNotice() {
	notice := f.currentMarket().Notice
	f.mu.Lock()
	defer f.mu.Unlock()
	if notice != f.venueNotice {
		f.venueNotice = notice
		trySend(f.notices, exchange.Status{Detail: notice})
	}
}

func (f *Feed) forwardNotices(ctx context.Context, events chan<- exchange.Event) {
	for ctx.Err() == nil {
		select {
		case notice := <-f.notices:
			send(ctx, events, notice)
		case <-ctx.Done():
		}
	}
}

func send(ctx context.Context, events chan<- exchange.Event, event exchange.Event) {
	select {
	case events <- event:
	case <-ctx.Done():
	}
}

// trySend sends value unless queue is full.
func trySend[T any](queue chan<- T, value T) {
	select {
	case queue <- value:
	default:
	}
}
