package forecast

import (
	"fmt"
	"strings"

	"gptui/gp/kernel"
)

type input struct {
	Name  string
	Scale float64
}

func parseKernel(expression string, inputs []input) (kernel.Kernel, error) {
	kinds := map[string]func(...int) kernel.Kernel{"linear": kernel.Linear, "matern32": kernel.Matern32, "matern52": kernel.Matern52, "rbf": kernel.RBF}
	var terms []kernel.Kernel
	for name := range strings.SplitSeq(expression, "+") {
		kind, ok := kinds[strings.TrimSpace(name)]
		if !ok {
			return nil, fmt.Errorf("unknown kernel %q", name)
		}
		terms = append(terms, kind(kernel.All(len(inputs))...))
	}
	return kernel.Sum(terms[0], terms[1:]...), nil
}
