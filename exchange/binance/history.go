package binance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gptui/exchange"
)

const (
	pageRows = 1000
	// finalAfter is how long after its close the newest row may still change.
	finalAfter = 10 * time.Second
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
}

// Bars fetches the oldest closed bars that open at or after from.
func (c *Client) Bars(ctx context.Context, symbol string, from exchange.Time) (Page, error) {
	page, newest, err := c.rows(ctx, symbol, max(from, 0))
	if err != nil || page.More || newest == nil {
		return page, err
	}
	// Only the exchange's word on the time shows how old these bars are, and whether the
	// newest has closed. If it has, it is read again, as it may have changed since.
	stated, err := c.serverTime(ctx)
	if err != nil || !c.isFinal(*newest, stated) {
		return page, err
	}
	rest, newest, err := c.rows(ctx, symbol, page.Next)
	if err != nil {
		return page, err
	}
	rest.Bars, rest.Rejected = append(page.Bars, rest.Bars...), page.Rejected+rest.Rejected
	if newest != nil && c.isFinal(*newest, stated) {
		rest.add(*newest)
	}
	return rest, nil
}

func (c *Client) isFinal(bar exchange.Bar, now exchange.Time) bool {
	return now >= (bar.OpenTime + c.interval.Span(1)).Add(finalAfter)
}

func (p *Page) add(bar exchange.Bar) {
	if p.Next = bar.OpenTime + 1; bar.Validate() != nil {
		p.Rejected++
		return
	}
	p.Bars = append(p.Bars, bar)
}

// rows makes one request. A row is closed if a later one exists; the newest comes apart.
func (c *Client) rows(ctx context.Context, symbol string, from exchange.Time) (page Page, newest *exchange.Bar, err error) {
	rows, err := c.api.NewKlinesService().Symbol(symbol).Interval(c.interval.String()).StartTime(int64(from)).Limit(pageRows).Do(ctx)
	if err != nil {
		return page, nil, fmt.Errorf("%s %v bars: %w", symbol, c.interval, c.explain(err))
	}
	page = Page{Bars: make([]exchange.Bar, 0, len(rows)), Next: from, More: len(rows) >= pageRows}
	for _, row := range rows {
		bar, err := parseBar(row.OpenTime, row.TradeNum, row.Open, row.High, row.Low, row.Close, row.Volume, row.TakerBuyBaseAssetVolume)
		if newest != nil {
			page.add(*newest)
		}
		if err == nil && bar.OpenTime < page.Next {
			err = errors.New("rows out of order")
		}
		if err != nil {
			return Page{}, nil, c.explain(err)
		}
		newest, page.Next = &bar, bar.OpenTime
	}
	return page, newest, nil
}

// Symbol implements exchange.Feed.
func (f *Feed) Symbol(typed string) string { return exchange.NormalSymbol(typed) }

// Between implements exchange.Feed.
func (f *Feed) Between(ctx context.Context, symbol string, interval exchange.Interval, from, to exchange.Time) ([]exchange.Bar, error) {
	c, native := f.client, exchange.Second
	for _, known := range exchange.Intervals() {
		if interval%known == 0 {
			native = known
		}
	}
	from, to = interval.Floor(max(from, 0)+interval.Span(1)-1), interval.Floor(min(to, f.Now()))
	var bars []exchange.Bar
	for more := from < to; more; {
		rows, err := c.api.NewKlinesService().Symbol(symbol).Interval(native.String()).
			StartTime(int64(from)).EndTime(int64(to - 1)).Limit(pageRows).Do(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s %v bars: %w", symbol, interval, c.explain(err))
		}
		for _, row := range rows {
			bar, err := parseBar(row.OpenTime, row.TradeNum, row.Open, row.High, row.Low, row.Close, row.Volume, row.TakerBuyBaseAssetVolume)
			if err != nil || bar.Validate() != nil || bar.OpenTime < from || bar.OpenTime >= to {
				return nil, fmt.Errorf("%s sent other bars than the %v ones asked for", c.url.Host, interval)
			}
			bars, from = append(bars, bar), bar.OpenTime+1
		}
		more = len(rows) == pageRows && from < to
	}
	return exchange.Aggregate(bars, native, interval), nil
}

// Symbols implements exchange.Feed.
func (f *Feed) Symbols(ctx context.Context) (symbols []string, err error) {
	tickers, err := f.client.api.NewListBookTickersService().Do(ctx)
	if err != nil {
		return nil, f.client.explain(err)
	}
	for _, ticker := range tickers {
		if quote, _ := parseQuote(ticker.BidPrice, ticker.AskPrice); quote.Valid() {
			symbols = append(symbols, ticker.Symbol)
		}
	}
	slices.Sort(symbols)
	return symbols, nil
}
