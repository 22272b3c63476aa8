package timeseries

import (
	"math/cmplx"

	"gonum.org/v1/gonum/mat"
)

// AR holds the coefficients of an autoregression from lag 1.
type AR []float64

// LeastSquaresAR regresses x on a constant and its last p values.
func LeastSquaresAR(x []float64, p int) (AR, error) {
	r, err := autoregress(centred(x), p, nil, 0)
	if err != nil {
		return nil, err
	}
	return r.slopes(), nil
}

// YuleWalkerAR matches the first p autocorrelations of x. It is always stationary.
func YuleWalkerAR(x []float64, p int) AR { return fromPartials(PACF(ACF(x, p))) }

// InverseRoot is the largest modulus among the inverse roots of 1 - Σ AR[i] zⁱ⁺¹,
// which is under 1 exactly if the autoregression is stationary. It needs a coefficient.
func (ar AR) InverseRoot() (largest float64) {
	companion := mat.NewDense(len(ar), len(ar), nil)
	companion.SetRow(0, ar)
	for i := 1; i < len(ar); i++ {
		companion.Set(i, i-1, 1)
	}
	var eigen mat.Eigen
	if !eigen.Factorize(companion, mat.EigenNone) {
		return 1 // not shown to be stationary
	}
	for _, value := range eigen.Values(nil) {
		largest = max(largest, cmplx.Abs(value))
	}
	return largest
}
