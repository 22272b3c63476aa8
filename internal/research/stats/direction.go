package stats

import "math"

// confidenceBins on each side of zero rank forecasts to within 1% of their size.
const confidenceBins = 1500

// Calls scores forecasts of direction in constant memory. The zero value is empty.
type Calls struct {
	rose, fell [2*confidenceBins + 1]int // by mean/sigma
}

// Add counts one forecast and its outcome.
func (c *Calls) Add(mean, sigma, outcome float64) {
	bin := confidenceBins
	if mean != 0 {
		rank := min(math.Ceil(100*math.Asinh(1e5*math.Abs(mean/sigma))), confidenceBins)
		bin += int(math.Copysign(rank, mean))
	}
	if outcome > 0 {
		c.rose[bin]++
	} else if outcome < 0 {
		c.fell[bin]++
	}
}

// Direction is how calls fared. Bars that did not move do not count, and
// forecasts of exactly zero count only in the ROC area.
type Direction struct {
	UpRose   int    `json:"up_rose"`
	UpFell   int    `json:"up_fell"`
	DownRose int    `json:"down_rose"`
	DownFell int    `json:"down_fell"`
	Accuracy Number `json:"accuracy"`
	F1       Number `json:"f1"` // of calling a rise
	ROCArea  Number `json:"roc_area"`
	// ROCChance is how far from 0.5 chance takes the area 95% of the time.
	ROCChance Number `json:"roc_chance"`
}

// Direction sums up the calls so far.
func (c *Calls) Direction() (d Direction) {
	var rose, fell, ordered float64
	for bin := range c.rose {
		ordered += float64(c.rose[bin]) * (fell + float64(c.fell[bin])/2)
		rose, fell = rose+float64(c.rose[bin]), fell+float64(c.fell[bin])
		if bin > confidenceBins {
			d.UpRose, d.UpFell = d.UpRose+c.rose[bin], d.UpFell+c.fell[bin]
		} else if bin < confidenceBins {
			d.DownRose, d.DownFell = d.DownRose+c.rose[bin], d.DownFell+c.fell[bin]
		}
	}
	wrong := d.UpFell + d.DownRose
	d.Accuracy = Ratio(d.UpRose+d.DownFell, d.UpRose+d.DownFell+wrong)
	d.F1 = Ratio(2*d.UpRose, 2*d.UpRose+wrong)
	d.ROCArea = Ratio(ordered, rose*fell)
	d.ROCChance = Number(1.96 * math.Sqrt((rose+fell+1)/(12*rose*fell)))
	return d
}
