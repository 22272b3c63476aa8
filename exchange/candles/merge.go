package candles

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"gptui/exchange"
)

// run is one symbol's bars from one table, each with the row that it came from.
type run struct {
	name    string
	market  market
	bars    []exchange.Bar
	origins []origin
}

// origin is where a bar came from, and what that row says of splits: zero if nothing.
type origin struct {
	table, line int32
	adjustment  float32 // the adjusted close over the close
	split       float32
}

func (r *run) Len() int           { return len(r.bars) }
func (r *run) Less(i, j int) bool { return r.bars[i].OpenTime < r.bars[j].OpenTime }
func (r *run) Swap(i, j int) {
	r.bars[i], r.bars[j] = r.bars[j], r.bars[i]
	r.origins[i], r.origins[j] = r.origins[j], r.origins[i]
}

// nextOf picks, of the two times that a clock showed alike, the one that carries the run on in its direction.
func (r *run) nextOf(first, last exchange.Time) exchange.Time {
	if first == last || len(r.bars) == 0 {
		return first
	}
	previous := r.bars[len(r.bars)-1].OpenTime
	newestFirst := previous < r.bars[0].OpenTime || previous > last
	if newestFirst && last < previous || !newestFirst && first <= previous {
		return last
	}
	return first
}

// oneMarket refuses to splice spot and perpetual bars, and leaves out the reference prices kept beside either.
func (r *reading) oneMarket(symbol string, runs []*run) ([]*run, error) {
	chosen := runs[max(0, slices.IndexFunc(runs, func(run *run) bool { return run.market.traded }))]
	differs := func(run *run) bool { return run.market.name != chosen.market.name }
	for _, other := range runs {
		if differs(other) && other.market.traded == chosen.market.traded {
			return nil, fmt.Errorf("%s has %s in %s and %s in %s: name the files of one market", symbol, chosen.market.name, chosen.name, other.market.name, other.name)
		} else if differs(other) {
			r.warn("market", "left out the %s of %s in favour of %s", other.market.name, other.name, chosen.market.name)
		}
	}
	return slices.DeleteFunc(runs, differs), nil
}

// oneInterval keeps the sorted runs of a single interval, because bars of different
// lengths cannot be merged. Options.Interval chooses where there are several.
func (r *reading) oneInterval(symbol string, runs []*run) ([]*run, error) {
	intervals := map[*run]exchange.Interval{}
	var chosen exchange.Interval
	var first, other *run
	for _, run := range runs {
		interval, clear := inferInterval(run.bars)
		if !clear {
			continue
		}
		intervals[run], first = interval, cmp.Or(first, run)
		if interval != intervals[first] {
			other = run
		}
		if r.options.Interval != 0 && r.options.Interval%interval == 0 {
			chosen = max(chosen, interval)
		}
	}
	if other == nil {
		return runs, nil
	} else if chosen == 0 {
		return nil, fmt.Errorf("%s has %s bars in %s and %s bars in %s: name files of one interval, or choose with --interval",
			symbol, intervals[first], first.name, intervals[other], other.name)
	}
	r.warn("interval", "%s has files of several intervals: left out all but the %s bars", symbol, chosen)
	return slices.DeleteFunc(runs, func(run *run) bool { return cmp.Or(intervals[run], chosen) != chosen }), nil
}

// merge joins one symbol's runs in order of time, with each time once.
func (r *reading) merge(symbol string, runs []*run) (*run, error) {
	for _, run := range runs {
		sort.Sort(run)
	}
	runs, err := r.oneMarket(symbol, runs)
	if len(runs) > 1 {
		runs, err = r.oneInterval(symbol, runs)
	}
	if err != nil {
		return nil, err
	}
	if len(runs) == 1 {
		return runs[0], r.dropRepeats(runs[0])
	}
	slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(a.bars[0].OpenTime, b.bars[0].OpenTime) })
	bars, origins := make([][]exchange.Bar, len(runs)), make([][]origin, len(runs))
	for at, run := range runs {
		bars[at], origins[at] = run.bars, run.origins
	}
	all := &run{bars: slices.Concat(bars...), origins: slices.Concat(origins...)}
	sort.Sort(all)
	return all, r.dropRepeats(all)
}

func (r *reading) dropRepeats(all *run) error {
	kept := 0
	for start, end := 0, 0; start < all.Len(); start = end {
		bar, from, conflict := all.bars[start], all.origins[start], -1
		for end = start + 1; end < all.Len() && all.bars[end].OpenTime == bar.OpenTime; end++ {
			switch again := fill(all.bars[end], bar); {
			case again == fill(bar, again):
				bar = again
			case finishes(again, bar):
				bar, from = all.bars[end], all.origins[end]
			case !finishes(bar, again):
				conflict = end
			}
		}
		var err error
		switch {
		case conflict >= 0: // nothing says which version is right, so none is kept
			err = r.badRow(end-start, fmt.Errorf("%s and %s give different bars for %s; if the clocks went back then, pass --zone",
				r.place(from), r.place(all.origins[conflict]), bar.OpenTime))
		case bar.Close == 0 && end == all.Len():
			r.warn("unfinished", "%s: left out the newest bar, which has no close yet", r.place(from))
		case bar.Close == 0:
			err = r.badRow(end-start, fmt.Errorf("%s: %w", r.place(from), errNoClose))
		default:
			all.bars[kept], all.origins[kept] = bar, from
			kept++
			r.summary.RepeatedRows += end - start - 1
		}
		if err != nil {
			return err
		}
	}
	all.bars, all.origins = all.bars[:kept], all.origins[:kept]
	return nil
}

func (r *reading) place(o origin) string { return fmt.Sprint(r.places[o.table], o.line) }

// finishes reports whether bar is what early became with more trading. Before its first trade, a bar's prices are a placeholder.
func finishes(bar, early exchange.Bar) bool {
	grewFrom := bar.Open == early.Open && bar.High >= early.High && bar.Low <= early.Low
	placeholder := early.Volume == 0 && early.High == early.Low
	return early.Close == 0 || early.Has(exchange.FieldVolume) && bar.Volume > early.Volume && (grewFrom || placeholder)
}

// fill gives bar the fields that it lacks and from has.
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
