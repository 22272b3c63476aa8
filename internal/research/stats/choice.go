package stats

import "math"

// Choice judges picking the best of several trials by its Sharpe ratio. Ratios are yearly.
// With fewer than MinPeriods periods, or no result but zero, Best is -1 and every figure is undefined.
type Choice struct {
	Best   int    `json:"best"` // index of the trial
	Sharpe Number `json:"sharpe"`
	// Luck and Deflated are Deflation's Luck and Probability.
	Luck     Number `json:"luck"`
	Deflated Number `json:"deflated"`
	// Overfitting is undefined for one trial.
	Overfitting Number      `json:"overfitting"`
	WalkForward WalkForward `json:"walk_forward"`
}

// WalkForward is the result of holding, in each stretch of time, the trial that had the best Sharpe
// ratio before it. It pays nothing for changing from one trial's positions to another's.
type WalkForward struct {
	Steps  []WalkStep     `json:"steps"`
	Total  float64        `json:"total"` // the sum of the results
	Sharpe SharpeEstimate `json:"sharpe"`
}

// WalkStep is the trial that was held in the periods from From up to To.
type WalkStep struct {
	From  int     `json:"from"`
	To    int     `json:"to"`
	Trial int     `json:"trial"`
	Total float64 `json:"total"`
}

// Choose judges trials, each of which has a result for the same periods, such as Periods.Sums.
// One that is shorter than another made nothing in the rest. Trials that made nothing at all count
// as tried, but are never chosen.
func Choose(trials [][]float64, periodsPerYear float64) Choice {
	candidates, indexes := activeTrials(trials)
	if len(candidates) == 0 || len(candidates[0]) < MinPeriods {
		return Choice{-1, Undefined, Undefined, Undefined, Undefined, WalkForward{Sharpe: EstimateSharpe(nil, 0)}}
	}
	d, yearly := Deflate(candidates, len(trials)), math.Sqrt(periodsPerYear)
	c := Choice{
		Best: indexes[d.Best], Sharpe: Number(yearly * d.Sharpe), Luck: Number(yearly * d.Luck), Deflated: Number(d.Probability),
		Overfitting: Undefined, WalkForward: walkForward(candidates, indexes, periodsPerYear),
	}
	if len(candidates) > 1 {
		c.Overfitting = Number(Overfitting(candidates))
	}
	return c
}

// activeTrials returns the trials that have any result, all of one length, and their indexes.
func activeTrials(trials [][]float64) (active [][]float64, indexes []int) {
	periods := 0
	for _, results := range trials {
		periods = max(periods, len(results))
	}
	for i, results := range trials {
		if momentsOf(results).squares == 0 {
			continue
		}
		if len(results) < periods {
			padded := make([]float64, periods)
			copy(padded, results)
			results = padded
		}
		active, indexes = append(active, results), append(indexes, i)
	}
	return active, indexes
}

// The walk cuts the periods into stretches, and only learns from the first few.
const walkStretches, learningStretches = 8, 2

func walkForward(trials [][]float64, indexes []int, periodsPerYear float64) (w WalkForward) {
	periods, past := len(trials[0]), make([]moments, len(trials))
	var held []float64
	for k := range walkStretches {
		from, to := k*periods/walkStretches, (k+1)*periods/walkStretches
		if k >= learningStretches {
			best := 0
			for t := range past {
				if past[t].sharpe() > past[best].sharpe() {
					best = t
				}
			}
			results := trials[best][from:to]
			w.Steps = append(w.Steps, WalkStep{from, to, indexes[best], momentsOf(results).sum})
			held = append(held, results...)
		}
		for t, results := range trials {
			past[t] = past[t].plus(momentsOf(results[from:to]))
		}
	}
	w.Total, w.Sharpe = momentsOf(held).sum, EstimateSharpe(held, periodsPerYear)
	return w
}
