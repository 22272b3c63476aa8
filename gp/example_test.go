package gp_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// noisySine draws two inputs and a target that is the sine of the first, with noise of deviation 0.1.
func noisySine(rows int) (matrix.Dense, []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	x, y := matrix.New(rows, 2), make([]float64, rows)
	for i := range y {
		x.Set(i, 0, 6*random.Float64()-3)
		x.Set(i, 1, 6*random.Float64()-3)
		y[i] = math.Sin(x.At(i, 0)) + 0.1*random.NormFloat64()
	}
	return x, y
}

// One call takes a gonum matrix, in any units, to a posterior.
func ExampleFit() {
	random := rand.New(rand.NewPCG(1, 2))
	hours, load := mat.NewDense(200, 1, nil), make([]float64, 200)
	for i := range load {
		hours.Set(i, 0, 24*random.Float64())
		load[i] = 900 + 200*math.Sin(2*math.Pi*hours.At(i, 0)/24) + 10*random.NormFloat64()
	}
	r, err := gp.Fit(context.Background(), hours, load, gp.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Method, "converged:", r.Converged)

	at := mat.NewDense(2, 1, []float64{6, 18})
	for _, p := range r.PredictBatch(at) {
		fmt.Printf("%.0f0 ± %.0f0\n", p.Mean/10, math.Sqrt(p.Noisy)/10)
	}
	draws, err := r.Joint(at).Sample(100, random)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(draws.Dims())
	// Output:
	// exact converged: true
	// 1100 ± 10
	// 700 ± 10
	// 100 2
}

// An exact GP learns a sine and its noise, and learns to ignore the second input.
func Example() {
	x, y := noisySine(200)
	m, err := gp.NewModel(kernel.Matern52(0, 1), x, y)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := m.FitExact(context.Background(), x, y, gp.FitOptions{}); err != nil {
		log.Fatal(err)
	}
	posterior, err := gp.NewExact(m, x, y)
	if err != nil {
		log.Fatal(err)
	}
	p := posterior.Predict([]float64{math.Pi / 2, 0})
	fmt.Printf("at π/2: %.1f ± %.1f\n", p.Mean, math.Sqrt(p.Noisy))
	relevance := kernel.Relevance(m.Kernel, 2)
	fmt.Println("second input ignored:", relevance[1] < relevance[0]/10)
	// Output:
	// at π/2: 1.0 ± 0.1
	// second input ignored: true
}

// A sparse GP is fitted once and then follows a stream, over a window of 500 rows.
func ExampleSparse() {
	const window = 500
	x, y := noisySine(3 * window)
	firstX, firstY := x.Slice(0, window), y[:window]
	m, err := gp.NewModel(kernel.RBF(0, 1), firstX, firstY)
	if err != nil {
		log.Fatal(err)
	}
	if err := m.ChooseInducing(firstX, 16); err != nil {
		log.Fatal(err)
	}
	if _, err := m.FitSparse(context.Background(), firstX, firstY, gp.FitOptions{}); err != nil {
		log.Fatal(err)
	}
	posterior, err := gp.NewSparse(m, firstX, firstY)
	if err != nil {
		log.Fatal(err)
	}

	var squares float64
	for i := window; i < x.Rows; i++ {
		miss := y[i] - posterior.Predict(x.Row(i)).Mean
		squares += miss * miss
		if err := posterior.Add(x.Row(i), y[i]); err != nil {
			log.Fatal(err)
		}
		if err := posterior.DropOldest(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("out-of-sample error %.2f\n", math.Sqrt(squares/(2*window)))
	far := posterior.Predict([]float64{50, 0})
	fmt.Printf("far from the data, %.0f%% of the prior variance is left\n", 100*far.Latent/far.Prior)
	// Output:
	// out-of-sample error 0.10
	// far from the data, 100% of the prior variance is left
}
