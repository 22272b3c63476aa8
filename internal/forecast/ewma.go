package forecast

import (
	"math"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

var ewmaModel = model{
	own:       record.Model{Name: "ewma", Window: 2000, RefitEvery: MaxRefitEvery},
	maxWindow: MaxWindow,
	build:     func(record.Model, exchange.Interval) (forecaster, error) { return &ewma{}, nil },
}

const (
	ewmaRate      = 0.06 // RiskMetrics' decay of 0.94
	ewmaReadyBars = 30
)

// ewma forecasts no drift, and a variance that is the moving average of squared returns.
// It is also the baseline beside every other model.
type ewma struct {
	Variance features.Average
	Bars     int64
}

func (e *ewma) step(m features.Move) (prediction, bool, error) {
	e.add(m)
	scale := e.scale()
	return prediction{scale: scale, inputs: []float64{scale}}, e.Bars >= ewmaReadyBars, nil
}

func (e *ewma) add(m features.Move) {
	e.Variance.Add(m.Return*m.Return, ewmaRate)
	e.Bars++
}

func (e *ewma) scale() float64             { return math.Sqrt(e.Variance.Mean) }
func (e *ewma) refit() Refit               { return nil }
func (e *ewma) inputNames() []string       { return []string{"deviation"} }
func (e *ewma) persist(a *archive.Archive) { a.Values(e) }
