package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

func denseGram(k kernel.Kernel, a, b matrix.Dense) *mat.Dense {
	return mat.NewDense(a.Rows, b.Rows, kernel.Gram(k, a, b).Data)
}

func plusDiagonal(a *mat.Dense, v float64) *mat.Dense {
	sum := mat.DenseCopyOf(a)
	for i := range sum.RawMatrix().Rows {
		sum.Set(i, i, sum.At(i, i)+v)
	}
	return sum
}

// The paper's formulas, with n×n matrices and plain inverses.
func TestCollapsedMatchesThePaperTermByTerm(t *testing.T) {
	x, targets := wavyData(1, 40, 3)
	m := startedModel(t, mixedKernel(), x, targets, 7)
	c := newCollapsed(m, x, targets, false)
	must(c.forward())

	y, s, z := mat.NewVecDense(40, targets), m.Noise.Value(), m.Inducing
	kff, kfu, kuu := denseGram(m.Kernel, x, x), denseGram(m.Kernel, x, z), denseGram(m.Kernel, z, z)
	kuu = plusDiagonal(kuu, minJitter*kuu.Trace()/7)
	var kuuInverse, qff, precision, sigma, weights mat.Dense
	succeed(t, kuuInverse.Inverse(kuu))
	qff.Product(kfu, &kuuInverse, kfu.T())
	succeed(t, precision.Inverse(plusDiagonal(&qff, s)))
	logDet, _ := mat.LogDet(plusDiagonal(&qff, s))

	got := c.terms(c.statistics)
	wantClose(t, "constant", got.constant, -20*math.Log(2*math.Pi), 1e-12)
	wantClose(t, "log determinant", got.logDet, -logDet/2, 1e-9)
	wantClose(t, "quadratic", got.quadratic, -mat.Inner(y, &precision, y)/2, 1e-9)
	wantClose(t, "trace", got.trace, -(kff.Trace()-qff.Trace())/(2*s), 1e-9)

	sigma.Mul(kfu.T(), kfu)
	sigma.Scale(1/s, &sigma)
	sigma.Add(kuu, &sigma)
	succeed(t, sigma.Inverse(&sigma))
	weights.Product(&sigma, kfu.T(), y)
	for i, got := range c.weights {
		wantClose(t, "weight", got, weights.At(i, 0)/s, 1e-9)
	}
}
