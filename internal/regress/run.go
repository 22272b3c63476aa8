package regress

import (
	"context"
	"math"
	"slices"
	"time"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/internal/table"
)

// Result describes one fit. Everything is in the table's own units.
type Result struct {
	Model             string  `json:"model"`
	Rows              int     `json:"rows"`
	Test              int     `json:"test"`
	Evaluations       int     `json:"evaluations"`
	FitSeconds        float64 `json:"fit_seconds"`
	PredictOneSeconds float64 `json:"predict_one_seconds"`
	NLL               float64 `json:"nll"`
	RMSE              float64 `json:"rmse"`
}

// Run fits the table, whose values it overwrites.
func Run(ctx context.Context, t table.Numeric, o Options) (Result, error) {
	d, err := newData(t, o)
	if err != nil {
		return Result{}, err
	}
	m, _ := methodNamed(o.Model)
	start := time.Now()
	f, err := m.fit(ctx, job{d, o, kernel.Matern32(kernel.All(d.x.Cols)...), gp.FitOptions{MaxEvaluations: o.Steps, Restarts: o.Restarts, Seed: o.Seed}})
	if err != nil {
		return Result{}, err
	}
	r := Result{Model: o.Model, Rows: d.train, Test: d.x.Rows - d.train, Evaluations: f.Evaluations, FitSeconds: time.Since(start).Seconds()}
	var seconds []float64
	for i := d.train; i < d.x.Rows; i++ {
		start = time.Now()
		p := f.Predict(d.x.Row(i))
		seconds = append(seconds, time.Since(start).Seconds())
		square := (d.y[i] - p.Mean) * (d.y[i] - p.Mean)
		r.RMSE += square / float64(r.Test)
		r.NLL += (math.Log(2*math.Pi*p.Noisy) + square/p.Noisy) / 2 / float64(r.Test)
	}
	if r.Test > 0 {
		slices.Sort(seconds)
		r.PredictOneSeconds = seconds[r.Test/2]
	}
	r.RMSE, r.NLL = math.Sqrt(r.RMSE)*d.target.scale, r.NLL+math.Log(d.target.scale)
	return r, nil
}
