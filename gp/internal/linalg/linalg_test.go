package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gptui/gp/internal/simd"
	"gptui/gp/matrix"
)

func randomMatrix(random *rand.Rand, rows, cols int) (m matrix.Dense) {
	Resize(&m, rows, cols)
	for i := range m.Data {
		m.Data[i] = random.Float64() - 0.5
	}
	return m
}

func transposed(a matrix.Dense) matrix.Dense {
	t := matrix.New(a.Cols, a.Rows)
	Transpose(t, a)
	return t
}

// times is the unblocked product, which package simd tests.
func times(a, b matrix.Dense) matrix.Dense {
	c := matrix.New(a.Rows, b.Cols)
	simd.Product(c, 1, a, b, 0)
	return c
}

// keep zeroes all but the triangle that form names, if it names one.
func keep(m matrix.Dense, form Form) matrix.Dense {
	for i := range m.Rows {
		if form&(UpperB|UpperC) != 0 {
			clear(m.Row(i)[:min(i, m.Cols)])
		}
		if form&LowerB != 0 {
			clear(m.Row(i)[min(i+1, m.Cols):])
		}
	}
	return m
}

func wantEqual(t *testing.T, what string, got, want matrix.Dense) {
	t.Helper()
	simd.Combine(got, 1, got, -1, want)
	for i := range got.Rows {
		if off := math.Sqrt(simd.Dot(got.Row(i), got.Row(i))); !(off < 1e-10) {
			t.Fatalf("%s, %d×%d: row %d is off by %g", what, got.Rows, got.Cols, i, off)
		}
	}
}

func TestMulInEveryForm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][3]int{{1, 1, 1}, {3, 70, 0}, {45, 45, 45}, {301, 230, 221}, {30, 14, farStride + 9}} {
		m, n, k := size[0], size[1], size[2]
		for _, form := range []Form{Plain, TransA, UpperB, LowerB, TransA | UpperC, TransA | LowerB | UpperC, UpperB | UpperC} {
			a, b, c := randomMatrix(random, m, k), keep(randomMatrix(random, k, n), form&^UpperC), randomMatrix(random, m, n)
			want := times(a, b)
			simd.Combine(want, -2, want, 0.5, c)
			if form&TransA != 0 {
				a = transposed(a)
			}
			Mul(c, -2, a, b, 0.5, form)
			wantEqual(t, fmt.Sprintf("form %b", form), keep(c, form&UpperC), keep(want, form&UpperC))
		}
	}
}

func positiveDefinite(random *rand.Rand, n int) matrix.Dense {
	a := randomMatrix(random, n, n)
	Mirror(a)
	AddDiagonal(a, 2+math.Sqrt(float64(n)))
	return a
}

func TestFactorSolveAndInvert(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{0, 1, 2, 7, 17, 32, 33, 65, 128, 531} {
		a := positiveDefinite(random, n)
		r := a.Clone()
		for i := 1; i < n; i++ {
			r.Set(i, i-1, math.NaN())
		}
		if !Cholesky(r, r, 0) {
			t.Fatalf("%d×%d did not factor", n, n)
		}
		clean := keep(r.Clone(), UpperB)
		wantEqual(t, "RᵀR", times(transposed(clean), clean), a)

		v, identity := randomMatrix(random, n, n), matrix.New(n, n)
		AddDiagonal(identity, 1)
		InverseT(v, r)
		inverse := a.Clone()
		Sandwich(inverse, identity, v, LowerB, new(matrix.Dense))
		wantEqual(t, "A⁻¹A", times(inverse, a), identity)

		b := randomMatrix(random, n, 150)
		want := times(v, b)
		SolveT(r, b)
		wantEqual(t, "R⁻ᵀB", b, want)

		x := randomMatrix(random, 1, n)
		rhs := times(x, a)
		SolveVecT(r, rhs.Data)
		SolveVec(r, rhs.Data)
		wantEqual(t, "A⁻¹b", rhs, x)
	}
}

func TestFactorAndInverseDoNotDependOnTheCores(t *testing.T) {
	const n = 400
	a := positiveDefinite(rand.New(rand.NewPCG(5, 5)), n)
	inverse := func(cores int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		r, v := matrix.New(n, n), matrix.New(n, n)
		if !Cholesky(r, a, 1) {
			t.Fatalf("did not factor on %d cores", cores)
		}
		InverseT(v, r)
		return v.Data
	}
	if !slices.Equal(inverse(1), inverse(7)) {
		t.Error("one core and seven disagree")
	}
}

func TestCholeskyRefusesWhatIsNotPositiveDefinite(t *testing.T) {
	for _, at := range []int{0, 49, 100, 299} {
		for _, bad := range []float64{-1, 0, math.NaN(), math.Inf(1)} {
			a := positiveDefinite(rand.New(rand.NewPCG(3, 3)), 300)
			if a.Set(at, at, bad); Cholesky(a, a, 0) {
				t.Errorf("factored with %g in row %d of the diagonal", bad, at)
			}
		}
	}
}

func benchmarkSizes(b *testing.B, flopsPerCube float64, work func(out, a matrix.Dense)) {
	for _, n := range []int{128, 500, 2000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			random := rand.New(rand.NewPCG(4, 4))
			out, a := randomMatrix(random, n, n), positiveDefinite(random, n)
			for b.Loop() {
				work(out, a)
			}
			b.ReportMetric(flopsPerCube*math.Pow(float64(n), 3)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

func BenchmarkMul(b *testing.B) {
	benchmarkSizes(b, 2, func(out, a matrix.Dense) { Mul(out, 1, a, a, 0, Plain) })
}

func BenchmarkCholesky(b *testing.B) {
	benchmarkSizes(b, 1.0/3, func(out, a matrix.Dense) { Cholesky(out, a, 0) })
}

func BenchmarkInverseT(b *testing.B) { benchmarkSizes(b, 1.0/3, InverseT) }
