package regress

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gptui/gp/matrix"
	"gptui/internal/table"
)

// column is one column of the table, and how its training rows were standardised.
type column struct {
	name          string
	centre, scale float64
	constant      bool
}

func (c column) restore(v float64) float64 { return c.centre + c.scale*v }

// data is a standardised table: the training rows, then the held-out ones.
type data struct {
	inputs []column
	target column
	x      matrix.Dense
	y      []float64
	train  int
}

// newData takes over the table's memory.
func newData(t table.Numeric, o Options) (*data, error) {
	width := len(t.Columns)
	if width < 2 {
		return nil, errors.New("the table has one column: it needs at least one input, then the target")
	}
	if width-1 > MaxInputs {
		return nil, fmt.Errorf("the table has %d inputs, over the limit of %d", width-1, MaxInputs)
	}
	train, test, err := o.split(t.Rows)
	if err != nil {
		return nil, err
	}
	all := matrix.Of(t.Rows, width, t.Values)
	if o.Shuffle {
		shuffle(all, o.Seed)
	}
	all = all.Slice(0, train+test)
	columns, err := standardise(all, train, t.Columns)
	if err != nil {
		return nil, err
	}
	d := &data{
		inputs: columns[:width-1], target: columns[width-1], train: train,
		x: all.View(0, 0, all.Rows, width-1), y: all.View(0, width-1, all.Rows, 1).Clone().Data,
	}
	if d.target.constant {
		return nil, fmt.Errorf("the target, %q, is the same in every training row, so there is nothing to fit", d.target.name)
	}
	return d, nil
}

func shuffle(m matrix.Dense, seed uint64) {
	rand.New(rand.NewPCG(seed, 1)).Shuffle(m.Rows, func(i, j int) {
		a, b := m.Row(i), m.Row(j)
		for k := range a {
			a[k], b[k] = b[k], a[k]
		}
	})
}

// standardise gives each column a mean of 0 and a deviation of 1 over the first train rows.
func standardise(m matrix.Dense, train int, names []string) ([]column, error) {
	const maxDeviations = 1e100 // past it, sums of squares overflow
	columns, first, n := make([]column, m.Cols), m.Row(0), float64(train)
	for i := range train {
		for j, v := range m.Row(i) {
			columns[j].centre += v - first[j] // so that a constant column comes out exactly so
		}
	}
	for j := range columns {
		columns[j].name, columns[j].centre = names[j], first[j]+columns[j].centre/n
	}
	for i := range train {
		for j, v := range m.Row(i) {
			columns[j].scale += (v - columns[j].centre) * (v - columns[j].centre)
		}
	}
	for j := range columns {
		c := &columns[j]
		if c.scale = math.Sqrt(c.scale / n); c.scale == 0 {
			c.scale, c.constant = 1, true
		}
	}
	for i := range m.Rows {
		row := m.Row(i)
		for j, c := range columns {
			row[j] = (row[j] - c.centre) / c.scale
			if !(math.Abs(row[j]) < maxDeviations && c.scale <= math.MaxFloat64) {
				return nil, fmt.Errorf("column %q holds numbers too large to square: rescale it", c.name)
			}
		}
	}
	return columns, nil
}

// training returns the rows that a model may see.
func (d *data) training() (matrix.Dense, []float64) { return d.x.Slice(0, d.train), d.y[:d.train] }

func (d *data) names() []string {
	names := make([]string, len(d.inputs))
	for i, c := range d.inputs {
		names[i] = c.name
	}
	return names
}
