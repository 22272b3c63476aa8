// Package timeseries holds the classical methods: unit-root and whiteness tests,
// autocorrelations, AR, ARIMA, GARCH and exponential smoothing.
//
// A series is a slice of finite numbers at equal steps, oldest first. Definitions
// follow Python's statsmodels and arch, whose results the tests compare with. Fits
// are deterministic, and models are plain data that can be saved and restored.
package timeseries
