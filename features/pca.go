package features

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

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
