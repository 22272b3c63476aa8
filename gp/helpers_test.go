package gp

import (
	"math"
	"math/rand/v2"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// wavyData draws normal inputs, of which the first two shape the target, and adds noise of deviation 0.1.
func wavyData(seed uint64, rows, inputs int) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	x, y := matrix.New(rows, inputs), make([]float64, rows)
	for i := range y {
		row := x.Row(i)
		for j := range row {
			row[j] = random.NormFloat64()
		}
		y[i] = math.Sin(2*row[0]) + 0.5*row[1] + 0.1*random.NormFloat64()
	}
	return x, y
}

// must returns the result of a call that a test expects to succeed.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// startedModel returns a model with starting values and inducing points.
func startedModel(tb testing.TB, k kernel.Kernel, x matrix.Dense, y []float64, inducing int) *Model {
	tb.Helper()
	m := must(NewModel(k, x, y))
	succeed(tb, m.ChooseInducing(x, inducing))
	return m
}

// wantClose compares by absolute error below 1 and by relative error above.
func wantClose(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		tb.Fatalf("%s = %.12g, want %.12g within %g", what, got, want, tolerance)
	}
}

func wantSamePrediction(tb testing.TB, got, want Prediction, tolerance float64) {
	tb.Helper()
	wantClose(tb, "mean", got.Mean, want.Mean, tolerance)
	wantClose(tb, "latent variance", got.Latent, want.Latent, tolerance)
	wantClose(tb, "noisy variance", got.Noisy, want.Noisy, tolerance)
	wantClose(tb, "prior variance", got.Prior, want.Prior, tolerance)
}

// wantGradient checks an objective of m against central differences along each hyperparameter and some inducing points.
func wantGradient(t *testing.T, m *Model, f objective, withInducing bool) {
	t.Helper()
	params := m.Params()
	grad, dz := make([]float64, len(params)), matrix.Dense{}
	if withInducing {
		dz = matrix.New(m.Inducing.Rows, m.Inducing.Cols)
	}
	must(f(grad, dz))
	difference := func(v *float64) float64 {
		const step = 1e-5
		at, ignored := *v, make([]float64, len(params))
		*v = at + step
		above := must(f(ignored, matrix.Dense{}))
		*v = at - step
		below := must(f(ignored, matrix.Dense{}))
		*v = at
		return (above - below) / (2 * step)
	}
	for i, p := range params {
		wantClose(t, "gradient of "+p.Label(nil), grad[i], difference(&p.Raw), 1e-5)
	}
	for i := 0; i < len(dz.Data); i += 1 + len(dz.Data)/7 {
		wantClose(t, "gradient of an inducing point", dz.Data[i], difference(&m.Inducing.Data[i]), 1e-5)
	}
}
