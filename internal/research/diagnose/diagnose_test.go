package diagnose

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
)

// seriesOf makes minute bars whose log price, in percent, is the given function of the one before.
func seriesOf(symbol string, n int, next func(price float64) float64) exchange.Series {
	s, price := exchange.Series{Symbol: symbol, Interval: exchange.Minute}, 0.0
	for i := range n {
		price = next(price)
		s.Bars = append(s.Bars, exchange.Bar{OpenTime: exchange.Minute.Span(i), Close: math.Exp(price / 100)})
	}
	return s
}

func walk(symbol string, n int, seed uint64) exchange.Series {
	random := rand.New(rand.NewPCG(seed, seed))
	return seriesOf(symbol, n, func(price float64) float64 { return price + random.NormFloat64() })
}

// run returns the result and its words, having checked that it prints in every form.
func run(t *testing.T, all ...exchange.Series) (Result, string) {
	t.Helper()
	r, err := Run(t.Context(), all, 20)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if _, err := json.Marshal(r); err != nil {
		t.Fatal(err)
	}
	if err := r.Page().WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return r, strings.Join(strings.Fields(out.String()), " ")
}

func TestRandomWalk(t *testing.T) {
	r, text := run(t, walk("A", 800, 1))
	if r.ARIMA.D != 1 || math.Abs(r.Deviation-1) > 0.1 || r.PriceSmoothing.Alpha < 0.9 ||
		!strings.Contains(text, "like a random walk") || !strings.Contains(text, "no sign that volatility clusters") {
		t.Errorf("got %s", text)
	}
}

func TestStationaryPriceIsNotDifferenced(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	r, text := run(t, seriesOf("A", 800, func(float64) float64 { return random.NormFloat64() }))
	if r.ARIMA.D != 0 || !r.OverDifferenced || !strings.Contains(text, "over-differencing") {
		t.Errorf("got %s", text)
	}
}

func TestAutoregressionIsFound(t *testing.T) {
	random, last := rand.New(rand.NewPCG(3, 3)), 0.0
	r, text := run(t, seriesOf("A", 2000, func(price float64) float64 {
		last = 0.5*last + random.NormFloat64()
		return price + last
	}))
	if r.ARIMA.P == 0 || math.Abs(r.ARIMA.Variance-1) > 0.05 || r.ARIMA.Residuals.LjungBox.P < level ||
		r.LjungBox.P >= level || math.Abs(r.AR.LeastSquares[0]-0.5) > 0.05 {
		t.Errorf("got %s", text)
	}
}

func TestReturnAcrossAGapIsLeftOut(t *testing.T) {
	s := walk("A", 300, 1)
	s.Bars = slices.Delete(s.Bars, 100, 110)
	for i := range s.Bars[100:] {
		s.Bars[100+i].Close *= 2
	}
	if r, text := run(t, s); r.Gaps != 1 || r.Returns != 288 || r.Deviation > 1.2 || !strings.Contains(text, "1 gap") {
		t.Errorf("got %s", text)
	}
}

func TestAwkwardSeriesAreExplained(t *testing.T) {
	for says, s := range map[string]exchange.Series{
		"give it more bars": walk("A", 30, 1),
		"never changes":     seriesOf("A", 200, func(float64) float64 { return 1 }),
		"too regular":       seriesOf("A", 200, func(price float64) float64 { return 1 - price }),
	} {
		if _, err := Run(t.Context(), []exchange.Series{s}, 20); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestFactorsUseTheCommonBars(t *testing.T) {
	twin := walk("B", 400, 1)
	twin.Bars = twin.Bars[100:]
	r, text := run(t, walk("A", 400, 1), twin, walk("C", 400, 2))
	if f := r.Factors; f.Returns != 299 || math.Abs(f.Shares[0]-2.0/3) > 0.02 || math.Abs(f.Loadings[0][1]-math.Sqrt(0.5)) > 0.02 {
		t.Errorf("got %s", text)
	}
	if _, text := run(t, walk("A", 100, 1), twin); !strings.Contains(text, "too few to find common factors") {
		t.Errorf("got %s", text)
	}
}
