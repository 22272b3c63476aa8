package timeseries

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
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

func regress(y []float64, columns [][]float64) (*regression, error) {
	all := slices.Concat([][]float64{slices.Repeat([]float64{1}, len(y))}, columns, [][]float64{y})
	gram := mat.NewSymDense(len(all), nil)
	for i := range all {
		for j := range i + 1 {
			gram.SetSym(i, j, floats.Dot(all[i], all[j]))
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gram) {
		return nil, ErrRegular
	}
	r := &regression{rows: len(y), size: len(all) - 1}
	cholesky.UTo(&r.factor)
	for i := range all {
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

// lagged returns x from its lags-th value on, and the same stretch 1 to lags steps earlier.
func lagged(x []float64, lags int) (now []float64, earlier [][]float64) {
	for lag := 1; lag <= lags; lag++ {
		earlier = append(earlier, x[lags-lag:len(x)-lag])
	}
	return x[lags:], earlier
}

func centred(x []float64) []float64 {
	c := slices.Clone(x)
	floats.AddConst(-stat.Mean(x, nil), c)
	return c
}

// Detrend returns x less its least-squares line, and that line's rise in one step.
func Detrend(x []float64) (rest []float64, slope float64) {
	steps := floats.Span(make([]float64, len(x)), 0, float64(len(x)-1))
	start, slope := stat.LinearRegression(steps, x, nil, false)
	rest = floats.AddScaledTo(steps, x, -slope, steps)
	floats.AddConst(-start, rest)
	return rest, slope
}
