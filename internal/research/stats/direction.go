package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// confidenceBins on each side of zero rank forecasts to within 1% of their size.
const confidenceBins = 1500

// Calls scores forecasts of direction in bounded memory. The zero value is empty.
type Calls struct {
	rose, fell [2*confidenceBins + 1]int // by mean/sigma
	// under is a Fenwick tree of the counts in the bins, for ranking each call as it comes.
	under        [2*confidenceBins + 2]int
	count, rises int
	// A call's term in the ROC area is its centred rank times its centred outcome.
	terms       Periods
	termSquares float64
}

// AddAt counts one forecast and its outcome at a bar, counted from zero, which other symbols may share.
func (c *Calls) AddAt(bar int, mean, sigma, outcome float64) {
	if outcome == 0 {
		return
	}
	bin := confidenceBins
	if mean != 0 {
		rank := min(math.Ceil(100*math.Asinh(1e5*math.Abs(mean/sigma))), confidenceBins)
		bin += int(math.Copysign(rank, mean))
	}
	surprise := -float64(c.rises+1) / float64(c.count+2)
	if outcome > 0 {
		c.rose[bin]++
		c.rises++
		surprise++
	} else {
		c.fell[bin]++
	}
	c.count++
	term := (c.insert(bin) - 0.5) * surprise
	c.terms.Add(bar, term)
	c.termSquares += term * term
}

// insert puts the latest call in the tree, and returns its rank so far, from 0 to 1.
func (c *Calls) insert(bin int) float64 {
	lower := 0
	for i := bin; i > 0; i -= i & -i {
		lower += c.under[i]
	}
	for i := bin + 1; i < len(c.under); i += i & -i {
		c.under[i]++
	}
	return (float64(lower) + float64(c.rose[bin]+c.fell[bin])/2) / float64(c.count)
}

// dependence is how many calls are worth one independent call, since symbols move together and so
// do their forecasts. It is the variance of the terms summed by period, over that of the terms apart.
func (c *Calls) dependence() float64 {
	if c.termSquares == 0 {
		return 1
	}
	sums := c.terms.Sums
	spread := floats.Dot(sums, sums)
	if len(sums) >= MinPeriods { // enough to tell a true edge from spread
		spread = stat.Variance(sums, nil) * float64(len(sums))
	}
	return max(spread/c.termSquares, 1)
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
	d.ROCChance = Number(1.96 * math.Sqrt(c.dependence()*(rose+fell+1)/(12*rose*fell)))
	return d
}
