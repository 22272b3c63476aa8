package trend

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"gptui/exchange"
	"gptui/internal/portable"
)

const (
	halfDay  = 12 * exchange.Hour
	fiveDays = 5 * 24 * time.Hour
	// gate is the least |mean|/sigma at which a book enters by default.
	gate = 0.1
)

// walk returns half-day bars with heavy tails and spells of volatility. Their drift, in
// sigmas of a bar, has the given size and lasts for about 50 bars.
func walk(seed uint64, bars int, driftSize float64) []exchange.Bar {
	random, all := rand.New(rand.NewPCG(seed, 1)), make([]exchange.Bar, bars)
	// A sum of uniform draws, unlike NormFloat64, is the same on every CPU.
	draw := func() float64 { return float64(random.IntN(1001)+random.IntN(1001)+random.IntN(1001)-1500) / 500 }
	var logPrice, logSigma, drift float64
	for i := range all {
		logSigma = float64(0.985*logSigma) + float64(0.07*draw())
		drift = float64(0.98*drift) + float64(0.2*driftSize*draw())
		logPrice += float64(0.02 * portable.Exp(logSigma) * (drift + float64(draw()*portable.Exp(0.4*draw()))))
		all[i] = exchange.Bar{OpenTime: halfDay.Span(i), Close: portable.Exp(logPrice)}
	}
	return all
}

// score is how forecasts fared.
type score struct{ forecasts, open, errors, squares float64 }

func (s *score) r2() float64        { return 1 - s.errors/s.squares }
func (s *score) openShare() float64 { return s.open / s.forecasts }

func (s *score) add(m *Model, bars []exchange.Bar) {
	for i, bar := range bars[:len(bars)-len(m.open)] {
		m.Step(bar)
		f, ok := m.Forecast()
		if !ok {
			continue
		}
		outcome := math.Log(bars[i+len(m.open)].Close / bar.Close)
		s.forecasts++
		s.errors += (outcome - f.Mean) * (outcome - f.Mean)
		s.squares += outcome * outcome
		if math.Abs(f.Mean) >= gate*f.Sigma {
			s.open++
		}
	}
}

func TestTheGateRarelyOpensWithNoEdgeAndFindsOne(t *testing.T) {
	var none, edge score
	for seed := range uint64(40) {
		none.add(New(halfDay, fiveDays), walk(seed, historyBars, 0))
		edge.add(New(halfDay, fiveDays), walk(seed, historyBars, 0.15))
	}
	t.Logf("no edge: open %.4f, R² %.4f; an edge: open %.4f, R² %.4f", none.openShare(), none.r2(), edge.openShare(), edge.r2())
	if none.openShare() > 0.005 || math.Abs(none.r2()) > 0.002 {
		t.Error("it trades or errs too much with no edge")
	}
	if edge.openShare() < 0.1 || edge.r2() < 0.005 {
		t.Error("it misses a real edge")
	}
}

func TestFinerBarsAddNoConfidence(t *testing.T) {
	const finer = 12
	fine, coarse := New(exchange.Hour, fiveDays), New(halfDay, fiveDays)
	random, logPrice := rand.New(rand.NewPCG(1, 2)), 0.0
	for i := range finer * historyBars {
		logPrice += 0.005 * random.NormFloat64()
		bar := exchange.Bar{OpenTime: exchange.Hour.Span(i), Close: math.Exp(logPrice)}
		if fine.Step(bar); i%finer == finer-1 {
			coarse.Step(bar)
		}
	}
	_, got := fine.Process.predict(inputs{1, 1, 1, 1})
	_, want := coarse.Process.predict(inputs{1, 1, 1, 1})
	if math.Abs(got/want-1) > 0.1 {
		t.Errorf("the variance is %v from hourly bars and %v from half-day bars", got, want)
	}
}

func TestTheFilterIsTheExactGP(t *testing.T) {
	const n, rate, noise = 60, 0.01, 0.02
	random, p := rand.New(rand.NewPCG(3, 4)), newProcess()
	x, y := make([]inputs, n+1), mat.NewVecDense(n, nil)
	for i := range x {
		x[i] = inputs{random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		if p.age(rate); i < n {
			y.SetVec(i, random.NormFloat64())
			p.observe(x[i], y.AtVec(i), noise)
		}
	}
	first := newProcess()
	kernel := func(i, j int) float64 {
		return dot(first.covarianceWith(x[i]), x[j]) * math.Pow(1-rate, math.Abs(float64(i-j)))
	}
	gram, last := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	gram.Apply(func(i, j int, _ float64) float64 { return kernel(i, j) }, gram)
	for i := range n {
		gram.Set(i, i, gram.At(i, i)+noise)
		last.SetVec(i, kernel(i, n))
	}
	var solved mat.VecDense
	if err := solved.SolveVec(gram, last); err != nil {
		t.Fatal(err)
	}
	mean, variance := p.predict(x[n])
	wantMean, wantVariance := mat.Dot(&solved, y), kernel(n, n)-mat.Dot(&solved, last)
	if math.Abs(mean-wantMean) > 1e-12 || math.Abs(variance-wantVariance) > 1e-12 {
		t.Errorf("got %v ± %v, want %v ± %v", mean, variance, wantMean, wantVariance)
	}
}

func TestARestoredModelGoesOnWithTheSameBits(t *testing.T) {
	whole, restored := New(halfDay, fiveDays), New(halfDay, fiveDays)
	for i, bar := range walk(1, 500, 0.15) {
		whole.Step(bar)
		restored.Step(bar)
		data, err := restored.MarshalBinary()
		restored = New(halfDay, fiveDays)
		if err != nil || restored.UnmarshalBinary(data) != nil {
			t.Fatalf("bar %d: cannot restore: %v", i, err)
		}
	}
	// These bits must come out on every CPU. Raise Revision if they change.
	want := Forecast{Mean: -2.9591226024644552e-05, Error: 0.003567750959338286, Sigma: 0.09705414652616338}
	for _, m := range []*Model{whole, restored} {
		if got, _ := m.Forecast(); got != want {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}

	data, _ := whole.MarshalBinary()
	for _, other := range []*Model{New(halfDay, 2*fiveDays), New(exchange.Day, 2*fiveDays)} {
		if other.UnmarshalBinary(data) == nil {
			t.Error("another model took the state")
		}
	}
	for _, damaged := range [][]byte{nil, data[:20], data[:len(data)-1], append([]byte{99}, data[1:]...)} {
		err := whole.UnmarshalBinary(damaged)
		if after, _ := whole.MarshalBinary(); err == nil || !bytes.Equal(after, data) {
			t.Errorf("a damaged state of %d bytes was taken", len(damaged))
		}
	}
}

func TestOddBarsLeaveForecastsSmall(t *testing.T) {
	for name, change := range map[string]func(i int, bar *exchange.Bar){
		"flat at first":  func(i int, bar *exchange.Bar) { bar.Close = 1 + float64(min(i/200, 1))*bar.Close },
		"flat at last":   func(i int, bar *exchange.Bar) { bar.Close = 1 + float64(1-min(i/200, 1))*bar.Close },
		"a split":        func(i int, bar *exchange.Bar) { bar.Close /= 1 + 999*float64(min(i/300, 1)) },
		"a year's gap":   func(i int, bar *exchange.Bar) { bar.OpenTime += exchange.Day.Span(365 * min(i/300, 1)) },
		"no price":       func(i int, bar *exchange.Bar) { bar.Close *= [...]float64{1, 0, 1, math.NaN(), 1, math.Inf(1)}[i%6] },
		"repeated times": func(i int, bar *exchange.Bar) { bar.OpenTime = halfDay.Span(i / 2) },
	} {
		m, made := New(halfDay, fiveDays), 0
		for i, bar := range walk(2, 600, 0) {
			change(i, &bar)
			m.Step(bar)
			if f, ok := m.Forecast(); ok {
				made++
				if !(math.Abs(f.Mean) < 0.5*f.Sigma && f.Error >= 0 && f.Error < 0.5*f.Sigma) {
					t.Fatalf("%s: bar %d has %+v", name, i, f)
				}
			}
		}
		if made < 300 {
			t.Errorf("%s: only %d forecasts", name, made)
		}
	}
}

func TestBarsSuitTheHorizon(t *testing.T) {
	for _, c := range []struct {
		session exchange.Interval
		horizon time.Duration
		want    exchange.Interval
	}{
		{exchange.Minute, fiveDays, halfDay},
		{4 * exchange.Hour, fiveDays, halfDay},
		{8 * exchange.Hour, fiveDays, 8 * exchange.Hour},
		{exchange.Minute, 4 * time.Hour, 15 * exchange.Minute},
		{exchange.Minute, 20 * fiveDays, exchange.Day},
		{exchange.Week, fiveDays, exchange.Week},
	} {
		if got, _ := Bars(c.session, c.horizon); got != c.want {
			t.Errorf("%v on %v bars asks for %v bars, want %v", c.horizon, c.session, got, c.want)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	bars, m := walk(1, 1000, 0), New(halfDay, fiveDays)
	for i := 0; b.Loop(); i++ {
		m.Step(exchange.Bar{OpenTime: halfDay.Span(i), Close: bars[i%len(bars)].Close})
		m.Forecast()
	}
}
