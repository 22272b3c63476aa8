package features

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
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
		dst = append(dst, clamp((row[j]-s.Mean[i])/s.Deviation[i], maxDeviations))
	}
	return dst
}

// PCA holds the leading principal components of some rows, largest first.
type PCA struct {
	// Shares are each component's share of the variance.
	Shares []float64
	// Loadings are each component's unit vector, laid end to end. Its entries sum to zero or more.
	Loadings []float64
}

// FitPCA finds at most count components of rows of width numbers, laid end to end. It uses
// their covariance, so scale inputs that are in different units first.
func FitPCA(rows []float64, width, count int) (PCA, error) {
	if width == 0 || len(rows) < 2*width {
		return PCA{}, errors.New("principal components need two rows or more")
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(rows)/width, width, rows), nil)
	var eigen mat.EigenSym
	if total := covariance.Trace(); !(total > 0) || math.IsInf(total, 0) || !eigen.Factorize(&covariance, true) {
		return PCA{}, errors.New("principal components need finite rows that vary")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	var p PCA
	for j := width - 1; j >= max(0, width-count); j-- {
		loadings := mat.Col(nil, j, &vectors)
		floats.Scale(math.Copysign(1, floats.Sum(loadings)), loadings)
		p.Shares = append(p.Shares, max(0, eigen.RawValues()[j])/covariance.Trace())
		p.Loadings = append(p.Loadings, loadings...)
	}
	return p, nil
}

// Component returns the loadings of component k, counted from 0.
func (p PCA) Component(k int) []float64 {
	width := len(p.Loadings) / len(p.Shares)
	return p.Loadings[k*width : (k+1)*width]
}

// Append appends the components of a centred row to dst.
func (p PCA) Append(dst, row []float64) []float64 {
	for k := range p.Shares {
		dst = append(dst, floats.Dot(p.Component(k), row))
	}
	return dst
}
