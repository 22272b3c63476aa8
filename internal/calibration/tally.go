package calibration

import "math"

// PITBins is the number of bars in the PIT histogram.
const PITBins = 20

// Coverage counts outcomes outside the 1, 2 and 3 sigma bands.
type Coverage struct {
	Count   int    `json:"count"`
	Outside [3]int `json:"outside"`
}

func (c *Coverage) add(sigmas float64) {
	c.Count++
	for k := range c.Outside {
		if math.Abs(sigmas) > float64(k+1) {
			c.Outside[k]++
		}
	}
}

// Tally sums scores. The zero value is empty, and a copy shares nothing with its original.
type Tally struct {
	Model  Coverage     `json:"model"`
	PIT    [PITBins]int `json:"pit"`
	Regime [3]Coverage  `json:"regime"`
}

// Add counts one score.
func (t *Tally) Add(s Score) {
	t.Model.add(s.Model.Miss)
	t.Regime[s.Regime].add(s.Model.Miss)
	pit := math.Erfc(-s.Model.Miss/math.Sqrt2) / 2
	t.PIT[min(int(pit*PITBins), PITBins-1)]++
}
