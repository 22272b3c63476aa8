package regress

import (
	"cmp"
	"context"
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
	FitSeconds  float64 `json:"fit_seconds"`
	// LogLikelihood is the log marginal likelihood of the training rows, or the method's bound on it, if it has one.
	LogLikelihood *float64 `json:"log_likelihood,omitempty"`
	// Scores is nil if no row was held out.
	*Scores
	Hyperparameters []Named  `json:"hyperparameters"`
	Relevance       []Named  `json:"relevance"` // shares that sum to 1, largest first
	Notes           []string `json:"notes,omitempty"`

	fitted      fitted
	predictions []gp.Prediction // of the held-out rows, standardised
}

// Scores say how well the held-out rows were predicted.
type Scores struct {
	PredictOneSeconds float64 `json:"predict_one_seconds"` // the median
	NLL               float64 `json:"nll"`                 // mean negative log density
	RMSE              float64 `json:"rmse"`
	Coverage          float64 `json:"coverage"`      // the share inside the 95% band
	BaselineRMSE      float64 `json:"baseline_rmse"` // of the training rows' mean
}

// Named is a labelled number.
type Named struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// band95 is the half-width of a normal distribution's central 95%, in deviations.
const band95 = 1.959963984540054

// Run fits the table, whose values it overwrites, with options that have passed Check.
func Run(ctx context.Context, t table.Numeric, o Options) (Result, error) {
	m, err := methodNamed(o.Model)
	if err != nil {
		return Result{}, err
	}
	d, err := newData(t, o)
	if err != nil {
		return Result{}, err
	}
	if m.maxRows > 0 && d.train > m.maxRows {
		return Result{}, fmt.Errorf("%s trains on at most %d rows, not %d: lower --rows, or use --model svgp", m.name, m.maxRows, d.train)
	}
	fits, kernels := make([]Fit, max(1, len(o.Kernels))), make([]kernel.Kernel, max(1, len(o.Kernels)))
	for i, expression := range append(slices.Clone(o.Kernels), "")[:len(fits)] {
		if fits[i].Kernel, kernels[i], err = m.kernel(d, expression); err != nil {
			return Result{}, err
		}
	}
	r := Result{Model: m.name, Target: d.target.name, Rows: d.train, Test: d.x.Rows - d.train, title: m.title, data: d}
	for i := range fits {
		f := &fits[i]
		j := job{Options: o, data: d, x: d.x.Slice(0, d.train), y: d.y[:d.train], kernel: kernels[i]}
		j.done = func(share float64) { o.Progress(f.Kernel, (float64(i)+min(share, 1))/float64(len(fits))) }
		if err := f.make(ctx, m, j); err != nil {
			return Result{}, err
		}
		if i == 0 || f.LogLikelihood != nil && *f.LogLikelihood > *r.LogLikelihood {
			r.Fit = *f
		}
		f.fitted = fitted{} // a posterior can be large
	}
	if len(fits) > 1 {
		r.Kernels = fits
	}
	if o.Plot {
		r.plot = newPlot(d, r.Fit)
	}
	return r, nil
}

func (f *Fit) make(ctx context.Context, m method, j job) (err error) {
	start := time.Now()
	if f.fitted, err = m.fit(ctx, j); err != nil {
		return err
	}
	f.FitSeconds, f.Evaluations, f.Notes = time.Since(start).Seconds(), f.fitted.Evaluations, f.fitted.notes
	if f.Evaluations > 0 && f.fitted.series == nil {
		f.LogLikelihood = new(f.fitted.LogLikelihood - float64(j.x.Rows)*math.Log(j.data.target.scale))
	}
	f.describe(j.data)
	return f.score(ctx, j.data, j.Progress)
}

// describe sets the hyperparameters, but for a network's weights, and the relevance.
func (f *Fit) describe(d *data) {
	inputs := slices.Clone(d.inputs)
	for _, name := range f.fitted.extra {
		inputs = append(inputs, column{name: name, scale: d.target.scale})
	}
	var names []string
	for _, c := range inputs {
		names = append(names, c.name)
	}
	for _, p := range f.fitted.model.Params() {
		value := p.Value()
		switch {
		case p.Role == kernel.Weight, p.Role == kernel.Variance && p.Fixed && value == 1:
			continue
		case p.Role == kernel.Variance:
			value *= d.target.scale * d.target.scale
		case p.InInputUnits():
			value *= inputs[p.Input].scale
		}
		f.Hyperparameters = append(f.Hyperparameters, Named{p.Label(names), min(value, math.MaxFloat64)})
	}
	relevance, total := kernel.Relevance(f.fitted.model.Kernel, len(inputs)), 0.0
	for i, c := range inputs {
		if c.constant {
			relevance[i] = 0
		}
		total += relevance[i]
	}
	for i, name := range names {
		f.Relevance = append(f.Relevance, Named{name, relevance[i] / cmp.Or(total, 1)})
	}
	slices.SortStableFunc(f.Relevance, func(a, b Named) int { return cmp.Compare(b.Value, a.Value) })
}

// score predicts the held-out rows.
func (f *Fit) score(ctx context.Context, d *data, progress func(string, float64)) error {
	const timed = 50
	x, y := d.x.Slice(d.train, d.x.Rows), d.y[d.train:]
	var s Scores
	var seconds []float64
	for i, target := range y {
		start := time.Now()
		p := f.fitted.Predict(x.Row(i))
		if i < timed {
			seconds = append(seconds, time.Since(start).Seconds())
		}
		f.predictions = append(f.predictions, p)
		square := (target - p.Mean) * (target - p.Mean)
		s.RMSE, s.BaselineRMSE = s.RMSE+square, s.BaselineRMSE+target*target
		if s.NLL += (math.Log(2*math.Pi*p.Noisy) + square/p.Noisy) / 2; square <= band95*band95*p.Noisy {
			s.Coverage++
		}
		err := ctx.Err()
		if f.fitted.series != nil {
			err = cmp.Or(err, f.fitted.series.Add(x.Row(i), target))
		}
		if err != nil {
			return err
		}
		progress("predicting", float64(i)/float64(len(y)))
	}
	if len(y) == 0 {
		return nil
	}
	slices.Sort(seconds)
	n, unit := float64(len(y)), d.target.scale
	f.Scores = &Scores{seconds[len(seconds)/2], s.NLL/n + math.Log(unit), unit * math.Sqrt(s.RMSE/n), s.Coverage / n, unit * math.Sqrt(s.BaselineRMSE/n)}
	return nil
}
