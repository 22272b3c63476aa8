package record

import (
	"maps"
	"math"

	"gptui/exchange"
	"gptui/risk"
	"gptui/risk/calibration"
)

// TallyEveryBars is how many of a symbol's bars lie between two of its Tally records.
const TallyEveryBars = 250

// Tally sums all of a symbol's outcomes that precede it. The latest Tally and the outcomes
// after it give the session's totals at any moment without reading the whole journal.
type Tally struct {
	Time     exchange.Time // of the last outcome
	Symbol   string
	Outcomes int
	Live     calibration.Tally
	All      calibration.Tally // warm-up and catch-up too
	// Skipped is keyed by the rule that kept the first model-driven book flat.
	Skipped map[risk.Rule]Skipped
}

// Skipped is what following the forecast's sign on some bars would have earned before costs.
type Skipped struct {
	Bars     int     `json:"bars"`
	GrossBps float64 `json:"gross_bps"` // summed over the bars
}

// Plus returns s with one more bar.
func (s Skipped) Plus(score calibration.Score) Skipped {
	s.Bars++
	if score.Mean != 0 {
		s.GrossBps += float64(math.Copysign(1e4, score.Mean) * score.Return)
	}
	return s
}

// Add counts an outcome, given the Reason of its Decision.
func (t *Tally) Add(o Outcome, reason risk.Rule) {
	t.Time, t.Symbol = o.Time, o.Symbol
	t.Outcomes++
	t.All.Add(o.Score)
	if o.Phase == PhaseLive {
		t.Live.Add(o.Score)
	}
	if reason == "" {
		return
	}
	if t.Skipped == nil {
		t.Skipped = map[risk.Rule]Skipped{}
	}
	t.Skipped[reason] = t.Skipped[reason].Plus(o.Score)
}

// Clone returns a copy that shares nothing with t.
func (t Tally) Clone() Tally {
	t.Skipped = maps.Clone(t.Skipped)
	return t
}
