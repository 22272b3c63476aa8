package forecast

import (
	"context"
	"fmt"
	"math"

	"gptui/exchange"
	"gptui/internal/research/timeseries"
	"gptui/journal/record"
)

var arimaModel = model{
	own:       record.Model{Name: "arima", Window: 2000, RefitEvery: MaxRefitEvery},
	maxWindow: MaxWindow,
	build: func(s record.Model, _ exchange.Interval) (forecaster, error) {
		return newClassical(s, arima{}), nil
	},
}

// arima is ARIMA(p,1,q) on the log price, with p and q up to 2 chosen by AIC. Its variance is constant.
type arima struct{}

func (arima) search(ctx context.Context, returns []float64, _ timeseries.ARIMA) (timeseries.ARIMA, []record.Named, error) {
	models, err := timeseries.SelectARIMA(ctx, returns, timeseries.Order{P: 2, Q: 2})
	if err != nil {
		return timeseries.ARIMA{}, nil, err
	}
	best := models[0]
	named := []record.Named{{Name: "mean", Value: best.Mean}, {Name: "variance", Value: best.Variance}}
	for i, weight := range best.AR {
		named = append(named, record.Named{Name: fmt.Sprintf("ar%d", i+1), Value: weight})
	}
	for i, weight := range best.MA {
		named = append(named, record.Named{Name: fmt.Sprintf("ma%d", i+1), Value: weight})
	}
	return best, named, nil
}

func (arima) start(m timeseries.ARIMA, returns []float64) filter {
	_, kalman := m.Residuals(returns)
	return func(ret float64) prediction {
		kalman.Add(ret)
		return prediction{median: kalman.Next(), scale: math.Sqrt(m.Variance)}
	}
}
