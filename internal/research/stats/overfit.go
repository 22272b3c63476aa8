package stats

import (
	"math/bits"

	"gonum.org/v1/gonum/floats"
)

// subsets cuts each trial's results into eight stretches, and holds the moments of each set of them, by its bits and by trial.
type subsets [256][]moments

func newSubsets(trials [][]float64, from, to int) (s subsets) {
	s[0] = make([]moments, len(trials))
	for k := range 8 {
		for earlier := range 1 << k {
			s[1<<k|earlier] = make([]moments, len(trials))
		}
		for t, results := range trials {
			stretch := momentsOf(results[from+k*(to-from)/8 : from+(k+1)*(to-from)/8])
			for earlier := range 1 << k {
				s[1<<k|earlier][t] = s[earlier][t].plus(stretch)
			}
		}
	}
	return s
}

// Overfitting is the probability of backtest overfitting, by combinatorially symmetric
// cross-validation (Bailey, Borwein, López de Prado and Zhu 2017): over all 12,870 ways
// to choose half of 16 stretches, how often the trial with the best Sharpe ratio on
// that half is under the median on the other. A tie with the median counts as half.
// Near 0.5, choosing the best trial is no better than choosing at random.
func Overfitting(trials [][]float64) float64 {
	periods := len(trials[0])
	early, late := newSubsets(trials, 0, periods/2), newSubsets(trials, periods/2, periods)
	halves := [2][]float64{make([]float64, len(trials)), make([]float64, len(trials))}
	failures, splits := 0.0, 0.0
	for chosen := range uint16(1 << 15) { // each split serves both ways round
		if bits.OnesCount16(chosen) != 8 {
			continue
		}
		first, second := uint8(chosen), uint8(chosen>>8)
		for t := range trials {
			halves[0][t] = early[first][t].plus(late[second][t]).sharpe()
			halves[1][t] = early[^first][t].plus(late[^second][t]).sharpe()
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
