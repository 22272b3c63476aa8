package candles

import (
	"errors"
	"fmt"
	"iter"

	"gptui/exchange"
)

// Stream is one symbol's checked bars, which stay in a store until they are wanted.
type Stream struct {
	Symbol   string
	Interval exchange.Interval
	// Perpetual says that the files' names show a perpetual contract, and not spot.
	Perpetual bool
	// Count is how many bars Options keep, and First when the first of them opens.
	Count int
	First exchange.Time
	// Earlier is how many bars before First may serve as a warm-up: all since any jump that nothing settles.
	Earlier int

	store        *store
	blocks       []block
	fileInterval exchange.Interval
	splits       []split
	lacks        exchange.Field
	skipped      int // the bars before First
}

// Bars yields up to warmup of the Earlier bars, and then the Count that are kept. It may be ranged
// over many times, and from several goroutines at once, until the Files are closed.
func (s *Stream) Bars(warmup int) iter.Seq2[exchange.Bar, error] {
	return func(yield func(exchange.Bar, error) bool) {
		from, to, at := s.skipped-min(warmup, s.Earlier), s.skipped+s.Count, 0
		err := s.walk(func(bars []exchange.Bar) error {
			for _, bar := range bars {
				if at == to || at >= from && !yield(bar, nil) {
					return errEnough
				}
				at++
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(exchange.Bar{}, fmt.Errorf("%s: %w", s.Symbol, err))
		}
	}
}

// walk visits all the symbol's bars in batches: merged, in the newest units, and at its Interval.
func (s *Stream) walk(visit func([]exchange.Bar) error) error {
	longer := exchange.Aggregator{From: s.fileInterval, To: s.Interval}
	splits := s.splits
	var bars []exchange.Bar
	err := s.merged(func(rows []row) error {
		bars = bars[:0]
		for at := range rows {
			bar := rows[at].Bar
			bar.Missing |= s.lacks
			for len(splits) > 0 && bar.OpenTime >= splits[0].at {
				splits = splits[1:]
			}
			if len(splits) > 0 {
				bar = splits[0].undo(bar)
			}
			if s.Interval == s.fileInterval {
				bars = append(bars, bar)
			} else {
				bars = longer.Add(bars, bar)
			}
		}
		return visit(bars)
	})
	if err != nil {
		return err
	}
	return visit(longer.Flush(bars[:0]))
}

// merged visits the rows with each time once. The survey has already reported what that drops.
func (s *Stream) merged(visit func([]row) error) error {
	return s.store.inOrder(s.blocks, func(rows []row) error {
		rows, _ = dropRepeats(rows, func(repeat) error { return nil })
		return visit(rows)
	})
}
