package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"gptui/gp/matrix"
)

// operands deals matrices that lie at odd offsets and strides in one array, so that a stray write shows there.
type operands struct {
	random *rand.Rand
	memory []float64
}

func (o *operands) matrix(rows, cols int) matrix.Dense {
	stride, start := cols+o.random.IntN(3), len(o.memory)+1+o.random.IntN(8)
	for len(o.memory) < start+rows*stride+8 {
		o.memory = append(o.memory, o.random.NormFloat64())
	}
	return matrix.Dense{Rows: rows, Cols: cols, Stride: stride, Data: o.memory[start : start+rows*stride]}
}

func (o *operands) vector(n int) []float64 { return o.matrix(1, n).Data[:n] }

// squares returns squared distances from zero to far beyond the horizon.
func (o *operands) squares(rows, cols int) matrix.Dense {
	m := o.matrix(rows, cols)
	for i := range rows {
		for j, v := range m.Row(i) {
			m.Set(i, j, math.Exp(5*v)*float64(min(1, o.random.IntN(9))))
		}
	}
	return m
}

// routines call each function with operands of m rows, n columns and, where it has one, a depth of k.
var routines = map[string]func(o *operands, m, n, k int){
	"Product":  func(o *operands, m, n, k int) { Product(o.matrix(m, n), 0.7, o.matrix(m, k), o.matrix(k, n), -1.3) },
	"ProductT": func(o *operands, m, n, k int) { ProductT(o.matrix(m, n), -1, o.matrix(k, m), o.matrix(k, n), 1) },
	"Product over NaN": func(o *operands, m, n, k int) {
		c := o.matrix(m, n)
		Combine(c, math.NaN(), c, 0, c)
		Product(c, 2, o.matrix(m, k), o.matrix(k, n), 0)
	},
	"Distances": func(o *operands, m, n, k int) { Distances(o.matrix(m, n), o.matrix(m, k), o.matrix(k, n)) },
	"Radial":    func(o *operands, m, n, k int) { Radial(Shape(k%4), o.squares(m, n), o.matrix(m, n), 1.7) },
	"Rational": func(o *operands, m, n, k int) {
		Rational(o.squares(m, n), o.matrix(m, n), o.matrix(m, n), 1.7, 0.1+float64(k))
	},
	"Exp": func(o *operands, m, n, k int) {
		x := o.matrix(m, n)
		Combine(x, float64(20*k), x, 0, x)
		Exp(o.matrix(m, n), x)
	},
	"Weigh": func(o *operands, m, n, _ int) {
		o.vector(1)[0] = Weigh(o.matrix(m, n), o.matrix(m, n), o.matrix(m, n), o.vector(m))
	},
	"MatVec":   func(o *operands, m, n, _ int) { MatVec(o.vector(m), o.matrix(m, n), o.vector(n)) },
	"Combine":  func(o *operands, m, n, _ int) { Combine(o.matrix(m, n), 0.3, o.matrix(m, n), -2, o.matrix(m, n)) },
	"Hadamard": func(o *operands, m, n, _ int) { Hadamard(o.matrix(m, n), o.matrix(m, n), o.matrix(m, n)) },
	"Rotate":   func(o *operands, _, n, _ int) { Rotate(o.vector(n), o.vector(n), 0.6, 0.8) },
}

// levels returns those that this processor runs, portable first.
func levels() []level {
	if supported() == avx512 {
		return []level{portable, avx2, avx512}
	}
	return slices.Compact([]level{portable, supported()})
}

func use(l level, work func()) {
	defer func(before level) { active = before }(active)
	active = l
	work()
}

func compareWithPortable(t *testing.T, seed uint64, m, n, k int) {
	for name, routine := range routines {
		run := func(l level) []float64 {
			o := &operands{rand.New(rand.NewPCG(seed, 0)), make([]float64, 0, 3*(m+k+2)*(max(m, n, k)+20))}
			use(l, func() { routine(o, m, n, k) })
			return o.memory
		}
		want := run(portable)
		for _, l := range levels()[1:] {
			for i, got := range run(l) {
				if !(math.Abs(got-want[i]) <= 1e-12*max(1, math.Abs(want[i]))) {
					t.Fatalf("%s on %v, seed %d, %d×%d×%d: cell %d is %g, want %g", name, l, seed, m, n, k, i, got, want[i])
				}
			}
		}
	}
}

func TestAssemblyMatchesPortable(t *testing.T) {
	for n := range 80 {
		compareWithPortable(t, uint64(n), n%14, n, n%5)
		compareWithPortable(t, uint64(n), 1, 2*n+1, n%7)
	}
}

func FuzzAssemblyMatchesPortable(f *testing.F) {
	f.Add(uint64(1), uint8(13), uint8(127), uint8(17))
	f.Fuzz(func(t *testing.T, seed uint64, m, n, k uint8) {
		compareWithPortable(t, seed, int(m%32), int(n), int(k%32))
	})
}

func TestExponentialIsGoodToItsLastDigitsAndKeepsNaN(t *testing.T) {
	for _, l := range levels() {
		k, slope := matrix.New(1, 4000), matrix.New(1, 4000)
		for i := range k.Data {
			k.Data[i] = float64(i) / 20
		}
		k.Data[0] = math.NaN()
		use(l, func() { Radial(RBF, k, slope, 1) })
		for i, got := range k.Data {
			if want := math.Exp(-float64(i) / 40); math.IsNaN(got) != (i == 0) || math.Abs(got/want-1) > 5e-15 {
				t.Fatalf("%v: exp(-%g) = %g, want %g", l, float64(i)/40, got, want)
			}
		}
	}
}

func TestEveryCovarianceOfNaNIsNaN(t *testing.T) {
	for _, l := range levels() {
		k, spare := matrix.RowVector([]float64{math.NaN(), 1}), matrix.New(1, 2)
		use(l, func() {
			for shape := range Matern52 + 1 {
				Radial(shape, k, spare, 1)
			}
			Rational(k, spare, spare, 1, 1)
		})
		if !math.IsNaN(k.Data[0]) {
			t.Errorf("%v gives %g", l, k.Data[0])
		}
	}
}

// A processor that has AVX-512 would run such registers without complaint.
func TestAVX2FileUsesOnlyItsOwnRegisters(t *testing.T) {
	source, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`AVX512|\b([ZK]\d+|[XY](1[6-9]|[23]\d))\b`).Find(source); found != nil {
		t.Errorf("it uses %s", found)
	}
}

func TestAShortOperandPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	short := matrix.New(4, 4)
	short.Data = short.Data[:15]
	Product(short, 1, matrix.New(4, 2), matrix.New(2, 4), 0)
}

func eachLevel(b *testing.B, name string, flops int, work func()) {
	for _, l := range levels() {
		b.Run(fmt.Sprint(name, "/", l), func(b *testing.B) {
			use(l, func() {
				for b.Loop() {
					work()
				}
			})
			if flops > 0 {
				b.ReportMetric(float64(flops)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			}
		})
	}
}

// BenchmarkBlock times the steps on one block of 128 × 128 covariances with 16 inputs.
func BenchmarkBlock(b *testing.B) {
	square := func() matrix.Dense { return matrix.New(128, 136).View(0, 0, 128, 128) }
	k, slope, c, sums := square(), square(), square(), make([]float64, 128)
	for i := range c.Data {
		c.Data[i] = float64(i%17) / 7
	}
	eachLevel(b, "product", 2<<21, func() { Product(k, 1, c, c, 0) })
	eachLevel(b, "distances", 0, func() { Distances(k, c.View(0, 0, 128, 16), c.Slice(0, 16)) })
	eachLevel(b, "matern32", 0, func() { Radial(Matern32, k, slope, 1) })
	eachLevel(b, "rbf", 0, func() { Radial(RBF, k, slope, 1) })
	eachLevel(b, "weigh", 0, func() { Weigh(slope, k, c, sums) })
}
