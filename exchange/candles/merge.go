package candles

import (
	"cmp"
	"fmt"
	"slices"

	"gptui/exchange"
)

// run is one symbol's bars from one table.
type run struct {
	name            string
	market          market
	blocks          []block
	filling         []row // the next block
	count           int
	first, previous exchange.Time // of the rows as they came
}

func (r *run) add(s *store, bar exchange.Bar, from origin) error {
	if r.count == 0 {
		r.first = bar.OpenTime
	}
	r.count, r.previous = r.count+1, bar.OpenTime
	r.filling = append(r.filling, row{bar, from})
	if len(r.filling) < blockRows {
		return nil
	}
	return r.flush(s)
}

func (r *run) flush(s *store) error {
	if len(r.filling) == 0 {
		return nil
	}
	b, err := s.add(r.filling)
	r.blocks, r.filling = append(r.blocks, b), r.filling[:0]
	return err
}

// nextOf picks, of the two times that a clock showed alike, the one that carries the run on in its direction.
func (r *run) nextOf(first, last exchange.Time) exchange.Time {
	if first == last || r.count == 0 {
		return first
	}
	previous := r.previous
	newestFirst := previous < r.first || previous > last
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

// oneInterval keeps the runs of a single interval, because bars of different
// lengths cannot be merged. Options.Interval chooses where there are several.
func (r *reading) oneInterval(symbol string, runs []*run) ([]*run, error) {
	intervals := map[*run]exchange.Interval{}
	var chosen exchange.Interval
	var first, other *run
	for _, run := range runs {
		var between steps
		err := r.store.inOrder(run.blocks, func(rows []row) error {
			for at := range rows {
				between.add(rows[at].OpenTime)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		interval, clear := between.interval()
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

// chooseRuns returns those of a symbol's runs that can be merged.
func (r *reading) chooseRuns(symbol string) ([]*run, error) {
	runs, err := r.oneMarket(symbol, r.runs[symbol])
	if len(runs) > 1 {
		return r.oneInterval(symbol, runs)
	}
	return runs, err
}

// repeat is a time that has several rows, or no close.
type repeat struct {
	best     row
	rows     int
	conflict *origin // of a row that contradicts best
}

// dropRepeats leaves one of the sorted rows for each time, or none if they conflict or have no
// close. It reports each time at which it drops any.
func dropRepeats(rows []row, report func(repeat) error) ([]row, error) {
	kept := 0
	for start, end := 0, 0; start < len(rows); start = end {
		end = start + 1
		for end < len(rows) && rows[end].OpenTime == rows[start].OpenTime {
			end++
		}
		if end-start > 1 || rows[start].Close == 0 {
			each := reconcile(rows[start:end])
			if err := report(each); err != nil {
				return nil, err
			}
			if each.conflict != nil || each.best.Close == 0 {
				continue
			}
			rows[start] = each.best
		}
		if kept != start {
			rows[kept] = rows[start]
		}
		kept++
	}
	return rows[:kept], nil
}

// reconcile finds the fullest version of a bar.
func reconcile(versions []row) repeat {
	each := repeat{best: versions[0], rows: len(versions)}
	for at := 1; at < len(versions); at++ {
		switch best, again := each.best.Bar, fill(versions[at].Bar, each.best.Bar); {
		case again == fill(best, again):
			each.best.Bar = again
		case finishes(again, best):
			each.best = versions[at]
		case !finishes(best, again):
			each.conflict = &versions[at].origin
		}
	}
	return each
}

func (r *reading) reportRepeat(each repeat, newest exchange.Time) error {
	switch best := each.best; {
	case each.conflict != nil: // nothing says which version is right, so none is kept
		return r.badRow(each.rows, fmt.Errorf("%s and %s give different bars for %s; if the clocks went back then, pass --zone",
			r.place(best.origin), r.place(*each.conflict), best.OpenTime))
	case best.Close == 0 && best.OpenTime == newest:
		r.warn("unfinished", "%s: left out the newest bar, which has no close yet", r.place(best.origin))
	case best.Close == 0:
		return r.badRow(each.rows, fmt.Errorf("%s: %w", r.place(best.origin), errNoClose))
	default:
		r.summary.RepeatedRows += each.rows - 1
	}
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
