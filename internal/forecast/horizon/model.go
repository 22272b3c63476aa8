// Package horizon forecasts the path of the price over any holding time from one bar to a month:
// where it may end, and how far it may go on the way.
//
// A ladder of horizons is learned directly. For each, a Gaussian process forecasts the size of the coming
// bars (scale_gp.go), and quantile regression turns that into bands, lows and highs (shape.go). Both start
// from what other markets taught (prior.go). The longer horizons are learned on longer bars (history.go).
// Nothing here depends on the model of the next bar, apart from that bar's own bands.
package horizon

import (
	"fmt"
	"math"
	"time"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

const (
	// minLevelBars is the fewest longer bars from which a horizon is forecast. Until then a shorter one is stretched.
	minLevelBars = 48
	// A horizon is young until history holds this many of it, and settleBars.
	matureHorizons = 10
	// minSeason is the least history from which the busy hours are told.
	minSeason = 5 * exchange.Day
)

// Model forecasts and scores one symbol's paths. The same calls always give the same results.
type Model struct {
	ladder    []int
	own       *level
	histories []*history
	scorer    scorer
	closes    bool // the market has been seen to close
}

// New returns a model that has seen no bar.
func New(interval exchange.Interval) *Model {
	m := &Model{ladder: ladder(interval)}
	m.scorer = newScorer(interval, m.ladder)
	for rest := m.ladder; len(rest) > 0; {
		on := suited(interval, rest[0])
		var horizons []int
		for ; len(rest) > 0 && suited(interval, rest[0]) == on; rest = rest[1:] {
			horizons = append(horizons, barsIn(interval*exchange.Interval(rest[0]), on.Interval))
		}
		if on.Interval == interval {
			m.own = newLevel(interval, horizons)
		} else {
			m.histories = append(m.histories, newHistory(interval, on, horizons))
		}
	}
	return m
}

// Wants lists the longer bars that the model learns from, shortest first.
func (m *Model) Wants() (wants []Want) {
	for _, h := range m.histories {
		wants = append(wants, h.Want)
	}
	return wants
}

// Load takes closed bars of an interval that Wants names. It ignores those that end after
// the last move. On error the model is unchanged.
func (m *Model) Load(interval exchange.Interval, bars []exchange.Bar) error {
	for _, h := range m.histories {
		if h.Interval == interval {
			return h.load(bars, m.own.clock.End)
		}
	}
	return fmt.Errorf("a model of %s bars has no use for %s bars", m.own.interval, interval)
}

// Step takes in a move. It adds to score, unless that is nil, the marks of the forecasts that end
// with it. The draw is uniform on (0, 1).
func (m *Model) Step(move *features.Move, draw float64, score *calibration.Score) {
	m.closes = m.closes || move.Closed > 0
	m.scorer.score(move, draw, score)
	m.own.step(move)
	for _, h := range m.histories {
		h.add(move.Bar)
	}
}

// Extend completes the forecast of the bar after the last move, whose median is given, with its Outlook and Ahead.
func (m *Model) Extend(f *record.Prediction, median float64) {
	spreads := make([]record.Spread, 0, len(m.ladder))
	var last estimate
	add := func(e *estimate, young bool) {
		rung := len(spreads)
		for j, shorter := range last.Quantiles {
			e.Quantiles[j] = max(e.Quantiles[j], shorter)
		}
		order(&e.Quantiles)
		s := record.NewSpread(m.ladder[rung], &e.Quantiles, e.Volatility)
		s.Young, s.Unreliable = young, m.scorer.unreliable(rung)
		spreads, last = append(spreads, s), *e
	}
	for i := range m.own.rungs {
		e := m.own.rungs[i].state.Latest
		if i == 0 {
			e.adopt(f.Bands, median)
		}
		add(&e, m.own.young(i))
	}
	for _, h := range m.histories {
		if h.state.Below == 0 {
			h.state.Below = last.Scale
		}
		// The level has not seen what has happened since its last bar closed, but the horizon below it has.
		news := last.Scale*last.Scale - h.state.Below*h.state.Below
		for i := range h.level.rungs {
			var e estimate
			if rung := len(spreads); h.level.clock.Bars < minLevelBars {
				e = last.stretched(m.ladder[rung-1], m.ladder[rung])
			} else {
				e = h.level.rungs[i].state.Latest
				e.update(news, m.lengthening(h))
			}
			add(&e, h.level.young(i))
		}
	}
	f.Outlook = record.Outlook{Spreads: spreads, Busy: m.busy()}
	m.scorer.follow(f)
}

func (l *level) young(rung int) bool {
	return l.clock.Bars < int64(settleBars+matureHorizons*l.rungs[rung].bars)
}

// lengthening is how many of a history's bars it takes to hold the trading bars of one whole one.
// It is over 1 in a market that is shut for part of each.
func (m *Model) lengthening(h *history) float64 {
	if !m.closes || h.state.PartsPerBar.Mean < 1 {
		return 1
	}
	return max(1, float64(h.Interval/m.own.interval)/h.state.PartsPerBar.Mean)
}

// adopt takes the next bar's bands for e's own, and moves its lows and highs in proportion.
func (e *estimate) adopt(bands record.Bands, median float64) {
	q := &e.Quantiles
	factor := (bands.Hi(2) + bands.Hi(1) - bands.Lo(1) - bands.Lo(2)) / (q[1] + q[2] + q[3] + q[4])
	for j, edge := range bands {
		q[j], q[6+j] = math.Abs(edge-median), q[6+j]*factor
	}
}

func (e *estimate) widen(factor float64) {
	for j := range e.Quantiles {
		e.Quantiles[j] *= factor
	}
	e.Scale *= factor
}

// update adds news to the variance, which it may no more than halve, and then lengthens the horizon.
func (e *estimate) update(news, lengthening float64) {
	factor := math.Sqrt(max(0.5, 1+news/(e.Scale*e.Scale)))
	e.Volatility *= factor
	e.widen(factor * math.Sqrt(lengthening))
}

// stretched returns e for a longer horizon, in whose added bars volatility is back at its long-run level.
func (e estimate) stretched(from, to int) estimate {
	growth := float64(to) / float64(from)
	factor := math.Sqrt(1 + (growth-1)/(e.Volatility*e.Volatility))
	e.widen(factor)
	e.Volatility *= factor / math.Sqrt(growth)
	return e
}

// busy asks the level with the longest history among those whose bars are short enough to show the hours.
func (m *Model) busy() record.Busy {
	span := func(l *level) float64 { return float64(l.clock.Bars) * float64(l.interval) }
	best := m.own
	for _, h := range m.histories {
		if h.Interval <= exchange.Hour && span(h.level) > 1.5*span(best) {
			best = h.level
		}
	}
	if span(best) < float64(minSeason) {
		return record.Busy{}
	}
	b := best.inputs.Busy()
	since := m.own.clock.End.Sub(best.clock.End)
	start, end := max(0, b.In-since), b.In+b.For-since
	if b.Ratio == 0 || end <= start {
		return record.Busy{}
	}
	return record.Busy{InMinutes: uint16(start / time.Minute), Minutes: uint16((end - start) / time.Minute), Ratio: record.RatioOf(b.Ratio)}
}

// Persist saves or restores the whole state.
func (m *Model) Persist(a *archive.Archive) {
	a.Values(&m.closes)
	m.own.persist(a)
	for _, h := range m.histories {
		h.persist(a)
	}
	m.scorer.persist(a)
}
