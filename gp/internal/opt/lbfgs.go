// Package opt minimises smooth functions.
package opt

import (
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
	memory      = 12   // pairs of steps and gradient changes kept
	patience    = 3    // small gains in a row that end a search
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
	s := newSearch(f, x, set.MaxEvaluations)
	if s.Value = s.evaluate(x, s.grad); math.IsInf(s.Value, 1) {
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
			s.pairs = s.pairs[:0] // the curvature misled: try straight downhill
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

type pair struct {
	s, y      []float64 // changes of position and of gradient
	sy, alpha float64
}

type search struct {
	Result
	f                Func
	limit            int
	x, grad, dir     []float64
	trial, trialGrad []float64
	next, nextGrad   []float64 // the best point on the current line
	pairs            []pair    // oldest first; spare storage lies beyond its length
}

func newSearch(f Func, x []float64, limit int) *search {
	vector := func() []float64 { return make([]float64, len(x)) }
	pairs := make([]pair, memory)
	for i := range pairs {
		pairs[i] = pair{s: vector(), y: vector()}
	}
	return &search{
		f: f, limit: limit, x: x, grad: vector(), dir: vector(), pairs: pairs[:0],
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

// aim sets dir to the quasi-Newton step by the two-loop recursion.
func (s *search) aim() {
	simd.Scale(s.dir, -1, s.grad)
	if len(s.pairs) == 0 {
		if norm := math.Sqrt(simd.Dot(s.dir, s.dir)); norm > 0 {
			simd.Scale(s.dir, min(1/norm, 10), s.dir)
		}
		return
	}
	for i := range slices.Backward(s.pairs) {
		p := &s.pairs[i]
		p.alpha = simd.Dot(p.s, s.dir) / p.sy
		simd.Axpy(s.dir, -p.alpha, p.y)
	}
	last := s.pairs[len(s.pairs)-1]
	simd.Scale(s.dir, last.sy/simd.Dot(last.y, last.y), s.dir)
	for _, p := range s.pairs {
		simd.Axpy(s.dir, p.alpha-simd.Dot(p.y, s.dir)/p.sy, p.s)
	}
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

// accept moves to next and remembers the curvature on the way there, if that is positive.
func (s *search) accept(value float64) {
	combine(s.trial, s.next, -1, s.x)
	combine(s.trialGrad, s.nextGrad, -1, s.grad)
	if sy := simd.Dot(s.trial, s.trialGrad); sy > 1e-12*simd.Dot(s.trialGrad, s.trialGrad) {
		if len(s.pairs) == memory {
			oldest := s.pairs[0]
			copy(s.pairs, s.pairs[1:])
			s.pairs[memory-1] = oldest
		} else {
			s.pairs = s.pairs[:len(s.pairs)+1]
		}
		p := &s.pairs[len(s.pairs)-1]
		p.sy = sy
		p.s, s.trial, p.y, s.trialGrad = s.trial, p.s, s.trialGrad, p.y
	}
	s.Value = value
	copy(s.x, s.next)
	copy(s.grad, s.nextGrad)
}

// combine sets dst = x + t y.
func combine(dst, x []float64, t float64, y []float64) {
	simd.Combine(matrix.RowVector(dst), 1, matrix.RowVector(x), t, matrix.RowVector(y))
}
