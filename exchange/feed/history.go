package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gptui/exchange"
)

const (
	// finalAfter is how long after its close the newest row may still change.
	finalAfter = 10 * time.Second
	// statementLife is how long the exchange's last word on the time shows that the clock is right.
	statementLife = 2 * time.Second

	// Forever is later than any bar, with room left for arithmetic.
	Forever = exchange.Time(math.MaxInt64 / 2)
)

// Page is a run of closed bars, oldest first, with none that the exchange has left out.
type Page struct {
	Bars []exchange.Bar
	// Next is where to ask from next: no other bar opens before it.
	Next exchange.Time
	// More says that the present has not been reached.
	More bool
	// Rejected counts rows left out because no market could have produced them.
	Rejected int

	forming exchange.Bar  // the row that follows Bars; zero if there is none
	final   exchange.Time // REST had shown every trade before this
}

// Bars fetches the oldest closed bars that open at or after from.
func (c *Client) Bars(ctx context.Context, symbol string, from exchange.Time) (Page, error) {
	source, _ := c.venue.Source(c.interval)
	if source == c.interval {
		return c.page(ctx, symbol, source, max(from, 0), Forever)
	}
	from = ceil(c.interval, max(from, 0))
	page, err := c.page(ctx, symbol, source, from, Forever)
	if err != nil {
		return page, err
	}
	return page.lengthened(source, c.interval, from), nil
}

// Between implements exchange.Feed.
func (c *Client) Between(ctx context.Context, symbol string, interval exchange.Interval, from, to exchange.Time) ([]exchange.Bar, error) {
	source, err := c.venue.Source(interval)
	if err != nil {
		return nil, err
	}
	from, to = ceil(interval, max(from, 0)), interval.Floor(min(to, c.Now()))
	whole := Page{Next: from, More: true}
	for whole.More && whole.Next < to {
		page, err := c.page(ctx, symbol, source, whole.Next, to+source.Span(1)) // the next row shows that the last has closed
		if err != nil {
			return nil, err
		}
		page.Bars = append(whole.Bars, page.Bars...)
		whole = page
	}
	if source != interval {
		whole = whole.lengthened(source, interval, from)
	}
	return barsBefore(whole.Bars, to), nil
}

// page reads bars of an interval that the venue has.
func (c *Client) page(ctx context.Context, symbol string, interval exchange.Interval, from, to exchange.Time) (page Page, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s %v bars: %w", symbol, interval, err)
		}
	}()
	market, err := c.knownMarket(ctx, symbol)
	if err != nil {
		return page, err
	}
	// Where the newest bar often has no successor, the time is what closes it, and costs less than a second reading.
	_, age := c.clock.lastStated()
	timed := c.venue.OmitsIdleBars && age > statementLife/4 && c.Now()-from < interval.Span(2*rememberedBars)
	if timed {
		if err := c.refreshTime(ctx, statementLife/4); err != nil {
			return page, err
		}
	}
	page, ended, err := c.readRows(ctx, market, interval, from, to)
	if err == nil && page.More && len(page.Bars) == 0 {
		page.Next, err = c.skipEmptyDays(ctx, market, interval, page.Next, to)
	}
	if err != nil || ended || timed {
		return page, err
	}
	// Only the exchange's word on the time shows how old these bars are, and whether the newest has closed.
	if _, age := c.clock.lastStated(); age <= statementLife && page.forming.OpenTime == interval.Floor(c.Now()) {
		return page, nil
	}
	if err := c.readTime(ctx); err != nil {
		return page, err
	}
	// If it has closed, it is read again, as it may have changed since.
	if final := interval.Floor(c.finalTime()); final <= max(interval.Floor(page.final), page.Next) {
		return page, nil
	}
	rest, _, err := c.readRows(ctx, market, interval, page.Next, to)
	rest.Bars, rest.Rejected = append(page.Bars, rest.Bars...), page.Rejected+rest.Rejected
	return rest, err
}

// finalTime is the time before which REST has certainly shown every trade.
func (c *Client) finalTime() exchange.Time {
	stated, _ := c.clock.lastStated()
	return stated.Add(-finalAfter)
}

// readRows makes one call and keeps the rows that have closed. ended says that the page ends in
// the past, so that the time could not change it.
func (c *Client) readRows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (page Page, ended bool, err error) {
	page = Page{Next: from, final: c.finalTime()}
	if from > c.Now()+interval.Span(1)+c.clock.span(maxSkew) {
		return page, false, nil // some venues refuse to be asked about the future
	}
	rows, err := c.wire.Rows(ctx, market, interval, from, to)
	if err != nil {
		return page, false, c.explain(err)
	}
	for i := 1; i < len(rows.Bars); i++ {
		if rows.Bars[i].OpenTime <= rows.Bars[i-1].OpenTime {
			return page, false, c.explain(errors.New("rows out of order"))
		}
	}
	bars := barsBefore(barsFrom(rows.Bars, from), rows.End)
	for i, bar := range bars {
		closed := i+1 < len(bars) || rows.LastClosed || bar.OpenTime+interval.Span(1) <= page.final
		switch {
		case !closed:
			page.Next, page.forming = bar.OpenTime, bar
		case bar.Validate() != nil:
			page.Next = bar.OpenTime + 1
			page.Rejected++
		default:
			page.Next, page.Bars = bar.OpenTime+1, append(page.Bars, bar)
		}
	}
	cut, windowPassed := rows.Cut && page.Next > from, !rows.Cut && ceil(interval, rows.End) <= page.final
	if windowPassed && page.forming.OpenTime == 0 {
		page.Next = max(page.Next, rows.End)
	}
	page.More = cut || rows.End < to && rows.End <= c.Now() && page.Next > from
	return page, cut || windowPassed, nil
}

// skipEmptyDays finds the first day at or after from that has a bar, so that a venue which is
// paged by windows is not asked for every empty one before a market was listed. It looks once.
func (c *Client) skipEmptyDays(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (exchange.Time, error) {
	c.mu.Lock()
	firstDay, looked := c.firstDays[market.NativeID]
	c.mu.Unlock()
	day, end := exchange.Day.Floor(from), exchange.Day.Floor(min(to, c.Now()))
	if interval >= exchange.Day || looked && from >= firstDay {
		return from, nil
	}
	for day < end {
		rows, err := c.wire.Rows(ctx, market, exchange.Day, day, end)
		if err != nil {
			return from, c.explain(err)
		}
		if len(rows.Bars) > 0 {
			day = rows.Bars[0].OpenTime
			break
		}
		day = rows.End
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.firstDays[market.NativeID] = day
	return max(from, day), nil
}

// lengthened builds a page of longer bars from one of their parts, which was asked for from from.
func (p Page) lengthened(source, interval exchange.Interval, from exchange.Time) Page {
	parts, known := p.Bars, ceil(source, p.Next) // every part that opens before known is here
	if !p.More && p.forming.OpenTime == 0 {
		known = max(known, p.final)
	}
	known = interval.Floor(known)
	if p.forming.OpenTime != 0 {
		parts = append(parts, p.forming)
	}
	bars := exchange.Aggregate(parts, source, interval)
	p.Bars, p.forming, p.Next = barsBefore(bars, known), exchange.Bar{}, max(from, interval.Floor(p.Next))
	if n := len(p.Bars); n > 0 {
		p.Next = max(p.Next, p.Bars[n-1].OpenTime+1)
	}
	if len(bars) > len(p.Bars) {
		p.forming = bars[len(p.Bars)]
	}
	if len(p.Bars) > 0 && from < bars[0].OpenTime && bars[0].OpenTime < parts[0].OpenTime {
		p.Bars = p.Bars[1:] // the venue's history begins within it
	}
	return p
}

// ceil is the first open time at or after t.
func ceil(interval exchange.Interval, t exchange.Time) exchange.Time {
	return interval.Floor(t + interval.Span(1) - 1)
}

// Window is the end of a request for at most n bars that open from from to before to.
func Window(interval exchange.Interval, from, to exchange.Time, n int) (end exchange.Time) {
	return min(to, interval.Floor(from)+interval.Span(n))
}

func searchBars(bars []exchange.Bar, open exchange.Time) (at int, found bool) {
	return slices.BinarySearchFunc(bars, open, func(b exchange.Bar, t exchange.Time) int { return cmp.Compare(b.OpenTime, t) })
}

// barsFrom drops the bars that open before from.
func barsFrom(bars []exchange.Bar, from exchange.Time) []exchange.Bar {
	at, _ := searchBars(bars, from)
	return bars[at:]
}

// barsBefore drops the bars that open at or after to.
func barsBefore(bars []exchange.Bar, to exchange.Time) []exchange.Bar {
	at, _ := searchBars(bars, to)
	return bars[:at:at]
}
