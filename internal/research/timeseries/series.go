package timeseries

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// MinLength is the shortest series that anything here is fitted to.
const MinLength = 30

// ErrFlat reports a series with no variation to model.
var ErrFlat = errors.New("the series never changes")

// usable says why nothing can be fitted to x.
func usable(x []float64) error {
	if len(x) < MinLength {
		return fmt.Errorf("%d values are too few: at least %d are needed", len(x), MinLength)
	}
	if square := floats.Dot(x, x); math.IsNaN(square) || math.IsInf(square, 0) {
		return errors.New("the series holds a value that is too large or not a number")
	}
	if floats.Min(x) == floats.Max(x) {
		return ErrFlat
	}
	return nil
}

// Difference returns the changes of x, which are one fewer.
func Difference(x []float64) []float64 {
	if len(x) == 0 {
		return nil
	}
	return floats.SubTo(make([]float64, len(x)-1), x[1:], x[:len(x)-1])
}

// Squares returns the square of each value.
func Squares(x []float64) []float64 { return floats.MulTo(make([]float64, len(x)), x, x) }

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
