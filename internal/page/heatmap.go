package page

import (
	"math"
	"slices"

	"gptui/internal/text"
)

// HeatMap is a grid of numbers, each shaded by its distance from zero.
type HeatMap struct {
	Title string
	// Corner stands over the rows' labels, and says what the two axes are.
	Corner        string
	Rows, Columns []string
	Values        [][]float64 // by row, then column; one that is not finite is left blank
	// Format writes a value; nil is Digits.
	Format func(float64) string
}

// heatLevels is how many shades there are on each side of zero.
const heatLevels = 4

type heatCell struct {
	Text  string
	Level int // from -heatLevels to heatLevels
}

func (h HeatMap) cells() [][]heatCell {
	format := h.Format
	if format == nil {
		format = Digits
	}
	var extent axis
	for _, row := range h.Values {
		extent.cover(row...)
	}
	largest := max(extent.hi, -extent.lo, math.SmallestNonzeroFloat64)
	cells := make([][]heatCell, len(h.Values))
	for i, row := range h.Values {
		cells[i] = make([]heatCell, len(row))
		for j, value := range row {
			if finite(value) {
				cells[i][j] = heatCell{format(value), int(math.Copysign(math.Ceil(math.Abs(value)/largest*heatLevels), value))}
			}
		}
	}
	return cells
}

// Text shades only what is over zero, since a terminal has no second colour to spare.
// Columns that do not fit continue in another grid below.
func (h HeatMap) Text() string {
	grid := NewTable(1, append([]string{h.Corner}, h.Columns...)...)
	for i, row := range h.cells() {
		texts := []string{h.Rows[i]}
		for _, cell := range row {
			texts = append(texts, cell.Text+string([]rune(" ░▒▓█")[max(cell.Level, 0)]))
		}
		grid.Add(texts...)
	}
	for j := range h.Columns {
		grid.Head[j+1] += " "
	}
	out, widths := text.Printable(h.Title)+"   ░▒▓█ further over zero\n", grid.widths()
	for from, to := 1, 1; from < len(widths); from = to {
		for used := widths[0]; to < len(widths) && (to == from || used+2+widths[to] <= width); to++ {
			used += 2 + widths[to]
		}
		part := NewTable(1, slices.Concat(grid.Head[:1], grid.Head[from:to])...)
		for _, row := range grid.Rows {
			part.Add(slices.Concat(row[:1], row[min(from, len(row)):min(to, len(row))])...)
		}
		if from > 1 {
			out += "\n"
		}
		out += part.Text()
	}
	return out
}

// heatView is a HeatMap as the template draws it.
type heatView struct {
	HeatMap
	Cells [][]heatCell
}

func (h HeatMap) view() blockView { return blockView{Heat: &heatView{h, h.cells()}} }
