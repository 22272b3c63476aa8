package gp

import (
	"math"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

func mixedKernel() kernel.Kernel {
	return kernel.Sum(kernel.Matern32(0, 1, 2), kernel.Product(kernel.RBF(0), kernel.Linear(1, 2)))
}

func TestObjectiveGradients(t *testing.T) {
	for _, size := range []struct{ rows, inducing int }{{5, 2}, {300, 37}} {
		x, y := wavyData(1, size.rows, 3)
		m := startedModel(t, mixedKernel(), x, y, size.inducing)
		wantGradient(t, m, newMarginal(m, x, y, true).evaluate, false)
		wantGradient(t, m, newCollapsed(m, x, y, true).evaluate, true)
	}
}

func TestSparseIsExactWithInducingPointsOnTheData(t *testing.T) {
	x, y := wavyData(2, 90, 3)
	m := must(NewModel(mixedKernel(), x, y))
	m.Inducing = x
	exact := must(m.LogMarginal(x, y))
	wantClose(t, "bound", must(m.Bound(x, y)), exact, 1e-4)
	sparse, full := must(NewSparse(m, x, y)), must(NewExact(m, x, y))
	probes, _ := wavyData(3, 20, 3)
	for i := range probes.Rows {
		wantSamePrediction(t, sparse.Predict(probes.Row(i)), full.Predict(probes.Row(i)), 1e-4)
	}
	m.Inducing = x.Slice(0, 20)
	if bound := must(m.Bound(x, y)); bound >= exact {
		t.Errorf("bound %g is not below the marginal likelihood %g", bound, exact)
	}
}

// sliding is what Exact and Sparse have in common.
type sliding interface {
	Posterior
	Add([]float64, float64) error
	DropOldest() error
	Len() int
	MarshalBinary() ([]byte, error)
}

type slidingKind struct {
	build   func(*Model, matrix.Dense, []float64) (sliding, error)
	restore func(kernel.Kernel, []byte) (sliding, error)
}

func eachSliding(t *testing.T, test func(*testing.T, slidingKind)) {
	t.Run("exact", func(t *testing.T) {
		test(t, slidingKind{
			func(m *Model, x matrix.Dense, y []float64) (sliding, error) { return NewExact(m, x, y) },
			func(k kernel.Kernel, data []byte) (sliding, error) { return RestoreExact(k, data) },
		})
	})
	t.Run("sparse", func(t *testing.T) {
		test(t, slidingKind{
			func(m *Model, x matrix.Dense, y []float64) (sliding, error) { return NewSparse(m, x, y) },
			func(k kernel.Kernel, data []byte) (sliding, error) { return RestoreSparse(k, data) },
		})
	})
}

// slide adds rows from up to end, dropping the oldest whenever there are more than limit.
func slide(tb testing.TB, p sliding, x matrix.Dense, y []float64, from, end, limit int) {
	for i := from; i < end; i++ {
		if err := p.Add(x.Row(i), y[i]); err != nil {
			tb.Fatal(err)
		}
		if p.Len() > limit {
			if err := p.DropOldest(); err != nil {
				tb.Fatal(err)
			}
		}
	}
}

func TestThousandsOfSlidesMatchAFreshPosterior(t *testing.T) {
	const rows, window = 3000, 50
	x, y := wavyData(4, rows, 3)
	m := startedModel(t, mixedKernel(), x, y, 21)
	m.Noise.Set(0.01)
	eachSliding(t, func(t *testing.T, kind slidingKind) {
		slid := must(kind.build(m, x.Slice(0, 0), nil))
		slide(t, slid, x, y, 0, rows, window)
		fresh := must(kind.build(m, x.Slice(rows-window, rows), y[rows-window:]))
		for i := range 20 {
			wantSamePrediction(t, slid.Predict(x.Row(i)), fresh.Predict(x.Row(i)), 1e-8)
		}
		for slid.Len() > 0 {
			succeed(t, slid.DropOldest())
		}
		p := slid.Predict(x.Row(0))
		wantSamePrediction(t, p, Prediction{0, p.Prior, p.Prior + 0.01, p.Prior}, 1e-7)
		if slid.DropOldest() == nil {
			t.Error("dropped a row from an empty window")
		}
	})
}

func TestRestoredPosteriorContinuesBitForBit(t *testing.T) {
	x, y := wavyData(5, 200, 3)
	m := startedModel(t, mixedKernel(), x, y, 13)
	eachSliding(t, func(t *testing.T, kind slidingKind) {
		original := must(kind.build(m, x.Slice(0, 40), y[:40]))
		slide(t, original, x, y, 40, 100, 45)
		saved := must(original.MarshalBinary())
		restored := must(kind.restore(mixedKernel(), saved))
		for i := 100; i < x.Rows; i++ {
			wantSamePrediction(t, restored.Predict(x.Row(i)), original.Predict(x.Row(i)), 0)
			slide(t, original, x, y, i, i+1, 45)
			slide(t, restored, x, y, i, i+1, 45)
		}
		if _, err := kind.restore(kernel.RBF(0, 1, 2), saved); err == nil {
			t.Error("restored under another kernel")
		}
		saved[len(saved)/2] ^= 1
		for _, damaged := range [][]byte{nil, saved[:3], saved[:100], saved} {
			if _, err := kind.restore(mixedKernel(), damaged); err == nil {
				t.Errorf("restored from %d damaged bytes", len(damaged))
			}
		}
	})
}

func TestAFailedDowndateRebuilds(t *testing.T) {
	x, y := matrix.Column([]float64{-30, 0, 0.5, 1}), []float64{5, 1, 2, 1}
	m := startedModel(t, kernel.RBF(0), x, y, 4)
	succeed(t, m.SetValues([]float64{0, 0, -30})) // with no noise, the first row alone pins its region
	slid := must(NewSparse(m, x, y))
	if slid.update(x.Row(0), y[0], -slid.noise) {
		t.Fatal("the downdate went through")
	}
	succeed(t, slid.DropOldest())
	wantSamePrediction(t, slid.Predict(x.Row(0)), must(NewSparse(m, x.Slice(1, 4), y[1:])).Predict(x.Row(0)), 0)
}

func TestJitterRescuesEqualRowsWithoutNoise(t *testing.T) {
	x, y := matrix.Column([]float64{1, 1, 1, 2}), []float64{3, 3, 3, 0}
	m := must(NewModel(kernel.RBF(0), x, y))
	succeed(t, m.SetValues([]float64{0, 0, -700}))
	wantClose(t, "mean", must(NewExact(m, x, y)).Predict(x.Row(0)).Mean, 3, 1e-5)
}

// A search takes short cuts, and a large problem computes its covariances twice. Neither may show.
func TestEveryRouteGivesTheSameObjective(t *testing.T) {
	x, y := wavyData(14, 1500, 3)
	m := startedModel(t, kernel.Matern32(0, 1, 2), x, y, 20)
	evaluate := func(f objective) []float64 {
		out := make([]float64, 1+5+60)
		out[0] = must(f(out[1:6], matrix.Of(20, 3, out[6:])))
		return out
	}
	quick, careful := newCollapsed(m, x, y, true), newCollapsed(m, x, y, false)
	got, want := evaluate(quick.evaluate), evaluate(careful.evaluate)
	if !quick.keep || quick.route == whitenRows || careful.keep || careful.route != whitenRows {
		t.Fatal("both took the same route")
	}
	for i := range want {
		wantClose(t, "value or gradient", got[i], want[i], 1e-7)
	}

	kept, again := newMarginal(m, x.Slice(0, 200), y[:200], true), newMarginal(m, x.Slice(0, 200), y[:200], false)
	if got, want := evaluate(again.evaluate), evaluate(kept.evaluate); !slices.Equal(got, want) {
		t.Errorf("recomputing gives %v, want %v", got[:6], want[:6])
	}
}

// Long length scales must not force the slow route, and inducing points huddled amid the rows must.
func TestTheShortCutIsTakenOnlyWhereItIsHarmless(t *testing.T) {
	x, y := wavyData(15, 600, 3)
	for _, c := range []struct {
		length, huddle float64
		route          route
	}{{20, 1, whitenCentredSum}, {2, 1e-3, whitenRows}} {
		m := startedModel(t, kernel.Matern32(0, 1, 2), x, y, 40)
		for i := range m.Inducing.Data {
			m.Inducing.Data[i] *= c.huddle
		}
		for i, value := range []float64{50, c.length, c.length, c.length, 0.01} {
			m.Params()[i].Raw = math.Log(value)
		}
		quick := newCollapsed(m, x, y, true)
		if off := must(quick.forward()) + must(m.Bound(x, y)); quick.route != c.route || !(math.Abs(off) < 1e-8*600) {
			t.Errorf("%+v: the route is %v, and the bound is off by %g", c, quick.route, off)
		}
	}
}

func TestEvaluationsAndStepsDoNotAllocate(t *testing.T) {
	for _, s := range []size{{300, 20}, {100, 0}} {
		predict, step := s.steps(t)
		for name, work := range map[string]func(){"evaluation": s.evaluation(t), "prediction": predict, "slide": step} {
			if allocations := testing.AllocsPerRun(20, work); allocations > 0 {
				t.Errorf("%v: %s allocates %g times", s, name, allocations)
			}
		}
	}
}
