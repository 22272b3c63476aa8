package feed

import (
	"context"
	"fmt"
	"time"

	"gptui/exchange"
)

const (
	// MaxClockOffset is how wrong this machine's clock may be without a warning.
	MaxClockOffset = time.Second

	clockSyncEvery = 10 * time.Minute
	// longestDoubt is how long the exchange must insist on a leap that no bar bears out.
	longestDoubt = 30 * time.Minute
	// maxWitnesses is how many markets are asked for a bar that bears a leap out.
	maxWitnesses = 3
)

// maxSkew is how far a stated time may lie from the clock before one of them is distrusted.
var maxSkew = deadline{10 * time.Second, 3 * time.Second}

// readTime asks the exchange for the time, and corrects the clock by it.
func (c *Client) readTime(ctx context.Context) error {
	asked := time.Now()
	stated, err := c.wire.Time(ctx)
	if err != nil {
		return c.explain(err)
	}
	middle := asked.Add(time.Since(asked) / 2)
	if leap := stated - c.Now(); leap > c.clock.span(maxSkew) {
		if err := c.confirmLeap(ctx, stated, leap.Sub(0)); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.doubt = nil
	c.clock.set(stated, asked, c.market.Speed)
	if !c.market.Simulated {
		c.offset = stated.UTC().Sub(middle)
	}
	return nil
}

// refreshTime is readTime unless the exchange has stated the time within maxAge. Callers take turns,
// so that the symbols whose bars close together share one call.
func (c *Client) refreshTime(ctx context.Context, maxAge time.Duration) error {
	select {
	case c.timeTurn <- struct{}{}:
		defer func() { <-c.timeTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if _, age := c.clock.lastStated(); age <= maxAge {
		return nil
	}
	return c.readTime(context.WithValue(ctx, bulkKey{}, nil)) // others may be waiting for the turn
}

// confirmLeap looks for a bar that has opened near the time stated. A false leap would close bars
// that are still forming, and leave everything that counts time stranded in the future.
func (c *Client) confirmLeap(ctx context.Context, stated exchange.Time, leap time.Duration) error {
	witnesses := c.catalog.trading(maxWitnesses)
	if len(witnesses) == 0 {
		if market, err := c.Market(ctx, c.venue.DefaultSymbol()); err == nil {
			witnesses = append(witnesses, market)
		}
	}
	from := exchange.Minute.Floor(stated.Add(-finalAfter))
	for _, market := range witnesses {
		rows, err := c.wire.Rows(ctx, market, exchange.Minute, from, from+exchange.Minute.Span(2))
		if err != nil {
			return c.explain(err)
		}
		if len(barsFrom(rows.Bars, from)) > 0 {
			return nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.doubt == nil {
		c.doubtedSince = time.Now()
	}
	if time.Since(c.doubtedSince) >= longestDoubt {
		return nil
	}
	c.doubt = unreachable(c.url.Host, fmt.Errorf("its clock has leapt %v ahead, and its bars have not", leap.Round(time.Second)))
	return c.doubt
}

// currentDoubt says why the last time that the exchange stated was not believed, if it was not.
func (c *Client) currentDoubt() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.doubt
}

func (f *Feed) keepClock(ctx context.Context) error {
	for sleep(ctx, clockSyncEvery) {
		if err := f.syncClock(ctx); err != nil {
			return err
		}
	}
	return nil
}

// syncClock returns only fatal errors: without an answer the clock runs on.
func (f *Feed) syncClock(ctx context.Context) error {
	before := f.ClockOffset()
	if err := f.readTime(ctx); err != nil {
		return f.noticeUnlessFatal(ctx, err)
	}
	f.mu.Lock()
	_, warned := f.noticed["clock"]
	f.mu.Unlock()
	if offset := f.ClockOffset(); offset.Abs() > MaxClockOffset && (!warned || (offset-before).Abs() > MaxClockOffset) {
		f.notice("clock", fmt.Sprintf("this machine's clock is %v off the exchange's, which is the one in use", offset.Abs().Round(time.Second/10)))
	}
	return nil
}
