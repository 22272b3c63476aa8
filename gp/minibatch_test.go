package gp

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// meanELBO averages the estimates from the four batches of an epoch, after a natural step of the given length from the prior.
func meanELBO(t *testing.T, m *Model, x matrix.Dense, y []float64, step float64) (elbo float64) {
	all, b := newCollapsed(m, x, y, false), newMinibatch(m, x, y, x.Rows/4)
	succeed(t, all.gather())
	b.q.blend(0, step, all.statistics)
	order := shuffler{rows: uint64(x.Rows), random: rand.New(rand.NewPCG(1, 1))}
	for range 4 {
		b.load(&order)
		elbo -= must(b.evaluate(make([]float64, len(m.Params())), matrix.Dense{})) / 4
	}
	return elbo
}

func TestMinibatchGradient(t *testing.T) {
	x, y := wavyData(1, 90, 3)
	m := startedModel(t, kernel.Sum(kernel.Matern52(0, 1, 2), kernel.Linear(1)), x, y, 9)
	b, order := newMinibatch(m, x, y, 30), shuffler{rows: 90, random: rand.New(rand.NewPCG(1, 1))}
	b.load(&order)
	succeed(t, b.gather())
	b.q.blend(0, 2, b.statistics)
	b.load(&order)
	// B = I + Φ/s moves with the noise, so its sums are scaled to hold q(u) still.
	fixed, noise := b.q, m.Noise.Value()
	b.q = newStatistics(9)
	wantGradient(t, m, func(grad []float64, dz matrix.Dense) (float64, error) {
		b.q.blend(0, m.Noise.Value()/noise, fixed)
		return b.evaluate(grad, dz)
	}, true)
}

func TestShufflerVisitsEveryRowInEachEpoch(t *testing.T) {
	for _, rows := range []int{1, 2, 3, 64, 65, 1000} {
		order := shuffler{rows: uint64(rows), random: rand.New(rand.NewPCG(1, 1))}
		var last []int
		for range 3 {
			epoch := make([]int, rows)
			for i := range epoch {
				epoch[i] = order.next()
			}
			if !slices.Equal(slices.Sorted(slices.Values(epoch)), kernel.All(rows)) || rows > 3 && slices.Equal(epoch, last) {
				t.Fatalf("%d rows: an epoch is %v", rows, epoch)
			}
			last = epoch
		}
	}
}

func TestMinibatchNearsTheFullFit(t *testing.T) {
	x, y := wavyData(2, 600, 3)
	m := startedModel(t, kernel.Matern52(0, 1, 2), x, y, 16)
	full, start := must(m.Clone().FitSparse(t.Context(), x, y, FitOptions{})), m.Inducing.Clone()
	v, result, err := m.FitMinibatch(t.Context(), x, y, MinibatchOptions{Batch: 64, Epochs: 60})
	succeed(t, err)
	wantClose(t, "ELBO", result.LogLikelihood, must(m.Bound(x, y)), 1e-9)
	wantBetween(t, "loss over the full fit's", result.Loss-full.Loss, -0.1, 0.15)
	testX, testY := wavyData(3, 300, 3)
	wantBetween(t, "held-out RMSE", scored(v, testX, testY).rmse(), 0.08, 0.14)
	if result.Evaluations != 600 || slices.Equal(start.Data, m.Inducing.Data) {
		t.Errorf("%d steps, want 600 that move the inducing points", result.Evaluations)
	}
}

func TestCancelledMinibatchLeavesTheModel(t *testing.T) {
	x, y := wavyData(2, 100, 2)
	m := startedModel(t, kernel.RBF(0, 1), x, y, 8)
	before := must(m.MarshalBinary())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := m.FitMinibatch(ctx, x, y, MinibatchOptions{Progress: func(float64) { cancel() }})
	if !errors.Is(err, context.Canceled) || !slices.Equal(before, must(m.MarshalBinary())) {
		t.Errorf("got %v, want a cancelled fit and the model as it was", err)
	}
}

func TestMinibatchFitsAMillionRowsInFlatMemory(t *testing.T) {
	long(t)
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	testX, testY := wavyData(3, 2000, 4)
	for _, rows := range []int{100_000, 1_000_000} {
		x, y := wavyData(2, rows, 4)
		before, during := live(), 0.0
		m := startedModel(t, kernel.Matern32(kernel.All(4)...), x, y, 128)
		v, _, err := m.FitMinibatch(t.Context(), x, y, MinibatchOptions{Progress: func(done float64) {
			if done == 1 {
				during = live()
			}
		}})
		succeed(t, err)
		wantBetween(t, "working megabytes", during-before, 0, 6)
		wantBetween(t, "held-out RMSE", scored(v, testX, testY).rmse(), 0.09, 0.11)
	}
}

func TestRegressorsKeepTheMeanAndLoseTheVarianceFarAway(t *testing.T) {
	x, y := wavyData(2, 100, 2)
	s := must(NewSparse(startedModel(t, kernel.RBF(0, 1), x, y, 12), x, y))
	r, near, far := Regressors{s}, s.model.Inducing.Row(3), []float64{50, 50}
	wantSamePrediction(t, r.Predict(near), s.Predict(near), 1e-5)
	wantClose(t, "mean", r.Predict(x.Row(7)).Mean, s.Predict(x.Row(7)).Mean, 0)
	wantClose(t, "variance far away", r.Predict(far).Latent, 0, 1e-9)
	wantClose(t, "corrected variance far away", s.Predict(far).Latent, s.Predict(far).Prior, 1e-9)
}

// BenchmarkMinibatch runs 50 epochs in batches of 256, with 128 inducing points.
func BenchmarkMinibatch(b *testing.B) {
	for _, name := range []string{"friedman16", "range16"} {
		b.Run(name, func(b *testing.B) {
			data := readHeldOut(b, name, 2000)
			for b.Loop() {
				m := startedModel(b, kernel.Matern32(kernel.All(16)...), data.x, data.y, 128)
				v, _, err := m.FitMinibatch(b.Context(), data.x, data.y, MinibatchOptions{Epochs: 50})
				succeed(b, err)
				b.ReportMetric(data.nll(v), "nll")
			}
		})
	}
}
