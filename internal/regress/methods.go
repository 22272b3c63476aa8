package regress

import (
	"context"
	"slices"

	"gptui/gp"
	"gptui/gp/kernel"
)

// method is one way to fit a table.
type method struct {
	name string
	fit  func(context.Context, job) (fitted, error)
}

var methods = []method{
	{"exact", fitExact},
	{"svgp", fitSparse},
}

// Models returns the names that Options.Model takes.
func Models() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

func methodNamed(name string) (method, bool) {
	i := slices.Index(Models(), name)
	if i < 0 {
		return method{}, false
	}
	return methods[i], true
}

// job is one fit to be made.
type job struct {
	*data
	Options
	kernel kernel.Kernel
	search gp.FitOptions
}

type predictor interface {
	Predict(x []float64) gp.Prediction
}

// fitted is what a method hands back, in standardised units.
type fitted struct {
	predictor
	gp.FitResult
	model *gp.Model
}

func fitExact(ctx context.Context, j job) (f fitted, err error) {
	x, y := j.training()
	if f.model, err = gp.NewModel(j.kernel, x, y); err != nil {
		return f, err
	}
	if f.FitResult, err = f.model.FitExact(ctx, x, y, j.search); err != nil {
		return f, err
	}
	f.predictor, err = gp.NewExact(f.model, x, y)
	return f, err
}

func fitSparse(ctx context.Context, j job) (f fitted, err error) {
	x, y := j.training()
	if f.model, err = gp.NewModel(j.kernel, x, y); err != nil {
		return f, err
	}
	if err = f.model.ChooseInducing(x, j.Inducing); err != nil {
		return f, err
	}
	if f.FitResult, err = f.model.FitSparse(ctx, x, y, j.search); err != nil {
		return f, err
	}
	f.predictor, err = gp.NewSparse(f.model, x, y)
	return f, err
}
