package regress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gptui/gp"
	"gptui/gp/kernel"
)

// method is one way to fit a table.
type method struct {
	name, title string
	fit         gp.Method
	// options lists which it takes of steps, restarts, batch, grid and rank.
	options []string
	// maxRows is the most rows that it trains on, if that is under MaxRows.
	maxRows int
	// kernel reads an expression, which is empty for the method's default, and returns it with its kernel.
	kernel func(d *data, expression string) (string, kernel.Kernel, error)
}

// AutoModel takes the exact GP for a small table, and svgp for any other.
const AutoModel = "auto"

var methods = []method{
	{"exact", "exact GP", gp.MethodExact, []string{"steps", "restarts"}, gp.MaxExactRows, tableKernel},
	{"love", "exact GP with LOVE variances", gp.MethodLOVE, []string{"steps", "restarts", "rank"}, gp.MaxExactRows, tableKernel},
	{"svgp", "sparse variational GP", gp.MethodSparse, []string{"steps", "restarts", "batch"}, 0, tableKernel},
	{"sor", "subset of regressors", gp.MethodRegressors, []string{"steps", "restarts"}, 0, tableKernel},
	{"ski", "structured kernel interpolation", gp.MethodSKI, []string{"steps", "restarts", "grid"}, 0, gridKernel},
	{"deep", "deep kernel", gp.MethodAuto, []string{"steps", "restarts"}, 100_000, deepKernel},
	{"enkf", "ensemble Kalman filter", gp.MethodEnKF, nil, 100_000, tableKernel},
	{"lstm-gp", "LSTM with a GP of its errors", gp.MethodLSTM, []string{"steps", "restarts"}, 0, errorKernel},
	{AutoModel, "", gp.MethodAuto, []string{"steps", "restarts", "batch"}, 0, tableKernel},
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

// methodFor returns the method that the options choose for the data, or says why it cannot fit them.
func methodFor(o Options, d *data) (method, error) {
	const maxWork = 1e11 // rows × inducing points²
	rows := d.train
	m, err := methodNamed(o.Model)
	if err != nil {
		return m, err
	}
	if o.Batch > 0 {
		m, err = methodNamed("svgp")
		m.fit = gp.MethodMinibatch
		return m, err
	}
	if m.fit == gp.MethodAuto {
		m.fit = gp.ChooseMethod(rows, len(d.inputs), o.Inducing)
	}
	size := cmp.Or(o.Inducing, gp.DefaultInducing)
	most := int(maxWork / float64(size*size))
	switch {
	case m.maxRows > 0 && rows > m.maxRows:
		return m, fmt.Errorf("%s trains on at most %d rows, not %d: lower --rows, or use --model svgp", m.name, m.maxRows, rows)
	case rows > most && (m.fit == gp.MethodSparse || m.fit == gp.MethodRegressors):
		return m, fmt.Errorf("with %d inducing points at most %d rows are fitted all at once: use --model svgp --batch 256", size, most)
	case m.name == AutoModel:
		return methodNamed(string(m.fit))
	}
	return m, nil
}

func tableKernel(d *data, expression string) (string, kernel.Kernel, error) {
	return parse(expression, d.inputs)
}

func parse(expression string, inputs []kernel.Input) (string, kernel.Kernel, error) {
	expression = cmp.Or(expression, DefaultKernel)
	k, err := kernel.Parse(expression, inputs)
	return expression, k, err
}

// gridKernel leaves the default to package gp, and spells it out.
func gridKernel(d *data, expression string) (string, kernel.Kernel, error) {
	if len(d.inputs) > gp.MaxSKIInputs {
		return "", nil, fmt.Errorf("ski takes at most %d inputs, since its grid grows as a power of them, and the table has %d: use --model svgp",
			gp.MaxSKIInputs, len(d.inputs))
	}
	if expression != "" {
		return tableKernel(d, expression)
	}
	var factors []string
	for _, input := range d.inputs {
		factors = append(factors, fmt.Sprintf("%s(%s)", DefaultKernel, input.Name))
	}
	return strings.Join(factors, " * "), nil, nil
}

func deepKernel(d *data, expression string) (string, kernel.Kernel, error) {
	expression, inner, err := parse(expression, kernel.DeepInputs())
	if err != nil {
		return "", nil, err
	}
	return expression, kernel.Deep(inner, kernel.All(len(d.inputs))...), nil
}

func errorKernel(d *data, expression string) (string, kernel.Kernel, error) {
	if err := d.checkTimeOrder(); err != nil {
		return "", nil, err
	}
	inputs := slices.Clone(d.inputs)
	for _, name := range gp.LSTMInputs() {
		inputs = append(inputs, kernel.Input{Name: name})
	}
	return parse(expression, inputs)
}
