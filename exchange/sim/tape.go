package sim

import (
	"math"
	"sort"

	"gptui/exchange"
)

// tape is one symbol's bars, past and future, by position.
type tape interface {
	length() int
	at(i int) exchange.Bar
	// before counts the bars that open before t.
	before(t exchange.Time) int
}

type recordedTape []exchange.Bar

func (r recordedTape) length() int           { return len(r) }
func (r recordedTape) at(i int) exchange.Bar { return r[i] }
func (r recordedTape) before(t exchange.Time) int {
	return sort.Search(len(r), func(i int) bool { return r[i].OpenTime >= t })
}

const pageBars = 512

// syntheticTape keeps the generator's state at the start of every page and makes bars
// again when asked, so that a long run costs next to no memory.
type syntheticTape struct {
	origin   exchange.Time
	interval exchange.Interval
	starts   []Generator
	pages    [2]page // even and odd, so that reading across a page's edge makes neither twice
}

type page struct {
	number int
	bars   []exchange.Bar
}

func newSyntheticTape(g *Generator) *syntheticTape {
	return &syntheticTape{origin: g.openTime, interval: g.process.Interval, starts: []Generator{*g}}
}

func (s *syntheticTape) length() int { return math.MaxInt }

func (s *syntheticTape) before(t exchange.Time) int {
	return int(max(t-s.origin+s.interval.Span(1)-1, 0) / s.interval.Span(1))
}

func (s *syntheticTape) at(i int) exchange.Bar {
	number := i / pageBars
	for len(s.starts) <= number {
		s.generate(len(s.starts) - 1)
	}
	p := &s.pages[number%2]
	if p.bars == nil || p.number != number {
		s.generate(number)
	}
	return p.bars[i%pageBars]
}

func (s *syntheticTape) generate(number int) {
	generator, p := s.starts[number], &s.pages[number%2]
	p.number, p.bars = number, p.bars[:0]
	for range pageBars {
		bar, _ := generator.Next()
		p.bars = append(p.bars, bar)
	}
	if number == len(s.starts)-1 {
		s.starts = append(s.starts, generator)
	}
}
