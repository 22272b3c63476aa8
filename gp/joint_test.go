package gp

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// eachPosterior runs a test on every kind of posterior, over one input from -2 to 2.
func eachPosterior(t *testing.T, test func(*testing.T, Posterior)) {
	x, y := curve(1, 60, 0.1, wave)
	m := startedModel(t, kernel.Matern52(0), x, y, 9)
	exact, sparse, ski := must(NewExact(m, x, y)), must(NewSparse(m, x, y)), must(NewSKI(t.Context(), m, x, y, 40))
	succeed(t, ski.Add([]float64{2.2}, -1))
	variational, _, err := m.FitMinibatch(t.Context(), x, y, MinibatchOptions{Epochs: 1})
	succeed(t, err)
	network, _, err := FitLSTM(t.Context(), kernel.RBF(0, 1), x, y, LSTMOptions{Steps: 2, Inducing: 4})
	succeed(t, err)
	for name, p := range map[string]Posterior{
		"exact": exact, "love": must(exact.LOVE(t.Context(), 16)), "sparse": sparse, "regressors": Regressors{sparse},
		"variational": variational, "ski": ski, "enkf": must(NewEnKF(m.Kernel, x, y, EnKFOptions{Members: 10, Inducing: 6})),
		"hybrid": must(NewHybrid(network, x, y)),
	} {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

// probes returns inputs from -2.5 to 2.5, so some lie beyond the data.
func probes(count int) *mat.Dense {
	x := mat.NewDense(count, 1, nil)
	for i := range count {
		x.Set(i, 0, 5*float64(i)/float64(count-1)-2.5)
	}
	return x
}

func TestBatchesAndJointsAgreeWithSinglePredictions(t *testing.T) {
	x := probes(110)
	eachPosterior(t, func(t *testing.T, p Posterior) {
		batch, joint := p.PredictBatch(x), p.Joint(mat.Transpose{Matrix: x.T()})
		for i, got := range batch {
			want := p.Predict(x.RawRowView(i))
			wantSamePrediction(t, got, want, 1e-9)
			wantClose(t, "joint mean", joint.Mean[i], want.Mean, 1e-9)
			wantClose(t, "joint variance", joint.Latent.At(i, i)+joint.Noise, want.Noisy, 1e-9)
		}
		must(joint.Sample(1, rand.NewPCG(1, 1)))
		if none := matrix.New(0, 1); len(p.PredictBatch(none))+len(p.Joint(none).Mean) > 0 {
			t.Error("no rows gave predictions")
		}
	})
}

func TestPredictionsFromManyGoroutinesMatchThoseFromOne(t *testing.T) {
	x := probes(100)
	eachPosterior(t, func(t *testing.T, p Posterior) {
		want := predictEach(p, x)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for i, batched := range p.PredictBatch(x) {
					if got := p.Predict(x.RawRowView(i)); got != want[i] || math.Abs(batched.Mean-got.Mean) > 1e-9 {
						t.Errorf("row %d: %+v alone and %+v in a batch, want %+v", i, got, batched, want[i])
						return
					}
				}
				p.Joint(x.Slice(0, 3, 0, 1))
			})
		}
		group.Wait()
	})
}

func TestJointCovarianceIsThatOfTheTextbook(t *testing.T) {
	x, y := curve(2, 30, 0.1, wave)
	m, at := must(NewModel(kernel.RBF(0), x, y)), matrix.From(probes(7))
	m.Inducing = x
	c, cross := plusDiagonal(denseGram(m.Kernel, x, x), m.Noise.Value()), denseGram(m.Kernel, x, at)
	var solved, want mat.Dense
	succeed(t, solved.Solve(c, cross))
	want.Mul(cross.T(), &solved)
	want.Sub(denseGram(m.Kernel, at, at), &want)
	exact := must(NewExact(m, x, y))
	for _, p := range []Posterior{exact, must(exact.LOVE(t.Context(), 30)), must(NewSparse(m, x, y)), must(NewSKI(t.Context(), m, x, y, 100))} {
		if got := p.Joint(at).Latent; !mat.EqualApprox(got, &want, 1e-3) {
			t.Errorf("%T: got\n%.4f\nwant\n%.4f", p, mat.Formatted(got), mat.Formatted(&want))
		}
	}
}

func TestSamplesHaveTheJointMeanAndCovariance(t *testing.T) {
	x, y := curve(3, 5, 0.1, wave)
	joint := must(NewExact(must(NewModel(kernel.RBF(0), x, y)), x, y)).Joint(matrix.Column([]float64{-3, -2.5, 0, 0, 4}))
	draws := must(joint.Sample(20_000, rand.NewPCG(1, 2)))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, draws, nil)
	if !mat.EqualApprox(&covariance, joint.Latent, 0.02) {
		t.Errorf("got\n%.3f\nwant\n%.3f", mat.Formatted(&covariance), mat.Formatted(joint.Latent))
	}
	for j, want := range joint.Mean {
		wantClose(t, "mean", stat.Mean(mat.Col(nil, j, draws), nil), want, 0.02)
	}
	if _, err := joint.Sample(0, rand.NewPCG(1, 2)); err == nil {
		t.Error("no draws is no error")
	}
}
