package timeseries

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// ACF returns the biased autocorrelations of x from lag 1. They are zero if x is flat.
func ACF(x []float64, lags int) []float64 {
	c, acf := centred(x), make([]float64, lags)
	variance := floats.Dot(c, c)
	for lag := 1; lag <= min(lags, len(c)) && variance > 0; lag++ {
		acf[lag-1] = floats.Dot(c[lag:], c[:len(c)-lag]) / variance
	}
	return acf
}

// PACF returns the partial autocorrelations that go with acf, by the Durbin-Levinson recursion.
func PACF(acf []float64) []float64 {
	var ar []float64
	partials, variance := make([]float64, len(acf)), 1.0
	for k, left := range acf {
		for i, coefficient := range ar {
			left -= coefficient * acf[k-1-i]
		}
		partials[k] = left / variance
		ar, variance = extend(ar, partials[k]), variance*(1-partials[k]*partials[k])
	}
	return partials
}

// WhiteBand is the size that 95% of the autocorrelations of n values of white noise stay under.
func WhiteBand(n int) float64 { return 1.96 / math.Sqrt(float64(n)) }

// Whiteness is the result of a chi-squared test. A small P says that the past predicts the series.
type Whiteness struct {
	Lags int     `json:"lags"`
	Q    float64 `json:"q"`
	P    float64 `json:"p"`
}

// LjungBox tests the first lags autocorrelations of x together. For residuals, fitted is the
// number of ARMA coefficients. lags must lie between fitted and the length of x.
func LjungBox(x []float64, lags, fitted int) Whiteness {
	n, q := float64(len(x)), 0.0
	for k, r := range ACF(x, lags) {
		q += n * (n + 2) * r * r / (n - float64(k+1))
	}
	return Whiteness{lags, q, distuv.ChiSquared{K: float64(lags - fitted)}.Survival(q)}
}

// ARCHLM is Engle's test of whether the squares of x follow from the lags before them.
func ARCHLM(x []float64, lags int) (Whiteness, error) {
	r, err := autoregress(Squares(x), lags, nil, 0)
	if err != nil {
		return Whiteness{}, err
	}
	q := float64(r.rows) * (1 - r.unexplained(r.size)/r.unexplained(1))
	return Whiteness{lags, q, distuv.ChiSquared{K: float64(lags)}.Survival(q)}, nil
}
