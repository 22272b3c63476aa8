package regress

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"gptui/gp"
)

// Scores say how well the held-out rows were predicted.
type Scores struct {
	PredictOneSeconds float64 `json:"predict_one_seconds"` // the median
	PredictAllSeconds float64 `json:"predict_all_seconds"`
	NLL               float64 `json:"nll"` // mean negative log density
	RMSE              float64 `json:"rmse"`
	Coverage          float64 `json:"coverage"`      // the share inside the 95% band
	BaselineRMSE      float64 `json:"baseline_rmse"` // of the training rows' mean
}

// band95 is the half-width of a normal distribution's central 95%, in deviations.
const band95 = 1.959963984540054

// score predicts the held-out rows, of which there are some.
func (f *Fit) score(ctx context.Context, d *data, progress func(string, float64)) error {
	s := &Scores{PredictOneSeconds: predictOneSeconds(f.fitted, d)}
	start := time.Now()
	if err := f.predict(ctx, d, progress); err != nil {
		return err
	}
	s.PredictAllSeconds = time.Since(start).Seconds()
	var squares, baseline, covered float64
	for i, target := range d.y[d.train:] {
		p, offset := f.predictions[i], target-f.fitted.Target.Mean
		square := (target - p.Mean) * (target - p.Mean)
		squares += square
		baseline += offset * offset
		s.NLL += (math.Log(2*math.Pi*p.Noisy) + square/p.Noisy) / 2
		if square <= band95*band95*p.Noisy {
			covered++
		}
	}
	if math.IsNaN(s.NLL) || math.IsInf(s.NLL, 0) {
		return errors.New("the held-out rows lie too far from the training rows to be scored: rescale the columns, or use --shuffle")
	}
	n := float64(len(f.predictions))
	s.NLL, s.RMSE, s.Coverage, s.BaselineRMSE = s.NLL/n, math.Sqrt(squares/n), covered/n, math.Sqrt(baseline/n)
	f.Scores = s
	return nil
}

// predict takes the held-out rows in batches. A series is given each row once it has predicted it.
func (f *Fit) predict(ctx context.Context, d *data, progress func(string, float64)) error {
	batch, series := 4096, f.fitted.Method == gp.MethodLSTM
	if series {
		batch = 1
	}
	for first := d.train; first < d.x.Rows; first += batch {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress("predicting", float64(first-d.train)/float64(d.x.Rows-d.train))
		f.predictions = append(f.predictions, f.fitted.PredictBatch(d.x.Slice(first, min(first+batch, d.x.Rows)))...)
		if !series {
			continue
		}
		if err := f.fitted.Add(d.x.Row(first), d.y[first]); err != nil {
			return err
		}
	}
	return nil
}

// predictOneSeconds times the first held-out rows one by one, and returns the median.
func predictOneSeconds(p gp.Posterior, d *data) float64 {
	const timed = 50
	var seconds []float64
	for row := d.train; row < min(d.train+timed, d.x.Rows); row++ {
		start := time.Now()
		p.Predict(d.x.Row(row))
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}
