package gp

import (
	"cmp"
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"gptui/gp/internal/opt"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// fitting is one call of Fit, on standardised rows.
type fitting struct {
	Options
	x matrix.Dense
	y []float64

	model     *Model
	curvature *opt.Curvature // of the exact fit that gave the start, if one did
	result    FitResult      // of the latest search
	spent     int            // evaluations, in every search so far
}

// recipes holds what each Method does. Each leaves the model and the result in the fitting.
var recipes = map[Method]func(*fitting, context.Context) (Posterior, error){
	MethodExact:      func(f *fitting, ctx context.Context) (Posterior, error) { return f.exact(ctx) },
	MethodLOVE:       (*fitting).love,
	MethodSparse:     func(f *fitting, ctx context.Context) (Posterior, error) { return f.sparse(ctx) },
	MethodMinibatch:  (*fitting).minibatch,
	MethodRegressors: (*fitting).regressors,
	MethodSKI:        (*fitting).ski,
	MethodEnKF:       (*fitting).filter,
	MethodLSTM:       (*fitting).lstm,
}

// converged is the gain of a step, in nats per row, under which a search is done. It is a hundredth of a percent of the RMSE.
const converged = 1e-4

// search returns the options of the next search, which may use the evaluations that are left.
func (f *fitting) search(tolerance float64) FitOptions {
	o := FitOptions{
		MaxEvaluations: f.stepsLeft(), Tolerance: tolerance, Restarts: f.Restarts, Seed: f.Seed,
		Progress: f.reportSearch, curvature: opt.Adaptive(),
	}
	if isDeep(f.Kernel) {
		o.patience = 10 // its kinks make for short steps
	}
	if hasRidges(f.Kernel) {
		o.Tolerance, o.patience = tolerance/100, 10
	}
	return o
}

func (f *fitting) stepsLeft() int {
	const most = 1000
	return max(1, cmp.Or(f.Steps, most)-f.spent)
}

// hasRidges reports whether the likelihood has long, nearly level ridges, where small gains still change the predictions:
// the parts of a kernel trade variance along them, and a period makes them narrow.
func hasRidges(k kernel.Kernel) bool {
	count := 0
	for _, p := range k.Params() {
		if !p.Fixed && (p.Role == kernel.Variance || p.Role == kernel.Period) {
			count++
		}
	}
	return count > 1
}

func (f *fitting) reportSearch(r FitResult) {
	const usual = 100 // evaluations
	spent := float64(f.spent+r.Evaluations) / float64(1+f.Restarts)
	if f.Steps > 0 {
		f.report(spent / float64(f.Steps))
	} else {
		f.report(spent / (spent + usual))
	}
}

func (f *fitting) report(done float64) {
	if f.Progress != nil {
		f.Progress(min(done, 1))
	}
}

// record notes what a search returned.
func (f *fitting) record(result FitResult, err error) error {
	f.result = result
	f.spent += result.Evaluations
	return err
}

func (f *fitting) exact(ctx context.Context) (*Exact, error) {
	const leastPilot = 150 // rows
	if err := checkExactRows(f.x.Rows); err != nil {
		return nil, err
	}
	pilot := min(f.pilotRows(), f.x.Rows/2)
	if pilot < leastPilot {
		pilot = 0
	}
	if err := f.start(ctx, pilot); err != nil {
		return nil, err
	}
	o := f.search(converged)
	o.curvature = cmp.Or(f.curvature, o.curvature) // the loss of a row curves much alike in a sample and in all
	if err := f.record(f.model.FitExact(ctx, f.x, f.y, o)); err != nil {
		return nil, err
	}
	return NewExact(f.model, f.x, f.y)
}

func (f *fitting) love(ctx context.Context) (Posterior, error) {
	exact, err := f.exact(ctx)
	if err != nil {
		return nil, err
	}
	return exact.LOVE(ctx, cmp.Or(f.Rank, DefaultRank))
}

func (f *fitting) startSparse(ctx context.Context) error {
	if err := f.start(ctx, f.pilotRows()); err != nil {
		return err
	}
	return f.model.drawInducing(f.x, cmp.Or(f.Inducing, DefaultInducing), rand.New(rand.NewPCG(f.Seed, 6)))
}

// sparseSearch is search for the collapsed bound, whose gains come in bursts as the inducing points find their places.
func (f *fitting) sparseSearch() FitOptions {
	o := f.search(converged)
	o.patience = max(o.patience, 5)
	o.FixInducing = isDeep(f.Kernel) // its features are so few that the points cover them without moving
	return o
}

func (f *fitting) sparse(ctx context.Context) (*Sparse, error) {
	if err := f.startSparse(ctx); err != nil {
		return nil, err
	}
	if err := f.record(f.model.FitSparse(ctx, f.x, f.y, f.sparseSearch())); err != nil {
		return nil, err
	}
	return NewSparse(f.model, f.x, f.y)
}

func (f *fitting) regressors(ctx context.Context) (Posterior, error) {
	sparse, err := f.sparse(ctx)
	return Regressors{sparse}, err
}

func (f *fitting) minibatch(ctx context.Context) (Posterior, error) {
	o := MinibatchOptions{Batch: f.Batch, Epochs: f.Steps, Seed: f.Seed, Progress: f.Progress}
	f.Steps, f.Progress = 0, nil // both were about the epochs
	if err := f.startSparse(ctx); err != nil {
		return nil, err
	}
	p, result, err := f.model.FitMinibatch(ctx, f.x, f.y, o)
	return p, f.record(result, err)
}

func (f *fitting) ski(ctx context.Context) (_ Posterior, err error) {
	size := cmp.Or(f.Grid, DefaultGrid(f.x))
	if f.model, err = NewModel(f.Kernel, f.x, f.y); err != nil {
		return nil, err
	}
	o := f.search(0)
	o.patience = 0 // FitSKI knows the resolution of its own estimate
	if err := f.record(f.model.FitSKI(ctx, f.x, f.y, size, o)); err != nil {
		return nil, err
	}
	return NewSKI(ctx, f.model, f.x, f.y, size)
}

// filter starts from a fit of the first rows: as few as settle the length scales, since the function may change later.
func (f *fitting) filter(ctx context.Context) (Posterior, error) {
	const leastWarm, warmPerInput, mostWarm = 200, 30, 1000
	o := EnKFOptions{Inducing: f.Inducing, Seed: f.Seed}.withDefaults(f.x.Cols)
	if err := o.check(); err != nil {
		return nil, err
	}
	warm := min(max(leastWarm, warmPerInput*f.x.Cols), mostWarm, f.x.Rows)
	first := fitting{Options: Options{Kernel: f.Kernel, Inducing: o.Inducing, Seed: f.Seed}, x: f.x.Slice(0, warm), y: f.y[:warm]}
	posterior, err := first.sparse(ctx)
	if err != nil {
		return nil, err
	}
	first.model.Noise.Set(residualNoise(posterior))
	filter, err := NewEnKFFrom(first.model, first.x, first.y, o)
	if err != nil {
		return nil, err
	}
	for i := warm; i < f.x.Rows; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := filter.Add(f.x.Row(i), f.y[i]); err != nil {
			return nil, err
		}
		f.report(float64(i) / float64(f.x.Rows))
	}
	f.model, f.result, f.spent = filter.Model(), FitResult{Converged: first.result.Converged}, first.spent
	return filter, nil
}

// residualNoise returns the noise of a sparse fit less the variance that its inducing points leave unexplained.
// The bound takes that for noise too, and a filter adds it itself.
func residualNoise(s *Sparse) float64 {
	const leastShare = 0.1
	w, x := s.projectAll(s.inputs())
	unexplained := (floats.Sum(w.prior) - squares(w.explained)) / float64(x.Rows)
	return max(s.noise-unexplained, leastShare*s.noise)
}

func (f *fitting) lstm(ctx context.Context) (Posterior, error) {
	o := LSTMOptions{Steps: f.Steps, Inducing: f.Inducing}
	f.Steps = 0 // they were the network's
	o.FitOptions = f.sparseSearch()
	l, result, err := FitLSTM(ctx, f.Kernel, f.x, f.y, o)
	if err := f.record(result, err); err != nil {
		return nil, err
	}
	f.model = l.Errors
	return NewHybrid(l, f.x, f.y)
}
