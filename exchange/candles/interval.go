package candles

import (
	"fmt"
	"slices"
	"strconv"

	"gptui/exchange"
)

// inferInterval returns the longest interval that nine in ten steps between sorted bars are
// multiples of, which allows for gaps and for a few bars off the grid. It is zero if there
// is no step. It is clear if most of several steps are exactly that long.
func inferInterval(bars []exchange.Bar) (interval exchange.Interval, clear bool) {
	steps, total := map[exchange.Interval]int{}, 0
	var commonest exchange.Interval
	for at := 1; at < len(bars); {
		step, n := bars[at].OpenTime-bars[at-1].OpenTime, 0
		for ; at < len(bars) && bars[at].OpenTime-bars[at-1].OpenTime == step; at++ {
			n++
		}
		if length := exchange.Interval(min(step, exchange.Week.Span(5200)).Sub(0)); step > 0 {
			steps[length] += n
			total += n
			if steps[length] > steps[commonest] {
				commonest = length
			}
		}
	}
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

// resample builds bars of Options.Interval in place. A period with no bars stays a gap.
func (r *reading) resample(s exchange.Series) (exchange.Series, error) {
	to := r.options.Interval
	if to%s.Interval != 0 {
		return s, fmt.Errorf("%s has %s bars, which cannot make %s bars: --interval must be a multiple of %[2]s", s.Symbol, s.Interval, to)
	}
	bars, partial, straddling := s.Bars[:0], 0, 0
	for start, end := 0, 0; start < len(s.Bars); start = end {
		bar := s.Bars[start]
		bar.OpenTime = to.Floor(bar.OpenTime)
		closes := bar.OpenTime + to.Span(1)
		for end = start + 1; end < len(s.Bars) && s.Bars[end].OpenTime < closes; end++ {
			bar = extend(bar, s.Bars[end])
		}
		if end-start < int(to/s.Interval) {
			partial++
		}
		if s.Bars[end-1].OpenTime+s.Interval.Span(1) > closes {
			straddling++
		}
		bar.Volume, bar.TakerBuyVolume = tidySum(bar.Volume), tidySum(bar.TakerBuyVolume)
		bars = append(bars, bar)
	}
	if partial > 0 {
		r.warn("partial", "%s: %d of the %s bars lack some of their %s bars", s.Symbol, partial, to, s.Interval)
	}
	if straddling > 0 {
		r.warn("straddling", "%s: %d of the %s bars take in a bar that runs past their end", s.Symbol, straddling, to)
	}
	return exchange.Series{Symbol: s.Symbol, Interval: to, Bars: bars}, nil
}

// extend adds the next bar to bar. A sum with a missing term is missing.
func extend(bar, next exchange.Bar) exchange.Bar {
	bar.High, bar.Low, bar.Close = max(bar.High, next.High), min(bar.Low, next.Low), next.Close
	bar.Volume += next.Volume
	bar.Trades += next.Trades
	bar.TakerBuyVolume += next.TakerBuyVolume
	bar.Missing |= next.Missing
	return fill(bar, exchange.Bar{Missing: bar.Missing})
}

// tidySum drops the rounding error that would print 0.1 + 0.2 as 0.30000000000000004.
func tidySum(sum float64) float64 {
	tidy, _ := strconv.ParseFloat(strconv.FormatFloat(sum, 'e', 13, 64), 64)
	return tidy
}
