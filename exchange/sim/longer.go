package sim

import (
	"math"
	"slices"
	"sync"

	"gptui/exchange"
)

// era is a stretch of a synthetic market's distant past, which exists only as longer bars. Each
// era ends where a newer one with shorter bars begins, so years cost few bars.
type era struct {
	interval exchange.Interval
	from, to exchange.Time
	bars     func() recordedTape
}

// pastYears bounds the eras.
const pastYears = 10

// erasBefore plans the past of a generator that has not begun, newest first. It generates nothing.
func erasBefore(g *Generator) (eras []*era) {
	process, grid := g.process, g.grid
	newer, to, price := process.Interval, g.openTime, g.price
	opening := func() float64 { return price }
	earliest := syntheticStart - exchange.Week.Span(52*pastYears)
	for _, interval := range []exchange.Interval{exchange.Minute, 5 * exchange.Minute, 15 * exchange.Minute, exchange.Hour, 4 * exchange.Hour} {
		if interval <= newer || interval%newer != 0 || to <= earliest {
			continue
		}
		e := &era{interval: interval, from: max(exchange.Day.Floor(to-interval.Span(HistoryBars)), earliest), to: to}
		closing := opening
		e.bars = sync.OnceValue(func() recordedTape {
			series, _ := process.coarsened(interval).Series(g.symbol, e.from, int((e.to-e.from)/interval.Span(1)))
			scale := closing() / series.Bars[len(series.Bars)-1].Close
			for i := range series.Bars {
				bar := &series.Bars[i]
				for _, price := range [...]*float64{&bar.Open, &bar.High, &bar.Low, &bar.Close} {
					*price = grid.price(*price * scale)
				}
			}
			return series.Bars
		})
		eras, newer, to = append(eras, e), interval, e.from
		opening = func() float64 { return e.bars()[0].Open }
	}
	return eras
}

// coarsened is p as it looks on longer bars, where its edge has washed out.
func (p Process) coarsened(interval exchange.Interval) Process {
	n := float64(interval / p.Interval)
	variance := n
	if p.Pull > 0 {
		variance = -math.Expm1(-2*n*p.Pull) / (2 * p.Pull)
	}
	return Process{Seed: p.Seed + uint64(interval), Interval: interval, Sigma: p.Sigma * math.Sqrt(variance), Pull: -math.Expm1(-n * p.Pull)}
}

// longer returns the first limit rows of a multiple of the market's interval that open from
// from to to, inclusive.
func (m *market) longer(interval exchange.Interval, from, to exchange.Time, limit int, now exchange.Time) []row {
	step := interval.Span(1)
	from, end := interval.Floor(from+step-1), interval.Floor(min(to, now))+step
	aggregator := exchange.Aggregator{From: exchange.Second, To: interval}
	var bars []exchange.Bar
	for _, e := range slices.Backward(m.eras) {
		if interval%e.interval != 0 || e.to <= from || e.from >= end {
			continue
		}
		tape := e.bars()
		for i := tape.before(from); i < len(tape) && tape[i].OpenTime < end && len(bars) < limit; i++ {
			bars = aggregator.Add(bars, tape[i])
		}
	}
	for len(bars) < limit {
		parts := m.oldest(from, end-1, pageBars, now)
		if len(parts) == 0 {
			break
		}
		for _, part := range parts {
			bars, from = aggregator.Add(bars, part.Bar), part.OpenTime+1
		}
	}
	bars = aggregator.Flush(bars)
	rows := make([]row, min(len(bars), limit))
	for i := range rows {
		rows[i] = row{Bar: bars[i], end: bars[i].OpenTime + step, closed: bars[i].OpenTime+step <= now, idle: isIdle(bars[i])}
	}
	return rows
}
