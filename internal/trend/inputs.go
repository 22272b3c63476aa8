package trend

import (
	"math"

	"gptui/features"
	"gptui/internal/portable"
)

// trendHalfLives are those of the average returns, in horizons.
var trendHalfLives = [...]float64{0.5, 1, 2, 4}

// inputs has a number for each trend.
type inputs [len(trendHalfLives)]float64

const (
	// The half-lives of the two averages of squared returns, in horizons.
	recentHalfLife, usualHalfLife = 4, 30
	// Limits in sigmas, which keep one wild bar or a split from deciding anything.
	maxReturn, maxTrend, maxForVariance = 4, 2, 10
	// leastReturns is how many it takes before a variance can tell which are wild.
	leastReturns = 20
)

// rates are the shares of each average that a bar replaces.
type rates struct {
	trends        inputs
	recent, usual float64
	drift         float64 // see process.age
}

func ratesFor(horizonBars int) (r rates) {
	rate := func(halfLife float64) float64 { return 1 - portable.Exp(-math.Ln2/(halfLife*float64(horizonBars))) }
	for i, halfLife := range trendHalfLives {
		r.trends[i] = rate(halfLife)
	}
	r.recent, r.usual, r.drift = rate(recentHalfLife), rate(usualHalfLife), rate(weightHalfLife)
	return r
}

// market sums up the returns so far.
type market struct {
	Recent, Usual features.Average // of squared returns
	Trends        inputs           // averages of standardised returns
}

func (m *market) variance() float64 { return float64((m.Recent.Mean + m.Usual.Mean) / 2) }

func (m *market) add(change float64, r rates) {
	square := float64(change * change)
	if variance := m.variance(); variance > 0 && m.Usual.Weight > leastReturns {
		square = min(square, maxForVariance*maxForVariance*variance)
	}
	m.Recent.Add(square, r.recent)
	m.Usual.Add(square, r.usual)
	standardised := 0.0
	if variance := m.variance(); variance > 0 {
		standardised = features.Clamp(change/math.Sqrt(variance), maxReturn)
	}
	for i, rate := range r.trends {
		m.Trends[i] += float64(rate * (standardised - m.Trends[i]))
	}
}

// inputs returns each trend in units of its size on a random walk, times how calm the market is:
// 1 as usual, up to 4, and near 0 in a storm, where trends have not gone on.
func (m *market) inputs(r rates) (x inputs) {
	calm := m.Usual.Mean / m.variance()
	for i, rate := range r.trends {
		x[i] = calm * calm * features.Clamp(m.Trends[i]*math.Sqrt((2-rate)/rate), maxTrend)
	}
	return x
}
