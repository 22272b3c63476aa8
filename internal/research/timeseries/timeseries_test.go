package timeseries

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

func TestGARCHIgnoresUnitsAndStart(t *testing.T) {
	x := readReference(t).Series["clustered"]
	want, _ := FitGARCH(x, StudentErrors, GARCH{})
	earlier, _ := FitGARCH(x[:600], StudentErrors, GARCH{})
	earlier.Omega *= 1e-8
	got, err := FitGARCH(floats.ScaleTo(slices.Clone(x), 1e-4, x), StudentErrors, earlier)
	if err != nil {
		t.Fatal(err)
	}
	agree(t, "fit", []float64{1e8 * got.Omega, got.Alpha, got.Beta, got.Nu}, []float64{want.Omega, want.Alpha, want.Beta, want.Nu}, 1e-3)
}

// The oracle is the density of the whole series, with the covariance summed from the impulse response.
func TestFilterGivesTheExactLikelihood(t *testing.T) {
	const n, tail = 25, 2000
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = 1.2*random.Float64() - 0.6
		}
		return x
	}
	for range 30 {
		m := ARIMA{AR: fromPartials(draw(random.IntN(MaxOrder + 1))), MA: negated(fromPartials(draw(random.IntN(MaxOrder + 1))))}
		agree(t, "partials", fromPartials(toPartials(m.AR)), m.AR, 1e-9)
		response := slices.Concat([]float64{1}, m.MA, make([]float64, tail))
		for t := range response {
			for i, a := range m.AR[:min(t, len(m.AR))] {
				response[t] += a * response[t-1-i]
			}
		}
		covariance := mat.NewSymDense(n, nil)
		for lag := range n {
			value := floats.Dot(response[lag:], response[:len(response)-lag])
			for i := lag; i < n; i++ {
				covariance.SetSym(i, i-lag, value)
			}
		}
		normal, _ := distmv.NewNormal(make([]float64, n), covariance, nil)
		l := arimaLikelihood{w: draw(n)}
		variance, inflation := l.residuals(make([]float64, n), m)
		got := -n / 2.0 * (math.Log(2*math.Pi*inflation) + variance)
		agree(t, m.Order().String(), []float64{got}, []float64{normal.LogProb(l.w)}, 1e-7)
	}
}

func TestAwkwardSeriesFailOrStayFinite(t *testing.T) {
	spike := make([]float64, 300)
	spike[150] = 1
	for name, c := range map[string]struct {
		x     []float64
		fails bool
	}{
		"empty": {nil, true}, "short": {[]float64{1, 2, 3}, true}, "flat": {make([]float64, 100), true},
		"not a number": {append(slices.Clone(spike), math.NaN()), true},
		"one spike":    {spike, false}, "seesaw": {slices.Repeat([]float64{1, -1}, 100), false},
		"ramp": {floats.Span(make([]float64, 100), 0, 1), false},
	} {
		g, garchErr := FitGARCH(c.x, StudentErrors, GARCH{})
		models, arimaErr := SelectARIMA(t.Context(), c.x, Order{2, 0, 2})
		s, smoothErr := FitSmoothing(c.x)
		sum := g.LongRun() + g.LogLikelihood + s.Level + s.HalfLife
		for _, m := range models {
			sum += m.AIC
		}
		for _, err := range []error{garchErr, arimaErr, smoothErr} {
			if (err != nil) != c.fails || math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Errorf("%s: error %v, GARCH %+v, smoothing %+v, ARIMA %+v", name, err, g, s, models)
			}
		}
	}
	if _, err := ADF(floats.Span(make([]float64, 100), 0, 1)); !errors.Is(err, ErrRegular) {
		t.Errorf("ADF of a straight line: got %v", err)
	}
}

func TestDetrendRemovesALine(t *testing.T) {
	rest, slope := Detrend([]float64{6, 6, 8, 12})
	agree(t, "rest and slope", append(rest, slope), []float64{1, -1, -1, 1, 2}, 1e-12)
}

func BenchmarkGARCHRefit(b *testing.B) {
	x := readReference(b).Series["clustered"]
	earlier, _ := FitGARCH(x[:1000], StudentErrors, GARCH{})
	for b.Loop() {
		if _, err := FitGARCH(x[200:], StudentErrors, earlier); err != nil {
			b.Fatal(err)
		}
	}
}
