package gp

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gptui/gp/matrix"
)

// long skips a test of large sizes unless it is asked for.
func long(tb testing.TB) {
	if os.Getenv("GPTUI_LONG") == "" {
		tb.Skip("set GPTUI_LONG=1 to run")
	}
}

// curve draws one input uniformly from -2 to 2, with f of it plus noise as the target.
func curve(seed uint64, rows int, noise float64, f func(float64) float64) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(seed, 2))
	x, y := matrix.New(rows, 1), make([]float64, rows)
	for i := range y {
		x.Data[i] = 4*random.Float64() - 2
		y[i] = f(x.Data[i]) + noise*random.NormFloat64()
	}
	return x, y
}

// scores sums up predictions against outcomes.
type scores struct{ count, squares, covered float64 }

func (s *scores) add(p Prediction, y float64) {
	square := (y - p.Mean) * (y - p.Mean)
	s.count, s.squares = s.count+1, s.squares+square
	if square < 1.96*1.96*p.Noisy {
		s.covered++
	}
}

func (s scores) rmse() float64     { return math.Sqrt(s.squares / s.count) }
func (s scores) coverage() float64 { return s.covered / s.count }

func scored(p Posterior, x matrix.Dense, y []float64) (s scores) {
	for i, target := range y {
		s.add(p.Predict(x.Row(i)), target)
	}
	return s
}

type learner interface {
	Posterior
	Add([]float64, float64) error
}

// scoredOnline scores each row before the model takes it in.
func scoredOnline(tb testing.TB, p learner, x matrix.Dense, y []float64) (s scores) {
	tb.Helper()
	for i, target := range y {
		s.add(p.Predict(x.Row(i)), target)
		succeed(tb, p.Add(x.Row(i), target))
	}
	return s
}

func wantBetween(tb testing.TB, what string, got, least, most float64) {
	tb.Helper()
	if tb.Logf("%s = %.4g", what, got); !(got >= least && got <= most) {
		tb.Errorf("%s = %.4g, want %g to %g", what, got, least, most)
	}
}
