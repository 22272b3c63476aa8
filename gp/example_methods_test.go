package gp_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// noisy returns f at so many random places from -2 to 2, with noise of deviation 0.1.
func noisy(rows int, f func(float64) float64) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = 4*random.Float64() - 2
		y[i] = f(x[i]) + 0.1*random.NormFloat64()
	}
	return matrix.Column(x), y
}

func orExit[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func ExampleModel_FitMinibatch() {
	x, y := noisy(5000, math.Sin)
	m := orExit(gp.NewModel(kernel.Matern52(0), x, y))
	if err := m.ChooseInducing(x, 12); err != nil {
		log.Fatal(err)
	}
	posterior, _, err := m.FitMinibatch(context.Background(), x, y, gp.MinibatchOptions{Batch: 100, Epochs: 6})
	if err != nil {
		log.Fatal(err)
	}
	p := posterior.Predict([]float64{math.Pi / 2})
	fmt.Printf("%.1f ± %.1f\n", p.Mean, math.Sqrt(p.Noisy))
	// Output: 1.0 ± 0.1
}

func ExampleModel_FitSKI() {
	const nodes = 50
	ctx := context.Background()
	x, y := noisy(5000, math.Sin)
	m := orExit(gp.NewModel(kernel.RBF(0), x, y))
	orExit(m.FitSKI(ctx, x, y, nodes, gp.FitOptions{}))
	p := orExit(gp.NewSKI(ctx, m, x, y, nodes)).Predict([]float64{math.Pi / 2})
	fmt.Printf("%.1f ± %.1f\n", p.Mean, math.Sqrt(p.Noisy))
	// Output: 1.0 ± 0.1
}

func ExampleExact_LOVE() {
	x, y := noisy(300, math.Sin)
	exact := orExit(gp.NewExact(orExit(gp.NewModel(kernel.RBF(0), x, y)), x, y))
	love := orExit(exact.LOVE(context.Background(), 32))
	at := []float64{0.5}
	fmt.Printf("ratio of variances %.3f, complete %v\n", love.Predict(at).Latent/exact.Predict(at).Latent, love.Complete())
	// Output: ratio of variances 1.000, complete true
}

func ExampleRegressors() {
	x, y := noisy(100, math.Sin)
	m := orExit(gp.NewModel(kernel.RBF(0), x, y))
	if err := m.ChooseInducing(x, 8); err != nil {
		log.Fatal(err)
	}
	sparse, far := orExit(gp.NewSparse(m, x, y)), []float64{20}
	fmt.Printf("share of the prior variance: %.0f, but %.0f without the correction\n",
		sparse.Predict(far).Latent/sparse.Predict(far).Prior, gp.Regressors{Sparse: sparse}.Predict(far).Latent)
	// Output: share of the prior variance: 1, but 0 without the correction
}

// A deep kernel is a kernel like any other, and here follows a step.
func Example_deepKernel() {
	x, y := noisy(100, func(x float64) float64 { return math.Copysign(1, x) })
	m := orExit(gp.NewModel(kernel.Deep(kernel.Matern32(0, 1), 0), x, y))
	orExit(m.FitExact(context.Background(), x, y, gp.FitOptions{MaxEvaluations: 100}))
	p := orExit(gp.NewExact(m, x, y))
	fmt.Printf("%.0f %.0f\n", p.Predict([]float64{-0.15}).Mean, p.Predict([]float64{0.15}).Mean)
	// Output: -1 1
}

func ExampleEnKF() {
	x, y := noisy(100, math.Sin)
	filter := orExit(gp.NewEnKF(kernel.Matern52(0), x, y, gp.EnKFOptions{Members: 30, Inducing: 8}))
	at := []float64{math.Pi / 2}
	fmt.Printf("before: %.0f\n", filter.Predict(at).Mean)
	for i, target := range y { // the function turns upside down
		if err := filter.Add(x.Row(i), -target); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("after: %.0f\n", filter.Predict(at).Mean)
	// Output:
	// before: 1
	// after: -1
}

func ExampleFitLSTM() {
	// Each target is the input of the row before, which no function of one row can know.
	x, y := noisy(300, func(float64) float64 { return 0 })
	for i := 1; i < len(y); i++ {
		y[i] += x.At(i-1, 0)
	}
	k := kernel.Matern32(kernel.All(x.Cols + len(gp.LSTMInputs()))...)
	model, _, err := gp.FitLSTM(context.Background(), k, x, y, gp.LSTMOptions{Steps: 80, Inducing: 16})
	if err != nil {
		log.Fatal(err)
	}
	series := orExit(gp.NewHybrid(model, x, y))
	if err := series.Add([]float64{1}, x.At(299, 0)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", series.Predict([]float64{0}).Mean)
	// Output: 1
}
