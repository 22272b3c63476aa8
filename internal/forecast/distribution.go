package forecast

import (
	"math"

	"gptui/internal/calibration"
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

// distribution is mean + g(Z) for a standard normal Z, where g is odd and piecewise linear
// through the widths. With widths in proportion to the knots it is a normal distribution.
type distribution struct {
	Mean   float64
	Widths widths
}

const (
	// maxTailGrowth bounds how much steeper g is past the last knot than before it.
	maxTailGrowth = 3
	// maxMiss bounds a miss; beyond it Φ is 1 to within rounding.
	maxMiss = 8
	// leastChance keeps the log score of an outcome that was thought impossible finite.
	leastChance = 1e-30
)

// piece is a stretch of g, which starts at g(z) = x.
type piece struct{ z, x, slope float64 }

// pieces returns g for positive z. The last piece has no end; its slope goes on
// growing as the slopes before it did.
func (d distribution) pieces() (p [len(knots) + 1]piece) {
	for k, z := range knots {
		p[k].slope = (d.Widths[k] - p[k].x) / (z - p[k].z)
		p[k+1] = piece{z: z, x: d.Widths[k]}
	}
	last := len(knots)
	p[last].slope = p[last-1].slope * max(1, min(p[last-1].slope/p[last-2].slope, maxTailGrowth))
	return p
}

// deviate is Φ⁻¹ of the distribution function at x.
func (d distribution) deviate(x float64) float64 {
	distance, pieces := math.Abs(x-d.Mean), d.pieces()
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

// sigma is the standard deviation.
func (d distribution) sigma() float64 {
	var half float64
	for k, p := range d.pieces() {
		from, to, a := knotTails[k], knotTails[k+1], p.x-p.slope*p.z
		half += a*a*(from[0]-to[0]) + 2*a*p.slope*(from[1]-to[1]) + p.slope*p.slope*(from[2]-to[2])
	}
	return math.Sqrt(2 * half)
}

func (d distribution) bands() (b Bands) {
	for k, width := range d.Widths[1:] {
		b[2-k], b[3+k] = d.Mean-width, d.Mean+width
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
	return side * clamp(miss, maxMiss), chance
}

// edgeLevels are the probabilities below the edges of Bands.
var edgeLevels = func() (levels Bands) {
	for i, z := range (distribution{Widths: knots}).bands() {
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

func clamp(x, limit float64) float64 { return max(-limit, min(x, limit)) }
