package gp

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

type gridCase struct {
	kernel kernel.Kernel
	size   int
}

var gridCases = []gridCase{
	{kernel.Sum(kernel.Matern32(0), kernel.RBF(0)), 200},
	{kernel.Product(kernel.Matern52(0), kernel.Matern52(1)), 30},
	{kernel.RBF(0, 1, 2), 14},
}

func (c gridCase) start(rows int) (*Model, matrix.Dense, []float64) {
	x, y := wavyData(4, rows, 3)
	for i := range x.Data {
		x.Data[i] = 2 * math.Tanh(x.Data[i]/2)
	}
	x = x.View(0, 0, rows, c.kernel.Width())
	return must(NewModel(c.kernel, x, y)), x, y
}

func wantWithinPercent(t *testing.T, got, want Prediction) {
	t.Helper()
	wantClose(t, "error of the mean", (got.Mean-want.Mean)/math.Sqrt(want.Noisy), 0, 0.01)
	wantClose(t, "ratio of latent deviations", math.Sqrt(got.Latent/want.Latent), 1, 0.01)
}

func TestSKIAgreesWithExact(t *testing.T) {
	for _, c := range gridCases {
		t.Run(c.kernel.String(), func(t *testing.T) {
			m, x, y := c.start(160)
			probes, x, later, y := x.Slice(150, 160), x.Slice(0, 150), y[150:], y[:150]
			probes.Set(4, 0, 3) // off the grid
			e := must(newInterpolated(m, x, y, c.size))
			wantClose(t, "negative log likelihood", must(e.forward(t.Context())), -must(m.LogMarginal(x, y)), 0.01)
			s, exact := must(NewSKI(t.Context(), m, x, y, c.size)), must(NewExact(m, x, y))
			for i, target := range later {
				wantWithinPercent(t, s.Predict(probes.Row(i)), exact.Predict(probes.Row(i)))
				succeed(t, errors.Join(s.Add(probes.Row(i), target), exact.Add(probes.Row(i), target)))
			}
		})
	}
}

// As probes, the columns of a square root of P make the estimates exact, so they must match differences.
func TestSKIGradient(t *testing.T) {
	for _, c := range gridCases {
		t.Run(c.kernel.String(), func(t *testing.T) {
			m, x, y := c.start(7)
			e := must(newInterpolated(m, x, y, 8))
			draws := e.white.Rows
			wantGradient(t, m, func(grad []float64, _ matrix.Dense) (mean float64, _ error) {
				sum := make([]float64, len(grad))
				for i := range draws {
					e.white.Zero()
					e.white.Set(i, 1, math.Sqrt(float64(draws*(e.white.Cols-1))))
					mean += must(e.objective(t.Context())(sum, matrix.Dense{})) / float64(draws)
				}
				for i := range grad {
					grad[i] += sum[i] / float64(draws)
				}
				return mean, nil
			}, false)
		})
	}
}

func TestSKIRefusesWhatHasNoGrid(t *testing.T) {
	x, y := wavyData(1, 30, 4)
	for _, k := range []kernel.Kernel{kernel.Linear(0), kernel.Matern32(0, 1), kernel.Sum(kernel.RBF(0), kernel.RBF(1))} {
		x := x.View(0, 0, 30, k.Width())
		if _, err := NewSKI(t.Context(), must(NewModel(k, x, y)), x, y, 16); !errors.Is(err, ErrNotGridded) {
			t.Errorf("%v: got %v, want ErrNotGridded", k, err)
		}
	}
	if _, err := must(NewModel(kernel.RBF(0), x, y)).FitSKI(t.Context(), x, y, 16, FitOptions{}); err == nil {
		t.Error("four inputs were accepted")
	}
}

// series is evenly spaced, with so many cycles of a wave and a slower one, and noise of deviation 0.2.
func series(rows int, cycles float64) (x matrix.Dense, y, truth []float64) {
	random := rand.New(rand.NewPCG(5, 5))
	x = matrix.New(rows, 1)
	for i := range rows {
		phase := 2 * math.Pi * cycles * float64(i) / float64(rows)
		x.Data[i], truth = float64(i), append(truth, math.Sin(phase)+math.Cos(phase/3.7))
		y = append(y, truth[i]+0.2*random.NormFloat64())
	}
	return x, y, truth
}

func wantSKIToFit(t *testing.T, rows, size int, cycles, maxError float64) {
	x, y, truth := series(rows, cycles)
	m := must(NewModel(kernel.Matern32(0), x, y))
	must(m.FitSKI(t.Context(), x, y, size, FitOptions{}))
	s := must(NewSKI(t.Context(), m, x, y, size))
	wantBetween(t, "noise", m.Noise.Value(), 0.036, 0.044)
	wantBetween(t, "error against the truth", scored(s, x, truth).rmse(), 0, maxError)
	wantBetween(t, "coverage", scored(s, x, y).coverage(), 0.93, 0.97)
}

func TestSKIFindsDetailFarFinerThanTheSpan(t *testing.T) { wantSKIToFit(t, 2000, 64, 6, 0.04) }

func TestExploreFindsDetailThatLooksLikeNoise(t *testing.T) {
	x, y := curve(1, 200, 0.1, func(x float64) float64 { return math.Sin(40 * x) })
	m := must(NewModel(kernel.Matern32(0), x, y))
	succeed(t, m.Explore(x, y))
	must(m.FitExact(t.Context(), x, y, FitOptions{MaxEvaluations: 15}))
	wantBetween(t, "noise", m.Noise.Value(), 0.005, 0.02)
}

func TestSKIFitsAHundredThousandRows(t *testing.T) {
	long(t)
	wantSKIToFit(t, 100_000, 2048, 100, 0.025)
}

func TestLOVENearsExactFromAbove(t *testing.T) {
	x, y := wavyData(1, 200, 2)
	exact := must(NewExact(must(NewModel(kernel.RBF(0, 1), x, y)), x, y))
	small, ample := must(exact.LOVE(t.Context(), 8)), must(exact.LOVE(t.Context(), 200))
	if small.Complete() || !ample.Complete() || ample.root.Cols > 64 {
		t.Errorf("complete: %v at rank 8 and %v at rank %d", small.Complete(), ample.Complete(), ample.root.Cols)
	}
	probes, _ := wavyData(2, 30, 2)
	for i := range probes.Rows {
		want, rough := exact.Predict(probes.Row(i)), small.Predict(probes.Row(i))
		wantWithinPercent(t, ample.Predict(probes.Row(i)), want)
		if wantClose(t, "mean", rough.Mean, want.Mean, 1e-9); rough.Latent < want.Latent {
			t.Errorf("variance %g is under the exact %g", rough.Latent, want.Latent)
		}
	}
}

func TestLOVEOfFullRankIsExact(t *testing.T) {
	x, y := wavyData(1, 400, 6)
	m := must(NewModel(kernel.Matern12(kernel.All(6)...), x, y))
	exact := must(NewExact(m, x.Slice(0, 300), y[:300]))
	love := must(exact.LOVE(t.Context(), 300))
	want := exact.PredictBatch(x)
	for i, got := range love.PredictBatch(x) {
		wantSamePrediction(t, got, want[i], 1e-9)
	}
	wantSamePrediction(t, love.Predict(x.Row(350)), want[350], 1e-9)
}

// BenchmarkSKI goes from cold to a posterior.
func BenchmarkSKI(b *testing.B) {
	for _, rows := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint("n=", rows), func(b *testing.B) {
			x, y, _ := series(rows, 100)
			for b.Loop() {
				m := must(NewModel(kernel.Matern32(0), x, y))
				result := must(m.FitSKI(b.Context(), x, y, DefaultGrid(x), FitOptions{}))
				must(NewSKI(b.Context(), m, x, y, DefaultGrid(x)))
				b.ReportMetric(float64(result.Evaluations), "evaluations")
			}
		})
	}
}

func BenchmarkLOVE(b *testing.B) {
	x, y := wavyData(1, 4000, 2)
	exact := must(NewExact(must(NewModel(kernel.Matern52(0, 1), x, y)), x, y))
	b.Run("cache", func(b *testing.B) {
		for b.Loop() {
			must(exact.LOVE(b.Context(), 512))
		}
	})
	for name, p := range map[string]Posterior{"predict": must(exact.LOVE(b.Context(), 512)), "predict exact": exact} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p.Predict(x.Row(0))
			}
		})
		b.Run(name+" 1000 at once", func(b *testing.B) {
			for b.Loop() {
				p.PredictBatch(x.Slice(0, 1000))
			}
		})
	}
}
