package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Method names a way to fit.
type Method string

// The methods of Fit. The package's overview compares them.
const (
	MethodAuto       Method = "" // see ChooseMethod
	MethodExact      Method = "exact"
	MethodLOVE       Method = "love"
	MethodSparse     Method = "svgp"
	MethodMinibatch  Method = "minibatch"
	MethodRegressors Method = "sor"
	MethodSKI        Method = "ski"
	MethodEnKF       Method = "enkf"
	MethodLSTM       Method = "lstm-gp"
)

// Defaults of Options.
const (
	DefaultInducing = 128
	DefaultRank     = 512
)

// Options steer Fit. The zero value is a good choice, and a method ignores those that it has no use for.
type Options struct {
	Method Method
	// Kernel is not changed. Lengths and periods set on it are in the inputs' units, and variances are shares of
	// the target's. Nil means Matérn 3/2 on every input.
	Kernel kernel.Kernel
	// Steps caps the evaluations of the objective, those that find the start included. Zero lets the search
	// converge, up to 1,000 of them. For minibatches it counts epochs, and for an LSTM the network's steps.
	Steps int
	// Restarts is the number of further searches, each from a random disturbance of the start. The best is kept.
	Restarts int
	// Inducing is the number of inducing points. Zero means DefaultInducing, or fewer for an EnKF or an LSTM.
	Inducing int
	Batch    int // rows in a minibatch; zero means 256
	Grid     int // SKI's nodes along each input; zero means DefaultGrid
	Rank     int // of LOVE's cache, at most; zero means DefaultRank
	// Seed fixes everything random.
	Seed uint64
	// Progress, if not nil, is called on the fitting goroutine with an estimate of the share that is done.
	Progress func(done float64)
}

// Fit takes rows of inputs and their targets, in any units, to a posterior. It standardises a copy of them, finds a
// start from an exact fit to a random few hundred, and searches from there until it has converged.
// The result says if it has not.
func Fit(ctx context.Context, x matrix.Reader, y []float64, o Options) (*Regression, error) {
	rows := matrix.From(x)
	if min(o.Steps, o.Restarts, o.Inducing, o.Batch, o.Grid, o.Rank) < 0 {
		return nil, errors.New("gp: no option can be negative")
	}
	if err := blankModel(kernel.Constant()).check(rows, y); err != nil {
		return nil, err
	}
	if o.Method == MethodAuto {
		o.Method = ChooseMethod(rows.Rows, rows.Cols, o.Inducing)
	}
	recipe, ok := recipes[o.Method]
	if !ok {
		return nil, fmt.Errorf("gp: there is no method %q", o.Method)
	}
	r := &Regression{Method: o.Method, Inputs: scalesOf(rows), Target: scalesOf(matrix.Column(y))[0]}
	o.Kernel = cmp.Or(o.Kernel, defaultKernel(o.Method, rows.Cols)).Clone()
	r.rescale(o.Kernel.Params(), -1)
	f := &fitting{Options: o, x: standardise(rows, r.Inputs), y: standardise(matrix.Column(y), []Scale{r.Target}).Data}
	var err error
	if r.Standardised, err = recipe(f, ctx); err != nil {
		return nil, err
	}
	r.model, r.FitResult = f.model, f.result
	r.Evaluations = f.spent
	if o.Method == MethodEnKF || o.Method == MethodLSTM {
		r.LogLikelihood = math.NaN()
	}
	r.LogLikelihood -= float64(len(y)) * math.Log(r.Target.unit())
	return r, nil
}

// ChooseMethod returns what MethodAuto stands for. That is the exact GP up to 1,000 rows, unless inducing points are asked for
// or there are under 100 rows for each input: the exact GP then overfits its length scales, and the sparse bound restrains them.
func ChooseMethod(rows, inputs, inducing int) Method {
	const maxExact, rowsPerInput = 1000, 100
	if inducing == 0 && (rows <= DefaultInducing || rows <= maxExact && rows >= rowsPerInput*inputs) {
		return MethodExact
	}
	return MethodSparse
}

// defaultKernel is Matérn 3/2. For SKI it is a product over the inputs, as a Kronecker matrix must be.
func defaultKernel(method Method, inputs int) kernel.Kernel {
	switch method {
	case MethodLSTM:
		inputs += len(LSTMInputs())
	case MethodSKI:
		k := kernel.Matern32(inputs - 1)
		for _, j := range slices.Backward(kernel.All(inputs - 1)) {
			k = kernel.Product(kernel.Matern32(j), k)
		}
		return k
	}
	return kernel.Matern32(kernel.All(inputs)...)
}
