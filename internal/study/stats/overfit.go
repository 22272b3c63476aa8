package stats

import (
	"math/bits"

	"gonum.org/v1/gonum/floats"
)

// slabs is the number of stretches that Overfitting cuts the periods into.
const slabs = 16

// Overfitting is the probability of backtest overfitting, by combinatorially symmetric
// cross-validation (Bailey, Borwein, López de Prado and Zhu 2017): over all 12,870 ways
// to choose half of the stretches, how often the trial with the best Sharpe ratio on
// that half is under the median on the other. A tie with the median counts as half.
// Near 0.5, choosing the best trial is no better than choosing at random.
func Overfitting(trials [][]float64) float64 {
	parts := make([][slabs]moments, len(trials))
	for t, results := range trials {
		for s := range slabs {
			parts[t][s] = momentsOf(results[s*len(results)/slabs : (s+1)*len(results)/slabs])
		}
	}
	halves := [2][]float64{make([]float64, len(trials)), make([]float64, len(trials))}
	failures, splits := 0.0, 0.0
	for chosen := range uint(1 << (slabs - 1)) { // each split serves both ways round
		if bits.OnesCount(chosen) != slabs/2 {
			continue
		}
		for t := range parts {
			var m [2]moments
			for s := range slabs {
				m[chosen>>s&1] = m[chosen>>s&1].plus(parts[t][s])
			}
			halves[0][t], halves[1][t] = m[0].sharpe(), m[1].sharpe()
		}
		failures += underMedian(halves[0], floats.MaxIdx(halves[1])) + underMedian(halves[1], floats.MaxIdx(halves[0]))
		splits += 2
	}
	return failures / splits
}

func underMedian(ratios []float64, chosen int) float64 {
	lead := 0
	for _, ratio := range ratios {
		if ratio < ratios[chosen] {
			lead++
		} else if ratio > ratios[chosen] {
			lead--
		}
	}
	return float64(1-max(min(lead, 1), -1)) / 2
}
