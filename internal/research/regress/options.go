// Package regress fits Gaussian processes to a numeric table, scores them on held-out rows
// and reports what they learned.
package regress

import (
	"errors"
	"fmt"
	"slices"

	"gptui/gp"
	"gptui/internal/table"
)

// Defaults and limits of Options.
const (
	DefaultRows   = 2000
	DefaultTest   = 1000
	DefaultKernel = "matern32"
	MaxRows       = table.MaxRows
	MaxInputs     = 1000
	maxKernels    = 20
)

// Auto, as Rows or Test, takes the default, or less if the table is short.
const Auto = -1

// Options say what to fit.
type Options struct {
	Model string
	// Target, Inputs and Drop choose columns, as in table.Selection.
	Target       string
	Inputs, Drop []string
	Kernels      []string // one fit for each; with none, the model's own
	Rows         int      // that train, from the top; 0 takes all that are not held out
	Test         int      // held out, after those
	Shuffle      bool     // put the rows in a seeded random order first
	Seed         uint64
	Plot         bool
	// Only some models take these. Zero leaves each to the model.
	Inducing, Steps, Batch, Restarts, Grid, Rank int
	// Progress is told what is being done, and how much of it is.
	Progress func(label string, share float64)
}

// Check refuses options that no table could satisfy.
func (o Options) Check() error {
	m, err := methodNamed(o.Model)
	if err != nil {
		return err
	}
	for _, t := range []struct {
		name        string
		value, most int
	}{
		{"inducing", o.Inducing, gp.MaxInducing}, {"steps", o.Steps, 1_000_000}, {"batch", o.Batch, MaxRows},
		{"restarts", o.Restarts, 100}, {"grid", o.Grid, gp.MaxGrid(1)}, {"rank", o.Rank, gp.MaxExactRows},
	} {
		if t.value < 0 || t.value > t.most {
			return fmt.Errorf("--%s must be from 1 to %d", t.name, t.most)
		}
		// The sparse and exact models are compared by scripts that give both the same flags.
		if t.value > 0 && !slices.Contains(m.options, t.name) && t.name != "inducing" {
			return fmt.Errorf("--model %s has no use for --%s", m.name, t.name)
		}
	}
	switch {
	case o.Rows < Auto || o.Rows == 1 || o.Rows > MaxRows:
		return fmt.Errorf("--rows must be from 2 to %d, or 0 for all", MaxRows)
	case o.Test < Auto || o.Test > MaxRows:
		return fmt.Errorf("--test must be from 0 to %d", MaxRows)
	case len(o.Kernels) > maxKernels:
		return fmt.Errorf("at most %d kernels can be compared at once", maxKernels)
	case o.Batch > 0 && o.Restarts > 0:
		return errors.New("--batch makes one start: leave out --restarts")
	case o.Shuffle && m.name == "lstm-gp":
		return errors.New("lstm-gp needs the rows in time order: leave out --shuffle")
	}
	return nil
}

// Selection returns the rows and columns of the table that a fit can use.
func (o Options) Selection() table.Selection {
	s := table.Selection{MaxRows: MaxRows + 1, Target: o.Target, Inputs: o.Inputs, Drop: o.Drop}
	if o.Rows != 0 && !o.Shuffle {
		s.MaxRows = or(o.Rows, DefaultRows) + or(o.Test, DefaultTest)
	}
	return s
}

// split divides the rows of a table. By default a short table holds out a fifth.
func (o Options) split(total int) (train, test int, err error) {
	train, test = o.Rows, o.Test
	if train <= 0 {
		train = total - or(test, min(DefaultTest, total/5))
		if o.Rows == Auto {
			train = min(train, DefaultRows)
		}
	}
	switch {
	case total > MaxRows:
		return 0, 0, fmt.Errorf("the table has more than the limit of %d rows", MaxRows)
	case train > total:
		return 0, 0, fmt.Errorf("--rows is %d, but the table has only %d", train, total)
	case total < 2:
		return 0, 0, errors.New("the table has one row, and a fit needs at least 2")
	case train < 2:
		return 0, 0, fmt.Errorf("--test %d leaves under 2 of the table's %d rows to train on", test, total)
	}
	return train, min(or(test, DefaultTest), total-train), nil
}

func or(count, fallback int) int {
	if count == Auto {
		return fallback
	}
	return count
}
