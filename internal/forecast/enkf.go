package forecast

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
	"gptui/features"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/internal/forecast/archive"
	"gptui/journal/record"
)

// The window, the components and the refits of enkf are those of the direction alone.
var enkfModel = model{
	own:       record.Model{Name: "enkf", Kernel: "matern32", Window: 2000, Inducing: 30, RefitEvery: MaxRefitEvery},
	maxWindow: MaxWindow, maxInducing: 64,
	build: func(s record.Model, interval exchange.Interval) (forecaster, error) {
		var d dataset
		for _, name := range features.ScaleNames() {
			d.inputs = append(d.inputs, kernel.Input{Name: name})
		}
		k, err := filterPriors.kernel(s.Kernel, d)
		return newTwoGP(s, interval, &filterSizer{kernel: k, options: gp.EnKFOptions{Members: filterMembers, Inducing: s.Inducing}}), err
	},
}

// filterPriors are where the filter starts. Its inputs are not scaled, since no warm-up shows how far they will range.
var filterPriors = priors{variance: 0.3, varianceSpread: 1, length: 1, lengthSpread: 1}

const filterMembers = 32

// filterSizer learns the size online, with an ensemble Kalman filter that is never refitted.
type filterSizer struct {
	kernel  kernel.Kernel
	options gp.EnKFOptions
	filter  *gp.EnKF // nil until x and y have warmed it up
	x, y    []float64
	offset  float64 // taken from the target
	asked   []float64
}

func (f *filterSizer) refitted() []*learner { return nil }

func (f *filterSizer) size(_ features.Move, row []float64, _ float64) (gp.Prediction, bool) {
	f.asked = append(f.asked[:0], row...)
	if f.filter == nil {
		return gp.Prediction{}, false
	}
	p := f.filter.Predict(row)
	p.Mean += f.offset
	return p, true
}

// learn warms up a new filter after any failure.
func (f *filterSizer) learn(target float64) (err error) {
	if f.filter != nil {
		if err = f.filter.Add(f.asked, target-f.offset); err != nil {
			f.filter = nil
		}
		return err
	}
	f.x, f.y = append(f.x, f.asked...), append(f.y, target)
	if len(f.y) < minFitRows {
		return nil
	}
	f.offset = stat.Mean(f.y, nil)
	floats.AddConst(-f.offset, f.y)
	f.filter, err = gp.NewEnKF(f.kernel, matrix.Of(len(f.y), len(f.asked), f.x), f.y, f.options)
	f.x, f.y = nil, nil
	return err
}

func (f *filterSizer) persist(a *archive.Archive) {
	var saved []byte
	if f.filter != nil && a.Err == nil {
		saved, a.Err = f.filter.MarshalBinary()
	}
	for _, numbers := range []*[]float64{&f.x, &f.y, &f.asked} {
		archive.List(a, numbers)
	}
	archive.List(a, &saved)
	a.Values(&f.offset)
	if a.Require(len(f.x) == len(f.y)*len(f.asked)); a.Restoring && a.Err == nil && len(saved) > 0 {
		f.filter, a.Err = gp.RestoreEnKF(f.kernel, saved)
	}
}
