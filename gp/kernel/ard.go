package kernel

import (
	"fmt"
	"math"
	"slices"

	"gptui/gp/matrix"
)

// The default priors are weak: they settle what the data leave open.
const (
	lengthSpread     = 2.0 // deviation of a log length scale
	varianceHeadroom = 100 // a smooth trend needs a variance far above the target's
)

// ard is what kernels with a variance and a length scale for each input have in common.
type ard struct {
	name     string
	inputs   []int
	adjacent bool    // the inputs are a run of columns
	params   []Param // the variance, the lengths, then any of the kernel's own
}

func newARD(name string, inputs []int) ard {
	params := []Param{{Name: name + ".variance", Role: Variance, Input: NoInput}}
	adjacent := len(inputs) > 0
	for j, input := range inputs {
		adjacent = adjacent && input == inputs[0]+j
		params = append(params, Param{Name: name + ".length", Role: Length, Input: input})
	}
	return ard{name, slices.Clone(inputs), adjacent, params}
}

func (a *ard) Params() []*Param {
	params := make([]*Param, len(a.params))
	for i := range params {
		params[i] = &a.params[i]
	}
	return params
}

func (a *ard) Width() (width int) {
	for _, input := range a.inputs {
		width = max(width, input+1)
	}
	return width
}

func (a *ard) check() error {
	if len(a.inputs) == 0 && a.name != constantName {
		return fmt.Errorf("kernel: %s has no inputs: list their columns, or pass kernel.All(n)... for the first n", a.name)
	}
	if len(a.inputs) > 0 && slices.Min(a.inputs) < 0 {
		return fmt.Errorf("kernel: %v has a negative input: columns count from 0", a)
	}
	return nil
}

func (a *ard) String() string { return fmt.Sprint(a.name, a.inputs) }

func (a *ard) clone() ard { return ard{a.name, a.inputs, a.adjacent, slices.Clone(a.params)} }

// Start puts each length at the input's deviation times the median distance between standardised rows.
func (a *ard) Start(x matrix.Dense, _ []float64, variance float64) {
	suggestVariance(&a.params[0], variance)
	scales := make([]float64, len(a.inputs))
	for j, input := range a.inputs {
		scales[j] = deviation(x, input)
	}
	median := medianDistance(x, a.inputs, scales)
	for j, scale := range scales {
		a.params[1+j].Suggest(median*scale, LogNormal(median*scale, lengthSpread))
	}
}

func suggestVariance(p *Param, variance float64) {
	p.Suggest(variance, HalfNormal(varianceHeadroom*variance))
}

// deviation returns the standard deviation of a column, or 1 if the column is constant.
func deviation(x matrix.Dense, column int) float64 {
	var sum, squares float64
	for i := range x.Rows {
		d := x.At(i, column) - x.At(0, column)
		sum, squares = sum+d, squares+d*d
	}
	n := float64(x.Rows)
	if variance := (squares - sum*sum/n) / n; variance > 0 {
		return math.Sqrt(variance)
	}
	return 1
}

// medianDistance estimates the median distance between rows that differ, or returns 1 if none do.
func medianDistance(x matrix.Dense, inputs []int, scales []float64) float64 {
	const pairs = 512
	squares := make([]float64, 0, pairs)
	for p := 0; p < pairs && x.Rows > 1; p++ {
		// A golden-ratio lattice covers the pairs evenly whatever the order of the rows.
		_, turn := math.Modf(float64(p) * math.Phi)
		a, b := x.Row(p*x.Rows/pairs), x.Row(int(turn*float64(x.Rows)))
		var sum float64
		for j, input := range inputs {
			d := (a[input] - b[input]) / scales[j]
			sum += d * d
		}
		if sum > 0 {
			squares = append(squares, sum)
		}
	}
	if len(squares) == 0 {
		return 1
	}
	slices.Sort(squares)
	return math.Sqrt(squares[len(squares)/2])
}
