// Package lstm is a one-layer long short-term memory network that forecasts one number at each step of a sequence.
package lstm

import (
	"math"

	"gptui/gp/internal/linalg"
	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

// Hidden is the number of cells.
const Hidden = 16

// Where each group of gates begins in a row. A gate is (1 + tanh)/2, the logistic function of twice its input.
const input, forget, output, candidate, gates = 0, Hidden, 2 * Hidden, 3 * Hidden, 4 * Hidden

// Net is the weights of a network.
type Net struct {
	Inputs  int
	Weights []float64 // Size(Inputs) of them: those of the gates, then those of the forecast
}

// Size returns how many weights a network of so many inputs has.
func Size(inputs int) int { return (inputs+Hidden+1)*gates + Hidden + 1 }

// parts views the weights. The gates have a row for each input, each hidden value and the bias; head ends in its bias.
func (n Net) parts() (gate matrix.Dense, head []float64) {
	gate = matrix.Of(n.Inputs+Hidden+1, gates, n.Weights)
	return gate, n.Weights[len(gate.Data):]
}

// frame is one step of a batch of sequences, a row for each.
type frame struct {
	in        matrix.Dense // the inputs, the hidden values before the step, and 1
	gate      matrix.Dense // the tanh of each gate's input
	cell      matrix.Dense
	squashed  matrix.Dense // tanh(cell)
	hidden    matrix.Dense
	forecasts []float64
}

func (n Net) newFrame(batch int) *frame {
	f := &frame{
		in: matrix.New(batch, n.Inputs+Hidden+1), gate: matrix.New(batch, gates), forecasts: make([]float64, batch),
		cell: matrix.New(batch, Hidden), squashed: matrix.New(batch, Hidden), hidden: matrix.New(batch, Hidden),
	}
	for i := range batch {
		f.in.Set(i, f.in.Cols-1, 1)
	}
	return f
}

// step computes f, whose inputs are set, from the frame before it.
func (n Net) step(f, before *frame, t *tanh) {
	weights, head := n.parts()
	f.in.View(0, n.Inputs, f.in.Rows, Hidden).Copy(before.hidden)
	linalg.Mul(f.gate, 1, f.in, weights, 0, linalg.Plain)
	t.apply(f.gate.Data, f.gate.Data)
	for i := range f.in.Rows {
		g, old, cell := (*[gates]float64)(f.gate.Row(i)), before.cell.Row(i), f.cell.Row(i)
		for j := range Hidden {
			cell[j] = open(g[forget+j])*old[j] + open(g[input+j])*g[candidate+j]
		}
	}
	t.apply(f.squashed.Data, f.cell.Data)
	for i := range f.in.Rows {
		g, squashed, hidden := (*[gates]float64)(f.gate.Row(i)), f.squashed.Row(i), f.hidden.Row(i)
		for j := range Hidden {
			hidden[j] = open(g[output+j]) * squashed[j]
		}
		f.forecasts[i] = simd.Dot(hidden, head[:Hidden]) + head[Hidden]
	}
}

func open(gate float64) float64 { return (1 + gate) / 2 }

// tanh is scratch memory for the hyperbolic tangent.
type tanh struct{ exp []float64 }

func (t *tanh) apply(dst, src []float64) {
	linalg.Grow(&t.exp, len(src))
	for i, v := range src {
		t.exp[i] = -2 * math.Abs(v)
	}
	simd.Exp(matrix.RowVector(t.exp), matrix.RowVector(t.exp))
	for i, e := range t.exp {
		dst[i] = math.Copysign((1-e)/(1+e), src[i])
	}
}

// Runner takes a network through one sequence.
type Runner struct {
	net       Net
	now, next *frame
	tanh      tanh
}

// Start returns a Runner with an empty memory.
func (n Net) Start() *Runner { return &Runner{net: n, now: n.newFrame(1), next: n.newFrame(1)} }

// Forecast returns the output for the next step, whose inputs are x, without taking the step.
func (r *Runner) Forecast(x []float64) float64 {
	copy(r.next.in.Row(0)[:r.net.Inputs], x)
	r.net.step(r.next, r.now, &r.tanh)
	return r.next.forecasts[0]
}

// Advance takes the step of the last Forecast.
func (r *Runner) Advance() { r.now, r.next = r.next, r.now }
