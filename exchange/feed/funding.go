package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gptui/exchange"
)

// maxFundingRate is far above any venue's cap, which is 4% at most.
const maxFundingRate = 0.5

// Funding fetches the oldest settlements of a perpetual at or after from, in order. more says that
// there are later ones. A spot market has none.
func (c *Client) Funding(ctx context.Context, symbol string, from exchange.Time) (settled []exchange.Funding, more bool, err error) {
	wire, perpetual := c.wire.(FundingWire)
	if !perpetual {
		return nil, false, nil
	}
	market, err := c.knownMarket(ctx, symbol)
	if err != nil {
		return nil, false, err
	}
	// Stamps trail the settlement by up to a second or two, so they are floored to the minute.
	from = ceil(exchange.Minute, max(from, 0))
	rows, more, err := wire.Funding(ctx, market, from)
	if err == nil {
		settled, err = tidyFunding(rows, from)
	}
	if pricer, unpriced := c.wire.(FundingPricer); unpriced && err == nil {
		err = priceFunding(ctx, pricer, market, settled)
	}
	if err != nil {
		return nil, false, fmt.Errorf("%s funding: %w", symbol, c.explain(err))
	}
	return settled, more && len(settled) > 0, nil
}

// tidyFunding sorts rows, and makes one settlement of those at one time, such as a regular charge and a special one.
func tidyFunding(rows []exchange.Funding, from exchange.Time) (settled []exchange.Funding, err error) {
	slices.SortStableFunc(rows, func(a, b exchange.Funding) int { return cmp.Compare(a.Time, b.Time) })
	for _, row := range slices.Compact(rows) {
		row.Time = exchange.Minute.Floor(row.Time)
		switch last := len(settled) - 1; {
		case math.Abs(row.Rate) > maxFundingRate || row.Mark < 0:
			return nil, errors.New("an impossible settlement")
		case row.Time < from:
		case last >= 0 && settled[last].Time == row.Time:
			settled[last].Rate += row.Rate
		default:
			settled = append(settled, row)
		}
	}
	return settled, nil
}

// priceFunding gives each settlement the close of the hour that ends at it, if the venue still has that hour.
func priceFunding(ctx context.Context, pricer FundingPricer, market exchange.Market, settled []exchange.Funding) error {
	var rows Rows
	for i := range settled {
		hour := exchange.Hour.Floor(settled[i].Time) - exchange.Hour.Span(1)
		if hour >= rows.End {
			var err error
			if rows, err = pricer.FundingPrices(ctx, market, hour, settled[len(settled)-1].Time); err != nil {
				return err
			}
			if rows.Cut {
				rows.End = rows.Bars[len(rows.Bars)-1].OpenTime + 1
			}
		}
		if at, found := searchBars(rows.Bars, hour); found {
			settled[i].Mark = max(rows.Bars[at].Close, 0)
		}
	}
	return nil
}
