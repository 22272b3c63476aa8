package calibration

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
)

func TestTallySummarises(t *testing.T) {
	var tally Tally
	if tally.Skill() != 0 || tally.R2() != 0 || tally.LogScoreGain() != 0 || tally.Model.Share(1) != 0 || tally.Verdict() != TooFew {
		t.Errorf("an empty tally says something")
	}
	tally.Add(Score{Return: 2, Mean: 1, Regime: Wild, Model: Mark{-2.5, -1, 3}, Uncorrected: Mark{Miss: -8}, Baseline: Mark{1, -2, 4}, Ahead: []AheadMark{{60, 1}}})
	tally.Add(Score{Return: -2, Mean: -2, Model: Mark{9, -1, 3}, Baseline: Mark{1.5, -3, 4}})
	want := Tally{
		Model: Coverage{2, [3]int{2, 2, 1}}, Uncorrected: Coverage{2, [3]int{1, 1, 1}}, Baseline: Coverage{2, [3]int{1}},
		PIT:     [PITBins]int{0: 1, PITBins - 1: 1},
		Regime:  [3]Coverage{Calm: {1, [3]int{1, 1, 1}}, Wild: {1, [3]int{1, 1}}},
		Ahead:   [2]Coverage{1: {1, [3]int{1}}},
		Pinball: Sums{6, 0, 8}, LogScore: Sums{-2, 0, -5}, SquaredReturn: 8, SquaredError: 1,
	}
	if tally != want || tally.Skill() != 0.25 || tally.R2() != 0.875 || tally.LogScoreGain() != 1.5 {
		t.Errorf("got %+v", tally)
	}

	twice := tally
	twice.Add(Score{Return: 4, Regime: Middle, Model: Mark{1.5, 1, 1}, Uncorrected: Mark{1.5, 1, 1}, Ahead: []AheadMark{{15, 3}}})
	if since := twice.Minus(tally); since.Model.Count != 1 || since.Plus(tally) != twice || tally.Minus(tally) != (Tally{}) {
		t.Errorf("the difference is %+v", since)
	}
	var read Tally
	if data, _ := json.Marshal(twice); json.Unmarshal(data, &read) != nil || read != twice {
		t.Errorf("JSON gave back %+v", read)
	}
}

func TestIntervalIsWilsons(t *testing.T) {
	// From statsmodels: proportion_confint(45, 1000, method="wilson").
	if low, high := (Coverage{1000, [3]int{300, 45, 0}}).Interval(2); math.Abs(low-0.033799) > 1e-5 || math.Abs(high-0.059683) > 1e-5 {
		t.Errorf("got %v to %v", low, high)
	}
	if low, high := (Coverage{}).Interval(1); low != 0 || high != 1 {
		t.Errorf("with no outcomes: %v to %v", low, high)
	}
}

func TestVerdict(t *testing.T) {
	for coverage, want := range map[Coverage]Verdict{
		{MinBars - 1, [3]int{199, 199, 199}}:       TooFew,
		{1000, [3]int{330, 52, 5}}:                 Good,
		{1_000_000, [3]int{320_000, 47_000, 3000}}: Good, // off by more than chance, but too little to matter
		{1000, [3]int{317, 80, 3}}:                 TooNarrow,
		{2000, [3]int{508, 120, 36}}:               TooNarrow, // wide in the middle, narrow in the tails
		{1000, [3]int{200, 30, 1}}:                 TooWide,
	} {
		if got := coverage.Verdict(); got != want {
			t.Errorf("%v: %q, want %q", coverage, got, want)
		}
	}
}

func TestHealthIsQuietUntilSigmaIsHalved(t *testing.T) {
	const runs, soundBars = 200, 1000
	random := rand.New(rand.NewPCG(1, 2))
	var health Health
	red := 0
	for range runs {
		health = Health{}
		for range soundBars {
			if health.Add(random.NormFloat64()); health.Evidence() > 1 {
				red++
			}
		}
		for bars := 1; health.Evidence() <= 1; bars++ {
			if health.Add(2 * random.NormFloat64()); bars > 100 {
				t.Fatal("no alarm within 100 bars")
			}
		}
	}
	if share := float64(red) / (runs * soundBars); share > 0.005 {
		t.Errorf("sound bands are red on %.2f%% of bars", 100*share)
	}
	health = Health{}
	if health.Add(8); health.Evidence() > 1 {
		t.Error("one jump raised the alarm")
	}
}
