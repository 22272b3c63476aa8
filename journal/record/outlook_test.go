package record

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// brownian forecasts a Brownian motion with a deviation of sigma in each bar.
func brownian(sigma float64, ladder ...int) *Prediction {
	f := &Prediction{Sigma: sigma, Bands: Bands{-3 * sigma, -2 * sigma, -sigma, sigma, 2 * sigma, 3 * sigma}}
	for _, bars := range ladder {
		q := Brownian
		for j := range q {
			q[j] *= sigma * math.Sqrt(float64(bars))
		}
		f.Outlook.Spreads = append(f.Outlook.Spreads, NewSpread(bars, &q, 1))
	}
	return f
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, within)
	}
}

func TestCodesRoundToTheNearest(t *testing.T) {
	for x := 0.26; x < 3.9; x *= 1.003 {
		near(t, "a ratio", RatioOf(x).Float()/x, 1, 1.0/128)
	}
	for x := 1e-8; x < 30; x *= 1.07 {
		near(t, "a distance", DistanceOf(x).Float()/x, 1, 1.0/4096)
	}
	if RatioOf(0) != 0 || RatioOf(-1) != 0 || RatioOf(math.Inf(1)) != math.MaxUint8 || DistanceOf(1e300) != math.MaxUint16 {
		t.Error("a number out of range is not held to the nearest end")
	}
}

func TestOutlookSurvivesItsEncoding(t *testing.T) {
	want := brownian(0.001, 1, 5, 15, 60, 240, 1440, 10080, 43200).Outlook
	want.Spreads[2].Young, want.Spreads[3].Unreliable, want.Busy = true, true, Busy{700, 120, RatioOf(1.5)}
	data := want.Encode()
	if got, err := DecodeOutlook(data); err != nil || !reflect.DeepEqual(got, want) || len(data) > 150 {
		t.Errorf("%d bytes gave %+v, %v", len(data), got, err)
	}
	for _, cut := range []int{1, 6, len(data) - 1} {
		if _, err := DecodeOutlook(data[:cut]); err == nil {
			t.Errorf("%d of its bytes were accepted", cut)
		}
	}
}

func TestOverAnyHoldingTime(t *testing.T) {
	f := brownian(0.01, 1, 15, 60)
	f.Outlook.Spreads[2].Unreliable = true
	for _, bars := range []int{1, 2, 15, 40, 60, 500} {
		p, sigma := f.Over(bars), 0.01*math.Sqrt(float64(bars))
		near(t, "sigma", p.Sigma/sigma, 1, 0.002)
		near(t, "the 2-sigma edge", p.Bands.Lo(2)/sigma, -2, 0.002)
		near(t, "the 10% high", p.Highs[1]/sigma, 1.645, 0.002)
		if p.Unreliable != (bars > 15) || p.Young != (bars == 500) {
			t.Errorf("%d bars: %+v", bars, p)
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { p := f.Over(40); p.Race(-0.1, 0.2) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestOddsOfBrownianMotion(t *testing.T) {
	p := brownian(0.1, 1, 100).Over(100)
	for z := 0.0; z <= 3; z += 0.13 {
		near(t, "the chance of a touch", p.Touch(-z), math.Erfc(z/math.Sqrt2), 0.001)
	}
	// The oracle is the eigenfunction series, which shares nothing with the reflections.
	stopFirst := func(a, b float64) float64 {
		chance := b / (a + b)
		for n := 1.0; n < 200; n++ {
			wave := n * math.Pi / (a + b)
			chance -= 2 / (n * math.Pi) * math.Sin(wave*a) * math.Exp(-wave*wave/2)
		}
		return chance
	}
	for _, levels := range [][2]float64{{0.001, 0.003}, {0.05, 0.1}, {0.5, 0.5}, {0.2, 2}, {1, 2}, {2.5, 0.7}} {
		a, b := levels[0], levels[1]
		long, short := p.Race(-a, b), p.Race(a, -b)
		near(t, "stop first", long.StopFirst, stopFirst(a, b), 0.01)
		near(t, "target first", long.TargetFirst, stopFirst(b, a), 0.01)
		if long != short {
			t.Errorf("long %+v, short %+v", long, short)
		}
	}
	if alone := p.Race(-1, 0); alone.StopFirst != p.Touch(-1) || alone.TargetFirst != 0 || p.Race(0, 0).Neither != 1 {
		t.Errorf("with no target: %+v", alone)
	}
}

func TestOddsAreCoherentForAnyShape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		f := brownian(0.01, 1, 20)
		for i := range f.Outlook.Spreads {
			for j := range Brownian {
				f.Outlook.Spreads[i].Edges[j] = RatioOf(0.85 + 0.3*random.Float64())
			}
		}
		p, stop, target := f.Over(1+random.IntN(30)), -math.Exp(-9*random.Float64()), math.Exp(-9*random.Float64())
		o := p.Race(stop, target)
		chances := []float64{o.StopFirst, o.TargetFirst, o.Neither}
		if slices.Min(chances) < 0 || math.Abs(o.StopFirst+o.TargetFirst+o.Neither-1) > 1e-9 ||
			o.StopFirst > p.Touch(stop)+1e-9 || o.TargetFirst > p.Touch(target)+1e-9 || p.Touch(1.1*stop) > p.Touch(stop) {
			t.Fatalf("stop %v and target %v of %+v give %+v", stop, target, p, o)
		}
	}
	var empty Prediction
	if p := empty.Over(5); p.Race(-1, 1).Neither != 1 || p.Touch(1) != 0 {
		t.Errorf("an empty forecast gives %+v", p.Race(-1, 1))
	}
}

func BenchmarkOver(b *testing.B) {
	f := brownian(0.001, 1, 5, 15, 60, 240, 1440, 10080, 43200)
	for b.Loop() {
		f.Over(600)
	}
}
