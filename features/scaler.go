package features

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// maxDeviations bounds a scaled input, for one that was nearly constant when it was fitted.
const maxDeviations = 8

// Scaler centres inputs and gives them unit deviation. It drops those that never varied.
type Scaler struct {
	Columns         []int32 // of the inputs that are kept
	Mean, Deviation []float64
}

// FitScaler fits a Scaler to rows of width numbers, laid end to end.
func FitScaler(rows []float64, width int) Scaler {
	count := float64(len(rows) / width)
	mean, squares := make([]float64, width), make([]float64, width)
	for at := 0; at < len(rows); at += width {
		floats.Add(mean, rows[at:at+width])
	}
	floats.Scale(1/count, mean)
	for at := 0; at < len(rows); at += width {
		for j, x := range rows[at : at+width] {
			squares[j] += (x - mean[j]) * (x - mean[j])
		}
	}
	var s Scaler
	for j := range width {
		// Rounding leaves a constant column a deviation far under this.
		if deviation := math.Sqrt(squares[j] / count); deviation > 1e-9*math.Abs(mean[j]) {
			s.Columns = append(s.Columns, int32(j))
			s.Mean, s.Deviation = append(s.Mean, mean[j]), append(s.Deviation, deviation)
		}
	}
	return s
}

// Append appends the scaled form of row to dst.
func (s Scaler) Append(dst, row []float64) []float64 {
	for i, j := range s.Columns {
		dst = append(dst, Clamp((row[j]-s.Mean[i])/s.Deviation[i], maxDeviations))
	}
	return dst
}
