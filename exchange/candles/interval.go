package candles

import (
	"fmt"
	"slices"

	"gptui/exchange"
)

// steps counts the steps between sorted bars, by length.
type steps struct {
	counts    map[exchange.Interval]int
	total     int
	commonest exchange.Interval
	previous  exchange.Time
	// Equal steps in a row are counted together.
	step    exchange.Time
	repeats int
}

func (s *steps) add(open exchange.Time) {
	if s.counts == nil {
		s.counts, s.previous = map[exchange.Interval]int{}, open
	}
	if open-s.previous != s.step {
		s.countRepeats()
		s.step = open - s.previous
	}
	s.previous = open
	s.repeats++
}

func (s *steps) countRepeats() {
	if length := exchange.Interval(min(s.step, exchange.Week.Span(5200)).Sub(0)); length > 0 {
		s.counts[length] += s.repeats
		s.total += s.repeats
		if s.counts[length] > s.counts[s.commonest] {
			s.commonest = length
		}
	}
	s.repeats = 0
}

// interval returns the longest interval that nine in ten steps are multiples of, which allows for
// gaps and for a few bars off the grid. It is zero if there is no step. It is clear if most of
// several steps are exactly that long.
func (s *steps) interval() (interval exchange.Interval, clear bool) {
	s.countRepeats()
	steps, total, commonest := s.counts, s.total, s.commonest
	if areMonths(steps, total) {
		return exchange.Month, total >= 2
	}
	candidates := exchange.Intervals()
	if steps[commonest] > 1 && commonest < 28*exchange.Day {
		candidates = append(candidates, commonest)
	}
	slices.Sort(candidates)
	for _, candidate := range slices.Backward(candidates) {
		if total > 0 && explains(candidate, steps, total) {
			return candidate, total >= 2 && 2*steps[candidate] > total
		}
	}
	return commonest, false
}

// areMonths reports whether most steps are a calendar month, give or take a weekend, and not just four weeks.
func areMonths(steps map[exchange.Interval]int, total int) bool {
	months := 0
	for step, n := range steps {
		if (step - exchange.Month).Duration().Abs() < 4*exchange.Day.Duration() {
			months += n
		}
	}
	return 2*months > total && 2*steps[4*exchange.Week] <= months
}

func explains(interval exchange.Interval, steps map[exchange.Interval]int, total int) bool {
	off, finer := 0, 0
	for step, n := range steps {
		switch rest := step % interval; {
		case rest == 0:
		case interval >= exchange.Day && step > exchange.Hour && min(rest, interval-rest) == exchange.Hour: // summer time
		case interval%step == 0:
			finer += n
		default:
			off += n
		}
	}
	// A stock's hourly bars restart each morning, so a step that most bars take outranks the rest.
	return 100*finer <= total && (10*off <= total || steps[interval] >= 3*off)
}

// checkResampling counts the longer bars that a stream's bars make, and warns of those that are not whole.
func (r *reading) checkResampling(s *Stream) (bars int, err error) {
	from, to := s.fileInterval, s.Interval
	if to%from != 0 {
		return 0, fmt.Errorf("%s has %s bars, which cannot make %s bars: --interval must be a multiple of %[2]s", s.Symbol, from, to)
	}
	var closes exchange.Time
	parts, whole, straddling := 0, 0, 0
	err = s.merged(func(rows []row) error {
		for at := range rows {
			open := rows[at].OpenTime
			if bars == 0 || open >= closes {
				bars, parts, closes = bars+1, 0, to.Floor(open)+to.Span(1)
			}
			if parts++; parts == int(to/from) {
				whole++
			}
			if open+from.Span(1) > closes {
				straddling++
			}
		}
		return nil
	})
	if whole < bars {
		r.warn("partial", "%s: %d of the %s bars lack some of their %s bars", s.Symbol, bars-whole, to, from)
	}
	if straddling > 0 {
		r.warn("straddling", "%s: %d of the %s bars take in a bar that runs past their end", s.Symbol, straddling, to)
	}
	return bars, err
}
