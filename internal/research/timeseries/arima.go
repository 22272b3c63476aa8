package timeseries

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// The largest orders of an ARIMA model.
const (
	MaxOrder = 5 // p and q
	MaxD     = 2
)

// Order is the (p,d,q) of an ARIMA model.
type Order struct{ P, D, Q int }

func (o Order) String() string { return fmt.Sprintf("ARIMA(%d,%d,%d)", o.P, o.D, o.Q) }

// ARIMA says that the D-th difference of a series, less Mean, is
// wₜ = Σ AR[i] wₜ₋₁₋ᵢ + eₜ + Σ MA[j] eₜ₋₁₋ⱼ. Mean is zero unless D is.
// The zero value forecasts zero.
type ARIMA struct {
	AR            []float64 `json:"ar"`
	D             int       `json:"d"`
	MA            []float64 `json:"ma"`
	Mean          float64   `json:"mean"`
	Variance      float64   `json:"variance"` // of e
	LogLikelihood float64   `json:"log_likelihood"`
	AIC           float64   `json:"aic"`
}

// Order returns the model's (p,d,q).
func (m ARIMA) Order() Order { return Order{len(m.AR), m.D, len(m.MA)} }

// Residuals returns the one-step errors on x, which are D fewer, and the filter after x.
func (m ARIMA) Residuals(x []float64) ([]float64, Filter) {
	filter, residuals := m.Filter(), make([]float64, len(x))
	for t, value := range x {
		residuals[t] = filter.Add(value)
	}
	return residuals[min(m.D, len(x)):], filter
}

// Forecast returns the mean and standard error of each of the values that follow x.
func (m ARIMA) Forecast(x []float64, steps int) (means, errors []float64) {
	_, calm := m.Residuals(x)
	shocked, variance := calm, 0.0
	for step := range steps {
		mean, response := calm.Next(), shocked.Next()
		if step == 0 {
			response++
		}
		variance += m.Variance * (response - mean) * (response - mean)
		means, errors = append(means, mean), append(errors, math.Sqrt(variance))
		calm.Add(mean)
		shocked.Add(response)
	}
	return means, errors
}

// SelectARIMA fits every order up to most.P and most.Q, with most.D, and returns them by
// rising AIC. Each starts from the better of the two that it extends, so it fits no worse.
func SelectARIMA(ctx context.Context, x []float64, most Order) ([]ARIMA, error) {
	l, err := newARIMALikelihood(x, most)
	if err != nil {
		return nil, err
	}
	var models []ARIMA
	for p := range most.P + 1 {
		for q := range most.Q + 1 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			start := ARIMA{LogLikelihood: math.Inf(-1)}
			for _, m := range models {
				if len(m.AR) <= p && len(m.MA) <= q && m.LogLikelihood > start.LogLikelihood {
					start = m
				}
			}
			models = append(models, l.fit(Order{p, most.D, q}, start))
		}
	}
	slices.SortStableFunc(models, func(a, b ARIMA) int { return cmp.Compare(a.AIC, b.AIC) })
	return models, nil
}

// arimaLikelihood is the exact Gaussian likelihood of a differenced series, scaled to zero
// mean (if it has a mean) and unit variance. With the variance concentrated out it is a sum of squares.
type arimaLikelihood struct {
	w            []float64
	centre, unit float64
	// columns has room for the residuals and their derivatives.
	columns [][]float64
}

func newARIMALikelihood(x []float64, most Order) (*arimaLikelihood, error) {
	if min(most.P, most.D, most.Q) < 0 || max(most.P, most.Q) > MaxOrder || most.D > MaxD {
		return nil, fmt.Errorf("%v: p and q run from 0 to %d, and d to %d", most, MaxOrder, MaxD)
	}
	l := &arimaLikelihood{w: slices.Clone(x)}
	for range most.D {
		l.w = Difference(l.w)
	}
	if err := usable(l.w); err != nil {
		return nil, err
	}
	l.centre, l.unit = stat.MeanStdDev(l.w, nil)
	if most.D > 0 {
		l.centre = 0
	}
	floats.AddConst(-l.centre, l.w)
	floats.Scale(1/l.unit, l.w)
	for range most.P + most.Q + 2 {
		l.columns = append(l.columns, make([]float64, len(l.w)))
	}
	return l, nil
}

// maxPartial keeps the roots off the unit circle.
const maxPartial = 0.9999

// fit searches over the partial autocorrelations of both polynomials, in which stationarity
// and invertibility are a box, and then the mean. start is of the same order or lower.
func (l *arimaLikelihood) fit(order Order, start ARIMA) ARIMA {
	n, size := float64(len(l.w)), order.P+order.Q
	if order.D == 0 {
		size++
	}
	x := make([]float64, size)
	copy(x, toPartials(start.AR))
	copy(x[order.P:], toPartials(negated(start.MA)))
	at := func(x []float64) ARIMA {
		ar, ma, mean := x[:order.P], x[order.P:order.P+order.Q], x[order.P+order.Q:]
		return ARIMA{AR: fromPartials(ar), MA: negated(fromPartials(ma)), Mean: floats.Sum(mean)}
	}
	search := problem{lo: slices.Repeat([]float64{-maxPartial}, size), hi: slices.Repeat([]float64{maxPartial}, size)}
	if order.D == 0 {
		search.lo[size-1], search.hi[size-1] = math.Inf(-1), math.Inf(1)
	}
	search.value = func(x []float64) float64 {
		variance, inflation := l.residuals(l.columns[0], at(x))
		return n / 2 * (math.Log(2*math.Pi*variance*inflation) + 1)
	}
	search.slope = func(x []float64) ([]float64, *mat.SymDense) { return l.slope(x, at) }
	value := search.value(x)
	if size > 0 {
		x, value = search.minimize(x)
	}
	m := at(x)
	variance, _ := l.residuals(l.columns[0], m)
	m.D, m.Mean, m.Variance = order.D, l.centre+l.unit*m.Mean, l.unit*l.unit*variance
	m.LogLikelihood = -value - n*math.Log(l.unit)
	m.AIC = 2*float64(size+1) - 2*m.LogLikelihood
	return m
}

// residuals fills to, and returns their mean square and the geometric mean of the filter's Spread.
func (l *arimaLikelihood) residuals(to []float64, m ARIMA) (variance, inflation float64) {
	filter, n := m.Filter(), float64(len(l.w))
	var spreads logSum
	for t, w := range l.w {
		if filter.Spread != 1 {
			spreads.add(filter.Spread)
		}
		to[t] = filter.Add(w)
	}
	return floats.Dot(to, to) / n, math.Exp(spreads.total() / n)
}

// slope is Gauss-Newton's, with the residuals' derivatives taken by forward differences.
func (l *arimaLikelihood) slope(x []float64, at func([]float64) ARIMA) ([]float64, *mat.SymDense) {
	const h = 1e-7
	base, derivatives := l.columns[0], l.columns[1:]
	variance, inflation := l.residuals(base, at(x))
	gradient, curvature := make([]float64, len(x)), mat.NewSymDense(len(x), nil)
	for i := range x {
		moved := slices.Clone(x)
		moved[i] += h
		_, movedInflation := l.residuals(derivatives[i], at(moved))
		floats.Scale(math.Sqrt(movedInflation/inflation), derivatives[i])
		floats.Sub(derivatives[i], base)
		gradient[i] = floats.Dot(derivatives[i], base) / (h * variance)
		for j := range i + 1 {
			curvature.SetSym(i, j, floats.Dot(derivatives[i], derivatives[j])/(h*h*variance))
		}
	}
	return gradient, curvature
}

func negated(x []float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), -1, x) }
