package matrix

import "gonum.org/v1/gonum/mat"

// Reader is a matrix to be read: a Dense, or any gonum mat.Matrix.
type Reader interface {
	Dims() (rows, cols int)
	At(i, j int) float64
}

// From returns a as a Dense: a view if a is a Dense or a *mat.Dense, and otherwise a copy.
func From(a Reader) Dense {
	switch a := a.(type) {
	case Dense:
		return a
	case *mat.Dense:
		return Dense(a.RawMatrix())
	}
	m := New(a.Dims())
	for i := range m.Rows {
		for j := range m.Cols {
			m.Set(i, j, a.At(i, j))
		}
	}
	return m
}

// Dims returns the numbers of rows and columns.
func (m Dense) Dims() (rows, cols int) { return m.Rows, m.Cols }
