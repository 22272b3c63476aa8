package timeseries

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Filter is an ARIMA model's exact Kalman filter. The state starts from its stationary
// distribution, so the covariance changes by rank one and a step costs O(p+q) (Mélard 1984).
// It is plain data: a copy continues independently.
type Filter struct {
	Size, D, Seen int
	Mean          float64
	AR            stateVector
	// Last holds the latest value and its differences.
	Last [MaxD]float64
	// Spread is the next error's variance over the model's; Change is what still moves it and Gain.
	State, Gain, Change stateVector
	Spread              float64
}

// stateVector ends in a zero, so that shifting it needs no special case.
type stateVector [MaxOrder + 2]float64

// Filter returns the model's filter before any value.
func (m ARIMA) Filter() Filter {
	f := Filter{Size: max(len(m.AR), len(m.MA)+1), D: m.D, Mean: m.Mean}
	copy(f.AR[:], m.AR)
	shock := stateVector{1}
	copy(shock[1:], m.MA)
	covariance := f.stationaryColumn(shock)
	f.Spread = covariance[0]
	for i := range f.Size {
		f.Gain[i] = f.AR[i]*covariance[0] + covariance[i+1]
	}
	f.Change = f.Gain
	return f
}

// stationaryColumn is the first column of the P that solves P = T P Tᵀ + shock shockᵀ.
// Summing along P's diagonals leaves equations in that column alone.
func (f *Filter) stationaryColumn(shock stateVector) (column stateVector) {
	n := f.Size
	a, b := mat.NewDense(n, n+1, nil), make([]float64, n)
	for j := range n {
		row := a.RawRowView(j)
		row[j]++
		for i := 0; i+j < n; i++ {
			row[0] -= f.AR[i] * f.AR[i+j]
			row[i+j+1] -= f.AR[i]
			row[i+1] -= f.AR[i+j]
			b[j] += shock[i] * shock[i+j]
		}
	}
	if mat.NewVecDense(n, column[:n]).SolveVec(a.Slice(0, n, 0, n), mat.NewVecDense(n, b)) != nil {
		return stateVector{math.NaN()} // a root on the unit circle: no search accepts its likelihood
	}
	return column
}

// Next is the forecast of the next value.
func (f *Filter) Next() float64 {
	next := f.Mean + f.State[0]
	for _, last := range f.Last[:f.D] {
		next += last
	}
	return next
}

// Add takes in a value and returns its forecast error, scaled to the model's variance.
// The first D values have none.
func (f *Filter) Add(x float64) float64 {
	for i := range f.D {
		x, f.Last[i] = x-f.Last[i], x
	}
	f.Seen++
	if f.Seen <= f.D {
		return 0
	}
	first := f.State[0]
	miss := x - f.Mean - first
	if f.Spread == 1 {
		for i := range f.Size {
			f.State[i] = f.AR[i]*first + f.State[i+1] + f.Gain[i]*miss
		}
		return miss
	}
	spread, lead := f.Spread, f.Change[0]
	for i := range f.Size {
		f.State[i] = f.AR[i]*first + f.State[i+1] + f.Gain[i]*miss/spread
		moved := f.AR[i]*lead + f.Change[i+1]
		f.Gain[i], f.Change[i] = f.Gain[i]-lead/spread*moved, moved-lead/spread*f.Gain[i]
	}
	f.Spread -= lead * lead / spread
	if f.Spread < 1+1e-11 {
		f.Spread = 1 // the steady state
	}
	return miss / math.Sqrt(spread)
}
