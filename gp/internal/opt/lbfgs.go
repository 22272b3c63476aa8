// Package opt minimises smooth functions.
package opt

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Func returns its value at x and overwrites grad with its gradient. Where it is not defined it returns +Inf or NaN.
type Func func(x, grad []float64) float64

// Settings say when LBFGS stops.
type Settings struct {
	MaxEvaluations int
	// Tolerance ends the search once several steps in a row have each gained less than this.
	Tolerance float64
	// Patience is how many steps that is. Zero means 3.
	Patience int
	// Curvature, if not nil, is where the search starts from and what it updates.
	Curvature *Curvature
	// Progress, if not nil, is told the state after each step.
	Progress func(Result)
}

// Result is the state of a search.
type Result struct {
	Value       float64
	Evaluations int
	Converged   bool // it stopped for lack of progress, not at the cap
}

// ErrUndefined means that the function or its gradient is not finite at the start.
var ErrUndefined = errors.New("the objective is not finite at the starting point")

const (
	maxMove     = 3.0  // in any one coordinate in one step, which suits logarithms and standardised inputs
	decrease    = 1e-4 // Wolfe's first constant
	curvature   = 0.9  // Wolfe's second constant
	maxAttempts = 12   // evaluations in one line search
)

// LBFGS minimises f by limited-memory BFGS with a weak Wolfe line search.
// It leaves the best accepted point in x, also when ctx ends.
func LBFGS(ctx context.Context, f Func, x []float64, set Settings) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	s := newSearch(f, x, set)
	patience := cmp.Or(set.Patience, 3)
	s.Value = s.evaluate(x, s.grad)
	if math.IsInf(s.Value, 1) {
		return s.Result, ErrUndefined
	}
	for idle := 0; s.Evaluations < s.limit && !s.Converged; {
		before := s.Value
		s.aim()
		moved := s.step(ctx)
		if err := ctx.Err(); err != nil {
			return s.Result, err
		}
		switch {
		case !moved && s.Evaluations >= s.limit:
		case !moved && len(s.pairs) > 0:
			s.Forget() // the curvature misled: try straight downhill
		case !moved:
			s.Converged = true
		case before-s.Value < set.Tolerance:
			idle++
			s.Converged = idle == patience
		default:
			idle = 0
		}
		if set.Progress != nil {
			set.Progress(s.Result)
		}
	}
	return s.Result, nil
}

type search struct {
	Result
	*Curvature
	f                Func
	limit            int
	x, grad, dir     []float64
	trial, trialGrad []float64
	next, nextGrad   []float64 // the best point on the current line
}

func newSearch(f Func, x []float64, set Settings) *search {
	vector := func() []float64 { return make([]float64, len(x)) }
	return &search{
		Curvature: cmp.Or(set.Curvature, Plain()),
		f:         f, limit: set.MaxEvaluations, x: x, grad: vector(), dir: vector(),
		trial: vector(), trialGrad: vector(), next: vector(), nextGrad: vector(),
	}
}

// evaluate returns +Inf for every kind of failure.
func (s *search) evaluate(x, grad []float64) float64 {
	s.Evaluations++
	value := s.f(x, grad)
	if check := value + simd.Dot(grad, grad); math.IsNaN(check) || math.IsInf(check, 0) {
		return math.Inf(1)
	}
	return value
}

// aim sets dir to the quasi-Newton step.
func (s *search) aim() {
	simd.Scale(s.dir, -1, s.grad)
	if len(s.pairs) == 0 {
		if norm := math.Sqrt(simd.Dot(s.dir, s.dir)); norm > 0 {
			simd.Scale(s.dir, min(1/norm, 10), s.dir)
		}
		return
	}
	s.apply(s.dir)
}

// step searches along dir and reports whether it found a lower point.
func (s *search) step(ctx context.Context) (moved bool) {
	slope := simd.Dot(s.grad, s.dir)
	if !(slope < 0) {
		return false
	}
	longest := maxMove / max(slices.Max(s.dir), -slices.Min(s.dir))
	t, best := min(1, longest), s.Value
	for attempt := 0; attempt < maxAttempts && s.Evaluations < s.limit && ctx.Err() == nil; attempt++ {
		combine(s.trial, s.x, t, s.dir)
		value := s.evaluate(s.trial, s.trialGrad)
		if value > s.Value+decrease*t*slope || value >= best {
			if moved {
				break
			}
			// Shrink toward the minimum of the parabola through what is known.
			t *= max(0.1, min(0.5, -slope*t/(2*(value-s.Value-slope*t))))
			continue
		}
		moved, best = true, value
		s.next, s.trial, s.nextGrad, s.trialGrad = s.trial, s.next, s.trialGrad, s.nextGrad
		if simd.Dot(s.nextGrad, s.dir) >= curvature*slope || t >= longest {
			break
		}
		t = min(4*t, longest)
	}
	if moved {
		s.accept(best)
	}
	return moved
}

// accept moves to next and remembers the curvature on the way there.
func (s *search) accept(value float64) {
	combine(s.trial, s.next, -1, s.x)
	combine(s.trialGrad, s.nextGrad, -1, s.grad)
	s.learn(s.trial, s.trialGrad)
	s.Value = value
	copy(s.x, s.next)
	copy(s.grad, s.nextGrad)
}

// combine sets dst = x + t y.
func combine(dst, x []float64, t float64, y []float64) {
	simd.Combine(matrix.RowVector(dst), 1, matrix.RowVector(x), t, matrix.RowVector(y))
}
