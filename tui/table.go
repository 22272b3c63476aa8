package tui

import (
	"slices"
	"sort"
	"strings"

	"gptui/tui/canvas"
)

// column describes one column of a table.
type column struct {
	title string
	left  bool // text; numbers align right
	width int  // at least, so that changing figures do not move their neighbours
	// spare ranks the columns that go when the table is too wide: the highest first,
	// equals together, zero never.
	spare int
}

// table lays out a heading and rows, one span to a cell, within width.
func table(width int, columns []column, rows []line) []line {
	return spacedTable(width, 2, columns, rows)
}

// spacedTable is table for columns that are dropped only when they would be closer than leastGap.
func spacedTable(width, leastGap int, columns []column, rows []line) []line {
	heading := make(line, len(columns))
	widths := make([]int, len(columns))
	for i, c := range columns {
		heading[i], widths[i] = dim.Text(c.title), max(c.width, canvas.Width(c.title))
		for _, row := range rows {
			widths[i] = max(widths[i], canvas.Width(row[i].Text))
		}
	}
	shown, gap := fitColumns(width, leastGap, columns, widths)
	lines := make([]line, 0, 1+len(rows))
	for _, row := range slices.Concat([]line{heading}, rows) {
		l, owed := make(line, 0, 2*len(shown)), 0
		for _, i := range shown {
			before, after := widths[i]-canvas.Width(row[i].Text), 0
			if columns[i].left {
				before, after = after, before
			}
			l, owed = append(l, spaces(owed+before), row[i]), after+gap
		}
		lines = append(lines, l)
	}
	return lines
}

// fitColumns chooses the columns to show and the gap between them.
func fitColumns(width, leastGap int, columns []column, widths []int) (shown []int, gap int) {
	const mostGap = 4
	for i := range columns {
		shown, width = append(shown, i), width-widths[i]
	}
	for width < leastGap*(len(shown)-1) {
		least := slices.MaxFunc(shown, func(a, b int) int { return columns[a].spare - columns[b].spare })
		if columns[least].spare == 0 {
			return shown, 1
		}
		shown = slices.DeleteFunc(shown, func(i int) bool {
			goes := columns[i].spare == columns[least].spare
			width += pick(goes, widths[i], 0)
			return goes
		})
	}
	return shown, min(width/max(len(shown)-1, 1), mostGap)
}

func spaces(n int) span { return plain.Text(strings.Repeat(" ", max(n, 0))) }

// labelled is a line that starts with a label padded to width.
func labelled(label string, width int, value ...span) line {
	return append(line{dim.Text(label), spaces(max(width-canvas.Width(label), 1))}, value...)
}

// list draws as many of n rows as fit under a heading, with the selected one in view and marked.
func list(r region, columns []column, n, selected int, row func(i int) line) {
	visible := min(max(r.H-1, 0), n)
	first := max(min(selected-visible/2, n-visible), 0)
	rows := make([]line, visible)
	for i := range rows {
		rows[i] = row(first + i)
	}
	if selected >= 0 && visible > 0 {
		marked := r.Row(1 + selected - first)
		marked.Fill(selection)
		marked.Write(0, 0, accent.Text("▸"))
	}
	r.Sub(2, 0, r.W-2, r.H).WriteLines(table(r.W-2, columns, rows))
}

// cursor selects one item of a list that is kept oldest first and shown newest first.
// It holds the item's key, so it stays put while the list grows. Its zero value follows the newest.
type cursor[K ~int64] struct {
	key  K
	held bool
}

// row returns how far from the newest of n items the selected one is.
func (c cursor[K]) row(n int, key func(i int) K) int {
	if !c.held {
		return 0
	}
	return max(n-1-sort.Search(n, func(i int) bool { return key(i) >= c.key }), 0)
}

// move goes the given number of rows toward the oldest.
func (c *cursor[K]) move(rows, n int, key func(i int) K) {
	row := min(c.row(n, key)+rows, n-1)
	if c.held = row > 0; c.held {
		c.key = key(n - 1 - row)
	}
}

// twoColumns lays out names and values, two pairs to a line if they fit.
func twoColumns(width int, pairs []line) []line {
	pair := []column{{left: true}, {}}
	single := table(0, pair, pairs)[1:]
	if len(pairs) < 2 || 2*single[0].Width()+5 > width {
		return table(width, pair, pairs)[1:]
	}
	half := (len(pairs) + 1) / 2
	rows := make([]line, half)
	for i := range rows {
		rows[i] = slices.Concat(pairs[i], make(line, 2))
		if half+i < len(pairs) {
			copy(rows[i][2:], pairs[half+i])
		}
	}
	return table(width, slices.Concat(pair, pair), rows)[1:]
}
