package forecast

import (
	"bytes"
	"context"
	"fmt"

	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// learnersRefit refits some learners, which take their new parameters all together or not at all.
type learnersRefit []learnerRefit

type learnerRefit struct {
	learner *learner // another goroutine may read only its task
	window  window
	earlier *fitted // of which it may read only the projection's columns, and own
	found   *fitted
}

func refitLearners(learners ...*learner) Refit {
	var r learnersRefit
	for _, l := range learners {
		if l.window.rows() < minFitRows {
			return nil
		}
		r = append(r, learnerRefit{learner: l, window: l.window.latest(), earlier: l.fit})
	}
	return r
}

func (r learnersRefit) Search(ctx context.Context) (record.FitResult, error) {
	var fit record.FitResult
	each := make([][]byte, len(r))
	for i := range r {
		if err := r[i].search(ctx, &fit); err != nil {
			return record.FitResult{}, fmt.Errorf("%s: %w", r[i].learner.name, err)
		}
		each[i] = r[i].found.parameters
	}
	var err error
	fit.Parameters, err = archive.Save(persistEach(each))
	return fit, err
}

func persistEach(parameters [][]byte) func(*archive.Archive) {
	return func(a *archive.Archive) {
		for i := range parameters {
			archive.List(a, &parameters[i])
		}
	}
}

// search sets r.found, and adds its description to fit.
func (r *learnerRefit) search(ctx context.Context, fit *record.FitResult) error {
	l := r.learner
	p, err := fitProjection(r.window, l.task)
	if err != nil {
		return err
	}
	var earlier []byte
	if r.earlier != nil && p.sameInputs(&r.earlier.projection) {
		earlier = r.earlier.own
	}
	d := p.dataset(r.window, l.task)
	result, err := l.method.search(ctx, d, earlier)
	if err != nil {
		return err
	}
	f := &fitted{projection: p, own: result.parameters, rows: len(d.y)}
	if f.parameters, err = archive.Save(l.persistFit(f)); err != nil {
		return err
	}
	if f.posterior, err = l.method.condition(d, f.own); err != nil {
		return err
	}
	r.found = f
	fit.Evaluations += result.evaluations
	fit.Parts = append(fit.Parts, record.FitPart{
		Name: l.name, Rows: len(d.y), Hyperparameters: result.hyperparameters, Relevance: p.shares(result.relevance, d.inputs),
	})
	return nil
}

func (r learnersRefit) Install(parameters []byte) error {
	each := make([][]byte, len(r))
	err := archive.Restore(parameters, persistEach(each))
	if err != nil {
		return fmt.Errorf("read the fit: %w", err)
	}
	windows, fits := make([]window, len(r)), make([]*fitted, len(r))
	for i := range r {
		if windows[i], fits[i], err = r[i].prepare(each[i]); err != nil {
			return fmt.Errorf("%s: %w", r[i].learner.name, err)
		}
	}
	for i := range r {
		r[i].learner.window, r[i].learner.fit = windows[i], fits[i]
	}
	return nil
}

// prepare returns the window and the fit that the learner would have under parameters.
func (r *learnerRefit) prepare(parameters []byte) (window, *fitted, error) {
	w, err := r.window.caughtUp(r.learner.window)
	if err != nil {
		return w, nil, err
	}
	f := r.found
	r.found = nil
	if f == nil || !bytes.Equal(f.parameters, parameters) {
		if f, err = r.learner.condition(w, parameters); err != nil {
			return w, nil, err
		}
	}
	return w, f, f.catchUp(w)
}
