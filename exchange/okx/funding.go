package okx

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// swapWire adds what only perpetuals have.
type swapWire struct{ wire }

// Funding returns all settlements from from on. Pages come newest first, and go back three months.
func (w swapWire) Funding(ctx context.Context, market exchange.Market, from exchange.Time) (settled []exchange.Funding, more bool, err error) {
	query := url.Values{"instId": {market.NativeID}}
	for oldest := feed.Forever; oldest > from; query.Set("after", milliseconds(oldest)) {
		rows, err := get[struct{ FundingTime, FundingRate, RealizedRate string }](ctx, w.wire, 2, "public/funding-rate-history", query)
		p := feed.Parser{Err: err}
		for _, row := range rows {
			settled = append(settled, exchange.Funding{Time: p.TimeText(row.FundingTime), Rate: p.Number(cmp.Or(row.RealizedRate, row.FundingRate))})
		}
		if p.Err != nil || len(rows) == 0 || settled[len(settled)-1].Time >= oldest {
			return settled, false, p.Err
		}
		oldest = settled[len(settled)-1].Time
	}
	return settled, false, nil
}

// FundingPrices reads the hourly bars of the mark price.
func (w swapWire) FundingPrices(ctx context.Context, market exchange.Market, from, to exchange.Time) (feed.Rows, error) {
	return w.window(ctx, "market/history-mark-price-candles", market, exchange.Hour, from, to, shortestFullPage, func(p *feed.Parser, _ string, row []string) (exchange.Bar, bool) {
		if len(row) < 5 {
			p.Err = cmp.Or(p.Err, errors.New("a short row"))
			return exchange.Bar{}, false
		}
		return p.Bar(p.TimeText(row[0]), row[1], row[2], row[3], row[4], "0"), false
	})
}
