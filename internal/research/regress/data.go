package regress

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/internal/table"
)

// column is one column of the table, and how its training rows were standardised.
type column struct {
	name            string
	centre, scale   float64
	constant, dates bool
}

func (c column) restore(v float64) float64 { return c.centre + c.scale*v }

// data is a standardised table: the training rows, then the held-out ones.
type data struct {
	inputs   []column
	target   column
	x        matrix.Dense
	y        []float64
	train    int
	heldOut  []float64         // the targets as they were given
	order    []int             // of the rows in the table, if they were shuffled
	position func(row int) int // in the file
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
	var order []int
	if o.Shuffle {
		order = shuffle(all, o.Seed)
	}
	all = all.Slice(0, train+test)
	heldOut := all.View(train, width-1, test, 1).Clone().Data
	columns, err := standardise(all, train, t.Columns)
	if err != nil {
		return nil, err
	}
	for _, j := range t.Dates {
		columns[j].dates = true
	}
	d := &data{
		inputs: columns[:width-1], target: columns[width-1], train: train, heldOut: heldOut, order: order, position: t.Position,
		x: all.View(0, 0, all.Rows, width-1), y: all.View(0, width-1, all.Rows, 1).Clone().Data,
	}
	if d.target.dates {
		return nil, fmt.Errorf("the target, %q, holds dates: put the target last, or name it with --target", d.target.name)
	}
	if d.target.constant {
		return nil, fmt.Errorf("the target, %q, is the same in every training row, so there is nothing to fit", d.target.name)
	}
	return d, nil
}

func shuffle(m matrix.Dense, seed uint64) (order []int) {
	order = kernel.All(m.Rows)
	rand.New(rand.NewPCG(seed, 1)).Shuffle(m.Rows, func(i, j int) {
		order[i], order[j] = order[j], order[i]
		a, b := m.Row(i), m.Row(j)
		for k := range a {
			a[k], b[k] = b[k], a[k]
		}
	})
	return order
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

// place returns where a row stood in the table.
func (d *data) place(row int) int {
	if d.order == nil {
		return d.position(row)
	}
	return d.position(d.order[row])
}

func (d *data) kernelInputs() (inputs []kernel.Input) {
	for _, c := range d.inputs {
		input := kernel.Input{Name: c.name, Scale: c.scale}
		if c.dates {
			input.Seconds = (24 * time.Hour).Seconds()
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// checkTimeOrder refuses rows whose first column of times does not rise.
func (d *data) checkTimeOrder() error {
	j := slices.IndexFunc(d.inputs, func(c column) bool {
		return c.dates || slices.Contains([]string{"time", "timestamp", "date"}, strings.ToLower(c.name))
	})
	for i := 1; i < d.x.Rows && j >= 0; i++ {
		if d.x.At(i, j) < d.x.At(i-1, j) {
			return fmt.Errorf("lstm-gp needs the rows in time order, but %q falls at row %d: sort them, oldest first", d.inputs[j].name, i+1)
		}
	}
	return nil
}
