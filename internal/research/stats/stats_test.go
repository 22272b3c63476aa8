package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// noise draws n values with the given mean, unit deviation and lag-1 autocorrelation.
func noise(random *rand.Rand, n int, mean, correlation float64) []float64 {
	x, last := make([]float64, n), random.NormFloat64()
	for i := range x {
		last = correlation*last + math.Sqrt(1-correlation*correlation)*random.NormFloat64()
		x[i] = mean + last
	}
	return x
}

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func TestPeriodsStayBoundedAndLineUp(t *testing.T) {
	var every, once Periods
	for bar := range 10_000 {
		every.Add(bar, 1)
	}
	once.Add(9999, 0)
	once.Add(17, 5)
	if every.Bars() != 8 || len(every.Sums) != 1250 || floats.Min(every.Sums) != 8 || len(once.Sums) != 1250 || once.Sums[2] != 5 {
		t.Errorf("got %d periods of %d bars and %d of %d", len(every.Sums), every.Bars(), len(once.Sums), once.Bars())
	}
}

func TestSharpeIntervalHasTheWidthOfTheory(t *testing.T) {
	const n = 2000
	for _, correlation := range []float64{0, 0.4} {
		e := EstimateSharpe(noise(rand.New(rand.NewPCG(3, 4)), n, 0.2, correlation), 100)
		want := 2 * 1.96 * 10 * math.Sqrt((1+correlation)/(1-correlation)/n)
		near(t, "width", e.Hi-e.Lo, want, 0.15*want)
		near(t, "ratio", e.Value, 2, want)
		near(t, "p", e.P, 0, 0)
	}
}

func TestUndefinedIsNullInJSON(t *testing.T) {
	got, err := json.Marshal(EstimateSharpe(make([]float64, 100), 1))
	if want := `{"value":null,"lo":null,"hi":null,"p":null}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDieboldMarianoHoldsItsLevelOnClusteredLosses(t *testing.T) {
	random, rejected := rand.New(rand.NewPCG(5, 6)), 0.0
	for range 400 {
		if DieboldMariano(noise(random, 500, 0, 0.3)).P < 0.05 {
			rejected++
		}
	}
	near(t, "share of false alarms", rejected/400, 0.06, 0.03)
	if c := DieboldMariano(noise(random, 500, -0.3, 0.3)); !c.Better() || c.Worse() {
		t.Errorf("a smaller loss went unseen: %+v", c)
	}
}

// The paper's example has 100 trials whose yearly ratios have variance 1/2, and a daily threshold of 0.1132.
func TestExpectedMaximumMatchesThePaper(t *testing.T) {
	near(t, "threshold", expectedMaximum(100)*math.Sqrt(0.5/250), 0.1132, 1e-4)
}

func TestSelectionRejectsLuckAndAcceptsAnEdge(t *testing.T) {
	const rounds = 6
	random, overfitting := rand.New(rand.NewPCG(7, 8)), 0.0
	trials := make([][]float64, 30)
	for range rounds {
		for i := range trials {
			trials[i] = noise(random, 800, 0, 0)
		}
		if d := Deflate(trials, len(trials)); d.Probability > 0.95 || d.Sharpe <= 0 {
			t.Errorf("the luckiest of 30 passed: %+v", d)
		}
		overfitting += Overfitting(trials) / rounds
	}
	near(t, "overfitting without an edge", overfitting, 0.5, 0.2)

	trials[7] = noise(random, 800, 0.2, 0)
	if d := Deflate(trials, len(trials)); d.Best != 7 || d.Probability < 0.95 {
		t.Errorf("the planted edge failed: %+v", d)
	}
	near(t, "overfitting with an edge", Overfitting(trials), 0, 0.05)
}

func TestDirectionOfAWorkedExample(t *testing.T) {
	var calls Calls
	for bar, c := range [][2]float64{{0.3, 1}, {0.2, -1}, {0.1, 1}, {0.05, 1}, {-0.1, -1}, {-0.2, 1}, {0.5, 0}} {
		calls.AddAt(bar, c[0], 1, c[1])
	}
	d := calls.Direction()
	if got := [...]int{d.UpRose, d.UpFell, d.DownRose, d.DownFell}; got != [...]int{3, 1, 1, 1} {
		t.Errorf("confusion matrix %v", got)
	}
	near(t, "accuracy", d.Accuracy, 4.0/6, 1e-12)
	near(t, "F1", d.F1, 0.75, 1e-12)
	near(t, "ROC area", d.ROCArea, 0.5, 1e-12) // 4 of the 8 pairs are in order
}

func TestEstimateMeanUsesStudentsT(t *testing.T) {
	m := EstimateMean([]float64{1, 2, 3, 4, 5})
	near(t, "mean", m.Value, 3, 0)
	near(t, "margin", m.Margin, 2.776445*math.Sqrt(0.5), 1e-5)
}

func TestConcordance(t *testing.T) {
	near(t, "agreement", Concordance([][]float64{Ranks([]float64{9, 5, 1}), Ranks([]float64{3, 2, 0})}), 1, 1e-12)
	near(t, "opposition", Concordance([][]float64{{1, 2, 3}, {3, 2, 1}}), 0, 1e-12)
	if got := Ranks([]float64{0, 7, 0}); !floats.Equal(got, []float64{2.5, 1, 2.5}) {
		t.Errorf("ranks with a tie: %v", got)
	}
}

func TestDirectionHoldsItsLevelOnSymbolsThatMoveTogether(t *testing.T) {
	const runs, bars = 200, 400
	random := rand.New(rand.NewPCG(9, 10))
	clearShare := func(symbols int, correlation, edge float64) (share float64) {
		for range runs {
			var calls Calls
			means := make([]float64, symbols)
			for bar := range bars {
				common := random.NormFloat64()
				for i, mean := range means {
					outcome := edge*mean + math.Sqrt(correlation)*common + math.Sqrt(1-correlation)*random.NormFloat64()
					calls.AddAt(bar, mean, 1, outcome)
					means[i] = 0.5*mean + 0.01*outcome
				}
			}
			if d := calls.Direction(); math.Abs(float64(d.ROCArea-0.5)) > float64(d.ROCChance) {
				share += 1.0 / runs
			}
		}
		return share
	}
	near(t, "false alarms on one symbol", clearShare(1, 0, 0), 0.05, 0.035)
	near(t, "false alarms on 15 that move together", clearShare(15, 0.9, 0), 0.05, 0.035)
	near(t, "alarms on 5 that have an edge each", clearShare(5, 0, 12), 1, 0.05)
}

func TestWalkForwardChoosesOnlyFromThePast(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	fading, late := noise(random, 800, 0, 0), noise(random, 800, 0, 0)
	floats.AddConst(1, fading[:200])
	floats.AddConst(3, late[700:])
	c := Choose([][]float64{nil, fading, late, make([]float64, 800), {0, -1}}, 1)
	if c.Best != 2 || len(c.WalkForward.Steps) != 6 {
		t.Fatalf("got %+v", c)
	}
	for _, step := range c.WalkForward.Steps {
		if step.Trial != 1 {
			t.Errorf("held %+v", step)
		}
	}
	near(t, "total", c.WalkForward.Total, floats.Sum(fading[200:]), 1e-9)
	near(t, "luck", c.Luck, expectedMaximum(5)/math.Sqrt(799), 1e-12)
}

func TestNothingIsChosenFromTooLittle(t *testing.T) {
	for _, trials := range [][][]float64{nil, {{1, 2, 3}}, {make([]float64, 100)}} {
		c := Choose(trials, 1)
		if _, err := json.Marshal(c); err != nil || c.Best != -1 || c.Deflated.Defined() {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}
