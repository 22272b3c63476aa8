package portable

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		x := (random.Float64() - 0.5) * math.Pow10(random.IntN(12)-8)
		if got, want := Exp(x), math.Exp(x); !(math.Abs(got-want) <= 1e-15*want) {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, want)
		}
		y := math.Exp(x)
		if got, want := Log(y), math.Log(y); !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
			t.Fatalf("Log(%v) = %v, want %v", y, got, want)
		}
	}
}

func TestSpecialValues(t *testing.T) {
	inf := math.Inf(1)
	for i, c := range [][2]float64{{Exp(0), 1}, {Exp(-inf), 0}, {Exp(inf), inf}, {Exp(709.9), inf}, {Log(1), 0}, {Log(0), -inf}, {Log(inf), inf}} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if !math.IsNaN(Log(-1)) || !math.IsNaN(Exp(math.NaN())) {
		t.Error("want NaN")
	}
}
