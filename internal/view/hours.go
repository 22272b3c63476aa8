package view

import (
	"math"

	"gptui/exchange"
)

// Closes reports whether a symbol's market shuts, as for nights or weekends. The forecast across
// a closure is scored, and that across an outage is not.
func (s *Session) Closes(symbol *Symbol) bool {
	bars, closures := symbol.Bars, 0
	if len(bars) == 0 || bars[0].OpenTime+s.Interval.Span(len(bars)-1) == symbol.Last().OpenTime {
		return false
	}
	for i := 1; i < len(bars); i++ {
		if bars[i-1].Outcome != nil && bars[i].OpenTime > bars[i-1].OpenTime+s.Interval.Span(1) {
			closures++
		}
	}
	return closures > 1
}

// Traded returns how many bars a symbol trades in the time that some would take by the clock.
// For a market that closes, that is the most that it has lately traded in so long.
func (s *Session) Traded(symbol *Symbol, clockBars int) int {
	if !s.Closes(symbol) {
		return clockBars
	}
	bars, span := symbol.Bars, s.Interval.Span(clockBars)
	if known := symbol.Last().OpenTime + s.Interval.Span(1) - bars[0].OpenTime; span > known {
		return int(math.Ceil(float64(len(bars)) * float64(span) / float64(known)))
	}
	first, most := 0, 0
	for last := range bars {
		for first <= last && bars[first].OpenTime+span <= bars[last].OpenTime {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// OpenOf returns when the bar that holds a time opened. A symbol's bars need not open on the hour.
func (s *Session) OpenOf(symbol *Symbol, at exchange.Time) exchange.Time {
	near := symbol.Last().OpenTime
	if after, _ := symbol.Find(at + 1); after > 0 {
		near = symbol.Bars[after-1].OpenTime
	}
	offset := near - s.Interval.Floor(near)
	return s.Interval.Floor(at-offset) + offset
}
