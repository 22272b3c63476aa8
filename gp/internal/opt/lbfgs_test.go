package opt

import (
	"errors"
	"math"
	"slices"
	"testing"
)

func rosenbrock(x, grad []float64) (sum float64) {
	clear(grad)
	for i := range len(x) - 1 {
		valley, off := x[i+1]-x[i]*x[i], 1-x[i]
		sum += 100*valley*valley + off*off
		grad[i] -= 400*valley*x[i] + 2*off
		grad[i+1] += 200 * valley
	}
	return sum
}

func TestLBFGSFollowsACurvedValley(t *testing.T) {
	for _, n := range []int{2, 20} {
		x := make([]float64, n)
		x[0] = -1.2
		last := math.Inf(1)
		result, err := LBFGS(t.Context(), rosenbrock, x, Settings{MaxEvaluations: 200, Tolerance: 1e-14, Progress: func(r Result) {
			if r.Value > last {
				t.Errorf("the value rose from %g to %g", last, r.Value)
			}
			last = r.Value
		}})
		if err != nil || !result.Converged || math.Abs(x[0]-1)+math.Abs(x[n-1]-1) > 1e-6 {
			t.Errorf("%d dimensions: %+v, %v at %v", n, result, err, x)
		}
	}
}

func TestLBFGSLeavesThePointThatItReportsAtEveryCap(t *testing.T) {
	for limit := 1; limit < 20; limit++ {
		x, calls := []float64{-1.2, 1}, 0
		result, err := LBFGS(t.Context(), func(x, grad []float64) float64 { calls++; return rosenbrock(x, grad) }, x, Settings{MaxEvaluations: limit})
		if err != nil || calls != limit || result.Evaluations != limit || result.Value != rosenbrock(x, make([]float64, 2)) {
			t.Errorf("cap %d: %+v, %v after %d calls", limit, result, err, calls)
		}
	}
}

func TestLBFGSBacksAwayFromWhereTheFunctionIsUndefined(t *testing.T) {
	barrier := func(x, grad []float64) float64 {
		grad[0] = 50 - 1/x[0]
		return 50*x[0] - math.Log(x[0])
	}
	x := []float64{0.5}
	if _, err := LBFGS(t.Context(), barrier, x, Settings{MaxEvaluations: 100, Tolerance: 1e-14}); err != nil || math.Abs(x[0]-0.02) > 1e-7 {
		t.Errorf("ended at %v with %v", x, err)
	}
	if _, err := LBFGS(t.Context(), barrier, []float64{-1}, Settings{MaxEvaluations: 100}); !errors.Is(err, ErrUndefined) {
		t.Errorf("an undefined start gave %v", err)
	}
}

func TestLBFGSWithNothingToMove(t *testing.T) {
	result, err := LBFGS(t.Context(), func(_, _ []float64) float64 { return 3 }, nil, Settings{MaxEvaluations: 9})
	if err != nil || result != (Result{3, 1, true}) {
		t.Errorf("%+v, %v", result, err)
	}
}

// bowl has a curvature from 1 to 10,000 along its axes.
func bowl(x, grad []float64) (sum float64) {
	for i, v := range x {
		grad[i] = v * math.Pow(1e4, float64(i)/float64(len(x)-1))
		sum += v * grad[i] / 2
	}
	return sum
}

func TestAdaptiveCurvatureLearnsScalesAndCarriesThemOn(t *testing.T) {
	evaluations := func(c *Curvature) int {
		result, err := LBFGS(t.Context(), bowl, slices.Repeat([]float64{1}, 100), Settings{MaxEvaluations: 5000, Tolerance: 1e-10, Curvature: c})
		if err != nil || result.Value > 1e-6 {
			t.Fatalf("%+v, %v", result, err)
		}
		return result.Evaluations
	}
	c := Adaptive()
	plain, first, second := evaluations(Plain()), evaluations(c), evaluations(c)
	if first > plain/3 || second > first/2 {
		t.Errorf("%d evaluations plain, %d adaptive, and %d again", plain, first, second)
	}
}
