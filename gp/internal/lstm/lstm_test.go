package lstm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gptui/gp/matrix"
)

func TestGradientMatchesDifferencesAndTheRunner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	net, x, y := Net{2, make([]float64, Size(2))}, matrix.New(5, 2), make([]float64, 5)
	for _, v := range [][]float64{net.Weights, x.Data, y} {
		for i := range v {
			v[i] = 0.4 * random.NormFloat64()
		}
	}
	trainer, starts := newTrainer(net, 5), make([]int, batch)
	grad, ignored := make([]float64, len(net.Weights)), make([]float64, len(net.Weights))
	if loss, want := trainer.gradient(grad, x, y, starts), net.squares(x, y, 0)/10; math.Abs(loss-want) > 1e-12 {
		t.Errorf("the trainer's loss is %v and the runner's %v", loss, want)
	}
	for i := len(grad) - 1; i >= 0; i -= 13 {
		const step = 1e-5
		net.Weights[i] += step
		above := trainer.gradient(ignored, x, y, starts)
		net.Weights[i] -= 2 * step
		below := trainer.gradient(ignored, x, y, starts)
		net.Weights[i] += step
		if want := (above - below) / (2 * step); math.Abs(grad[i]-want) > 1e-8 {
			t.Errorf("gradient %d = %v, want %v", i, grad[i], want)
		}
	}
}

// The last sixth of the rows only chooses among the steps. With one look at it there is no choice.
func TestTrainingLeavesOutTheValidationRows(t *testing.T) {
	x, y := matrix.New(60, 1), make([]float64, 60)
	for i := range y {
		x.Data[i], y[i] = math.Sin(float64(i)), math.Cos(float64(i))
	}
	train := func() []float64 {
		net, _, err := Train(t.Context(), x, y, checkEvery, 1)
		if err != nil {
			t.Fatal(err)
		}
		return net.Weights
	}
	before := train()
	clear(y[50:])
	if !slices.Equal(train(), before) {
		t.Error("the validation rows changed the weights")
	}
}
