package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func rational(d Decimal) *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

func TestArithmeticIsExactAtAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() Decimal {
		return New(random.Int64()>>random.IntN(64)*int64(1-2*random.IntN(2)), random.IntN(34)-4)
	}
	for range 5000 {
		d, e := draw(), draw().Mul(draw())
		x, y := rational(d), rational(e)
		for name, c := range map[string]struct {
			got  Decimal
			want *big.Rat
		}{
			"+": {d.Add(e), new(big.Rat).Add(x, y)}, "-": {d.Sub(e), new(big.Rat).Sub(x, y)}, "×": {d.Mul(e), new(big.Rat).Mul(x, y)},
		} {
			if rational(c.got).Cmp(c.want) != 0 || c.got.Sign() != c.want.Sign() || c.got.String() == "-0" {
				t.Fatalf("%s %s %s = %s, want %s", d, name, e, c.got, c.want.FloatString(60))
			}
		}
		if nearest, _ := y.Float64(); d.Compare(e) != x.Cmp(y) || e.Float() != nearest || !MustParse(e.String()).Equal(e) {
			t.Fatalf("%s and %s compare as %d, and the second is %v as a float", d, e, d.Compare(e), e.Float())
		}
		if step := d.Abs(); step.IsPositive() {
			cut := e.Truncate(step)
			if rest := e.Sub(cut); !new(big.Rat).Quo(rational(cut), rational(step)).IsInt() || !rest.Abs().LessThan(step) || rest.Sign() == -e.Sign() && !e.IsZero() {
				t.Fatalf("%s in steps of %s is %s", e, step, cut)
			}
		}
	}
}

func TestFromFloatIsTheShortestSpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, f := range []float64{0, 0.1, -43200, 1e21, 4e-7, math.MaxFloat64, math.SmallestNonzeroFloat64, random.NormFloat64()} {
		if got, want := FromFloat(f).String(), strconv.FormatFloat(f, 'f', -1, 64); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseRefusesWhatIsNotPlain(t *testing.T) {
	for _, text := range []string{"", "1e999999999", "1E2", "NaN", "1.2.3", "one"} {
		if d, err := Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, d)
		}
	}
}

func TestFloatIsTheNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		d := New(random.Int64()>>random.IntN(63), random.IntN(11)).Mul(New(-random.Int64()>>random.IntN(63), random.IntN(10)))
		if want, _ := strconv.ParseFloat(d.String(), 64); d.Float() != want {
			t.Fatalf("%v became %v, want %v", d, d.Float(), want)
		}
	}
}
