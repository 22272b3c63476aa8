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

// data is a table: the training rows, then the held-out ones.
type data struct {
	inputs   []kernel.Input // one that holds dates has Seconds
	target   string
	x        matrix.Dense
	y        []float64
	train    int
	order    []int             // of the rows in the table, if they were shuffled
	position func(row int) int // in the file
}

// newData takes over the table's memory.
func newData(t table.Numeric, o Options) (*data, error) {
	last := len(t.Columns) - 1
	if last < 1 {
		return nil, errors.New("the table has one column: it needs at least one input, then the target")
	}
	if last > MaxInputs {
		return nil, fmt.Errorf("the table has %d inputs, over the limit of %d", last, MaxInputs)
	}
	train, test, err := o.split(t.Rows)
	if err != nil {
		return nil, err
	}
	d := &data{target: t.Columns[last], train: train, position: t.Position}
	if slices.Contains(t.Dates, last) {
		return nil, fmt.Errorf("the target, %q, holds dates: put the target last, or name it with --target", d.target)
	}
	for _, name := range t.Columns[:last] {
		d.inputs = append(d.inputs, kernel.Input{Name: name})
	}
	for _, j := range t.Dates {
		d.inputs[j].Seconds = (24 * time.Hour).Seconds()
	}
	all := matrix.Of(t.Rows, last+1, t.Values)
	if o.Shuffle {
		d.order = shuffle(all, o.Seed)
	}
	all = all.Slice(0, train+test)
	if err := checkSizes(all, t.Columns); err != nil {
		return nil, err
	}
	d.x, d.y = all.View(0, 0, all.Rows, last), all.View(0, last, all.Rows, 1).Clone().Data
	if slices.Min(d.y[:train]) == slices.Max(d.y[:train]) {
		return nil, fmt.Errorf("the target, %q, is the same in every training row, so there is nothing to fit", d.target)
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

// checkSizes refuses a column whose sum of squares would overflow, or round to zero.
func checkSizes(m matrix.Dense, names []string) error {
	const smallest, largest = 1e-140, 1e140
	sizes := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			sizes[j] = max(sizes[j], math.Abs(v))
		}
	}
	for j, size := range sizes {
		switch {
		case size > largest:
			return fmt.Errorf("column %q holds numbers too large to square: rescale it", names[j])
		case size > 0 && size < smallest:
			return fmt.Errorf("column %q holds numbers too small to square: rescale it", names[j])
		}
	}
	return nil
}

// place returns where a row stood in the table.
func (d *data) place(row int) int {
	if d.order == nil {
		return d.position(row)
	}
	return d.position(d.order[row])
}

// checkTimeOrder refuses rows whose first column of times does not rise.
func (d *data) checkTimeOrder() error {
	j := slices.IndexFunc(d.inputs, func(input kernel.Input) bool {
		return input.Seconds > 0 || slices.Contains([]string{"time", "timestamp", "date"}, strings.ToLower(input.Name))
	})
	for i := 1; i < d.x.Rows && j >= 0; i++ {
		if d.x.At(i, j) < d.x.At(i-1, j) {
			return fmt.Errorf("lstm-gp needs the rows in time order, but %q falls at row %d: sort them, oldest first", d.inputs[j].Name, d.place(i)+1)
		}
	}
	return nil
}
