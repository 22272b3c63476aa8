package kernel_test

import (
	"context"
	"fmt"
	"log"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// group gives rows a shared offset when their first input, a label, is the same.
type group struct{ variance kernel.Param }

func (g *group) Params() []*kernel.Param { return []*kernel.Param{&g.variance} }
func (g *group) Width() int              { return 1 }
func (g *group) NewBlock() kernel.Block  { return &groupBlock{group: g} }
func (g *group) Clone() kernel.Kernel    { return &group{g.variance} }
func (g *group) String() string          { return "group" }

func (g *group) Start(_ matrix.Dense, _ []float64, variance float64) {
	g.variance.Suggest(variance, kernel.Flat())
}

type groupBlock struct {
	*group
	z, k matrix.Dense
}

func (b *groupBlock) Bind(z matrix.Dense) { b.z = z }

func (b *groupBlock) Fill(x matrix.Dense) matrix.Dense {
	b.k = matrix.New(x.Rows, b.z.Rows)
	for i := range x.Rows {
		for j := range b.z.Rows {
			if x.At(i, 0) == b.z.At(j, 0) {
				b.k.Set(i, j, b.variance.Value())
			}
		}
	}
	return b.k
}

// Backward uses ∂k/∂log variance = k. Labels have no gradient.
func (b *groupBlock) Backward(dk matrix.Dense, grad []float64, _, _ matrix.Dense) {
	for i := range dk.Rows {
		for j, d := range dk.Row(i) {
			grad[0] += d * b.k.At(i, j)
		}
	}
}

func (b *groupBlock) Diag(dst []float64, _ matrix.Dense) {
	for i := range dst {
		dst[i] = b.variance.Value()
	}
}

func (b *groupBlock) DiagBackward(dd []float64, _ matrix.Dense, grad []float64, _ matrix.Dense) {
	for _, d := range dd {
		grad[0] += d * b.variance.Value()
	}
}

// A kernel of one's own: two groups lie 2 either side of zero, so the variance between groups is 4.
func Example() {
	x, y := matrix.Column([]float64{1, 1, 1, 2, 2, 2}), []float64{1.9, 2, 2.1, -2.1, -2, -1.9}
	m, err := gp.NewModel(&group{kernel.Param{Name: "group.variance", Input: kernel.NoInput}}, x, y)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := m.FitExact(context.Background(), x, y, gp.FitOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s = %.1f\n", m.Params()[0].Name, m.Params()[0].Value())
	// Output: group.variance = 4.0
}
