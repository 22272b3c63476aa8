// Package candles reads candle files as other tools write them, and writes the Bars CSV.
// There is no parser per vendor: package table supplies rows, and one mapping from column
// names, or from positions where there is no header, turns them into bars.
package candles

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/table"
)

// Options adjust Open and Read. The zero value reads every bar and stops at the first bad row.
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

// Files holds the bars of some files, in memory that does not grow with them unless their rows are
// shuffled. The caller must Close it.
type Files struct {
	Streams []*Stream // one for each symbol, sorted by symbol and never empty
	store   *store
}

// Close frees the temporary file that holds the bars of large files.
func (f Files) Close() error { return f.store.close() }

// Open reads and checks all the bars in paths. A path is a file, a folder or "-" for Stdin.
// The summary's warnings are set even on failure.
func Open(ctx context.Context, paths []string, options Options) (Files, Summary, error) {
	r := reading{
		options: options, store: &store{}, runs: map[string][]*run{},
		warned: map[string]int{}, usedSplits: map[exchange.Time]bool{}, summary: Summary{Warnings: []string{}},
	}
	streams, err := r.all(ctx, paths)
	if err != nil {
		return Files{}, r.summary, errors.Join(err, r.store.close())
	}
	return Files{Streams: streams, store: r.store}, r.summary, nil
}

// Read is Open for callers that want every bar in memory.
func Read(ctx context.Context, paths []string, options Options) ([]exchange.Series, Summary, error) {
	files, summary, err := Open(ctx, paths, options)
	if err != nil {
		return nil, summary, err
	}
	defer files.Close()
	all, err := files.Series()
	return all, summary, err
}

// Series loads the bars that Options keep into memory.
func (f Files) Series() ([]exchange.Series, error) {
	var all []exchange.Series
	for _, s := range f.Streams {
		bars := make([]exchange.Bar, 0, s.Count)
		for bar, err := range s.Bars(0) {
			if err != nil {
				return nil, err
			}
			bars = append(bars, bar)
		}
		all = append(all, exchange.Series{Symbol: s.Symbol, Interval: s.Interval, Bars: bars})
	}
	return all, nil
}

// reading is the state of one Open.
type reading struct {
	options    Options
	store      *store
	runs       map[string][]*run // by symbol
	places     []string          // the start of a row's place, by origin.table
	bars       int
	summary    Summary
	usedSplits map[exchange.Time]bool
	warned     map[string]int // by kind
}

func (r *reading) all(ctx context.Context, paths []string) ([]*Stream, error) {
	skip := func(err error) { r.warn("skipped", "skipped %v", err) }
	walker := table.Walker{Options: r.options.Options, Visit: r.readTable, Skip: skip}
	for _, path := range paths {
		if err := walker.Walk(ctx, path); err != nil {
			return nil, err
		}
	}
	r.applySymbol()
	var all []*Stream
	for _, symbol := range slices.Sorted(maps.Keys(r.runs)) {
		stream, err := r.stream(ctx, symbol)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if stream.Count > 0 {
			all = append(all, stream)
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
	wanted := ReadSymbol(r.options.Symbol)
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
