package forecast

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"gptui/exchange"
	"gptui/features"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

var fatTailed = skewed(0.2, widths{0.4, 0.9, 2.2, 5}, 0.3)

func TestProportionalWidthsAreTheNormalDistribution(t *testing.T) {
	d, normal := symmetric(1, widths(knots).times(2)), distuv.Normal{Mu: 1, Sigma: 2}
	if got := d.sigma(); math.Abs(got-2) > 1e-12 {
		t.Errorf("sigma %v, want 2", got)
	}
	for _, x := range []float64{-11, -2, 1, 1.5, 6, 12} {
		mark := d.mark(outcome{value: x, tick: 1e-4, draw: 0.5})
		if want := normal.LogProb(x) + math.Log(1e-4); math.Abs(mark.Miss-(x-1)/2) > 1e-4 || math.Abs(mark.LogScore-want) > 1e-6 {
			t.Errorf("at %v: %+v, want a miss of %v and a log score of %v", x, mark, (x-1)/2, want)
		}
	}
	// At the mean, each edge loses its distance times the share beyond it.
	want := 2 * (calibration.Nominal(1) + 2*calibration.Nominal(2) + 3*calibration.Nominal(3)) / 6
	if got := d.mark(outcome{value: 1, tick: 1e-4}).Pinball; math.Abs(got-want) > 1e-12 {
		t.Errorf("pinball %v, want %v", got, want)
	}
}

func TestSigmaAndBandsAgreeWithTheProbabilities(t *testing.T) {
	const tick = 0.01
	var mass, variance float64
	for i := -6000; i <= 6000; i++ {
		_, chance := fatTailed.miss(outcome{value: fatTailed.Mean + float64(i)*tick, tick: tick})
		mass, variance = mass+chance, variance+chance*math.Pow(float64(i)*tick, 2)
	}
	if math.Abs(mass-1) > 1e-9 || math.Abs(math.Sqrt(variance)-fatTailed.sigma()) > 1e-4 {
		t.Errorf("mass %v, deviation %v, sigma %v", mass, math.Sqrt(variance), fatTailed.sigma())
	}
	for k := 1; k <= 3; k++ {
		if lo, hi := fatTailed.deviate(fatTailed.bands().Lo(k)), fatTailed.deviate(fatTailed.bands().Hi(k)); math.Abs(lo+float64(k))+math.Abs(hi-float64(k)) > 1e-12 {
			t.Errorf("the %d-sigma band runs from %v to %v", k, lo, hi)
		}
	}
}

func TestPITIsUniformOnACoarseGrid(t *testing.T) {
	const count, tick = 20_000, 2
	random, d := rand.New(rand.NewPCG(1, 1)), symmetric(0.3, knots)
	var tally calibration.Tally
	for i := range count {
		rounded := tick * math.Round((d.Mean+random.NormFloat64())/tick)
		tally.Add(calibration.Score{Model: d.mark(outcome{rounded, tick, drawFor(exchange.Minute.Span(i))})})
	}
	for _, n := range tally.PIT {
		if want := count / calibration.PITBins; math.Abs(float64(n-want)) > 4*math.Sqrt(float64(want)) {
			t.Fatalf("PIT histogram %v", tally.PIT)
		}
	}
}

func TestBandsAhead(t *testing.T) {
	bands := func(sigma float64) record.Bands { return symmetric(0.5, widths(knots).times(sigma)).bands() }
	f := record.Prediction{Mean: 0.5, Bands: bands(1), Ahead: []record.Horizon{{Bars: 15, Bands: bands(math.Sqrt(29))}, {Bars: 60, Bands: bands(math.Sqrt(74))}}}
	for bars, variance := range map[int]float64{0: 1, 1: 1, 8: 15, 15: 29, 16: 30, 60: 74, 120: 148} {
		for i, want := range bands(math.Sqrt(variance)) {
			if got := f.BandsAhead(bars)[i]; math.Abs(got-want) > 1e-9 {
				t.Errorf("%d bars: edge %d is %v, want %v", bars, i, got, want)
			}
		}
	}
}

func TestTailSkewIsLearned(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 1)), tailSkewPrior
	base := widths(knots)
	for range 40_000 {
		momentum := features.MomentumRow{2*random.Float64() - 1}
		// In truth the tails lean against the momentum.
		z := random.NormFloat64()
		x := z - 0.3*momentum[0]*max(0, math.Abs(z)-1)
		l.learn(momentum, skewed(0, base, l.at(momentum)).deviate(x))
	}
	if math.Abs(l[0]+0.3) > 0.1 {
		t.Errorf("learned %v, want -0.3", l[0])
	}
}
