package krylov

import (
	"math"
	"testing"

	"gptui/gp/matrix"
)

// diagonal multiplies row i by f(i).
func diagonal(f func(i float64) float64) Operator {
	return func(dst, src matrix.Dense) {
		for i, v := range src.Data {
			dst.Data[i] = v * f(float64(i/Width))
		}
	}
}

func TestSolveAndQuadrature(t *testing.T) {
	const n = 60
	b, x := matrix.New(n, Width), matrix.New(n, Width)
	var want float64
	for i := range n {
		b.Set(i, 2, 2) // the other columns are zero, and solved from the start
		want += math.Log(float64(1+i*i) / 4)
	}
	var s Solver
	a, p := diagonal(func(i float64) float64 { return 1 + i*i }), diagonal(func(float64) float64 { return 0.25 })
	if err := s.Solve(t.Context(), x, b, a, p, 1e-10); err != nil {
		t.Fatal(err)
	}
	if got := s.LogQuadrature(2); math.Abs(got-want) > 1e-6 || math.Abs(x.At(3, 2)-0.2) > 1e-8 || x.At(3, 0) != 0 {
		t.Errorf("log determinant %v, want %v; row 3 of the solution is %v", got, want, x.Row(3))
	}
}

// Most eigenvalues are equal, so the Krylov space runs out and must be refilled.
func TestInverseRootOfFullRankIsTheInverse(t *testing.T) {
	const n = 29
	eigenvalue := func(i float64) float64 { return max(1, 1000-300*i) }
	root, complete, err := InverseRoot(t.Context(), diagonal(eigenvalue), n, n, 0)
	if err != nil || !complete {
		t.Fatal(err, complete)
	}
	for j := range n {
		var sum float64
		for i := range root.Rows {
			sum += root.At(i, j) * root.At(i, j)
		}
		if math.Abs(sum*eigenvalue(float64(j))-1) > 1e-9 {
			t.Errorf("element %d of the inverse is %v", j, sum)
		}
	}
}
