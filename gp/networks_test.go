package gp

import (
	"math"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

func TestDeepKernelBeatsAStationaryOneOnAStep(t *testing.T) {
	step := func(x float64) float64 { return math.Copysign(1, x-0.3) }
	for seed := range uint64(2) {
		x, y := curve(seed, 80, 0.1, step)
		testX, testY := curve(100, 400, 0.1, step)
		score := func(k kernel.Kernel) scores {
			m := must(NewModel(k, x, y))
			must(m.FitExact(t.Context(), x, y, FitOptions{MaxEvaluations: 100}))
			return scored(must(NewExact(m, x, y)), testX, testY)
		}
		deep, plain := score(kernel.Deep(kernel.Matern32(0, 1), 0)), score(kernel.Matern32(0))
		wantBetween(t, "ratio of RMSEs", deep.rmse()/plain.rmse(), 0, 0.95)
	}
}

func TestDeepKernelLearnsLittleFromNoise(t *testing.T) {
	x, y := wavyData(1, 400, 8)
	x = x.View(0, 2, 400, 6) // without the inputs that matter
	m := must(NewModel(kernel.Deep(kernel.Matern32(0, 1), kernel.All(6)...), x.Slice(0, 150), y[:150]))
	must(m.FitExact(t.Context(), x.Slice(0, 150), y[:150], FitOptions{MaxEvaluations: 100}))
	s := scored(must(NewExact(m, x.Slice(0, 150), y[:150])), x.Slice(150, 400), y[150:])
	wantBetween(t, "coverage", s.coverage(), 0.9, 1)
}

// driven is a series with a memory, plus a wiggly function of its input that a small network misses.
func driven(seed uint64, rows int) (matrix.Dense, []float64) {
	x, y := curve(seed, rows, 0.1, func(x float64) float64 { return 0.4 * math.Sin(5*x) })
	for i := 2; i < rows; i++ {
		y[i] += 0.5*x.Data[i-2] + 0.4*y[i-1]
	}
	return x, y
}

func TestHybridBeatsTheLSTMAlone(t *testing.T) {
	const rows = 500
	x, y := driven(1, rows+300)
	k := kernel.Matern32(0, 1, 2)
	l, _, err := FitLSTM(t.Context(), k, x.Slice(0, rows), y[:rows], LSTMOptions{Steps: 200, Inducing: 24})
	succeed(t, err)
	h := must(NewHybrid(l, x.Slice(0, rows), y[:rows]))
	twin := must(NewHybrid(must(RestoreLSTM(k, must(l.MarshalBinary()))), x.Slice(0, rows), y[:rows]))
	var alone, both scores
	for i := rows; i < x.Rows; i++ {
		alone.add(Prediction{Mean: h.Forecast(x.Row(i))}, y[i])
		both.add(h.Predict(x.Row(i)), y[i])
		succeed(t, h.Add(x.Row(i), y[i]))
	}
	wantBetween(t, "RMSE of the LSTM over the target's deviation", alone.rmse()/math.Sqrt(meanSquare(y)), 0, 0.6)
	wantBetween(t, "RMSE over the LSTM's", both.rmse()/alone.rmse(), 0, 0.8)
	wantBetween(t, "coverage", both.coverage(), 0.9, 0.99)
	if again := scoredOnline(t, twin, x.Slice(rows, x.Rows), y[rows:]); again != both {
		t.Errorf("restored, it scores %v, not %v", again, both)
	}
}

func TestLSTMIsNotShownAClock(t *testing.T) {
	x, y := wavyData(1, MinLSTMRows, 2)
	for i := range y {
		x.Set(i, 1, float64(i))
	}
	l, _, err := FitLSTM(t.Context(), kernel.RBF(0), x, y, LSTMOptions{Steps: 1, Inducing: 4})
	if succeed(t, err); !slices.Equal(l.shown, []float64{1, 0}) {
		t.Errorf("shown = %v", l.shown)
	}
}

func BenchmarkDeep(b *testing.B) {
	x, y := wavyData(1, 500, 16)
	for b.Loop() {
		m := must(NewModel(kernel.Deep(kernel.Matern32(0, 1), kernel.All(16)...), x, y))
		must(m.FitExact(b.Context(), x, y, FitOptions{MaxEvaluations: 100}))
	}
}

func BenchmarkLSTM(b *testing.B) {
	x, y := driven(1, 2000)
	for b.Loop() {
		_, _, err := FitLSTM(b.Context(), kernel.Matern32(0, 1, 2), x, y, LSTMOptions{})
		succeed(b, err)
	}
}
