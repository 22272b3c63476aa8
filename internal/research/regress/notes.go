package regress

import (
	"fmt"

	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/internal/page"
)

// notes returns what the user should know about a fit besides its scores.
func notes(r *gp.Regression, d *data, o Options) []string {
	return append(searchNotes(r, o), methodNotes(r, d)...)
}

func searchNotes(r *gp.Regression, o Options) (notes []string) {
	const nearlyAll = 0.95
	switch {
	case r.Method == gp.MethodMinibatch:
		notes = append(notes, "Minibatches run for a set number of epochs, with no test of convergence. If a higher --steps raises the log likelihood, it had not converged.")
	case !r.Converged && o.Steps > 0 && r.Method != gp.MethodLSTM:
		notes = append(notes, "The search had not converged when it stopped. Raise --steps, or leave it out.")
	case !r.Converged:
		notes = append(notes, "The search had not converged when it stopped, so a better fit may exist.")
	}
	params := r.Params()
	share := params[len(params)-1].Value() / (r.Target.Deviation * r.Target.Deviation)
	if share > nearlyAll {
		notes = append(notes, fmt.Sprintf("The fit has learned next to nothing: it takes %s of the target's variance for noise. "+
			"If the inputs should say more, try fewer of them, another --kernel or another --seed.", page.Percent(min(share, 1), 0)))
	}
	return notes
}

func methodNotes(r *gp.Regression, d *data) []string {
	switch p := r.Standardised.(type) {
	case *gp.LOVE:
		if !p.Complete() {
			return []string{"The variance cache is full, so the bands may be wider than the exact GP's. A higher --rank narrows them."}
		}
	case *gp.SKI:
		return gridNotes(r, p, d)
	case *gp.EnKF:
		return []string{"The filter took the rows in order and favours the latest. If they are sorted by an input, use --shuffle."}
	case *gp.Hybrid:
		return []string{"Each held-out row is forecast one step ahead, from the rows before it. The hyperparameters are those of the GP of the network's errors."}
	}
	return nil
}

func gridNotes(r *gp.Regression, p *gp.SKI, d *data) (notes []string) {
	const nodesPerLength = 3
	coarse := make([]bool, len(d.inputs))
	for _, param := range r.Params() {
		if param.Role == kernel.Length && param.InInputUnits() {
			spacing := p.Spacing(param.Input) * r.Inputs[param.Input].Deviation
			coarse[param.Input] = coarse[param.Input] || param.Value() < nodesPerLength*spacing
		}
	}
	for j, input := range d.inputs {
		if coarse[j] {
			notes = append(notes, fmt.Sprintf("The grid is coarse for the length scale of %s: try a larger --grid.", input.Name))
		}
	}
	if !p.Complete() {
		notes = append(notes, "The variance cache is full, so the bands may be wider than the exact GP's.")
	}
	return notes
}
