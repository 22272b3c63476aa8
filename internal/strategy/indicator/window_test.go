package indicator

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// direct computes the sum, mean, deviation, highest and lowest of a window in the plain way.
func direct(window []float64) [5]float64 {
	n, sum, squares := float64(len(window)), 0.0, 0.0
	for _, x := range window {
		sum += x
	}
	for _, x := range window {
		squares += (x - sum/n) * (x - sum/n)
	}
	return [5]float64{sum, sum / n, math.Sqrt(squares / n), slices.Max(window), slices.Min(window)}
}

func TestWindowsDoNotDrift(t *testing.T) {
	for n, steps := range map[int]int{1: 1000, 2: 1000, 50: 2_000_000} {
		random := rand.New(rand.NewPCG(1, 2))
		all := [5]OfSeries{NewSum(n), NewSMA(n), NewStdev(n), NewHighest(n), NewLowest(n)}
		window, price := make([]float64, n), 60_000.0
		for step := range steps {
			price += float64(random.IntN(201)-100) / 100
			x := price
			if step%500 == 100 {
				x = 1e18 // a wild value must leave no trace
			}
			window[step%n] = x
			var got [5]float64
			for i, each := range all {
				got[i] = each.Next(x)
			}
			if step < steps-300 {
				continue
			}
			for i, want := range direct(window) {
				if !(math.Abs(got[i]-want) <= 1e-11*want) {
					t.Fatalf("%T of %d at step %d: got %v, want %v", all[i], n, step, got[i], want)
				}
			}
		}
	}
}

func TestAStillMarketGivesExactValues(t *testing.T) {
	const price = 0.1
	mean, deviation, average := NewSMA(7), NewStdev(7), NewEMA(7, 0)
	for _, x := range []float64{3.3, 1e9, 0.7} {
		mean.Next(x)
		deviation.Next(x)
	}
	for step := range 30 {
		got := [3]float64{mean.Next(price), deviation.Next(price), average.Next(price)}
		if step >= 6 && got != [3]float64{price, 0, price} {
			t.Errorf("step %d: got %v", step, got)
		}
	}
}
