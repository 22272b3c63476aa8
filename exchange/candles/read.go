// Package candles reads candle files as other tools write them, and writes the Bars CSV.
// There is no parser per vendor: package table supplies rows, and one mapping from column
// names, or from positions where there is no header, turns them into bars.
package candles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/table"
)

// Limits on one Read, over all its files.
const (
	maxBars    = table.MaxRows
	maxSymbols = 10_000
)

// Options adjust a Read. The zero value reads every bar and stops at the first bad row.
type Options struct {
	table.Options
	Symbol      string // picks this symbol if the files name it; otherwise renames their bars
	SkipBadRows bool
	Months      bool              // accept monthly bars, whose Interval is only their mean length
	Interval    exchange.Interval // resample upward to this
	From, To    exchange.Time     // keep bars that open in [From, To); zero is no bound
	Bars        int               // keep this many of each symbol: the first with From, else the last
}

// Read returns one Series for each symbol in the files, sorted by symbol and never empty.
// A path is a file, a folder or "-" for Stdin. The summary's warnings are set even on failure.
func Read(ctx context.Context, paths []string, options Options) ([]exchange.Series, Summary, error) {
	r := reading{options: options, runs: map[string][]*run{}}
	series, err := r.all(ctx, paths)
	r.summary.Warnings = r.warnings.lines()
	return series, r.summary, err
}

// reading is the state of one Read.
type reading struct {
	options  Options
	runs     map[string][]*run // by symbol
	places   []table.Place     // by origin.table
	bars     int
	summary  Summary
	warnings warnings
}

func (r *reading) all(ctx context.Context, paths []string) ([]exchange.Series, error) {
	walker := table.Walker{
		Options: r.options.Options,
		Visit:   r.readTable,
		Skip:    func(err error) { r.warnings.add("skipped", "skipped "+err.Error()) },
	}
	for _, path := range paths {
		if err := walker.Walk(ctx, path); err != nil {
			return nil, err
		}
	}
	r.applySymbol()
	var all []exchange.Series
	for _, symbol := range slices.Sorted(maps.Keys(r.runs)) {
		series, err := r.series(symbol)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if len(series.Bars) > 0 {
			all = append(all, series)
		}
	}
	if r.summary.BadRows > 0 {
		r.warnings.add("bad rows", "skipped "+page.Counted(r.summary.BadRows, "bad row")+" in all")
	}
	if r.summary.RepeatedRows > 0 {
		r.warnings.add("repeats", "dropped "+page.Counted(r.summary.RepeatedRows, "repeated row"))
	}
	switch {
	case len(all) > 0:
		return all, nil
	case r.bars > 0 && (r.options.From != 0 || r.options.To != 0):
		return nil, errors.New("no bars lie between --from and --to: without them, `gptui candles --json` shows the span of the files")
	}
	return nil, fmt.Errorf("no bars in %s: name a candle file, or a folder that holds some", strings.Join(paths, ", "))
}

// applySymbol carries out Options.Symbol.
func (r *reading) applySymbol() {
	wanted := normalSymbol(r.options.Symbol)
	if wanted == "" {
		for _, unnamed := range r.runs[UnknownSymbol] {
			r.warnings.add("unnamed", fmt.Sprintf("%s names no symbol, so its bars are called %s; --symbol names them", unnamed.name, UnknownSymbol))
		}
		return
	}
	var kept []*run
	var others []string
	_, present := r.runs[wanted]
	for _, symbol := range slices.Sorted(maps.Keys(r.runs)) {
		if symbol != wanted && symbol != UnknownSymbol {
			others = append(others, symbol)
			if present {
				continue
			}
		}
		kept = append(kept, r.runs[symbol]...)
	}
	if present && len(others) > 0 {
		r.warnings.add("symbol", fmt.Sprintf("kept %s and left out %.200s", wanted, strings.Join(others, ", ")))
	} else if len(others) > 1 {
		r.warnings.add("symbol", fmt.Sprintf("merged %.200s as %s", strings.Join(others, ", "), wanted))
	}
	clear(r.runs)
	if kept != nil {
		r.runs[wanted] = kept
	}
}

// series merges, resamples, cuts and describes one symbol's runs.
func (r *reading) series(symbol string) (exchange.Series, error) {
	series := exchange.Series{Symbol: symbol}
	runs, err := r.oneInterval(symbol, r.runs[symbol])
	if err != nil {
		return series, err
	}
	delete(r.runs, symbol)
	if series.Bars, err = r.merge(runs); err != nil || len(series.Bars) == 0 {
		return series, err
	}
	if series.Interval, _ = inferInterval(series.Bars); series.Interval == 0 {
		series.Interval = cmp.Or(r.options.Interval, exchange.Minute)
		r.warnings.add("one bar", fmt.Sprintf("%s: one bar shows no interval, so it is taken as %s; --interval sets another", symbol, series.Interval))
	}
	if series.Interval == exchange.Month && (!r.options.Months || r.options.Interval != 0) {
		return series, fmt.Errorf("%s has monthly bars, which have no fixed length: use weekly or shorter ones", symbol)
	}
	if r.options.Interval != 0 && r.options.Interval != series.Interval {
		if series, err = r.resample(series); err != nil {
			return series, err
		}
	}
	if series.Bars = r.options.cut(series.Bars); len(series.Bars) > 0 {
		r.describe(series)
	}
	return series, nil
}

// cut applies From, To and Bars.
func (o Options) cut(all []exchange.Bar) []exchange.Bar {
	bars := all
	index := func(t exchange.Time) int {
		return sort.Search(len(bars), func(at int) bool { return bars[at].OpenTime >= t })
	}
	if o.To != 0 {
		bars = bars[:index(o.To)]
	}
	if o.From != 0 {
		bars = bars[index(o.From):]
	}
	if extra := len(bars) - o.Bars; o.Bars > 0 && extra > 0 {
		if o.From != 0 {
			bars = bars[:o.Bars]
		} else {
			bars = bars[extra:]
		}
	}
	if len(bars) < cap(all)/2 {
		return slices.Clone(bars) // lets the rest be collected
	}
	return bars
}
