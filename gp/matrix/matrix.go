// Package matrix holds the one matrix type that the gp packages exchange.
package matrix

// Dense is a row-major view of float64 values: element (i, j) is Data[i*Stride+j].
// Copies of a Dense share their elements. The zero value is an empty matrix.
//
// It has the fields of gonum's blas64.General, and From makes one of any gonum matrix.
type Dense struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// New returns a matrix of zeros with no gaps between its rows.
func New(rows, cols int) Dense {
	return Of(rows, cols, make([]float64, rows*cols))
}

// Of views data, which holds one row after another, as a matrix.
func Of(rows, cols int, data []float64) Dense {
	return Dense{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// RowVector views v as a matrix of one row.
func RowVector(v []float64) Dense { return Of(1, len(v), v) }

// Column views v as a matrix of one column.
func Column(v []float64) Dense { return Of(len(v), 1, v) }

// Repeat views v as each of so many rows. The view is for reading: its rows share their elements.
func Repeat(v []float64, rows int) Dense { return Dense{Rows: rows, Cols: len(v), Data: v} }

// At returns element (i, j).
func (m Dense) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set changes element (i, j).
func (m Dense) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns a view of row i.
func (m Dense) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols:m.Cols] }

// View returns the block of the given size whose first element is (i, j).
func (m Dense) View(i, j, rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Data: m.Data[min(i*m.Stride+j, len(m.Data)):], Stride: m.Stride}
}

// Slice returns a view of the rows from i up to, but not including, end.
func (m Dense) Slice(i, end int) Dense { return m.View(i, 0, end-i, m.Cols) }

// Clone returns a copy with no gaps between its rows.
func (m Dense) Clone() Dense {
	c := New(m.Rows, m.Cols)
	c.Copy(m)
	return c
}

// Spaced returns a copy of at most count evenly spaced rows.
func (m Dense) Spaced(count int) Dense {
	some := New(min(m.Rows, count), m.Cols)
	for i := range some.Rows {
		copy(some.Row(i), m.Row(i*m.Rows/some.Rows))
	}
	return some
}

// Copy overwrites m with src, which has the same shape.
func (m Dense) Copy(src Dense) {
	if m.Stride == m.Cols && src.Stride == m.Cols {
		copy(m.Data[:m.Rows*m.Cols], src.Data[:m.Rows*m.Cols])
		return
	}
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Zero sets every element to zero.
func (m Dense) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}
