package gp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

type fitter func(*Model, context.Context, matrix.Dense, []float64, FitOptions) (FitResult, error)

func eachFitter(t *testing.T, test func(*testing.T, fitter)) {
	t.Run("exact", func(t *testing.T) { test(t, (*Model).FitExact) })
	t.Run("sparse", func(t *testing.T) { test(t, (*Model).FitSparse) })
}

func TestFitFindsTheNoiseAndDiscardsPlantedInputs(t *testing.T) {
	x, y := wavyData(6, 200, 6)
	eachFitter(t, func(t *testing.T, fit fitter) {
		m := startedModel(t, kernel.Matern52(kernel.All(6)...), x, y, 32)
		must(fit(m, t.Context(), x, y, FitOptions{}))
		wantClose(t, "noise", m.Noise.Value(), 0.01, 0.004)
		relevance := kernel.Relevance(m.Kernel, 6)
		if slices.Max(relevance[2:]) > slices.Min(relevance[:2])/4 {
			t.Errorf("relevance %.3g does not set the first two inputs apart", relevance)
		}
	})
}

// hiddenWaves samples a sum of sines at irregular times from 0 to 100, with noise of deviation 0.2.
func hiddenWaves(seed uint64, periods ...float64) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(seed, 2))
	times, y := make([]float64, 150), make([]float64, 150)
	for i := range times {
		times[i], y[i] = 100*random.Float64(), 0.2*random.NormFloat64()
		for rank, period := range periods {
			y[i] += math.Sin(2*math.Pi*times[i]/period) / (1 + float64(rank)/2)
		}
	}
	return matrix.Column(times), y
}

func TestCyclicKernelsRecoverHiddenPeriods(t *testing.T) {
	for _, c := range []struct {
		kernel  kernel.Kernel
		periods []float64
	}{{kernel.SpectralMixture(2, 0), []float64{17, 5.3}}, {kernel.Periodic(0), []float64{7.7}}} {
		x, y := hiddenWaves(1, c.periods...)
		m := must(NewModel(c.kernel, x, y))
		must(m.FitExact(t.Context(), x, y, FitOptions{}))
		periods := slices.DeleteFunc(m.Params(), func(p *kernel.Param) bool { return p.Role != kernel.Period })
		for i, want := range c.periods {
			wantClose(t, periods[i].Name, periods[i].Value(), want, 0.01)
		}
		wantClose(t, "noise", m.Noise.Value(), 0.04, 0.015)
	}
}

func TestAPriorShrinksTheSignalUnlessTheDataInsist(t *testing.T) {
	x, signal := wavyData(7, 300, 3)
	noise := make([]float64, x.Rows)
	matrix.Column(noise).Copy(x.View(0, 2, x.Rows, 1))
	k := kernel.Matern32(0, 1)
	k.Params()[0].Prior = kernel.Exponential(0.005)
	fitted := func(y []float64) *Model {
		m := startedModel(t, k, x, y, 16)
		must(m.FitSparse(t.Context(), x, y, FitOptions{}))
		return m
	}
	if variance := fitted(noise).Params()[0].Value(); variance > 1e-4 {
		t.Errorf("pure noise leaves a signal variance of %g", variance)
	}
	wantClose(t, "mean", must(NewSparse(fitted(signal), x, signal)).Predict([]float64{0.7, 0, 0}).Mean, math.Sin(1.4), 0.15)
}

func TestASparseFitDoesNotDependOnTheUnitsOfTheInputs(t *testing.T) {
	x, y := wavyData(15, 200, 2)
	loss := func() float64 {
		return must(startedModel(t, kernel.Matern32(0, 1), x, y, 8).FitSparse(t.Context(), x, y, FitOptions{MaxEvaluations: 12})).Loss
	}
	want := loss()
	for i := range x.Rows {
		x.Row(i)[0] /= 1 << 14
		x.Row(i)[1] *= 1 << 20
	}
	wantClose(t, "loss", loss(), want, 1e-6)
}

func TestAWarmStartStopsEarly(t *testing.T) {
	x, y := wavyData(8, 100, 2)
	eachFitter(t, func(t *testing.T, fit fitter) {
		m := startedModel(t, kernel.RBF(0, 1), x, y, 20)
		options := FitOptions{FixInducing: true, MaxEvaluations: 200}
		cold := must(fit(m, t.Context(), x, y, options))
		restored := must(RestoreModel(kernel.RBF(0, 1), must(m.MarshalBinary())))
		warm := must(fit(restored, t.Context(), x, y, options))
		if !cold.Converged || !warm.Converged || warm.Evaluations > 10 || warm.Loss > cold.Loss {
			t.Errorf("cold %+v, then warm %+v", cold, warm)
		}
	})
}

func TestFitKeepsToItsOptions(t *testing.T) {
	x, y := wavyData(9, 80, 2)
	m := startedModel(t, kernel.Matern32(0, 1), x, y, 10)
	m.Params()[1].Fixed = true
	before := m.Clone()
	var seen []FitResult
	result := must(m.FitSparse(t.Context(), x, y, FitOptions{MaxEvaluations: 6, FixInducing: true, Progress: func(r FitResult) { seen = append(seen, r) }}))
	if result.Evaluations != 6 || result.Converged || len(seen) < 2 || seen[len(seen)-1] != result {
		t.Errorf("result %+v after %+v", result, seen)
	}
	wantClose(t, "log likelihood", result.LogLikelihood, must(m.Bound(x, y)), 1e-9)
	if !slices.Equal(m.Inducing.Data, before.Inducing.Data) || m.Values()[1] != before.Values()[1] || m.Values()[2] == before.Values()[2] {
		t.Errorf("from %v to %v: only free hyperparameters should move", before.Values(), m.Values())
	}
	succeed(t, m.SetValues(before.Values()))
	wantClose(t, "bound after SetValues", must(m.Bound(x, y)), must(before.Bound(x, y)), 0)

	data := x.Clone()
	m.Inducing = x.Slice(0, 10)
	must(m.FitSparse(t.Context(), x, y, FitOptions{MaxEvaluations: 4}))
	if !slices.Equal(x.Data, data.Data) || slices.Equal(m.Inducing.Data, x.Data[:20]) {
		t.Error("inducing points that view the data should move without it")
	}
}

func TestRestartsEscapeALocalOptimum(t *testing.T) {
	x, y := hiddenWaves(2, 6)
	loss := func(restarts int) float64 {
		m := must(NewModel(kernel.RBF(0), x, y))
		m.Params()[1].Set(9) // so smooth that the wave looks like noise
		return must(m.FitExact(t.Context(), x, y, FitOptions{Restarts: restarts, MaxEvaluations: 20})).Loss
	}
	if stuck, best := loss(0), loss(6); best > stuck-0.3 {
		t.Errorf("the loss is %g with restarts and %g without", best, stuck)
	}
}

func TestCancellingLeavesTheModelAsItWas(t *testing.T) {
	x, y := wavyData(10, 60, 2)
	eachFitter(t, func(t *testing.T, fit fitter) {
		m := startedModel(t, kernel.RBF(0, 1), x, y, 8)
		before, steps := must(m.MarshalBinary()), 0
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := fit(m, ctx, x, y, FitOptions{Progress: func(FitResult) { steps++; cancel() }})
		if !errors.Is(err, context.Canceled) || steps != 1 || !slices.Equal(must(m.MarshalBinary()), before) {
			t.Errorf("error %v after %d steps, with values %v", err, steps, m.Values())
		}
	})
}

func TestFitDoesNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x, y := wavyData(11, 600, 3)
	eachFitter(t, func(t *testing.T, fit fitter) {
		on := func(cores int) []byte {
			runtime.GOMAXPROCS(cores)
			m := startedModel(t, mixedKernel(), x, y, 70)
			must(fit(m, t.Context(), x, y, FitOptions{MaxEvaluations: 3}))
			return must(m.MarshalBinary())
		}
		if !slices.Equal(on(1), on(5)) {
			t.Error("one core and five give different models")
		}
	})
}

func TestDegenerateDataGiveFinitePredictions(t *testing.T) {
	wavy, noisy := wavyData(12, 40, 2)
	noiseless := make([]float64, wavy.Rows)
	matrix.Column(noiseless).Copy(wavy.View(0, 0, wavy.Rows, 1))
	huge := wavy.Clone()
	for i := range huge.Data {
		huge.Data[i] = 1e12 + 1e9*huge.Data[i]
	}
	for name, c := range map[string]struct {
		x matrix.Dense
		y []float64
	}{
		"one row": {wavy.Slice(0, 1), noisy[:1]}, "equal rows": {matrix.New(40, 2), noisy},
		"zero target": {wavy, make([]float64, 40)}, "no noise": {wavy, noiseless}, "raw units": {huge, huge.Data[:40]},
	} {
		for _, k := range []kernel.Kernel{kernel.RBF(0, 1), kernel.Linear(0, 1), kernel.Matern12(0)} {
			t.Run(name+"/"+k.String(), func(t *testing.T) {
				sparse := startedModel(t, k, c.x, c.y, 16)
				exact := sparse.Clone()
				must(sparse.FitSparse(t.Context(), c.x, c.y, FitOptions{}))
				must(exact.FitExact(t.Context(), c.x, c.y, FitOptions{}))
				for _, p := range []sliding{must(NewSparse(sparse, c.x, c.y)), must(NewExact(exact, c.x, c.y))} {
					slide(t, p, c.x, c.y, 0, c.x.Rows, c.x.Rows)
					if f := p.Predict(c.x.Row(0)); !finite([]float64{f.Mean, f.Noisy}) || f.Noisy <= 0 {
						t.Errorf("%T predicts %+v", p, f)
					}
				}
			})
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	x, y := wavyData(13, 10, 2)
	m := startedModel(t, kernel.RBF(0, 1), x, y, 4)
	gap := x.Clone()
	gap.Set(2, 1, math.NaN())
	wide, _ := wavyData(13, 10, 3)
	certain := m.Clone()
	certain.Noise.Prior = kernel.HalfNormal(0)
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"no rows":                failure(NewModel(m.Kernel, matrix.Dense{}, nil)),
		"but 9 targets":          failure(NewModel(m.Kernel, x, y[1:])),
		"needs 6 inputs":         failure(NewModel(kernel.RBF(5), x, y)),
		"matern32 has no inputs": failure(NewModel(kernel.Sum(kernel.Constant(), kernel.Matern32()), x, y)),
		"deep has no inputs":     failure(NewModel(kernel.Deep(kernel.RBF(0)), x, y)),
		"negative input":         failure(NewModel(kernel.RBF(-1), x, y)),
		"count from 0":           failure(NewEnKF(kernel.Deep(kernel.RBF(-2), 0), x, y, EnKFOptions{})),
		"the 2 features":         failure(NewModel(kernel.Deep(kernel.RBF(2), 0), x, y)),
		"row 3 holds":            failure(m.FitExact(t.Context(), gap, y, FitOptions{})),
		"cannot be negative":     failure(m.FitExact(t.Context(), x, y, FitOptions{Restarts: -1})),
		"at most 10000 rows":     failure(NewExact(m, matrix.New(MaxExactRows+1, 2), make([]float64, MaxExactRows+1))),
		"call ChooseInducing":    failure(NewSparse(must(NewModel(m.Kernel, x, y)), x, y)),
		"points have 2":          failure(m.FitSparse(t.Context(), wide, y, FitOptions{})),
		"noise cannot start":     failure(certain.FitExact(t.Context(), x, y, FitOptions{})),
		"too small a stride":     failure(NewModel(m.Kernel, matrix.Dense{Rows: 10, Cols: 2, Data: x.Data}, y)),
		"from 1 to":              m.ChooseInducing(x, 0),
		"4 finite values":        m.SetValues([]float64{1}),
		"has 1 inputs, not 2":    must(NewSparse(m, x, y)).Add([]float64{1}, 0),
		"the row holds":          must(NewExact(m, x, y)).Add(x.Row(0), math.Inf(1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one that says %q", err, want)
		}
	}
}

func TestValuesSetBeforeNewModelAreWhereItStarts(t *testing.T) {
	x, y := hiddenWaves(1, 7)
	k, given := kernel.Periodic(0), []float64{2.5, 1, 31}
	for i, p := range k.Params() {
		p.Set(given[i])
	}
	k.Params()[0].Prior = kernel.HalfNormal(1)
	params := must(NewModel(k, x, y)).Kernel.Params()
	for i, p := range params {
		wantClose(t, p.Name, p.Value(), given[i], 1e-12)
	}
	wantClose(t, "centre of the period's prior", math.Exp(params[2].Prior.Center), 31, 1e-12)
}

func TestChooseInducingCoversEveryClusterOnce(t *testing.T) {
	x := matrix.Column([]float64{0, 0, 0, 0, 0, 0, 5, 5, 0, 0, -9, 0})
	m := startedModel(t, kernel.Matern32(0), x, make([]float64, x.Rows), 8)
	if got := slices.Sorted(slices.Values(m.Inducing.Data)); !slices.Equal(got, []float64{-9, 0, 5}) {
		t.Errorf("inducing points %v", got)
	}
}
