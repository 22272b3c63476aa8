package lstm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/opt"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

const (
	batch, length = 16, 32 // sequences in a minibatch, and steps in each
	rate, decay   = 0.01, 1e-3
	checkEvery    = 10 // steps between looks at the validation rows
	patience      = 10 // looks without a gain that end the training
	maxValidation = 1000
)

// Train fits a network to forecast y[t] from the rows of x up to t, by Adam on random stretches of the sequence
// with backpropagation through time. The last sixth of the rows, of which there must be some, only decides which
// step's weights to keep and when to stop. It returns the number of steps that it took, at most maxSteps.
func Train(ctx context.Context, x matrix.Dense, y []float64, maxSteps int, seed uint64) (Net, int, error) {
	random := rand.New(rand.NewPCG(seed, 2))
	net, split := newNet(x.Cols, random), x.Rows-min(x.Rows/6, maxValidation)
	stretch := min(length, split/2)
	t := newTrainer(net, stretch)
	adam, grad, starts := opt.NewAdam(len(net.Weights)), make([]float64, len(net.Weights)), make([]int, batch)
	best, lowest, bestStep, step := slices.Clone(net.Weights), math.Inf(1), 0, 0
	for step < maxSteps && step-bestStep < patience*checkEvery {
		if err := ctx.Err(); err != nil {
			return Net{}, step, err
		}
		for i := range starts {
			starts[i] = random.IntN(split - stretch + 1)
		}
		t.gradient(grad, x, y, starts)
		simd.Axpy(grad, decay, net.Weights)
		simd.Scale(grad, min(1, 1/math.Sqrt(simd.Dot(grad, grad))), grad)
		adam.Step(net.Weights, grad, opt.Annealed(rate, step, maxSteps))
		step++
		if step%checkEvery == 0 || step == maxSteps {
			if squares := net.squares(x, y, split); squares < lowest {
				best, lowest, bestStep = append(best[:0], net.Weights...), squares, step
			}
		}
	}
	return Net{x.Cols, best}, step, nil
}

// newNet draws small weights. The forget gates start mostly open, and the forecast at zero.
func newNet(inputs int, random *rand.Rand) Net {
	net := Net{inputs, make([]float64, Size(inputs))}
	weights, _ := net.parts()
	for i := range weights.Data[:(weights.Rows-1)*gates] {
		weights.Data[i] = 0.5 * random.NormFloat64() / math.Sqrt(float64(weights.Rows))
	}
	for j := range Hidden {
		weights.Set(weights.Rows-1, forget+j, 0.5)
	}
	return net
}

// squares returns the sum of the squared errors from row first on.
func (n Net) squares(x matrix.Dense, y []float64, first int) (sum float64) {
	r := n.Start()
	for i := max(0, first-length); i < x.Rows; i++ {
		miss := r.Forecast(x.Row(i)) - y[i]
		r.Advance()
		if i >= first {
			sum += miss * miss
		}
	}
	return sum
}

type trainer struct {
	Net
	frames                []*frame // the first stays empty
	tanh                  tanh
	dGate, dHidden, dCell matrix.Dense
	recurrent             matrix.Dense // the weights from the hidden values to the gates, transposed
}

func newTrainer(net Net, steps int) *trainer {
	t := &trainer{
		Net: net, recurrent: matrix.New(gates, Hidden),
		dGate: matrix.New(batch, gates), dHidden: matrix.New(batch, Hidden), dCell: matrix.New(batch, Hidden),
	}
	for range steps + 1 {
		t.frames = append(t.frames, net.newFrame(batch))
	}
	return t
}

// gradient returns half the mean squared error over the stretches that begin at starts, and sets grad to its gradient.
func (t *trainer) gradient(grad []float64, x matrix.Dense, y []float64, starts []int) (loss float64) {
	for s, f := range t.frames[1:] {
		for i, start := range starts {
			copy(f.in.Row(i), x.Row(start+s))
		}
		t.step(f, t.frames[s], &t.tanh)
	}
	clear(grad)
	weights, head := t.parts()
	dWeights, dHead := Net{t.Inputs, grad}.parts()
	linalg.Transpose(t.recurrent, weights.Slice(t.Inputs, t.Inputs+Hidden))
	t.dHidden.Zero()
	t.dCell.Zero()
	share := 1 / float64(batch*(len(t.frames)-1))
	for s, f := range slices.Backward(t.frames[1:]) {
		for i, start := range starts {
			miss := f.forecasts[i] - y[start+s]
			loss += share * miss * miss / 2
			simd.Axpy(dHead[:Hidden], share*miss, f.hidden.Row(i))
			dHead[Hidden] += share * miss
			simd.Axpy(t.dHidden.Row(i), share*miss, head[:Hidden])
			t.throughGates(f, t.frames[s], i)
		}
		linalg.Mul(dWeights, 1, f.in, t.dGate, 1, linalg.TransA)
		linalg.Mul(t.dHidden, 1, t.dGate, t.recurrent, 0, linalg.Plain)
	}
	return loss
}

// throughGates turns sequence i's gradients of the hidden values and cells into those of its gates and earlier cells.
func (t *trainer) throughGates(f, before *frame, i int) {
	g, dg := (*[gates]float64)(f.gate.Row(i)), (*[gates]float64)(t.dGate.Row(i))
	dHidden, dCell, squashed, old := t.dHidden.Row(i), t.dCell.Row(i), f.squashed.Row(i), before.cell.Row(i)
	for j := range Hidden {
		dc := dCell[j] + dHidden[j]*open(g[output+j])*(1-squashed[j]*squashed[j])
		dg[input+j], dg[forget+j] = dc*g[candidate+j]/2, dc*old[j]/2
		dg[output+j], dg[candidate+j] = dHidden[j]*squashed[j]/2, dc*open(g[input+j])
		dCell[j] = dc * open(g[forget+j])
	}
	for j, v := range g {
		dg[j] *= 1 - v*v
	}
}
