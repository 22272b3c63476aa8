// Package regress fits Gaussian processes to a numeric table, scores them on held-out rows
// and reports what they learned.
package regress

import (
	"errors"
	"fmt"
	"strings"

	"gptui/gp"
)

// Defaults and limits of Options.
const (
	DefaultRows     = 2000
	DefaultTest     = 1000
	DefaultInducing = 128
	DefaultKernel   = "matern32"
	MaxRows         = 20_000_000
	MaxInputs       = 1000
	maxRestarts     = 100
)

// Auto, as Rows or Test, takes the default, or less if the table is short.
const Auto = -1

// Options say what to fit. The last column of the table is the target.
type Options struct {
	Model    string
	Kernels  []string // one fit for each
	Rows     int      // that train, from the top; 0 takes all that are not held out
	Test     int      // held out, after those
	Shuffle  bool     // put the rows in a seeded random order first
	Inducing int
	Steps    int // evaluations, or epochs with Batch; 0 leaves it to the model
	Batch    int // rows in a minibatch; 0 uses all rows at every step
	Restarts int
	Seed     uint64
	// Progress, if not nil, is told in words how a fit is going, after each step.
	Progress func(string)
}

// Check refuses options that no table could satisfy.
func (o Options) Check() error {
	if _, ok := methodNamed(o.Model); !ok {
		return fmt.Errorf("unknown model %q: choose from %s", o.Model, strings.Join(Models(), ", "))
	}
	switch {
	case o.Rows < Auto || o.Rows == 1 || o.Rows > MaxRows:
		return fmt.Errorf("--rows must be from 2 to %d, or 0 for all", MaxRows)
	case o.Test < Auto || o.Test > MaxRows:
		return fmt.Errorf("--test must be from 0 to %d", MaxRows)
	case o.Inducing < 1 || o.Inducing > gp.MaxInducing:
		return fmt.Errorf("--inducing must be from 1 to %d", gp.MaxInducing)
	case o.Steps < 0 || o.Batch < 0:
		return errors.New("--steps and --batch cannot be negative")
	case o.Restarts < 0 || o.Restarts > maxRestarts:
		return fmt.Errorf("--restarts must be from 0 to %d", maxRestarts)
	}
	return nil
}

// RowsToRead returns how many rows of the table a fit can use.
func (o Options) RowsToRead() int {
	if o.Rows == 0 || o.Shuffle {
		return MaxRows
	}
	return or(o.Rows, DefaultRows) + or(o.Test, DefaultTest)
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
