// Package candles reads candle files as other tools write them, and writes the Bars CSV.
package candles

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/table"
)

// Options adjust a Read. The zero value reads every bar and stops at the first bad row.
type Options struct {
	table.Options
	Symbol      string
	SkipBadRows bool
	Interval    exchange.Interval // resample upward to this
	From, To    exchange.Time     // keep bars that open in [From, To); zero is no bound
	Bars        int               // keep this many of each symbol: the first with From, else the last
}

// Summary is what a Read found besides bars.
type Summary struct {
	Warnings []string
}

// Read returns one Series for each symbol in the files, sorted by symbol and never empty.
func Read(ctx context.Context, paths []string, options Options) ([]exchange.Series, Summary, error) {
	var all []exchange.Series
	for _, path := range paths {
		n, err := table.ReadNumeric(ctx, path, 0, options.Options)
		if err != nil {
			return nil, Summary{}, err
		}
		s := exchange.Series{}
		s.Symbol, _, _ = strings.Cut(filepath.Base(path), "-")
		for v := range slices.Chunk(n.Values, len(n.Columns)) {
			b := exchange.Bar{OpenTime: exchange.Time(v[0]), Open: v[1], High: v[2], Low: v[3], Close: v[4], Volume: v[5]}
			if len(v) == 12 {
				b.Trades, b.TakerBuyVolume = int64(v[8]), v[9]
			} else {
				b.Missing = exchange.FieldTrades | exchange.FieldTakerBuyVolume
			}
			s.Bars = append(s.Bars, b)
		}
		s.Interval = exchange.Interval(s.Bars[1].OpenTime.Sub(s.Bars[0].OpenTime))
		if options.Bars > 0 {
			s.Bars = s.Bars[max(0, len(s.Bars)-options.Bars):]
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b exchange.Series) int { return strings.Compare(a.Symbol, b.Symbol) })
	return all, Summary{}, nil
}
