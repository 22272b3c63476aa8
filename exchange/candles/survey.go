package candles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gptui/exchange"
)

// stream merges, checks, resamples, cuts and describes one symbol's runs. Its Count may be zero.
func (r *reading) stream(ctx context.Context, symbol string) (*Stream, error) {
	runs, err := r.chooseRuns(symbol)
	if err != nil {
		return nil, err
	}
	s := &Stream{Symbol: symbol, Perpetual: runs[0].market.name == perpetualBars, store: r.store}
	for _, run := range runs {
		s.blocks = append(s.blocks, run.blocks...)
	}
	found, err := r.survey(ctx, s)
	if err != nil || found.bars == 0 {
		return s, err
	}
	s.splits = accumulate(found.splits)
	if found.statesVolume && !found.hasVolume { // as in most currency files
		s.lacks = exchange.FieldVolume
		r.warn("zero volume", "%s: the volume is always zero, so it is taken as missing", symbol)
	}
	if s.fileInterval, _ = found.steps.interval(); s.fileInterval == 0 {
		s.fileInterval = cmp.Or(r.options.Interval, exchange.Minute)
		r.warn("one bar", "%s: one bar shows no interval, so it is taken as %s; --interval sets another", symbol, s.fileInterval)
	}
	if s.fileInterval == exchange.Month && (!r.options.Months || r.options.Interval != 0) {
		return s, fmt.Errorf("%s has monthly bars, which have no fixed length: use weekly or shorter ones", symbol)
	}
	total := found.bars
	if s.Interval = cmp.Or(r.options.Interval, s.fileInterval); s.Interval != s.fileInterval {
		if total, err = r.checkResampling(s); err != nil {
			return s, err
		}
	}
	if err := r.options.cut(s, total, found.jumps); err != nil || s.Count == 0 {
		return s, err
	}
	last, err := r.describe(s)
	if err != nil {
		return s, err
	}
	return s, r.reportOpenJumps(s, last+s.Interval.Span(1), found.jumps)
}

// findings are what a first walk over a symbol's merged rows shows.
type findings struct {
	bars                    int
	statesVolume, hasVolume bool
	steps                   steps
	splits                  []split
	jumps                   []jump // that nothing settles
}

func (r *reading) survey(ctx context.Context, s *Stream) (findings, error) {
	var found findings
	var before row
	newest := slices.MaxFunc(s.blocks, func(a, b block) int { return cmp.Compare(a.last, b.last) }).last
	err := r.store.inOrder(s.blocks, func(rows []row) error {
		rows, err := dropRepeats(rows, func(each repeat) error { return r.reportRepeat(each, newest) })
		for at := range rows {
			next := &rows[at]
			if found.bars > 0 {
				r.checkUnits(s.Symbol, &before, next, &found)
			}
			found.bars++
			found.steps.add(next.OpenTime)
			found.statesVolume = found.statesVolume || next.Has(exchange.FieldVolume)
			found.hasVolume = found.hasVolume || next.Volume > 0
			before = *next
		}
		return errors.Join(err, ctx.Err())
	})
	return found, err
}

// cut applies From, To and Bars to a stream with total bars, and finds how many may warm it up.
func (o Options) cut(s *Stream, total int, jumps []jump) error {
	from, to := 0, total
	if o.From != 0 || o.To != 0 {
		opens, err := s.countBefore(o.From, o.To)
		if err != nil {
			return err
		}
		if o.From != 0 {
			from = opens[0]
		}
		if o.To != 0 {
			to = opens[1]
		}
	}
	s.Count = max(to-from, 0)
	if o.Bars != 0 {
		s.Count = min(s.Count, o.Bars)
	}
	s.skipped = from
	if o.From == 0 {
		s.skipped = to - s.Count
	}
	s.Earlier = s.skipped
	if s.skipped == 0 || len(jumps) == 0 {
		return nil
	}
	var afterJumps []exchange.Time // a longer bar that holds a jump opens before it, and so is left out too
	for _, j := range jumps {
		afterJumps = append(afterJumps, j.before.OpenTime+1)
	}
	counts, err := s.countBefore(afterJumps...)
	for _, count := range counts {
		if count <= s.skipped {
			s.Earlier = s.skipped - count
		}
	}
	return err
}

// countBefore counts the bars that open before each of some times.
func (s *Stream) countBefore(times ...exchange.Time) ([]int, error) {
	counts := make([]int, len(times))
	err := s.walk(func(bars []exchange.Bar) error {
		for i, t := range times {
			n, _ := slices.BinarySearchFunc(bars, t, func(bar exchange.Bar, t exchange.Time) int { return cmp.Compare(bar.OpenTime, t) })
			counts[i] += n
		}
		return nil
	})
	return counts, err
}
