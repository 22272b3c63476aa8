package calibration

import "slices"

// PITBins is the number of bars in the PIT histogram.
const PITBins = 20

// Tally sums scores. The zero value is empty, and a copy shares nothing with its original.
// On an empty tally every share and skill is 0.
type Tally struct {
	Model       Coverage                `json:"model"`
	Uncorrected Coverage                `json:"uncorrected"`
	Baseline    Coverage                `json:"baseline"`
	PIT         [PITBins]int            `json:"pit"`
	Regime      [3]Coverage             `json:"regime"`
	Ahead       [len(Horizons)]Coverage `json:"ahead"` // in the order of Horizons
	Pinball     Sums                    `json:"pinball"`
	LogScore    Sums                    `json:"log_score"`
	// Closure counts the returns across a closure, which Model counts too.
	Closure Coverage `json:"closure,omitzero"`
	// Paths is indexed by PathMark.Rung. Horizons lists those in use.
	Paths [MaxRungs]PathTally `json:"paths,omitzero"`
	// Races sorts the trial races of all horizons by the tenth in which the chance of the stop lay.
	Races [10]RaceTally `json:"races,omitzero"`
	// The sums of the squares of the returns, and of what the means left of them.
	SquaredReturn float64 `json:"squared_return"`
	SquaredError  float64 `json:"squared_error"`
}

// Sums totals one measure for each of the three distributions that are scored.
type Sums struct {
	Model       float64 `json:"model"`
	Uncorrected float64 `json:"uncorrected"`
	Baseline    float64 `json:"baseline"`
}

func (s *Sums) merge(t Sums, sign float64) {
	s.Model += sign * t.Model
	s.Uncorrected += sign * t.Uncorrected
	s.Baseline += sign * t.Baseline
}

// Add counts one score.
func (t *Tally) Add(s Score) {
	t.Model.add(s.Model.Outside())
	t.Uncorrected.add(s.Uncorrected.Outside())
	t.Baseline.add(s.Baseline.Outside())
	t.PIT[min(int(Normal(s.Model.Miss)*PITBins), PITBins-1)]++
	t.Regime[s.Regime].add(s.Model.Outside())
	for _, mark := range s.Ahead {
		if at := slices.Index(Horizons[:], mark.Bars); at >= 0 {
			t.Ahead[at].add(mark.Outside)
		}
	}
	if s.AcrossClosure {
		t.Closure.add(s.Model.Outside())
	}
	for _, mark := range s.Paths {
		t.addPath(mark)
	}
	t.Pinball.merge(Sums{s.Model.Pinball, s.Uncorrected.Pinball, s.Baseline.Pinball}, 1)
	t.LogScore.merge(Sums{s.Model.LogScore, s.Uncorrected.LogScore, s.Baseline.LogScore}, 1)
	// The conversions forbid fused multiply-adds, so that every processor gets the same sums.
	t.SquaredReturn += float64(s.Return * s.Return)
	t.SquaredError += float64((s.Return - s.Mean) * (s.Return - s.Mean))
}

// Plus is the tally of both t's scores and u's.
func (t Tally) Plus(u Tally) Tally { return t.merged(u, 1) }

// Minus is the tally of the scores that t has counted since it was the earlier one.
func (t Tally) Minus(earlier Tally) Tally { return t.merged(earlier, -1) }

func (t Tally) merged(u Tally, sign int) Tally {
	t.Model.merge(u.Model, sign)
	t.Uncorrected.merge(u.Uncorrected, sign)
	t.Baseline.merge(u.Baseline, sign)
	for i := range t.PIT {
		t.PIT[i] += sign * u.PIT[i]
	}
	for i := range t.Regime {
		t.Regime[i].merge(u.Regime[i], sign)
	}
	for i := range t.Ahead {
		t.Ahead[i].merge(u.Ahead[i], sign)
	}
	t.Closure.merge(u.Closure, sign)
	for i := range t.Paths {
		t.Paths[i].merge(u.Paths[i], sign)
	}
	for i := range t.Races {
		t.Races[i].merge(u.Races[i], sign)
	}
	t.Pinball.merge(u.Pinball, float64(sign))
	t.LogScore.merge(u.LogScore, float64(sign))
	t.SquaredReturn += float64(sign) * u.SquaredReturn
	t.SquaredError += float64(sign) * u.SquaredError
	return t
}

// Skill is the share of the baseline's pinball loss that the model saves: 0.03 is 3% sharper.
func (t Tally) Skill() float64 { return ratio(t.Pinball.Baseline-t.Pinball.Model, t.Pinball.Baseline) }

// LogScoreGain is the model's log score less the baseline's, in nats a bar.
func (t Tally) LogScoreGain() float64 {
	return ratio(t.LogScore.Model-t.LogScore.Baseline, float64(t.Model.Count))
}

// R2 is the share of squared return that the mean explains, against forecasting zero.
func (t Tally) R2() float64 { return ratio(t.SquaredReturn-t.SquaredError, t.SquaredReturn) }
