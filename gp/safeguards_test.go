package gp

import (
	"math"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// Each test here fails if one safeguard is taken out.

func TestEnKFIsUnsureBeyondItsInducingPoints(t *testing.T) {
	p := smallFilter().Predict([]float64{50})
	wantClose(t, "share of the prior variance", p.Latent/p.Prior, 1, 1e-6)
}

// What the inducing points cannot explain counts as noise in the gain, and in the error that the filter expects.
func TestEnKFIsNotSurprisedBeyondItsInducingPoints(t *testing.T) {
	f := smallFilter()
	before := f.surprise
	succeed(t, f.assimilate([]float64{50}, 1))
	wantBetween(t, "rise in surprise", f.surprise-before, -1, 0.3)
}

func TestEnKFInflatesAsItTakesInRows(t *testing.T) {
	f := smallFilter()
	for i := range f.members {
		row := f.state.Row(i)
		for j := range row {
			row[j] += 9 * (row[j] - f.mean[j])
		}
	}
	succeed(t, f.refresh())
	feed(t, f, 1, 0, wave)
	wantBetween(t, "spread of the log length, which was far too wide", f.spread[f.state.Cols-1], 0, 1.1*logSpread)
}

// The members' draws of the noise are centred, so they move the ensemble's mean no more than its random walk does.
func TestEnKFsMeanStaysWhenARowIsAsForecast(t *testing.T) {
	f, at := smallFilter(), []float64{0.3}
	f.noise = 1
	for i := range f.members {
		u, _, _ := f.parts(f.state.Row(i))
		for j := range u {
			u[j] += float64(i%3 - 1)
		}
	}
	succeed(t, f.refresh())
	for range 5 {
		before := f.Predict(at).Mean
		succeed(t, f.assimilate(at, before))
		wantClose(t, "mean", f.Predict(at).Mean, before, 0.01)
	}
}

func TestEnKFKeepsSomeNoise(t *testing.T) {
	f := smallFilter()
	for range 10_000 {
		f.learnErrors(0, 1)
	}
	wantBetween(t, "noise", f.noise, 1e-7, 1e-5)
}

// Neither the network's weights nor the choice of when to stop may depend on the rows that the GP learns its errors from.
func TestLSTMNeverSeesTheRowsOfItsGP(t *testing.T) {
	x, y := driven(1, 100)
	fit := func() *LSTM {
		l, _, err := FitLSTM(t.Context(), kernel.RBF(0), x, y, LSTMOptions{Steps: 30, Inducing: 4})
		succeed(t, err)
		return l
	}
	before := fit()
	for i := 60; i < len(y); i++ {
		y[i] = -y[i]
	}
	if !slices.Equal(fit().net.Weights, before.net.Weights) {
		t.Error("the last 40 rows changed the network")
	}
	if rows := must(NewHybrid(before, x, y)).errors.Len(); rows != 40 {
		t.Errorf("the GP has %d rows, not the last 40", rows)
	}
}

func TestInputsFarFromZeroLoseNoDigits(t *testing.T) {
	near, y := curve(1, 40, 0.1, wave)
	far := near.Clone()
	for i, v := range near.Data {
		far.Data[i] = v + 1<<40
		near.Data[i] = far.Data[i] - 1<<40
	}
	m := blankModel(kernel.Sum(kernel.Matern32(0), kernel.Periodic(0)))
	succeed(t, m.SetValues([]float64{0, -0.3, 0, 0, 1.1, -4}))
	evaluate := func(x matrix.Dense) []float64 {
		grad := make([]float64, len(m.Params()))
		loss := must(newMarginal(m, x, y, true).evaluate(grad, matrix.Dense{}))
		return append(grad, loss)
	}
	want := evaluate(near)
	for i, got := range evaluate(far) {
		wantClose(t, "gradient or value", got, want[i], 1e-9)
	}
}

func TestNoiselessDataLeaveSomeNoise(t *testing.T) {
	x, y := curve(1, 60, 0, wave)
	eachFitter(t, func(t *testing.T, fit fitter) {
		m := startedModel(t, kernel.RBF(0), x, y, 20)
		must(fit(m, t.Context(), x, y, FitOptions{MaxEvaluations: 100}))
		wantBetween(t, "noise over the target's mean square", m.Noise.Value()/meanSquare(y), 0.5e-6, 1e-5)
	})
}

func TestVariancesStayBetweenZeroAndThePrior(t *testing.T) {
	x, y := curve(1, 30, 0, wave)
	m := blankModel(kernel.Matern12(0))
	succeed(t, m.SetValues([]float64{math.Log(3), 0, -700})) // no noise, so at a row the variance is all rounding
	for i, p := range must(NewExact(m, x, y)).PredictBatch(x) {
		if p.Latent < 0 {
			t.Fatalf("row %d has a variance of %g", i, p.Latent)
		}
	}
	f := smallFilter()
	for i := range f.members {
		u, _, _ := f.parts(f.state.Row(i))
		for j := range u {
			u[j] = float64(i)
		}
	}
	succeed(t, f.refresh())
	if p := f.Predict([]float64{0}); p.Latent != p.Prior {
		t.Errorf("a scattered ensemble gives %+v", p)
	}
}
