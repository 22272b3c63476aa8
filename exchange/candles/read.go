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
	"math"
	"slices"
	"sort"
	"strings"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/table"
)

// Options adjust a Read. The zero value reads every bar and stops at the first bad row.
type Options struct {
	table.Options
	Symbol      string // picks this symbol if the files name it; otherwise renames their bars
	SkipBadRows bool
	Months      bool                      // accept monthly bars, whose Interval is only their mean length
	Interval    exchange.Interval         // resample upward to this
	From, To    exchange.Time             // keep bars that open in [From, To); zero is no bound
	Columns     []string                  // name the columns in order, in place of any header
	Splits      map[exchange.Time]float64 // new units for each old one, for bars that open from that time on
	Jumps       Jumps                     // what to make of those that Splits and the files leave open
	Bars        int                       // keep this many of each symbol: the first with From, else the last
}

// Read returns one Series for each symbol in the files, sorted by symbol and never empty.
// A path is a file, a folder or "-" for Stdin. The summary's warnings are set even on failure.
func Read(ctx context.Context, paths []string, options Options) ([]exchange.Series, Summary, error) {
	r := reading{options: options, runs: map[string][]*run{}, warned: map[string]int{}, usedSplits: map[exchange.Time]bool{}, summary: Summary{Warnings: []string{}}}
	series, err := r.all(ctx, paths)
	return series, r.summary, err
}

// reading is the state of one Read.
type reading struct {
	options    Options
	runs       map[string][]*run // by symbol
	places     []string          // the start of a row's place, by origin.table
	bars       int
	summary    Summary
	usedSplits map[exchange.Time]bool
	warned     map[string]int // by kind
}

func (r *reading) all(ctx context.Context, paths []string) ([]exchange.Series, error) {
	skip := func(err error) { r.warn("skipped", "skipped %v", err) }
	walker := table.Walker{Options: r.options.Options, Visit: r.readTable, Skip: skip}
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
	for _, when := range slices.Sorted(maps.Keys(r.options.Splits)) {
		if !r.usedSplits[when] {
			r.warn("unused split", "no jump in price at %s fits the --split given for it, so it changed nothing", when)
		}
	}
	if r.summary.BadRows > 0 {
		r.warn("bad rows", "skipped %s in all", page.Counted(r.summary.BadRows, "bad row"))
	}
	if r.summary.RepeatedRows > 0 {
		r.warn("repeats", "dropped %s, keeping the version with the most volume", page.Counted(r.summary.RepeatedRows, "repeated row"))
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
			r.warn("unnamed", "%s names no symbol, so its bars are called %s; --symbol names them", unnamed.name, UnknownSymbol)
		}
		return
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(r.runs)), func(symbol string) bool { return symbol == wanted || symbol == UnknownSymbol })
	kept := slices.Concat(r.runs[wanted], r.runs[UnknownSymbol])
	if r.runs[wanted] == nil {
		for _, symbol := range others {
			kept = append(kept, r.runs[symbol]...)
		}
		if len(others) > 1 {
			r.warn("symbol", "merged %.200s as %s", strings.Join(others, ", "), wanted)
		}
	} else if len(others) > 0 {
		r.warn("symbol", "kept %s and left out %.200s", wanted, strings.Join(others, ", "))
	}
	if kept != nil {
		r.runs = map[string][]*run{wanted: kept}
	}
}

// series merges, resamples, cuts and describes one symbol's runs.
func (r *reading) series(symbol string) (exchange.Series, error) {
	series := exchange.Series{Symbol: symbol}
	all, err := r.merge(symbol, r.runs[symbol])
	if err != nil || all.Len() == 0 {
		return series, err
	}
	delete(r.runs, symbol)
	series.Bars = all.bars
	r.dropZeroVolume(series)
	jumps := r.undoSplits(symbol, all)
	if series.Interval, _ = inferInterval(series.Bars); series.Interval == 0 {
		series.Interval = cmp.Or(r.options.Interval, exchange.Minute)
		r.warn("one bar", "%s: one bar shows no interval, so it is taken as %s; --interval sets another", symbol, series.Interval)
	}
	if series.Interval == exchange.Month && (!r.options.Months || r.options.Interval != 0) {
		return series, fmt.Errorf("%s has monthly bars, which have no fixed length: use weekly or shorter ones", symbol)
	}
	if r.options.Interval != 0 && r.options.Interval != series.Interval {
		series, err = r.resample(series)
	}
	if series.Bars = r.options.cut(series.Bars); err != nil || len(series.Bars) == 0 {
		return series, err
	}
	r.describe(series)
	return series, r.question(series, jumps)
}

// dropZeroVolume takes a volume that is always zero, as in most currency files, to be missing.
func (r *reading) dropZeroVolume(s exchange.Series) {
	stated := func(bar exchange.Bar) bool { return bar.Has(exchange.FieldVolume) }
	if slices.ContainsFunc(s.Bars, func(bar exchange.Bar) bool { return bar.Volume > 0 }) || !slices.ContainsFunc(s.Bars, stated) {
		return
	}
	for at := range s.Bars {
		s.Bars[at].Missing |= exchange.FieldVolume
	}
	r.warn("zero volume", "%s: the volume is always zero, so it is taken as missing", s.Symbol)
}

// cut applies From, To and Bars.
func (o Options) cut(all []exchange.Bar) []exchange.Bar {
	index := func(t exchange.Time) int {
		return sort.Search(len(all), func(at int) bool { return all[at].OpenTime >= t })
	}
	from := index(cmp.Or(o.From, math.MinInt64))
	bars := all[from:max(from, index(cmp.Or(o.To, math.MaxInt64)))]
	keep := min(cmp.Or(o.Bars, len(bars)), len(bars))
	if o.From == 0 {
		bars = bars[len(bars)-keep:]
	}
	if keep < cap(all)/2 {
		return slices.Clone(bars[:keep]) // lets the rest be collected
	}
	return bars[:keep]
}
