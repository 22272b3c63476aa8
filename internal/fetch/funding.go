package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/exchange/funding"
	"gptui/internal/atomicfile"
	"gptui/internal/table"
)

// FundingPath is where the funding of a perpetual's candle file is kept.
func FundingPath(candles string) string {
	return strings.TrimSuffix(candles, filepath.Ext(candles)) + "-funding_rate.csv"
}

// heldFunding reads what an earlier download saved, and refuses any other file.
func (j *job) heldFunding(ctx context.Context) ([]exchange.Funding, error) {
	path := FundingPath(j.Path)
	if size, err := ownSize(path, []byte(funding.Header)); err != nil || size <= int64(len(funding.Header)) {
		return nil, err
	}
	held, err := funding.Read(ctx, []string{path}, []string{j.Symbol}, table.Options{})
	return held[j.Symbol], err
}

// saveFunding adds the settlements from from to to, inclusive, to those held, and returns how many there then are.
func (j *job) saveFunding(ctx context.Context, held []exchange.Funding, from, to exchange.Time) (int, error) {
	path, settled := FundingPath(j.Path), slices.Clone(held)
	byTime := func(a, b exchange.Funding) int { return cmp.Compare(a.Time, b.Time) }
	cursor := from
	if n := len(held); n > 0 && held[0].Time <= from+maxFundingInterval.Span(1) {
		cursor = held[n-1].Time // which is fetched again, to confirm whose it is
	}
	for more := true; more && cursor <= to; {
		page, err := retry(ctx, j, func() (page []exchange.Funding, err error) {
			page, more, err = j.client.Funding(ctx, j.Symbol, cursor)
			return page, err
		})
		if err != nil {
			return 0, err
		}
		for _, f := range page {
			at, known := slices.BinarySearchFunc(held, f, byTime)
			if known && held[at].Rate != f.Rate {
				return 0, foreign(path, "is not of this exchange's funding")
			}
			if cursor = f.Time + 1; !known && f.Time <= to {
				settled = append(settled, f)
			}
		}
	}
	slices.SortFunc(settled, byTime)
	if len(settled) > 0 && settled[0].Time > from+maxFundingInterval.Span(1) {
		j.Warn(fmt.Sprintf("the exchange has no funding from before %v, so the earlier bars have none", settled[0].Time))
	}
	return len(settled), atomicfile.Write(path, func(file *os.File) error {
		return errors.Join(funding.Write(file, j.Symbol, settled), file.Sync())
	})
}

// maxFundingInterval is the longest time between two settlements on any venue.
const maxFundingInterval = 8 * exchange.Hour
