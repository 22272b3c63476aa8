package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Mean is an average and half of its 95% interval.
type Mean struct {
	Value  float64 `json:"value"`
	Margin float64 `json:"margin"`
}

// EstimateMean averages two or more independent values.
func EstimateMean(values []float64) Mean {
	mean, deviation := stat.MeanStdDev(values, nil)
	n := float64(len(values))
	return Mean{mean, distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)}
}

// Clear reports whether the interval leaves out zero.
func (m Mean) Clear() bool { return math.Abs(m.Value) > m.Margin }

// Ranks gives the largest of a few values 1. Equal values share the mean of their ranks.
func Ranks(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for i, value := range values {
		over := floats.Count(func(v float64) bool { return v > value }, values)
		equal := floats.Count(func(v float64) bool { return v == value }, values)
		ranks[i] = float64(over) + float64(equal+1)/2
	}
	return ranks
}

// Concordance is Kendall's W: 1 if all the rankings agree, and about one over their number if they are unrelated.
func Concordance(rankings [][]float64) float64 {
	mean := make([]float64, len(rankings[0]))
	for _, ranks := range rankings {
		floats.AddScaled(mean, 1/float64(len(rankings)), ranks)
	}
	n := float64(len(mean))
	return 12 * stat.PopVariance(mean, nil) / (n*n - 1)
}
