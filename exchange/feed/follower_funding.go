package feed

import (
	"context"
	"fmt"
	"time"

	"gptui/exchange"
)

// Funding settles on whole hours. These count from the hour, in exchange time.
const (
	// fundingDelay is when a settlement that the stream announced is first asked for.
	fundingDelay = 2 * time.Second
	// fundingPublished is when an hour with none announced and none in the history is taken to have none.
	fundingPublished = 30 * time.Second
	// fundingPatience is when bars stop waiting for one that was announced. If it comes later, it is still delivered.
	fundingPatience = 5 * time.Minute
)

// fundingLog is what a follower knows of its symbol's settlements.
type fundingLog struct {
	pending  []exchange.Funding // fetched and not yet delivered
	cursor   exchange.Time      // those before it have been fetched
	through  exchange.Time      // the last hour up to which all are known; Forever for spot
	expected exchange.Time      // the next that the stream has announced, if it is after through
	retry    backoff
	retryAt  time.Time
}

func newFundingLog(kind exchange.Kind, from exchange.Time) fundingLog {
	if kind == exchange.Spot {
		return fundingLog{through: Forever}
	}
	return fundingLog{cursor: from, through: exchange.Hour.Floor(from - 1)}
}

// hear takes in the stream's estimate, which rules out a settlement between when it came and the time that it names.
func (l *fundingLog) hear(estimate fundingEstimate) {
	if estimate.time > estimate.heard && l.through >= exchange.Hour.Floor(estimate.heard) {
		l.through, l.expected = max(l.through, exchange.Hour.Floor(estimate.time-1)), estimate.time
	}
}

// knownBefore reports whether every settlement before t has been fetched.
func (l *fundingLog) knownBefore(t exchange.Time) bool { return l.through >= exchange.Hour.Floor(t-1) }

// pendingBefore reports whether a settlement before t waits to be delivered.
func (l *fundingLog) pendingBefore(t exchange.Time) bool {
	return len(l.pending) > 0 && l.pending[0].Time < t
}

func (f *follower) needsFunding(v watchState) bool {
	l := &f.funding
	hour, delay := l.through+exchange.Hour.Span(1), fundingPublished
	if hour == l.expected {
		delay = fundingDelay
	}
	return v.now >= hour.Add(delay) && !time.Now().Before(l.retryAt)
}

func (f *follower) fetchFunding() restCall {
	from, loading := f.funding.cursor, !f.loaded
	return func(ctx context.Context) restResult {
		if loading {
			ctx = asBulk(ctx)
		}
		err := f.feed.refreshTime(ctx, statementLife)
		stated, _ := f.clock.lastStated()
		var settled []exchange.Funding
		var more bool
		if err == nil {
			settled, more, err = f.feed.Funding(ctx, f.watch.symbol, from)
		}
		return func() error {
			l := &f.funding
			before := l.through
			if err == nil {
				f.takeFunding(settled, more, stated)
			}
			switch {
			case l.through > before:
				l.retry = backoff{}
			case err == nil: // not yet published, which is a matter of the exchange's time
				l.retryAt = time.Now().Add(f.clock.wait(deadline{l.retry.after(nil), lookEvery.wall / 2}))
			default:
				l.retryAt = time.Now().Add(l.retry.after(err))
			}
			return err
		}
	}
}

// takeFunding files settlements that were asked for once the exchange had stated a time.
func (f *follower) takeFunding(settled []exchange.Funding, more bool, stated exchange.Time) {
	l := &f.funding
	if n := len(settled); n > 0 {
		l.pending, l.cursor = append(l.pending, settled...), settled[n-1].Time+1
		l.through = max(l.through, exchange.Hour.Floor(settled[n-1].Time))
	}
	awaited := l.expected > l.through && l.expected <= stated
	if more || awaited && stated < l.expected.Add(fundingPatience) {
		return
	}
	if awaited {
		f.feed.notice("funding", fmt.Sprintf("the exchange has not published the %s funding of %v", f.watch.symbol, l.expected))
	}
	l.through = max(l.through, exchange.Hour.Floor(stated.Add(-fundingPublished)))
}
