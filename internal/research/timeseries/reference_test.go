package timeseries

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

// reference is what testdata/reference.py wrote.
type reference struct {
	Series map[string][]float64
	Closed map[string]map[string][]float64
	Fitted map[string][]float64
}

func readReference(tb testing.TB) (r reference) {
	tb.Helper()
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func agree(t *testing.T, what string, got, want []float64, relative float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= relative*math.Abs(w)+1e-12 }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestGARCHMatchesArch(t *testing.T) {
	r := readReference(t)
	x := r.Series["clustered"]
	for name, errors := range map[string]Errors{"garch": NormalErrors, "garch_t": StudentErrors} {
		g, err := FitGARCH(x, errors, GARCH{})
		if err != nil {
			t.Fatal(err)
		}
		got, next := []float64{g.Omega, g.Alpha, g.Beta}, g.Variances(x)[len(x)]
		if errors == StudentErrors {
			got = append(got, g.Nu)
		}
		agree(t, name, append(got, g.LogLikelihood, next, g.Ahead(next, 9)), r.Fitted[name], 1e-3)
	}
}

func TestARIMAMatchesStatsmodels(t *testing.T) {
	r := readReference(t)
	for _, c := range []struct {
		name, series string
		order        Order
	}{{"arima_201", "arma", Order{2, 0, 1}}, {"arima_111", "walk", Order{1, 1, 1}}} {
		x := r.Series[c.series]
		models, err := SelectARIMA(t.Context(), x, c.order)
		if err != nil {
			t.Fatal(err)
		}
		m := models[0]
		if m.Order() != c.order {
			t.Fatalf("AIC picked %v, but the series is %v", m.Order(), c.order)
		}
		got := slices.Concat([]float64{m.Mean}[c.order.D:], m.AR, m.MA)
		means, errors := m.Forecast(x, 5)
		agree(t, c.name, append(got, m.Variance, m.AIC, means[0], means[4], errors[0], errors[4]), r.Fitted[c.name], 2e-3)
	}
}

func TestClosedFormsMatchStatsmodels(t *testing.T) {
	r := readReference(t)
	for name, x := range r.Series {
		adf, adfErr := ADF(x)
		lm, lmErr := ARCHLM(x, 5)
		ar, arErr := LeastSquaresAR(x, 3)
		if err := cmp.Or(adfErr, lmErr, arErr); err != nil {
			t.Fatal(name, err)
		}
		box := LjungBox(x, 10, 2)
		for what, got := range map[string][]float64{
			"adf": {adf.Statistic, adf.P, float64(adf.Lags)}, "acf": ACF(x, 8), "pacf": PACF(ACF(x, 8)),
			"ljung_box": {box.Q, box.P}, "arch_lm": {lm.Q, lm.P},
			"least_squares": append(ar, 1/ar.InverseRoot()), "yule_walker": YuleWalkerAR(x, 3),
		} {
			agree(t, name+" "+what, got, r.Closed[name][what], 1e-8)
		}
	}
}

func TestSmoothingMatchesStatsmodels(t *testing.T) {
	r := readReference(t)
	s, err := FitSmoothing(r.Series["walk"])
	if err != nil {
		t.Fatal(err)
	}
	agree(t, "smoothing", []float64{s.Alpha, s.Level}, r.Fitted["smoothing"], 1e-3)
	agree(t, "weight after a half-life", []float64{math.Pow(1-s.Alpha, s.HalfLife)}, []float64{0.5}, 1e-12)
}
