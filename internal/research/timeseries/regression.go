package timeseries

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrRegular reports a series that its own past explains exactly, which leaves nothing to test.
var ErrRegular = errors.New("the series is too regular, or changes too seldom, to be tested")

// regression is a least-squares fit on a constant and some columns, as the Cholesky factor
// of the Gram matrix of [1, columns, y]. Its last column holds what each regressor adds
// to those before it, so one factor serves every shorter regression too.
type regression struct {
	rows, size int // size counts the constant
	factor     mat.TriDense
}

// autoregress regresses x on a constant and its last lags values. A level, if not nil, is one
// more regressor, as long as x, and stands after the first levelAfter lags.
func autoregress(x []float64, lags int, level []float64, levelAfter int) (*regression, error) {
	n, size := len(x)-lags, 1+lags
	others := map[int][]float64{0: slices.Repeat([]float64{1}, n)}
	if level != nil {
		others[levelAfter+1], size = level[lags:], size+1
	}
	column := func(lag int) []float64 { return x[lags-lag:][:n] }
	place := func(lag int) int {
		if lag == 0 {
			return size
		} else if level != nil && lag > levelAfter {
			return lag + 1
		}
		return lag
	}
	gram := mat.NewSymDense(size+1, nil)
	for at, other := range others {
		for otherAt, another := range others {
			gram.SetSym(at, otherAt, floats.Dot(other, another))
		}
		for lag := range lags + 1 {
			gram.SetSym(at, place(lag), floats.Dot(other, column(lag)))
		}
	}
	// Moving two columns back by a step changes their product only at its ends: O(n lags) in all.
	for apart := range lags + 1 {
		product := floats.Dot(column(0), column(apart))
		for lag := 0; lag+apart <= lags; lag++ {
			if lag > 0 {
				product += column(lag)[0]*column(lag + apart)[0] - column(lag - 1)[n-1]*column(lag + apart - 1)[n-1]
			}
			gram.SetSym(place(lag), place(lag+apart), product)
		}
	}
	return factorGram(gram, n)
}

func factorGram(gram *mat.SymDense, rows int) (*regression, error) {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gram) {
		return nil, ErrRegular
	}
	r := &regression{rows: rows, size: gram.SymmetricDim() - 1}
	cholesky.UTo(&r.factor)
	for i := range r.size + 1 {
		if pivot := r.factor.At(i, i); pivot*pivot < 1e-12*gram.At(i, i) {
			return nil, ErrRegular
		}
	}
	return r, nil
}

// unexplained is the sum of squared residuals on the first k regressors, the constant included.
func (r *regression) unexplained(k int) (sum float64) {
	for i := k; i <= r.size; i++ {
		sum += r.factor.At(i, r.size) * r.factor.At(i, r.size)
	}
	return sum
}

// slopes returns the coefficients of the columns.
func (r *regression) slopes() []float64 {
	b := make([]float64, r.size)
	for i := r.size - 1; i > 0; i-- {
		b[i] = r.factor.At(i, r.size)
		for j := i + 1; j < r.size; j++ {
			b[i] -= r.factor.At(i, j) * b[j]
		}
		b[i] /= r.factor.At(i, i)
	}
	return b[1:]
}
