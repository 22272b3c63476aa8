package candles

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"gptui/exchange"
	"gptui/internal/table"
)

// run is one symbol's bars from one table, each with the row that it came from.
type run struct {
	name    string
	bars    []exchange.Bar
	origins []origin
}

type origin struct{ table, line int32 }

func (r *run) Len() int           { return len(r.bars) }
func (r *run) Less(i, j int) bool { return r.bars[i].OpenTime < r.bars[j].OpenTime }
func (r *run) Swap(i, j int) {
	r.bars[i], r.bars[j] = r.bars[j], r.bars[i]
	r.origins[i], r.origins[j] = r.origins[j], r.origins[i]
}

// oneInterval sorts each run and keeps those of a single interval, because bars of
// different lengths cannot be merged. Options.Interval chooses where there are several.
func (r *reading) oneInterval(symbol string, runs []*run) ([]*run, error) {
	intervals := map[*run]exchange.Interval{}
	var first, chosen exchange.Interval
	var clash error
	var firstName string
	for _, run := range runs {
		sort.Sort(run)
		if len(runs) == 1 {
			return runs, nil
		}
		interval, clear := inferInterval(run.bars)
		if !clear {
			continue
		}
		intervals[run] = interval
		if first == 0 {
			first, firstName = interval, run.name
		} else if interval != first && clash == nil {
			clash = fmt.Errorf("%s has %s bars in %s and %s bars in %s: name files of one interval, or choose with --interval",
				symbol, first, firstName, interval, run.name)
		}
		if r.options.Interval != 0 && r.options.Interval%interval == 0 {
			chosen = max(chosen, interval)
		}
	}
	if clash == nil || chosen == 0 {
		return runs, clash
	}
	return slices.DeleteFunc(runs, func(run *run) bool {
		other := intervals[run] != 0 && intervals[run] != chosen
		if other {
			r.warnings.add("interval", fmt.Sprintf("left out the %s bars of %s in favour of %s bars", intervals[run], run.name, chosen))
		}
		return other
	}), nil
}

// merge joins sorted runs in order of time, with each time once.
func (r *reading) merge(runs []*run) ([]exchange.Bar, error) {
	all := runs[0]
	if len(runs) > 1 {
		slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(a.bars[0].OpenTime, b.bars[0].OpenTime) })
		total := 0
		for _, run := range runs {
			total += run.Len()
		}
		all = &run{bars: make([]exchange.Bar, 0, total), origins: make([]origin, 0, total)}
		for _, run := range runs {
			all.bars, all.origins = append(all.bars, run.bars...), append(all.origins, run.origins...)
			run.bars, run.origins = nil, nil
		}
		sort.Sort(all)
	}
	kept := all.bars[:0]
	for start, end := 0, 0; start < all.Len(); start = end {
		bar, conflict := all.bars[start], -1
		for end = start + 1; end < all.Len() && all.bars[end].OpenTime == bar.OpenTime; end++ {
			var agree bool
			if bar, agree = combine(bar, all.bars[end]); !agree {
				conflict = end
			}
		}
		if conflict < 0 {
			kept = append(kept, bar)
			r.summary.RepeatedRows += end - start - 1
			continue
		}
		// Nothing says which version is right, so none is kept.
		err := fmt.Errorf("%s and %s give different bars for %s", r.place(all.origins[start]), r.place(all.origins[conflict]), bar.OpenTime)
		if err := r.badRow(err); err != nil {
			return nil, err
		}
		r.summary.BadRows += end - start - 1
	}
	return kept, nil
}

func (r *reading) place(o origin) table.Place {
	place := r.places[o.table]
	place.Line = int(o.line)
	return place
}

// combine fills in each bar's missing fields from the other, and reports whether they are then equal.
func combine(a, b exchange.Bar) (exchange.Bar, bool) {
	a, b = fill(a, b), fill(b, a)
	return a, a == b
}

func fill(bar, from exchange.Bar) exchange.Bar {
	if !bar.Has(exchange.FieldVolume) {
		bar.Volume = from.Volume
	}
	if !bar.Has(exchange.FieldTrades) {
		bar.Trades = from.Trades
	}
	if !bar.Has(exchange.FieldTakerBuyVolume) {
		bar.TakerBuyVolume = from.TakerBuyVolume
	}
	bar.Missing &= from.Missing
	return bar
}
