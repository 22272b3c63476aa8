// Package timeseries holds the classical methods: unit-root and whiteness tests,
// autocorrelations, AR, ARIMA, GARCH and exponential smoothing.
//
// A series is a slice of finite numbers at equal steps, oldest first. Definitions
// follow Python's statsmodels and arch, whose results the tests compare with. Fits
// are deterministic, and models are plain data that can be saved and restored.
package timeseries

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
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
