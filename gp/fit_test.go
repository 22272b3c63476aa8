package gp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// tabulate draws rows whose inputs fill sets, and whose target it returns without the noise.
func tabulate(rows, inputs int, noise float64, fill func(i int, row []float64, random *rand.Rand) float64) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(uint64(rows), 9))
	x, y := matrix.New(rows, inputs), make([]float64, rows)
	for i := range y {
		y[i] = fill(i, x.Row(i), random) + noise*random.NormFloat64()
	}
	return x, y
}

func uniform(row []float64, random *rand.Rand) {
	for j := range row {
		row[j] = 2*random.Float64() - 1
	}
}

// fitAndScore fits the first rows and scores the others.
func fitAndScore(t *testing.T, x matrix.Dense, y []float64, train int, o Options) (*Regression, scores) {
	t.Helper()
	r, err := Fit(t.Context(), x.Slice(0, train), y[:train], o)
	succeed(t, err)
	return r, scored(r, x.Slice(train, x.Rows), y[train:])
}

func withRole(params []*kernel.Param, role kernel.Role) (values []float64) {
	for _, p := range params {
		if p.Role == role {
			values = append(values, p.Value())
		}
	}
	return values
}

func TestFitAnswersInTheUnitsOfTheData(t *testing.T) {
	x, y := tabulate(150, 2, 30, func(_ int, row []float64, random *rand.Rand) float64 {
		row[0], row[1] = 1e9+600*random.Float64(), 7
		return 5000 + 300*math.Sin((row[0]-1e9)/100)
	})
	for method := range recipes {
		t.Run(string(method), func(t *testing.T) {
			o := Options{Method: method, Inducing: 10, Grid: 16, Steps: 40}
			r, err := Fit(t.Context(), mat.NewDense(120, 2, x.Data[:240]), y[:120], o)
			succeed(t, err)
			held := x.Slice(120, 150)
			batch, joint := r.PredictBatch(held), r.Joint(held)
			wantSamePrediction(t, batch[3], r.Predict(held.Row(3)), 1e-7)
			wantClose(t, "joint mean", joint.Mean[3], batch[3].Mean, 1e-7)
			wantClose(t, "joint variance", joint.Latent.At(3, 3)+joint.Noise, batch[3].Noisy, 1e-7)
			s := scored(r, held, y[120:])
			wantBetween(t, "RMSE", s.rmse(), 20, 60)
			wantBetween(t, "coverage", s.coverage(), 0.8, 1)
			wantClose(t, "noise", r.Params()[len(r.Params())-1].Value(), joint.Noise, 1e-9)
			wantClose(t, "relevance of a constant", r.Relevance()[1], 0, 0)
		})
	}
}

func TestFitReportsTheLikelihoodOfTheRawTarget(t *testing.T) {
	x, y := tabulate(40, 1, 3, func(i int, row []float64, _ *rand.Rand) float64 {
		row[0] = 10 * float64(i)
		return 20 * math.Sin(row[0]/50)
	})
	k := kernel.RBF(0)
	k.Params()[1].Set(80)
	k.Params()[1].Fixed = true
	r := must(Fit(t.Context(), x, y, Options{Kernel: k}))
	wantClose(t, "fixed length", r.Params()[1].Value(), 80, 1e-12)
	raw := blankModel(k)
	for i, p := range raw.Params() {
		p.Raw = r.Params()[i].Raw
	}
	for i := range y {
		y[i] -= r.Target.Mean
	}
	wantClose(t, "log likelihood", r.LogLikelihood, must(raw.LogMarginal(x, y)), 1e-9)
	succeed(t, r.Add([]float64{2000}, 50))
	wantBetween(t, "mean at an added row", r.Predict([]float64{2000}).Mean, 45, 50)
}

func TestFitFindsInputsThatMatterOnlyTogether(t *testing.T) {
	x, y := tabulate(900, 24, 0.1, func(_ int, row []float64, random *rand.Rand) float64 {
		uniform(row, random)
		return math.Sin(3*row[4]) * math.Sin(4*row[11])
	})
	cold := startedModel(t, kernel.Matern32(kernel.All(24)...), x.Slice(0, 700), y[:700], 40)
	must(cold.FitSparse(t.Context(), x.Slice(0, 700), y[:700], FitOptions{}))
	wantBetween(t, "noise from a cold start", cold.Noise.Value(), 0.2, 0.4)
	_, s := fitAndScore(t, x, y, 700, Options{Inducing: 40})
	wantBetween(t, "RMSE", s.rmse(), 0.08, 0.13)
}

// The kernel changes within a hundredth of the input's range, and a step of that range would scatter the points.
func TestInducingPointsAreSearchedInUnitsOfTheLengthScale(t *testing.T) {
	m := blankModel(kernel.Sum(kernel.RBF(0, 1), kernel.Periodic(2)))
	succeed(t, m.SetValues([]float64{0, math.Log(3), math.Log(1e6), 0, math.Log(0.01), math.Log(7), 0}))
	m.Inducing = matrix.Of(2, 3, []float64{0, 0, 0, 300, 300, 300})
	if got := searchUnits(m); !slices.Equal(got, []float64{4, 512, 8, 4, 512, 8}) {
		t.Errorf("units %v, want the length, the range and the period, rounded up", got)
	}
}

func TestFitRunsUntilItConvergesOrSaysThatItHasNot(t *testing.T) {
	x, y := tabulate(300, 3, 0.02, func(_ int, row []float64, random *rand.Rand) float64 {
		uniform(row, random)
		return math.Tanh(4*row[0]*row[1]) + row[2]*row[2]
	})
	var done []float64
	full := must(Fit(t.Context(), x, y, Options{Inducing: 20, Progress: func(share float64) { done = append(done, share) }}))
	short := must(Fit(t.Context(), x, y, Options{Inducing: 20, Steps: 20}))
	if !full.Converged || full.Evaluations <= DefaultEvaluations || full.EvaluationTime <= 0 {
		t.Errorf("with no cap: %+v", full.FitResult)
	}
	if short.Converged || short.Evaluations != 20 || short.LogLikelihood > full.LogLikelihood-10 {
		t.Errorf("with a cap of 20: %+v", short.FitResult)
	}
	if len(done) < 10 || !slices.IsSorted(done) || slices.Max(done) > 1 {
		t.Errorf("progress %.2f", done)
	}
}

func TestSamplesDoNotFallInStepWithAnOrderedTable(t *testing.T) {
	const hours, inducing = 24, 32
	x, y := tabulate(hours*PoolPerInducing*inducing, 2, 0.1, func(i int, row []float64, _ *rand.Rand) float64 {
		row[0], row[1] = float64(i/hours), float64(i%hours)
		return math.Sin(row[1])
	})
	m := must(NewModel(kernel.Matern32(0, 1), x, y))
	succeed(t, m.ChooseInducing(x, inducing))
	wantBetween(t, "range of the inducing points' hours", span(m.Inducing, 1), 20, hours)
	r := must(Fit(t.Context(), x, y, Options{Inducing: inducing, Steps: 24}))
	wantBetween(t, "noise", r.Params()[3].Value(), 0.009, 0.012)
}

func TestEqualTermsOfASumPart(t *testing.T) {
	x, y := hiddenWaves(3, 7, 23)
	r := must(Fit(t.Context(), x, y, Options{Kernel: kernel.Sum(kernel.Periodic(0), kernel.Periodic(0))}))
	periods := withRole(r.Params(), kernel.Period)
	wantClose(t, "first period", periods[0], 7, 0.02)
	wantClose(t, "second period", periods[1], 23, 0.02)

	started := withRole(must(NewModel(kernel.Sum(kernel.Periodic(0), kernel.Periodic(0)), x, y)).Params(), kernel.Period)
	wantClose(t, "ratio of the periods that NewModel starts at", started[1]/started[0], 23.0/7, 0.1)

	x, y = curve(4, 150, 0.05, func(x float64) float64 { return 3*math.Sin(x) + 0.3*math.Sin(12*x) })
	r = must(Fit(t.Context(), x, y, Options{Kernel: kernel.Sum(kernel.RBF(0), kernel.RBF(0))}))
	lengths := withRole(r.Params(), kernel.Length)
	wantBetween(t, "ratio of the lengths", slices.Max(lengths)/slices.Min(lengths), 4, 100)
}

func TestASpectralMixtureCarriesOnATrend(t *testing.T) {
	x, y := tabulate(110, 1, 1, func(i int, row []float64, _ *rand.Rand) float64 {
		row[0] = float64(i)
		return row[0] + 8*math.Sin(2*math.Pi*row[0]/9)
	})
	_, s := fitAndScore(t, x, y, 80, Options{Kernel: kernel.SpectralMixture(3, 0)})
	wantBetween(t, "RMSE", s.rmse(), 0, 3)
}

func TestTheSeedDrawsADeepKernelsWeights(t *testing.T) {
	x, y := curve(1, 60, 0.1, func(x float64) float64 { return math.Copysign(1, x) })
	weights := func(seed uint64) []float64 {
		o := Options{Kernel: kernel.Deep(kernel.Matern32(0, 1), 0), Seed: seed, Steps: 32}
		return withRole(must(Fit(t.Context(), x, y, o)).Params(), kernel.Weight)
	}
	if first := weights(1); !slices.Equal(first, weights(1)) || slices.Equal(first, weights(2)) {
		t.Error("the weights should follow the seed")
	}
}

func TestADeepKernelsBandsHoldWithMoreWeightsThanRows(t *testing.T) {
	x, y := tabulate(400, 12, 0.5, func(_ int, row []float64, random *rand.Rand) float64 {
		uniform(row, random)
		return 2*row[0] + row[1]*row[2]
	})
	r, s := fitAndScore(t, x, y, 100, Options{Kernel: kernel.Deep(kernel.Matern32(0, 1), kernel.All(12)...)})
	wantBetween(t, "coverage", s.coverage(), 0.85, 1)
	wantBetween(t, "RMSE", s.rmse(), 0.5, 0.8)
	if !r.Converged {
		t.Errorf("%+v", r.FitResult)
	}
}

func TestAFilterOnManyInputsLearnsTheirLengthsAndTheNoise(t *testing.T) {
	x, y := wavyData(2, 500, 8)
	r, s := fitAndScore(t, x, y, 350, Options{Method: MethodEnKF, Inducing: 14})
	wantBetween(t, "share of the two inputs that matter", r.Relevance()[0]+r.Relevance()[1], 0.9, 1)
	wantBetween(t, "noise", r.Params()[len(r.Params())-1].Value(), 0.008, 0.02)
	wantBetween(t, "RMSE", s.rmse(), 0.08, 0.2)
}

// Three points miss much of the function. The bound takes that for noise, and the filter must not count it twice.
func TestAFiltersNoiseLeavesOutWhatItsPointsMiss(t *testing.T) {
	x, y := wavyData(2, 200, 2)
	noise := func(method Method) float64 {
		params := must(Fit(t.Context(), x, y, Options{Method: method, Inducing: 3})).Params()
		return params[len(params)-1].Value()
	}
	wantBetween(t, "noise over the sparse fit's", noise(MethodEnKF)/noise(MethodSparse), 0.1, 0.9)
}

func TestChooseMethod(t *testing.T) {
	for _, c := range []struct {
		rows, inputs, inducing int
		want                   Method
	}{{100, 30, 0, MethodExact}, {1000, 8, 0, MethodExact}, {1000, 30, 0, MethodSparse}, {1001, 1, 0, MethodSparse}, {100, 1, 9, MethodSparse}} {
		if got := ChooseMethod(c.rows, c.inputs, c.inducing); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestFitRefusesWhatItCannotDo(t *testing.T) {
	x, y := wavyData(1, 10, 2)
	for want, o := range map[string]Options{
		"no method":      {Method: "forest"},
		"be negative":    {Steps: -1},
		"needs 6 inputs": {Kernel: kernel.Periodic(5)},
		"negative input": {Kernel: kernel.RBF(-1)},
		"1 to 256":       {Method: MethodEnKF, Inducing: 300},
	} {
		if _, err := Fit(t.Context(), x, y, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one that says %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, x, y, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, it gave %v", err)
	}
	if must(Fit(t.Context(), x, y, Options{Method: MethodLOVE})).Add(x.Row(0), 1) == nil {
		t.Error("LOVE took a row")
	}
}
