package forecast

import (
	"context"
	"encoding/json"
	"fmt"

	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// filter is a fitted model of returns alone. It takes in a return and predicts the next.
type filter func(ret float64) prediction

// classicalMethod fits parameters of type P, which must survive JSON, and runs them.
type classicalMethod[P any] interface {
	// search finds parameters; earlier is the zero value before the first fit.
	search(ctx context.Context, returns []float64, earlier P) (P, []record.Named, error)
	// start returns the filter that has taken in returns.
	start(parameters P, returns []float64) filter
}

// classical runs a time-series model on a rolling window of returns.
type classical[P any] struct {
	name       string
	method     classicalMethod[P]
	window     window
	parameters P
	encoded    []byte
	filter     filter // nil until the first fit
}

func newClassical[P any](s record.Model, method classicalMethod[P]) *classical[P] {
	return &classical[P]{name: s.Name, method: method, window: window{width: 1, capacity: s.Window}}
}

func (c *classical[P]) step(m features.Move) (prediction, bool, error) {
	c.window.push(m.Return)
	ret := float64(float32(m.Return)) // as the window holds it
	var p prediction
	if c.filter != nil {
		p = c.filter(ret)
	}
	if c.window.overgrown() {
		c.window = c.window.latest()
		if c.filter != nil {
			c.filter = c.method.start(c.parameters, widen(nil, c.window.values))
		}
	}
	p.inputs = []float64{ret}
	return p, c.filter != nil, nil
}

// install puts encoded parameters in force on w.
func (c *classical[P]) install(w window, encoded []byte) error {
	var parameters P
	if err := json.Unmarshal(encoded, &parameters); err != nil {
		return fmt.Errorf("read the fit: %w", err)
	}
	f := c.method.start(parameters, widen(nil, w.values[:w.fitted]))
	for _, ret := range w.values[w.fitted:] {
		f(float64(ret))
	}
	c.window, c.parameters, c.encoded, c.filter = w, parameters, encoded, f
	return nil
}

func (c *classical[P]) inputNames() []string { return []string{"return"} }

func (c *classical[P]) persist(a *archive.Archive) {
	c.window.persist(a)
	archive.List(a, &c.encoded)
	if a.Restoring && a.Err == nil && len(c.encoded) > 0 {
		a.Err = c.install(c.window, c.encoded)
	}
}

func (c *classical[P]) refit() Refit {
	if c.window.rows() < minFitRows {
		return nil
	}
	return classicalRefit[P]{c, c.window.latest(), c.parameters}
}

type classicalRefit[P any] struct {
	model   *classical[P]
	window  window
	earlier P
}

func (r classicalRefit[P]) Search(ctx context.Context) (record.FitResult, error) {
	parameters, named, err := r.model.method.search(ctx, widen(nil, r.window.values), r.earlier)
	if err != nil {
		return record.FitResult{}, err
	}
	encoded, err := json.Marshal(parameters)
	part := record.FitPart{Name: r.model.name, Rows: r.window.rows(), Hyperparameters: named, Relevance: []record.Named{{Name: "return", Value: 1}}}
	return record.FitResult{Parameters: encoded, Parts: []record.FitPart{part}}, err
}

func (r classicalRefit[P]) Install(parameters []byte) error {
	w, err := r.window.caughtUp(r.model.window)
	if err != nil {
		return err
	}
	return r.model.install(w, parameters)
}
