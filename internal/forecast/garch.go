package forecast

import (
	"context"
	"math"

	"gptui/exchange"
	"gptui/internal/research/timeseries"
	"gptui/journal/record"
)

var garchModel = model{
	own:       record.Model{Name: "garch", Window: 2000, RefitEvery: 250},
	maxWindow: MaxWindow,
	build: func(s record.Model, _ exchange.Interval) (forecaster, error) {
		return newClassical(s, garch{}), nil
	},
}

// garch is GARCH(1,1) with Student's t errors and no drift.
type garch struct{}

func (garch) search(_ context.Context, returns []float64, earlier timeseries.GARCH) (timeseries.GARCH, []record.Named, error) {
	g, err := timeseries.FitGARCH(returns, timeseries.StudentErrors, earlier)
	return g, []record.Named{{Name: "omega", Value: g.Omega}, {Name: "alpha", Value: g.Alpha}, {Name: "beta", Value: g.Beta}, {Name: "nu", Value: g.Nu}}, err
}

func (garch) start(g timeseries.GARCH, returns []float64) filter {
	variance := g.Variances(returns)[len(returns)]
	return func(ret float64) prediction {
		variance = g.Next(variance, ret)
		return prediction{scale: math.Sqrt(variance)}
	}
}
