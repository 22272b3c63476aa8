package regress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// method is one way to fit a table.
type method struct {
	name, title string
	// options lists which it takes of steps, restarts, batch, grid and rank.
	options []string
	// maxRows is the most rows that it trains on, if that is under MaxRows.
	maxRows int
	// kernel reads an expression, which is empty for the method's default, and returns it with its kernel.
	kernel func(d *data, expression string) (string, kernel.Kernel, error)
	fit    func(context.Context, job) (fitted, error)
}

var methods = []method{
	{"exact", "exact GP", []string{"steps", "restarts"}, gp.MaxExactRows, tableKernel, fitExact},
	{"love", "exact GP with LOVE variances", []string{"steps", "restarts", "rank"}, gp.MaxExactRows, tableKernel, fitLOVE},
	{"svgp", "sparse variational GP", []string{"steps", "restarts", "batch"}, 0, tableKernel, fitSVGP},
	{"sor", "subset of regressors", []string{"steps", "restarts"}, 0, tableKernel, fitRegressors},
	{"ski", "structured kernel interpolation", []string{"steps", "restarts", "grid"}, 0, gridKernel, fitSKI},
	{"deep", "deep kernel", []string{"steps", "restarts"}, 100_000, deepKernel, fitDeep},
	{"enkf", "ensemble Kalman filter", nil, 100_000, tableKernel, fitEnKF},
	{"lstm-gp", "LSTM with a GP of its errors", []string{"steps", "restarts"}, 0, errorKernel, fitLSTM},
}

// Models returns the names that Options.Model takes.
func Models() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

func methodNamed(name string) (method, error) {
	i := slices.Index(Models(), name)
	if i < 0 {
		return method{}, fmt.Errorf("unknown model %q: use one of %s", name, strings.Join(Models(), ", "))
	}
	return methods[i], nil
}

// job is one fit to be made, on the training rows x and y.
type job struct {
	Options
	data   *data
	x      matrix.Dense
	y      []float64
	kernel kernel.Kernel
	done   func(share float64)
}

// search returns the options of a search that takes at most so many evaluations from each start.
func (j job) search(evaluations int) gp.FitOptions {
	return gp.FitOptions{MaxEvaluations: evaluations, Restarts: j.Restarts, Seed: j.Seed, Progress: func(r gp.FitResult) {
		j.done(float64(r.Evaluations) / float64(cmp.Or(evaluations, gp.DefaultEvaluations)) / float64(1+j.Restarts))
	}}
}

type predictor interface {
	Predict(x []float64) gp.Prediction
}

// fitted is what a method hands back, in standardised units.
type fitted struct {
	predictor
	gp.FitResult
	model *gp.Model
	// series, if not nil, is the predictor, and must be given each held-out row once it has predicted it.
	series *gp.Hybrid
	// extra names the kernel's inputs that come after the table's. They are in the target's units.
	extra []string
	notes []string
}

func tableKernel(d *data, expression string) (string, kernel.Kernel, error) {
	return parse(expression, d.kernelInputs())
}

func parse(expression string, inputs []kernel.Input) (string, kernel.Kernel, error) {
	expression = cmp.Or(expression, DefaultKernel)
	k, err := kernel.Parse(expression, inputs)
	return expression, k, err
}

func fitExact(ctx context.Context, j job) (fitted, error) {
	f, _, err := j.exact(ctx, j.Steps)
	return f, err
}

func (j job) exact(ctx context.Context, evaluations int) (f fitted, p *gp.Exact, err error) {
	if f.model, err = j.start(); err != nil {
		return f, nil, err
	}
	if f.FitResult, err = f.model.FitExact(ctx, j.x, j.y, j.search(evaluations)); err != nil {
		return f, nil, err
	}
	p, err = gp.NewExact(f.model, j.x, j.y)
	f.predictor = p
	return f, p, err
}

func fitLOVE(ctx context.Context, j job) (fitted, error) {
	f, exact, err := j.exact(ctx, j.Steps)
	if err != nil {
		return f, err
	}
	love, err := exact.LOVE(ctx, cmp.Or(j.Rank, DefaultRank))
	if f.predictor = love; err == nil && !love.Complete() {
		f.notes = []string{"The variance cache is full, so the bands may be wider than the exact GP's. A higher --rank narrows them."}
	}
	return f, err
}

func (j job) start() (*gp.Model, error) {
	m, err := gp.NewModel(j.kernel, j.x, j.y)
	if err != nil {
		return nil, err
	}
	return m, m.Explore(j.x, j.y)
}

func (j job) sparseModel() (*gp.Model, error) {
	m, err := j.start()
	if err != nil {
		return nil, err
	}
	return m, m.ChooseInducing(j.x, cmp.Or(j.Inducing, DefaultInducing))
}

func (j job) sparse(ctx context.Context, o gp.FitOptions) (f fitted, p *gp.Sparse, err error) {
	const maxWork = 1e11 // rows × inducing points²
	size := cmp.Or(j.Inducing, DefaultInducing)
	if most := int(maxWork / float64(size*size)); j.x.Rows > most {
		return f, nil, fmt.Errorf("with %d inducing points at most %d rows are fitted all at once: use --model svgp --batch 256", size, most)
	}
	if f.model, err = j.sparseModel(); err != nil {
		return f, nil, err
	}
	if f.FitResult, err = f.model.FitSparse(ctx, j.x, j.y, o); err != nil {
		return f, nil, err
	}
	p, err = gp.NewSparse(f.model, j.x, j.y)
	f.predictor = p
	return f, p, err
}

func fitSVGP(ctx context.Context, j job) (f fitted, err error) {
	if j.Batch == 0 {
		f, _, err = j.sparse(ctx, j.search(j.Steps))
		return f, err
	}
	if f.model, err = j.sparseModel(); err != nil {
		return f, err
	}
	o := gp.MinibatchOptions{Batch: j.Batch, Epochs: j.Steps, Seed: j.Seed, Progress: j.done}
	f.predictor, f.FitResult, err = f.model.FitMinibatch(ctx, j.x, j.y, o)
	return f, err
}

func fitRegressors(ctx context.Context, j job) (fitted, error) {
	f, p, err := j.sparse(ctx, j.search(j.Steps))
	f.predictor = gp.Regressors{Sparse: p}
	return f, err
}

// gridKernel's default is a product over the inputs, as a Kronecker matrix must be.
func gridKernel(d *data, expression string) (string, kernel.Kernel, error) {
	if len(d.inputs) > gp.MaxSKIInputs {
		return "", nil, fmt.Errorf("ski takes at most %d inputs, since its grid grows as a power of them, and the table has %d: use --model svgp",
			gp.MaxSKIInputs, len(d.inputs))
	}
	if expression != "" {
		return tableKernel(d, expression)
	}
	var names []string
	var factors []kernel.Kernel
	for j, c := range d.inputs {
		names, factors = append(names, fmt.Sprintf("%s(%s)", DefaultKernel, c.name)), append(factors, kernel.Matern32(j))
	}
	return strings.Join(names, " * "), kernel.Product(factors[0], factors[1:]...), nil
}

func fitSKI(ctx context.Context, j job) (f fitted, err error) {
	const nodesPerLength = 3
	size := cmp.Or(j.Grid, gp.DefaultGrid(j.x))
	if f.model, err = gp.NewModel(j.kernel, j.x, j.y); err != nil {
		return f, err
	}
	if f.FitResult, err = f.model.FitSKI(ctx, j.x, j.y, size, j.search(j.Steps)); errors.Is(err, gp.ErrNotGridded) {
		return f, fmt.Errorf("%w, such as rbf or matern32(a) * matern32(b)", err)
	} else if err != nil {
		return f, err
	}
	p, err := gp.NewSKI(ctx, f.model, j.x, j.y, size)
	if f.predictor = p; err != nil {
		return f, err
	}
	for input, relevance := range kernel.Relevance(f.model.Kernel, j.x.Cols) {
		if relevance*p.Spacing(input)*nodesPerLength > 1 {
			f.notes = append(f.notes, fmt.Sprintf("A grid of %d nodes is coarse for the length scale of %s: try a larger --grid.", size, j.data.inputs[input].name))
		}
	}
	if !p.Complete() {
		f.notes = append(f.notes, "The variance cache is full, so the bands may be wider than the exact GP's.")
	}
	return f, nil
}

func deepKernel(d *data, expression string) (string, kernel.Kernel, error) {
	expression, inner, err := parse(expression, kernel.DeepInputs())
	if err != nil {
		return "", nil, err
	}
	return expression, kernel.Deep(inner, kernel.All(len(d.inputs))...), nil
}

// fitDeep turns to the collapsed bound for many rows. The features are so few that inducing points cover them without moving.
func fitDeep(ctx context.Context, j job) (f fitted, err error) {
	const exactRows, evaluations = 1000, 200
	o := j.search(cmp.Or(j.Steps, evaluations))
	if o.FixInducing = true; j.x.Rows <= exactRows && j.Inducing == 0 {
		f, _, err = j.exact(ctx, o.MaxEvaluations)
	} else {
		f, _, err = j.sparse(ctx, o)
	}
	return f, err
}

func fitEnKF(ctx context.Context, j job) (fitted, error) {
	warm := min(j.x.Rows, 200)
	filter, err := gp.NewEnKF(j.kernel, j.x.Slice(0, warm), j.y[:warm], gp.EnKFOptions{Inducing: j.Inducing, Seed: j.Seed})
	for i := warm; i < j.x.Rows && err == nil; i++ {
		err = cmp.Or(ctx.Err(), filter.Add(j.x.Row(i), j.y[i]))
		j.done(float64(i) / float64(j.x.Rows))
	}
	if err != nil {
		return fitted{}, err
	}
	f := fitted{predictor: filter, model: filter.Model()}
	f.notes = []string{"The filter took the rows in order and favours the latest. If they are sorted by an input, use --shuffle."}
	return f, nil
}

func errorKernel(d *data, expression string) (string, kernel.Kernel, error) {
	if err := d.checkTimeOrder(); err != nil {
		return "", nil, err
	}
	inputs := d.kernelInputs()
	for _, name := range gp.LSTMInputs() {
		inputs = append(inputs, kernel.Input{Name: name, Scale: d.target.scale})
	}
	return parse(expression, inputs)
}

func fitLSTM(ctx context.Context, j job) (fitted, error) {
	l, result, err := gp.FitLSTM(ctx, j.kernel, j.x, j.y, gp.LSTMOptions{FitOptions: j.search(0), Steps: j.Steps, Inducing: j.Inducing})
	if err != nil {
		return fitted{}, err
	}
	h, err := gp.NewHybrid(l, j.x, j.y)
	return fitted{
		predictor: h, series: h, FitResult: result, model: l.Errors, extra: gp.LSTMInputs(),
		notes: []string{"Each held-out row is forecast one step ahead, from the rows before it. The hyperparameters are those of the GP of the network's errors."},
	}, err
}
