package gp

import (
	"context"
	"math/rand/v2"

	"gptui/gp/matrix"
)

// pilotRows returns how many rows a start is fitted to. It takes more to find a few inputs among many, or to tell the parts of a kernel apart.
func (f *fitting) pilotRows() int {
	const least, perInput, most = 250, 20, 500
	if hasRidges(f.Kernel) {
		return most
	}
	return min(max(least, perInput*f.x.Cols), most)
}

// start sets the model to where the search of all the rows begins: an exact fit to a sample of so many. The sparse bound
// charges for every input that the inducing points do not cover, so from a cold start it may give up on them all.
func (f *fitting) start(ctx context.Context, rows int) (err error) {
	const evaluations, tolerance = 40, 1e-3
	if isDeep(f.Kernel) {
		return f.startDeep(ctx)
	}
	if f.model, err = NewModel(f.Kernel, f.x, f.y); err != nil {
		return err
	}
	if err := f.model.Explore(f.x, f.y); err != nil {
		return err
	}
	o := f.search(tolerance)
	o.MaxEvaluations, o.Restarts = min(evaluations, f.stepsLeft()/2), 0
	if o.MaxEvaluations == 0 || rows == 0 {
		return nil
	}
	x, y := sample(f.x, f.y, rows, f.Seed)
	f.curvature = o.curvature
	return f.record(f.model.FitExact(ctx, x, y, o))
}

// sample returns at most count rows, drawn at random without repeats, with their targets if there are any.
// Evenly spaced rows would fall in step with a table that is ordered, such as one of days by hours.
func sample(x matrix.Dense, y []float64, count int, seed uint64) (matrix.Dense, []float64) {
	if x.Rows <= count {
		return x, y
	}
	return shuffled(x, y, count, seed)
}

// shuffled copies the first count rows of a random order.
func shuffled(x matrix.Dense, y []float64, count int, seed uint64) (matrix.Dense, []float64) {
	order := shuffler{rows: uint64(x.Rows), random: rand.New(rand.NewPCG(seed, 5))}
	some, targets := matrix.New(count, x.Cols), make([]float64, 0, count)
	for i := range count {
		row := order.next()
		copy(some.Row(i), x.Row(row))
		if y != nil {
			targets = append(targets, y[row])
		}
	}
	return some, targets
}
