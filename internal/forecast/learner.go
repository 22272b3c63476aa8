package forecast

import (
	"bytes"
	"fmt"

	"gptui/exchange"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// task is something to learn from a rolling window.
type task struct {
	name   string
	inputs []string
	method regressor
	// centred learns the target about its mean rather than about zero.
	centred bool
	// clock, if not zero, says that the last input is the time, in bars of this length.
	clock exchange.Interval
	// components is how many principal components stand for the inputs; 0 leaves them as they are.
	components int
}

// clocks is how many of the inputs are the time.
func (t task) clocks() int {
	if t.clock == 0 {
		return 0
	}
	return 1
}

// input describes one of the inputs, before it is scaled.
func (t task) input(column int) kernel.Input {
	if column < len(t.inputs)-t.clocks() {
		return kernel.Input{Name: t.inputs[column]}
	}
	return kernel.Input{Name: t.inputs[column], Seconds: t.clock.Duration().Seconds(), NamedOnly: true}
}

// checkKernel says why an expression is not a kernel for the task.
func (t task) checkKernel(expression string) error {
	inputs := componentInputs(t.components)
	for column := range t.inputs {
		if input := t.input(column); t.components == 0 || input.NamedOnly {
			inputs = append(inputs, input)
		}
	}
	_, err := kernel.Parse(expression, inputs)
	return err
}

// learner keeps a task's window and posterior. A row is frozen when it is made: its inputs
// are those of a prediction, and its target is known one bar later.
type learner struct {
	task
	window window
	fit    *fitted   // nil until the first
	asked  []float64 // the inputs that await their target; empty if there are none
}

// fitted is a fit in force.
type fitted struct {
	parameters []byte // the projection, then own
	projection projection
	own        []byte // the regressor's
	posterior  posterior
	rows       int       // in the posterior
	row, x     []float64 // scratch
}

func newLearner(t task, s record.Model) *learner {
	t.components = min(s.PCA, len(t.inputs)-t.clocks())
	return &learner{task: t, window: window{width: len(t.inputs) + 1, capacity: s.Window}}
}

// predict returns the distribution of the target at inputs, or zeros before the first fit.
func (l *learner) predict(inputs []float64) gp.Prediction {
	l.asked = append(l.asked[:0], inputs...)
	f := l.fit
	if f == nil {
		return gp.Prediction{}
	}
	f.x = f.projection.append(f.x[:0], inputs)
	p := f.posterior.Predict(f.x)
	p.Mean += f.projection.offset
	return p
}

// learn adds the row of the last prediction, if there was one, and drops the oldest.
func (l *learner) learn(target float64) error {
	if len(l.asked) == 0 {
		return nil
	}
	w := l.window
	w.push(l.asked...)
	w.push(target)
	l.asked = l.asked[:0]
	var err error
	switch {
	case w.overgrown() && l.fit == nil:
		w = w.latest()
	case w.overgrown():
		w = w.latest()
		var f *fitted
		if f, err = l.condition(w, l.fit.parameters); err == nil {
			l.fit = f
		}
	case l.fit != nil:
		err = l.fit.slide(w, w.rows()-1)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.name, err)
	}
	l.window = w
	return nil
}

// slide gives row i of w to the posterior.
func (f *fitted) slide(w window, i int) error {
	f.row = widen(f.row[:0], w.row(i))
	f.x = f.projection.append(f.x[:0], f.row[:w.width-1])
	if err := f.posterior.Add(f.x, f.row[w.width-1]-f.projection.offset); err != nil {
		return err
	}
	f.rows++
	// A row that cannot be dropped does no harm by staying until the next fit.
	if f.rows > w.capacity && f.posterior.DropOldest() == nil {
		f.rows--
	}
	return nil
}

func (l *learner) persistFit(f *fitted) func(*archive.Archive) {
	return func(a *archive.Archive) {
		f.projection.persist(a, len(l.inputs))
		archive.List(a, &f.own)
	}
}

// condition makes the posterior of the rows that w's fit is made on.
func (l *learner) condition(w window, parameters []byte) (*fitted, error) {
	f := &fitted{parameters: bytes.Clone(parameters), rows: int(w.fitted)}
	err := archive.Restore(parameters, l.persistFit(f))
	if err == nil {
		f.posterior, err = l.method.condition(f.projection.dataset(w, l.task), f.own)
	}
	return f, err
}

// catchUp slides f over the rows of w that came after its fit.
func (f *fitted) catchUp(w window) error {
	for i := int(w.fitted); i < w.rows(); i++ {
		if err := f.slide(w, i); err != nil {
			return err
		}
	}
	return nil
}

// persist saves no posterior, which is large, but makes it again by the steps that first made it.
func (l *learner) persist(a *archive.Archive) {
	var parameters []byte
	if l.fit != nil {
		parameters = l.fit.parameters
	}
	l.window.persist(a)
	archive.List(a, &l.asked)
	archive.List(a, &parameters)
	a.Require(len(l.asked) == 0 || len(l.asked) == len(l.inputs))
	if !a.Restoring || a.Err != nil {
		return
	}
	l.fit = nil
	if len(parameters) > 0 {
		if l.fit, a.Err = l.condition(l.window, parameters); a.Err == nil {
			a.Err = l.fit.catchUp(l.window)
		}
	}
}
