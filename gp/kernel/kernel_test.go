package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"gptui/gp/matrix"
)

const testWidth = 4

// eachKernel runs a test on every kind of kernel, with random hyperparameters, over several seeds.
func eachKernel(t *testing.T, test func(*testing.T, Kernel, *rand.Rand)) {
	for _, k := range []Kernel{
		RBF(0, 1, 2, 3), Matern12(3, 0), Matern32(1, 2, 3), Matern52(2), RationalQuadratic(0, 2), Linear(1, 3),
		Constant(), Periodic(1), Periodic(0, 3), SpectralMixture(1, 2), SpectralMixture(2, 0, 1),
		Sum(Matern32(0, 1), Product(Periodic(3), RBF(3)), Linear(2)),
		Deep(Matern32(0, 1), 0, 2, 3), Deep(Sum(Linear(0), RBF(1)), 1),
		Product(Linear(0, 1), Sum(Linear(1), Constant()), Matern52(1, 2)),
	} {
		t.Run(k.String(), func(t *testing.T) {
			for seed := range uint64(4) {
				t.Log("seed", seed)
				random := rand.New(rand.NewPCG(seed, 0))
				for _, p := range k.Params() {
					p.Raw = random.Float64() - 0.3
				}
				test(t, k, random)
			}
		})
	}
}

func randomMatrix(random *rand.Rand, rows, cols int) matrix.Dense {
	m := matrix.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}

func TestGramIsSymmetricPositiveSemidefiniteAndAgreesWithDiag(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernel, random *rand.Rand) {
		x := randomMatrix(random, 2+random.IntN(30), testWidth)
		copy(x.Row(0), x.Row(1))
		gram, diag, block := Gram(k, x, x), make([]float64, x.Rows), k.NewBlock()
		block.Bind(x.Slice(0, 0))
		block.Diag(diag, x)
		tolerance := 1e-12 * slices.Max(diag)
		for i := range x.Rows {
			if math.Abs(diag[i]-gram.At(i, i)) > tolerance {
				t.Fatalf("Diag[%d] = %g, but Fill gives %g", i, diag[i], gram.At(i, i))
			}
			for j := range i {
				if math.Abs(gram.At(i, j)-gram.At(j, i)) > tolerance {
					t.Fatalf("K[%d,%d] differs from its mirror image", i, j)
				}
			}
		}
		var eigen mat.EigenSym
		if !eigen.Factorize(mat.NewSymDense(x.Rows, gram.Data), false) || slices.Min(eigen.Values(nil)) < -tolerance {
			t.Fatalf("eigenvalues %g", eigen.Values(nil))
		}
	})
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernel, random *rand.Rand) {
		x, z := randomMatrix(random, 1+random.IntN(9), testWidth), randomMatrix(random, 1+random.IntN(11), testWidth)
		dk, dd := randomMatrix(random, x.Rows, z.Rows), randomMatrix(random, 1, x.Rows).Data
		block, diag := k.NewBlock(), make([]float64, x.Rows)
		loss := func() (sum float64) {
			block.Bind(z)
			gram := block.Fill(x)
			block.Diag(diag, x)
			for i := range x.Rows {
				sum += dd[i] * diag[i]
				for j, v := range gram.Row(i) {
					sum += dk.At(i, j) * v
				}
			}
			return sum
		}
		// Two passes show that gradients accumulate and that dk survives.
		grad, dx, dz := make([]float64, len(k.Params())), matrix.New(x.Rows, testWidth), matrix.New(z.Rows, testWidth)
		for range 2 {
			loss()
			block.DiagBackward(dd, x, grad, dx)
			block.Backward(dk, grad, dx, dz)
		}
		check := func(what string, v *float64, twice float64) {
			const step = 1e-6
			at := *v
			*v = at + step
			above := loss()
			*v = at - step
			want := (above - loss()) / (2 * step)
			*v = at
			if !(math.Abs(twice/2-want) <= 1e-6*max(1, math.Abs(want))) {
				t.Fatalf("gradient of %s = %g, want %g", what, twice/2, want)
			}
		}
		for i, p := range k.Params() {
			check(p.Label(nil), &p.Raw, grad[i])
		}
		for i := range x.Data {
			check("x", &x.Data[i], dx.Data[i])
		}
		for i := range z.Data {
			check("z", &z.Data[i], dz.Data[i])
		}
	})
}

func TestCloneSharesNothing(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernel, random *rand.Rand) {
		x := randomMatrix(random, 3, testWidth)
		clone, want := k.Clone(), Gram(k, x, x)
		for _, p := range k.Params() {
			p.Raw++
		}
		if got := Gram(clone, x, x); !slices.Equal(got.Data, want.Data) {
			t.Fatalf("the clone gives %v, want %v", got.Data, want.Data)
		}
	})
}

func TestStartIsFiniteOnDegenerateData(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernel, random *rand.Rand) {
		for _, x := range []matrix.Dense{matrix.New(5, testWidth), randomMatrix(random, 1, testWidth), randomMatrix(random, 2, testWidth)} {
			started := k.Clone()
			started.Start(x, make([]float64, x.Rows), 1)
			for _, p := range started.Params() {
				if penalty, _ := p.Penalty(); !(math.Abs(p.Raw)+penalty < 50) {
					t.Fatalf("on %d rows %s starts at %g with penalty %g", x.Rows, p.Label(nil), p.Value(), penalty)
				}
			}
		}
	})
}

func TestStationaryKernelsKeepTheirDigitsFarFromZero(t *testing.T) {
	const epoch = 1 << 31
	for _, k := range []Kernel{Matern12(0), Periodic(0), SpectralMixture(1, 0)} {
		near, far := matrix.Column([]float64{0, 0.125, 1.5}), matrix.Column([]float64{epoch, epoch + 0.125, epoch + 1.5})
		if got, want := Gram(k, far, far), Gram(k, near, near); !slices.Equal(got.Data, want.Data) {
			t.Errorf("%v gives %v, want %v", k, got.Data, want.Data)
		}
	}
}

func TestPenaltySlopes(t *testing.T) {
	for _, role := range []Role{Variance, Weight} {
		for _, prior := range []Prior{{}, Flat(), LogNormal(2, 0.5), Normal(1, 3), HalfNormal(0.7), Exponential(0.2)} {
			at := func(raw float64) (float64, float64) { return (&Param{Role: role, Raw: raw, Prior: prior}).Penalty() }
			above, _ := at(-0.4 + 1e-6)
			below, _ := at(-0.4 - 1e-6)
			if _, slope := at(-0.4); math.Abs(slope-(above-below)/2e-6) > 1e-7 {
				t.Errorf("role %d, prior %v: slope %g, want %g", role, prior, slope, (above-below)/2e-6)
			}
		}
	}
}

func TestSuggestYieldsToTheUser(t *testing.T) {
	offered := LogNormal(5, 1)
	for _, c := range []struct {
		param Param
		value float64
		prior Prior
	}{
		{Param{}, 5, offered},
		{Param{Fixed: true}, 1, Prior{}},
		{Param{Prior: Flat()}, 5, Flat()},
		{Param{Prior: LogNormal(2, 1)}, 2, LogNormal(2, 1)},
		{Param{Prior: Exponential(0.1)}, 0.1, Exponential(0.1)},
	} {
		p := c.param
		p.Suggest(5, offered)
		if math.Abs(p.Value()-c.value) > 1e-12 || p.Prior != c.prior {
			t.Errorf("%+v became %g under %v, want %g under %v", c.param, p.Value(), p.Prior, c.value, c.prior)
		}
	}
}
