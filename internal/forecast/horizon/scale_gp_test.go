package horizon

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"gptui/features"
)

func TestFilterIsTheExactGP(t *testing.T) {
	const n, worth = 200, 0.25
	random, filter := rand.New(rand.NewPCG(1, 2)), newScaleGP()
	x, y := make([]features.AheadRow, n+1), mat.NewVecDense(n, nil)
	for i := range x {
		for j := range x[i] {
			x[i][j] = random.NormFloat64()
		}
	}
	kernel := func(i, j int) float64 {
		return weightVariance * dot(&x[i], &x[j]) * math.Exp(-worth*math.Abs(float64(i-j))/memoryOutcomes)
	}
	gram, cross := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for i := range n {
		y.SetVec(i, 0.3*x[i][2]+0.4*random.NormFloat64())
		filter.learn(&x[i], y.AtVec(i), worth)
		for j := range n {
			gram.Set(i, j, kernel(i, j))
		}
		gram.Set(i, i, kernel(i, i)+noiseVariance/worth)
		cross.SetVec(i, kernel(i, n))
	}
	if err := y.SolveVec(gram, y); err != nil {
		t.Fatal(err)
	}
	if got, want := dot(&filter.Shift, &x[n]), mat.Dot(cross, y); math.Abs(got-want) > 1e-6 {
		t.Errorf("the filter's mean is %v, the exact GP's %v", got, want)
	}
}
