package record

import "math"

// Touch is the chance that the price reaches a log return, of either sign, at some time on the way.
func (p *Path) Touch(logReturn float64) float64 {
	r := p.reach(logReturn < 0)
	return r.chance(p.distance(logReturn))
}

// Odds says how a position with a stop and a target ends. The three chances sum to 1.
type Odds struct {
	StopFirst, TargetFirst, Neither float64
	// Expected is the expected log return of the price at the exit, before costs. Exits cannot make an
	// edge where there is none, so it is the path's Mean, as far as they leave room for that.
	Expected float64
}

const (
	// maxReflections bounds the series in Race, for levels that lie very close together.
	maxReflections = 40
	// negligibleChance ends it sooner.
	negligibleChance = 1e-4
)

// Race gives the odds of a stop and a target, which are log returns on opposite sides of the close.
// A long position's stop is negative. Zero stands for no such level.
//
// By the reflection principle, a symmetric path reaches the distance a before b on the other side with
// the chance T(a) − T(a+2b) + T(3a+2b) − …, where T is the chance of touching a distance. That holds
// for Brownian motion at any mixture of volatilities. Each side keeps its own first term.
func (p *Path) Race(stop, target float64) Odds {
	var o Odds
	switch {
	case stop != 0 && target != 0:
		stopSide, targetSide := p.reach(stop < 0), p.reach(stop > 0)
		o.StopFirst, o.TargetFirst = race(&stopSide, &targetSide, p.distance(stop), p.distance(target))
		o.Expected = max(min(stop, target), min(p.Mean, max(stop, target)))
	case stop != 0:
		o.StopFirst, o.Expected = p.Touch(stop), p.Mean
	case target != 0:
		o.TargetFirst, o.Expected = p.Touch(target), p.Mean
	default:
		o.Expected = p.Mean
	}
	o.Neither = max(0, 1-o.StopFirst-o.TargetFirst)
	return o
}

// race returns the chances that the distance a on one side, and b on the other, is reached first.
func race(sideA, sideB *reach, a, b float64) (first, second float64) {
	either := func(distance float64) float64 { return (sideA.chance(distance) + sideB.chance(distance)) / 2 }
	touchA, touchB := sideA.chance(a), sideB.chance(b)
	first, second = touchA, touchB
	// A path that crosses from one level to the other n times has gone n widths further.
	sign := -1.0
	for n := 1; ; n++ {
		if n > maxReflections {
			return b / (a + b), a / (a + b) // the time limit no longer matters
		}
		crossings := float64(float64(n) * (a + b))
		endsAtA, endsAtB := either(crossings+b), either(crossings+a)
		if n%2 == 0 {
			endsAtA, endsAtB = endsAtB, endsAtA
		}
		first, second, sign = first+float64(sign*endsAtA), second+float64(sign*endsAtB), -sign
		if max(endsAtA, endsAtB) < negligibleChance {
			break
		}
	}
	// One level is reached at least as often as the likelier alone, and no more than always.
	first, second = max(0, min(first, touchA)), max(0, min(second, touchB))
	if sum := first + second; sum > 0 {
		mend := max(touchA, touchB, min(sum, 1)) / sum
		first, second = min(first*mend, touchA), min(second*mend, touchB)
	}
	return first, second
}

// overshootOf finds Path.Overshoot from one bar's quantiles. A continuous path touches a level twice as
// often as it ends beyond it. One that moves in jumps behaves as if each level lay further off by the
// overshoot (Siegmund 1979), which is therefore what the 1-sigma band has over the level touched that often.
func overshootOf(q *Quantiles) float64 {
	half, tenth := (q[8]+q[9])/2, (q[7]+q[10])/2
	return max(0, (q[2]+q[3])/2-between(1, Brownian[9], half, Brownian[10], tenth))
}

// distance is that to a level as a continuous path would see it.
func (p *Path) distance(logReturn float64) float64 { return math.Abs(logReturn) + p.Overshoot }

// between interpolates a quantile at the deviate z, taking its ratio to the deviate to be linear, as fat tails nearly make it.
func between(z, z0, x0, z1, x1 float64) float64 {
	share := (z - z0) / (z1 - z0)
	return float64(z * (float64((1-share)*x0/z0) + float64(share*x1/z1)))
}

// reach holds, for one side, the distances that are touched as often as a Brownian motion touches reachDeviates.
type reach [len(reachDeviates)]float64

var reachDeviates = [...]float64{0, Brownian[9], 1.1, Brownian[10], 2, Brownian[11], 3}

// reach takes the furthest distance from the 3-sigma band.
func (p *Path) reach(down bool) (r reach) {
	levels, edge := p.Highs, p.Bands.Hi(3)
	if down {
		levels, edge = p.Lows, p.Bands.Lo(3)
	}
	z := &reachDeviates
	r[1], r[3], r[5] = p.distance(levels[0]), p.distance(levels[1]), p.distance(levels[2])
	for _, k := range [...]int{2, 4} {
		r[k] = max(r[k-1], min(between(z[k], z[k-1], r[k-1], z[k+1], r[k+1]), r[k+1]))
	}
	r[6] = max(math.Abs(edge), 1.25*r[5])
	return r
}

// tailIndex is the power at which the chance falls beyond the furthest distance.
const tailIndex = 3.5

func (r *reach) chance(distance float64) float64 {
	last := len(r) - 1
	for k := 1; k <= last; k++ {
		if distance < r[k] {
			share := (distance - r[k-1]) / (r[k] - r[k-1])
			return beyond(reachDeviates[k-1] + float64(share*(reachDeviates[k]-reachDeviates[k-1])))
		}
	}
	if r[last] <= 0 {
		return 0
	}
	// 4(u^¼ − 1) stands in for log u, which would differ between CPUs.
	logRatio := 4 * (math.Sqrt(math.Sqrt(distance/r[last])) - 1)
	return beyond(math.Sqrt(float64(reachDeviates[last]*reachDeviates[last]) + float64(2*tailIndex*logRatio)))
}

// beyond is 2Φ(−z) for z ≥ 0, to within 3e-7 (Abramowitz and Stegun, 26.2.19).
func beyond(z float64) float64 {
	sum := 0.000005383
	for _, coefficient := range [...]float64{0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.049867347, 1} {
		sum = float64(sum*z) + coefficient
	}
	for range 4 {
		sum *= sum
	}
	return 1 / sum
}
