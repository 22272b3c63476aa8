package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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
}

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
	settings := opt.Settings{MaxEvaluations: cmp.Or(o.MaxEvaluations, DefaultEvaluations), Tolerance: cmp.Or(o.Tolerance, 1e-5)}
	var at []float64
	if o.Progress != nil {
		settings.Progress = func(r opt.Result) { o.Progress(s.describe(at, r, spent)) }
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	for start := range o.Restarts + 1 {
		if at = slices.Clone(first); start > 0 {
			s.disturb(at, random)
		}
		r, err := opt.LBFGS(ctx, s.loss, at, settings)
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
	minNoise float64 // as a logarithm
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
		s.inducing, s.units = m.Inducing, searchUnits(m.Inducing)
	}
	return s
}

// searchUnits returns, for each element of z, the range of its column rounded down to a power of two. Searching in those
// units suits inputs of any scale, and converting to them loses no bits.
func searchUnits(z matrix.Dense) []float64 {
	units, column := matrix.New(z.Rows, z.Cols), make([]float64, z.Rows)
	for j := range z.Cols {
		matrix.Column(column).Copy(z.View(0, j, z.Rows, 1))
		_, exponent := math.Frexp(slices.Max(column) - slices.Min(column))
		for i := range z.Rows {
			units.Set(i, j, math.Ldexp(0.5, exponent))
		}
	}
	return units.Data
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
	for _, i := range s.free {
		penalty, _ := s.penalty(s.params[i])
		result.LogLikelihood += penalty
	}
	return result
}
