package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gptui/gp/internal/opt"
	"gptui/gp/internal/simd"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// DefaultEvaluations is the cap on a search that is given none.
const DefaultEvaluations = 40

// FitOptions steer a search for hyperparameters. The zero value is a good start.
type FitOptions struct {
	// MaxEvaluations caps the evaluations of the objective and its gradient in each start. Zero means DefaultEvaluations.
	MaxEvaluations int
	// Tolerance ends a start once three steps in a row each gain less than this, in nats per row. Zero means 1e-5.
	Tolerance float64
	// Restarts is the number of further starts, each from a random disturbance of the first. The best is kept.
	Restarts int
	// Seed fixes the disturbances.
	Seed uint64
	// FixInducing holds the inducing points where they are.
	FixInducing bool
	// Progress, if not nil, is called on the fitting goroutine after each step.
	Progress func(FitResult)

	// Fit sets these. See opt.Settings.
	curvature *opt.Curvature
	patience  int
}

func (o FitOptions) maxEvaluations() int { return cmp.Or(o.MaxEvaluations, DefaultEvaluations) }

// FitResult describes a search.
type FitResult struct {
	// LogLikelihood is the log marginal likelihood of all the rows, or the method's bound on it, without the priors.
	LogLikelihood float64
	// Loss is what was minimised: the negative of LogLikelihood and the log priors, per row.
	Loss float64
	// Evaluations counts those of every start.
	Evaluations int
	// Converged says that the search stopped for lack of progress, not at its cap.
	Converged bool
	// EvaluationTime is the median time of one value and gradient.
	EvaluationTime time.Duration
}

// objective returns the negative log likelihood of a model as it now stands. It adds the gradient of that by
// Model.Params to grad, and by the inducing points to dz unless dz is empty.
type objective func(grad []float64, dz matrix.Dense) (float64, error)

// search minimises an objective of m over its free hyperparameters, and over its inducing points if
// moveInducing is set. On any error m is left as it was.
func (m *Model) search(ctx context.Context, f objective, y []float64, moveInducing bool, o FitOptions) (FitResult, error) {
	if o.MaxEvaluations < 0 || o.Restarts < 0 || !(o.Tolerance >= 0) {
		return FitResult{}, errors.New("gp: evaluations, restarts and tolerance cannot be negative")
	}
	for _, p := range m.Params() {
		if penalty, _ := p.Penalty(); !finite([]float64{p.Raw, penalty}) {
			return FitResult{}, fmt.Errorf("gp: %s cannot start at %g: it and the scale of its prior must be positive", p.Label(nil), p.Value())
		}
	}
	s := newSpace(m, f, y, moveInducing)
	first := s.point()
	best, result, spent := first, FitResult{Loss: math.Inf(1)}, 0
	settings := opt.Settings{MaxEvaluations: o.maxEvaluations(), Tolerance: cmp.Or(o.Tolerance, 1e-5)}
	settings.Curvature, settings.Patience = cmp.Or(o.curvature, opt.Plain()), o.patience
	var at []float64
	if o.Progress != nil {
		settings.Progress = func(r opt.Result) { o.Progress(s.describe(at, r, spent)) }
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	for start := range o.Restarts + 1 {
		at = slices.Clone(first)
		if start > 0 {
			s.disturb(at, random)
			settings.Curvature.Forget()
		}
		r, err := opt.LBFGS(ctx, s.timedLoss, at, settings)
		if err != nil && !errors.Is(err, opt.ErrUndefined) {
			s.move(first)
			return FitResult{}, err
		}
		if err == nil && r.Value < result.Loss {
			best, result = at, s.describe(at, r, spent)
		}
		spent += r.Evaluations
	}
	s.move(best)
	if math.IsInf(result.Loss, 1) {
		return FitResult{}, ErrSingular
	}
	result.Evaluations = spent
	return result, nil
}

// space lays a model out as the vector that the optimiser moves: free hyperparameters, then inducing points.
type space struct {
	f        objective
	params   []*kernel.Param
	free     []int        // indexes of params
	grad     []float64    // by params
	inducing matrix.Dense // empty if they stay put
	units    []float64    // in which each coordinate of the inducing points is searched
	rows     float64
	noise    *kernel.Param
	minNoise float64         // as a logarithm
	times    []time.Duration // of the evaluations, shortest first
}

func newSpace(m *Model, f objective, y []float64, moveInducing bool) *space {
	s := &space{f: f, params: m.Params(), rows: float64(len(y)), noise: &m.Noise, minNoise: math.Log(minJitter * meanSquare(y))}
	s.grad = make([]float64, len(s.params))
	for i, p := range s.params {
		if !p.Fixed {
			s.free = append(s.free, i)
		}
	}
	if moveInducing {
		m.Inducing = m.Inducing.Clone() // the caller may have set it to a view of the data
		s.inducing, s.units = m.Inducing, searchUnits(m)
	}
	return s
}

// searchUnits returns the unit in which each element of the inducing points is searched: the distance over which the kernel
// changes along its input, or the range of its column if that is less. Each is rounded up to a power of two,
// so that converting loses no bits.
func searchUnits(m *Model) []float64 {
	z := m.Inducing
	units := make([]float64, z.Cols)
	for j := range units {
		units[j] = span(z, j)
	}
	for _, p := range m.Kernel.Params() {
		if p.InInputUnits() {
			units[p.Input] = min(units[p.Input], p.Value())
		}
	}
	for j, unit := range units {
		_, exponent := math.Frexp(unit)
		units[j] = math.Ldexp(1, exponent)
	}
	return slices.Repeat(units, z.Rows)
}

func (s *space) point() []float64 {
	at := make([]float64, 0, len(s.free)+len(s.inducing.Data))
	for _, i := range s.free {
		at = append(at, s.params[i].Raw)
	}
	for i, z := range s.inducing.Data {
		at = append(at, z/s.units[i])
	}
	return at
}

func (s *space) move(at []float64) {
	for j, i := range s.free {
		s.params[i].Raw = at[j]
	}
	simd.Hadamard(matrix.RowVector(s.inducing.Data), matrix.RowVector(at[len(s.free):]), matrix.RowVector(s.units))
}

// disturb moves each free hyperparameter by about one unit, or by its prior's spread if that is less.
func (s *space) disturb(at []float64, random *rand.Rand) {
	for j, i := range s.free {
		spread := 1.0
		if prior := s.params[i].Prior; prior.Family == kernel.NormalPrior {
			spread = min(spread, prior.Scale)
		}
		at[j] += spread * random.NormFloat64()
	}
}

// loss is the opt.Func of the search.
func (s *space) loss(at, grad []float64) float64 {
	s.move(at)
	clear(s.grad)
	clear(grad)
	value, err := s.f(s.grad, matrix.Of(s.inducing.Rows, s.inducing.Cols, grad[len(s.free):]))
	if err != nil {
		return math.Inf(1)
	}
	for j, i := range s.free {
		penalty, slope := s.penalty(s.params[i])
		value, grad[j] = value+penalty, s.grad[i]+slope
	}
	dz := matrix.RowVector(grad[len(s.free):])
	simd.Hadamard(dz, dz, matrix.RowVector(s.units))
	simd.Scale(grad, 1/s.rows, grad)
	return value / s.rows
}

func (s *space) timedLoss(at, grad []float64) float64 {
	began := time.Now()
	loss := s.loss(at, grad)
	took := time.Since(began)
	place, _ := slices.BinarySearch(s.times, took)
	s.times = slices.Insert(s.times, place, took)
	return loss
}

// penalty is that of p's prior, plus a wall that keeps noiseless data from driving the noise to zero.
func (s *space) penalty(p *kernel.Param) (penalty, slope float64) {
	penalty, slope = p.Penalty()
	if below := s.minNoise - p.Raw; p == s.noise && below > 0 {
		return penalty + s.rows*below*below, slope - 2*s.rows*below
	}
	return penalty, slope
}

func (s *space) describe(at []float64, r opt.Result, earlierEvaluations int) FitResult {
	s.move(at)
	result := FitResult{LogLikelihood: -r.Value * s.rows, Loss: r.Value, Evaluations: earlierEvaluations + r.Evaluations, Converged: r.Converged}
	result.EvaluationTime = s.times[len(s.times)/2]
	for _, i := range s.free {
		penalty, _ := s.penalty(s.params[i])
		result.LogLikelihood += penalty
	}
	return result
}
