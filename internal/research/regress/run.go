package regress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/internal/page"
	"gptui/internal/table"
)

// Result describes the fits to one table. Everything is in the table's own units.
type Result struct {
	Model  string `json:"model"`
	Target string `json:"target"`
	Rows   int    `json:"rows"`
	Test   int    `json:"test"`
	// Fit is the one with the highest likelihood, which the held-out rows have no part in, or else the first.
	Fit
	// Kernels holds every fit, if there are several.
	Kernels []Fit `json:"kernels,omitempty"`

	title string
	plot  *page.Plot
	data  *data
}

// Fit describes the fit with one kernel.
type Fit struct {
	Kernel      string  `json:"kernel"`
	Evaluations int     `json:"evaluations"`
	Converged   bool    `json:"converged"`
	FitSeconds  float64 `json:"fit_seconds"`
	// EvaluationSeconds is the median time of one value and gradient on all the rows, if the method makes any.
	EvaluationSeconds float64 `json:"evaluation_seconds,omitempty"`
	// LogLikelihood is the log marginal likelihood of the training rows, or the method's bound on it, if it has one.
	LogLikelihood *float64 `json:"log_likelihood,omitempty"`
	// Scores is nil if no row was held out.
	*Scores
	Hyperparameters []Named  `json:"hyperparameters"`
	Relevance       []Named  `json:"relevance"` // shares that sum to 1, largest first
	Notes           []string `json:"notes,omitempty"`

	fitted      *gp.Regression
	predictions []gp.Prediction // of the held-out rows
}

// Named is a labelled number.
type Named struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Run fits the table, whose rows it may reorder, with options that have passed Check.
func Run(ctx context.Context, t table.Numeric, o Options) (Result, error) {
	d, err := newData(t, o)
	if err != nil {
		return Result{}, err
	}
	m, err := methodFor(o, d)
	if err != nil {
		return Result{}, err
	}
	expressions := o.Kernels
	if len(expressions) == 0 {
		expressions = []string{""}
	}
	fits, kernels := make([]Fit, len(expressions)), make([]kernel.Kernel, len(expressions))
	for i, expression := range expressions {
		if fits[i].Kernel, kernels[i], err = m.kernel(d, expression); err != nil {
			return Result{}, err
		}
	}
	r := Result{Model: m.name, Target: d.target, Rows: d.train, Test: d.x.Rows - d.train, title: m.title, data: d}
	for i := range fits {
		f := &fits[i]
		settings := gp.Options{
			Method: m.fit, Kernel: kernels[i], Steps: o.Steps, Restarts: o.Restarts,
			Inducing: o.Inducing, Batch: o.Batch, Grid: o.Grid, Rank: o.Rank, Seed: o.Seed,
			Progress: func(done float64) { o.Progress(f.Kernel, (float64(i)+done)/float64(len(fits))) },
		}
		if err := f.make(ctx, d, settings, o); err != nil {
			return Result{}, err
		}
		if i == 0 || f.LogLikelihood != nil && *f.LogLikelihood > *r.LogLikelihood {
			r.Fit = *f
		}
		f.fitted = nil // a posterior can be large
	}
	if len(fits) > 1 {
		r.Kernels = fits
	}
	if o.Plot {
		r.plot = newPlot(d, r.Fit)
	}
	return r, nil
}

func (f *Fit) make(ctx context.Context, d *data, settings gp.Options, o Options) error {
	start := time.Now()
	r, err := gp.Fit(ctx, d.x.Slice(0, d.train), d.y[:d.train], settings)
	if errors.Is(err, gp.ErrNotGridded) {
		return fmt.Errorf("%w, such as rbf or matern32(a) * matern32(b)", err)
	}
	if err != nil {
		return err
	}
	f.fitted, f.FitSeconds, f.Notes = r, time.Since(start).Seconds(), notes(r, d, o)
	f.Evaluations, f.EvaluationSeconds, f.Converged = r.Evaluations, r.EvaluationTime.Seconds(), r.Converged
	if !math.IsNaN(r.LogLikelihood) {
		f.LogLikelihood = new(r.LogLikelihood)
	}
	f.describe(d)
	if d.train == d.x.Rows {
		return nil
	}
	return f.score(ctx, d, o.Progress)
}

// describe sets the hyperparameters, but for a network's weights, and the relevance.
func (f *Fit) describe(d *data) {
	var names []string
	for _, input := range d.inputs {
		names = append(names, input.Name)
	}
	names = append(names, gp.LSTMInputs()...) // which only lstm-gp reaches
	for _, p := range f.fitted.Params() {
		spareVariance := p.Role == kernel.Variance && p.Fixed && p.Value() == 1
		if p.Role != kernel.Weight && !spareVariance {
			f.Hyperparameters = append(f.Hyperparameters, Named{p.Label(names), min(p.Value(), math.MaxFloat64)})
		}
	}
	for j, share := range f.fitted.Relevance() {
		f.Relevance = append(f.Relevance, Named{names[j], share})
	}
	slices.SortStableFunc(f.Relevance, func(a, b Named) int { return cmp.Compare(b.Value, a.Value) })
}
