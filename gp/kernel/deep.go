package kernel

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gptui/gp/internal/linalg"
	"gptui/gp/matrix"
)

const deepFeatures = 2

// DeepInputs describes to Parse the features that the network of a deep kernel makes.
func DeepInputs() []Input { return []Input{{Name: "h1"}, {Name: "h2"}} }

// deepWidths are those of the network's layers. All but the last end in a ReLU.
var deepWidths = [...]int{8, 4, deepFeatures}

// The priors of a deep kernel.
const (
	weightShrinkage = 0.3 // the deviation of a weight over that of its starting draw
	biasSpread      = 2
	featureLength   = 2
	featureSpread   = 0.2 // of the log of a feature's length scale
)

// Deep returns inner applied to the two outputs of a small network of the given inputs (Wilson et al. 2016).
// The network's weights are hyperparameters, so any search trains it. gp.Fit tries several draws of them, and stops by held-out rows.
// It can bend the inputs so that a stationary kernel follows a step or a ridge. It expects standardised inputs.
//
// The marginal likelihood does not charge for the network's freedom, so priors do: the weights have normal ones,
// and the lengths of inner have tight ones, since a short length would undo any shrinking of the weights.
// Check refuses an inner kernel that needs more than two inputs.
func Deep(inner Kernel, inputs ...int) Kernel {
	d := &deep{inner: inner.Clone(), network: ard{name: "deep", inputs: slices.Clone(inputs)}}
	for _, p := range d.inner.Params() {
		if p.Input >= 0 && p.Input < deepFeatures {
			p.Name, p.Input = fmt.Sprintf("%s[%s]", p.Name, DeepInputs()[p.Input].Name), NoInput
		}
	}
	// Each layer is a matrix with a row for each of its inputs and a last row of biases.
	rows := append(slices.Clone(inputs), NoInput)
	for layer, width := range deepWidths {
		for _, input := range rows {
			weight := Param{Name: fmt.Sprint("deep.layer", layer+1), Role: Weight, Input: input}
			d.network.params = append(d.network.params, slices.Repeat([]Param{weight}, width)...)
		}
		rows = slices.Repeat([]int{NoInput}, width+1)
	}
	return d
}

// Redraw returns a copy of k whose networks will start from other random weights, fixed by the seed.
// A fit depends much on that draw, so try several.
func Redraw(k Kernel, seed uint64) Kernel {
	k = k.Clone()
	for i, part := range leaves(k) {
		if d, ok := part.(*deep); ok {
			d.seed = seed + uint64(i)
		}
	}
	return k
}

type deep struct {
	inner   Kernel
	network ard    // for its inputs and the list of its weights
	seed    uint64 // of their starting draw
}

func (d *deep) Params() []*Param { return append(d.inner.Params(), d.network.Params()...) }
func (d *deep) Width() int       { return d.network.Width() }
func (d *deep) Clone() Kernel    { return &deep{d.inner.Clone(), d.network.clone(), d.seed} }
func (d *deep) String() string   { return fmt.Sprintf("%v(%v)", &d.network, d.inner) }

func (d *deep) check() error {
	if d.inner.Width() > deepFeatures {
		return fmt.Errorf("kernel: %v needs more than the %d features of a deep kernel", d.inner, deepFeatures)
	}
	return errors.Join(d.network.check(), Check(d.inner))
}

func (d *deep) NewBlock() Block {
	return &deepBlock{deep: d, inner: d.inner.NewBlock(), split: len(d.inner.Params())}
}

// Start draws the weights, and gives each unit the bias that centres it on a random row,
// so that none starts dead.
func (d *deep) Start(x matrix.Dense, y []float64, variance float64) {
	const maxRows = 2000
	x, y = x.Slice(0, min(x.Rows, maxRows)), y[:min(x.Rows, maxRows)]
	random, b, params := rand.New(rand.NewPCG(1+d.seed, 1)), &deepBlock{deep: d}, d.network.params
	for layer, width := range deepWidths {
		b.loadWeights()
		b.forward(&b.x, x)
		below := b.x.layers[layer]
		fanIn := below.Cols - 1
		spread := math.Sqrt(2 / float64(fanIn))
		for unit := range width {
			var sum float64
			for i, v := range below.Row(random.IntN(x.Rows))[:fanIn] {
				p := &params[i*width+unit]
				p.Suggest(spread*random.NormFloat64(), Normal(0, weightShrinkage*spread))
				sum += v * p.Raw
			}
			params[fanIn*width+unit].Suggest(-sum, Normal(0, biasSpread))
		}
		params = params[below.Cols*width:]
	}
	b.loadWeights()
	features := b.forward(&b.x, x)
	for _, p := range d.inner.Params() {
		if p.Role == Length {
			p.Suggest(featureLength, LogNormal(featureLength, featureSpread))
		}
	}
	d.inner.Start(features, y, variance)
}

type deepBlock struct {
	*deep
	inner Block
	split int // where the gradients of the weights begin

	weights    [len(deepWidths)]matrix.Dense
	x, z, diag pass
	turned     matrix.Dense
}

// pass holds the network's work on some rows. Each layer's input ends in a column of ones.
type pass struct {
	layers [len(deepWidths) + 1]matrix.Dense
	d      [len(deepWidths) + 1]matrix.Dense // the gradients of the layers, without that column
}

func (b *deepBlock) loadWeights() {
	params, fanIn := b.network.params, len(b.network.inputs)
	for layer, width := range deepWidths {
		w := &b.weights[layer]
		linalg.Grow(&w.Data, (fanIn+1)*width)
		*w = matrix.Of(fanIn+1, width, w.Data)
		for i := range w.Data {
			w.Data[i] = params[i].Raw
		}
		params, fanIn = params[len(w.Data):], width
	}
}

// forward returns the features of x.
func (b *deepBlock) forward(p *pass, x matrix.Dense) (out matrix.Dense) {
	linalg.Resize(&p.layers[0], x.Rows, len(b.network.inputs)+1)
	for i := range x.Rows {
		row, from := p.layers[0].Row(i), x.Row(i)
		for j, input := range b.network.inputs {
			row[j] = from[input]
		}
		row[len(row)-1] = 1
	}
	for layer, w := range b.weights {
		linalg.Resize(&p.layers[layer+1], x.Rows, w.Cols+1)
		out = p.layers[layer+1].View(0, 0, x.Rows, w.Cols)
		linalg.Mul(out, 1, p.layers[layer], w, 0, linalg.Plain)
		for i := 0; i < x.Rows && layer < len(b.weights)-1; i++ {
			row := p.layers[layer+1].Row(i)
			for j, v := range row {
				if v < 0 {
					row[j] = 0
				}
			}
			row[w.Cols] = 1
		}
	}
	return out
}

// cleared returns zeros, to which the gradient of the features is added.
func (p *pass) cleared() matrix.Dense {
	d := &p.d[len(deepWidths)]
	linalg.Resize(d, p.layers[0].Rows, deepFeatures)
	clear(d.Data)
	return *d
}

// backward carries the gradient of the features to the weights, and to the inputs unless dx is empty.
func (b *deepBlock) backward(p *pass, grad []float64, dx matrix.Dense) {
	for layer, w := range slices.Backward(b.weights[:]) {
		in, above, first := p.layers[layer], p.d[layer+1], len(grad)-len(w.Data)
		linalg.Mul(matrix.Of(w.Rows, w.Cols, grad[first:]), 1, in, above, 1, linalg.TransA)
		grad = grad[:first]
		if layer == 0 && dx.Rows == 0 {
			return
		}
		linalg.Resize(&b.turned, w.Cols, w.Rows-1)
		linalg.Transpose(b.turned, w.Slice(0, w.Rows-1))
		linalg.Resize(&p.d[layer], in.Rows, w.Rows-1)
		linalg.Mul(p.d[layer], 1, above, b.turned, 0, linalg.Plain)
		for i := 0; i < in.Rows && layer > 0; i++ {
			d := p.d[layer].Row(i)
			for j, v := range in.Row(i)[:len(d)] {
				if v == 0 {
					d[j] = 0
				}
			}
		}
	}
	for i := range dx.Rows {
		for j, input := range b.network.inputs {
			dx.Row(i)[input] += p.d[0].At(i, j)
		}
	}
}

func (b *deepBlock) Bind(z matrix.Dense) {
	b.loadWeights()
	b.inner.Bind(b.forward(&b.z, z))
}

func (b *deepBlock) Fill(x matrix.Dense) matrix.Dense { return b.inner.Fill(b.forward(&b.x, x)) }

func (b *deepBlock) Backward(dk matrix.Dense, grad []float64, dx, dz matrix.Dense) {
	b.inner.Backward(dk, grad[:b.split], b.x.cleared(), b.z.cleared())
	b.backward(&b.x, grad[b.split:], dx)
	b.backward(&b.z, grad[b.split:], dz)
}

func (b *deepBlock) Diag(dst []float64, x matrix.Dense) { b.inner.Diag(dst, b.forward(&b.diag, x)) }

func (b *deepBlock) DiagBackward(dd []float64, x matrix.Dense, grad []float64, dx matrix.Dense) {
	features := b.forward(&b.diag, x)
	b.inner.DiagBackward(dd, features, grad[:b.split], b.diag.cleared())
	b.backward(&b.diag, grad[b.split:], dx)
}
