package forecast

import (
	"math"

	"gptui/gp/kernel"
)

// priors are beliefs about a GP on scaled inputs. Each is log-normal.
type priors struct {
	// variance is the median of each kernel's variance.
	variance, varianceSpread float64
	// length is the median of each length scale, over the root of the number of inputs.
	length, lengthSpread float64
}

// kernel parses an expression over d's inputs, and gives it the priors.
func (b priors) kernel(expression string, d dataset) (kernel.Kernel, error) {
	k, err := kernel.Parse(expression, d.inputs)
	if err != nil {
		return nil, err
	}
	for _, p := range k.Params() {
		switch {
		case p.Prior.Family != kernel.NoPrior: // the expression gave one
		case p.Role == kernel.Variance:
			p.Prior = kernel.LogNormal(b.variance, b.varianceSpread)
		case p.Role == kernel.Length:
			p.Prior = kernel.LogNormal(b.length*math.Sqrt(float64(len(d.inputs))), b.lengthSpread)
		}
	}
	return k, nil
}
