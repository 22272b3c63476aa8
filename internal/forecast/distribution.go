package forecast

import (
	"math"

	"gptui/features"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// knots are the normal deviates z at which a distribution's quantiles are given: the band
// edges, and one more for the peak.
var knots = [...]float64{0.5, 1, 2, 3}

// widths holds, for each knot z, the distance from the mean to the quantile at Φ(z). They rise.
type widths [len(knots)]float64

func (w widths) times(factor float64) widths {
	for k := range w {
		w[k] *= factor
	}
	return w
}

// skewKnot is the last knot that a skew leaves in place.
const skewKnot = 1

// stretched returns w with its tail longer by a share, which is over -1.
func (w widths) stretched(share float64) widths {
	for k := skewKnot + 1; k < len(w); k++ {
		w[k] += share * (w[k] - w[skewKnot])
	}
	return w
}

// distribution is Mean + g(Z) for a standard normal Z, where g(0) is 0 and g is piecewise linear
// through the widths on each side. With widths in proportion to the knots it is a normal distribution.
type distribution struct {
	Mean         float64
	Below, Above widths
}

func symmetric(mean float64, w widths) distribution { return distribution{mean, w, w} }

// skewed returns the distribution whose upper tail is longer, and lower tail shorter, by a share.
func skewed(mean float64, w widths, share float64) distribution {
	return distribution{mean, w.stretched(-share), w.stretched(share)}
}

const (
	// maxTailGrowth bounds how much steeper g is past the last knot than before it.
	maxTailGrowth = 1.5
	// maxMiss bounds a miss; beyond it Φ is 1 to within rounding.
	maxMiss = 8
	// leastChance keeps the log score of an outcome that was thought impossible finite.
	leastChance = 1e-30
)

// piece is a stretch of g, which starts at g(z) = x.
type piece struct{ z, x, slope float64 }

// pieces returns one side of g. The last piece has no end; its slope goes on
// growing as the slopes before it did.
func (w widths) pieces() (p [len(knots) + 1]piece) {
	for k, z := range knots {
		p[k].slope = (w[k] - p[k].x) / (z - p[k].z)
		p[k+1] = piece{z: z, x: w[k]}
	}
	last := len(knots)
	p[last].slope = p[last-1].slope * max(1, min(p[last-1].slope/p[last-2].slope, maxTailGrowth))
	return p
}

// deviate is Φ⁻¹ of the distribution function at x.
func (d distribution) deviate(x float64) float64 {
	side := d.Above
	if x < d.Mean {
		side = d.Below
	}
	distance, pieces := math.Abs(x-d.Mean), side.pieces()
	k := len(pieces) - 1
	for pieces[k].x > distance {
		k--
	}
	return math.Copysign(pieces[k].z+(distance-pieces[k].x)/pieces[k].slope, x-d.Mean)
}

// knotTails holds ∫zⁿφ(z)dz, for n of 0, 1 and 2, from the start of each piece to infinity.
var knotTails = func() (tails [len(knots) + 2][3]float64) {
	for k, z := range append([]float64{0}, knots[:]...) {
		mass, density := calibration.Normal(-z), math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
		tails[k] = [3]float64{mass, density, mass + z*density}
	}
	return tails
}()

// squares returns one side's part of the mean of g².
func (w widths) squares() (sum float64) {
	for k, p := range w.pieces() {
		from, to, a := knotTails[k], knotTails[k+1], p.x-p.slope*p.z
		sum += a*a*(from[0]-to[0]) + 2*a*p.slope*(from[1]-to[1]) + p.slope*p.slope*(from[2]-to[2])
	}
	return sum
}

// sigma is the standard deviation about Mean.
func (d distribution) sigma() float64 { return math.Sqrt(d.Below.squares() + d.Above.squares()) }

func (d distribution) bands() (b record.Bands) {
	for k := 1; k < len(knots); k++ {
		b[3-k], b[2+k] = d.Mean-d.Below[k], d.Mean+d.Above[k]
	}
	return b
}

// outcome is a return, which stands for all those that round to the same price.
type outcome struct {
	value, tick float64
	draw        float64 // uniform on (0, 1): the place within the tick
}

// miss returns Φ⁻¹ of the randomised PIT, and the probability of the outcome's tick.
func (d distribution) miss(o outcome) (miss, chance float64) {
	// Work in the lower tail, where Φ keeps its precision.
	low, high, side := d.deviate(o.value-o.tick/2), d.deviate(o.value+o.tick/2), 1.0
	if o.value > d.Mean {
		low, high, side = -high, -low, -1
	}
	below := calibration.Normal(low)
	chance = calibration.Normal(high) - below
	miss = -math.Sqrt2 * math.Erfcinv(2*(below+o.draw*chance))
	return side * features.Clamp(miss, maxMiss), chance
}

// edgeLevels are the probabilities below the edges of Bands.
var edgeLevels = func() (levels record.Bands) {
	for i, z := range symmetric(0, knots).bands() {
		levels[i] = calibration.Normal(z)
	}
	return levels
}()

func (d distribution) mark(o outcome) calibration.Mark {
	miss, chance := d.miss(o)
	mark := calibration.Mark{Miss: miss, LogScore: math.Log(max(chance, leastChance))}
	for i, edge := range d.bands() {
		over := o.value - edge
		mark.Pinball += max(edgeLevels[i]*over, (edgeLevels[i]-1)*over) / float64(len(edgeLevels))
	}
	return mark
}
