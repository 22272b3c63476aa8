package horizon

import (
	"math"

	"gptui/features"
	"gptui/journal/record"
)

// The shape of a path is the log of each of its quantiles over that of a Brownian motion of the
// forecast scale. It is a sum of terms, each an input times a weight times a mode: a fixed way to
// bend the twelve quantiles together.

type mode uint8

// The first six modes each move one quantile below the close and its twin above.
const (
	pairs            = 6
	wider       mode = iota + pairs - 1 // all of them alike
	fatter                              // the far ones out and the near ones in
	skewed                              // those above out and those below in
	tailsSkewed                         // the same for the far ones, and the reverse for the near ones
	ends                                // those of the end, and not of the extremes
	modeCount
)

// pairOf is the mode that moves a quantile and its twin.
func pairOf(quantile int) mode { return [...]mode{0, 1, 2, 2, 1, 0, 3, 4, 5, 5, 4, 3}[quantile] }

var modes = func() (m [modeCount]record.Quantiles) {
	for j, deviate := range record.Brownian {
		side := 1.0
		if j%6 < 3 {
			side = -1
		}
		m[pairOf(j)][j] = 1
		m[wider][j], m[fatter][j] = 1, deviate-1.5
		m[skewed][j], m[tailsSkewed][j] = side, side*(deviate-1.5)
		m[ends][j] = float64(1 - j/6)
	}
	return m
}()

type term struct {
	mode  mode
	input int
}

var terms = [...]term{
	{0, features.AheadConstant}, {1, features.AheadConstant}, {2, features.AheadConstant},
	{3, features.AheadConstant}, {4, features.AheadConstant}, {5, features.AheadConstant},

	{wider, features.AheadConstant}, {wider, features.AheadSize4}, {wider, features.AheadSize1024},
	{wider, features.AheadBody16}, {wider, features.AheadBody1024}, {wider, features.AheadTrending},
	{wider, features.AheadRough64}, {wider, features.AheadRun30},
	{ends, features.AheadBody1024},
	{wider, features.AheadSize16}, {wider, features.AheadSize4096}, {fatter, features.AheadSize16}, {fatter, features.AheadSize4096},

	{fatter, features.AheadSize4}, {fatter, features.AheadSize1024},
	{fatter, features.AheadRough64}, {fatter, features.AheadRough1024},

	{skewed, features.AheadConstant}, {skewed, features.AheadDrift4},
	{skewed, features.AheadDrift30}, {skewed, features.AheadDrift200},
	{tailsSkewed, features.AheadConstant}, {tailsSkewed, features.AheadDrift4},
	{tailsSkewed, features.AheadDrift30}, {tailsSkewed, features.AheadDrift200},
}

// shapeWeights has a weight for each of terms.
type shapeWeights [len(terms)]float64

// logs returns the shape at x.
func (w *shapeWeights) logs(x *features.AheadRow) (logs record.Quantiles) {
	var amounts [modeCount]float64
	for i, t := range terms {
		amounts[t.mode] += w[i] * x[t.input]
	}
	for j := range logs {
		logs[j] = amounts[pairOf(j)] + amounts[wider] + amounts[fatter]*modes[fatter][j] + amounts[ends]*modes[ends][j] +
			amounts[skewed]*modes[skewed][j] + amounts[tailsSkewed]*modes[tailsSkewed][j]
	}
	return logs
}

var (
	// passChances are those with which an outcome should pass each quantile.
	passChances = record.Quantiles{0.00135, 0.02275, 0.15866, 0.15866, 0.02275, 0.00135, 0.02, 0.1, 0.5, 0.5, 0.1, 0.02}
	// passDensities are how fast those fall as the log of the quantile rises, near enough.
	passDensities = record.Quantiles{0.0055, 0.07, 0.215, 0.215, 0.07, 0.0055, 0.055, 0.2, 0.38, 0.38, 0.2, 0.055}
	// termGains turn an excess of passes along a term's mode into a Newton step. The first of the
	// wider terms takes a whole one. The rest take less, since they overlap with it and with each other.
	termGains = func() (gains shapeWeights) {
		for i, t := range terms {
			curvature := 0.02 // bounds the step after one outcome beyond a far quantile
			for j, loading := range modes[t.mode] {
				curvature += loading * loading * passDensities[j]
			}
			if gains[i] = 0.5 / curvature; t == (term{wider, features.AheadConstant}) {
				gains[i] = 1 / curvature
			}
		}
		return gains
	}()
)

const (
	// Steps shrink as 1/(independent outcomes + shapePrior), until shapeMemory of them have been seen.
	shapePrior, shapeMemory = 100, 1500
	// maxLogShape bounds what is learned, for markets that stand still.
	maxLogShape = 3
)

// shape learns its weights by online quantile regression: a quantile moves out when an outcome passes it
// and in when one does not, so that in the long run each is passed as often as it should be.
type shape struct {
	Shift    shapeWeights // from the prior
	Outcomes float64
}

// quantiles returns those of a path whose scale is given.
func (w *shapeWeights) quantiles(x *features.AheadRow, scale float64) record.Quantiles {
	q := w.logs(x)
	for j, log := range q {
		q[j] = scale * record.Brownian[j] * math.Exp(features.Clamp(log, maxLogShape))
	}
	return q
}

// learn takes in how far a path went, as reached gives it, against the quantiles that were forecast at x.
func (s *shape) learn(x *features.AheadRow, forecast, went *record.Quantiles, worth float64) {
	var excess [modeCount]float64
	for j, chance := range passChances {
		passed := -chance
		if went[j] > forecast[j] {
			passed++
		}
		for m := range excess {
			excess[m] += passed * modes[m][j]
		}
	}
	s.Outcomes = min(s.Outcomes+worth, shapeMemory)
	step := worth / (s.Outcomes + shapePrior)
	for i, t := range terms {
		s.Shift[i] = features.Clamp(s.Shift[i]+step*termGains[i]*excess[t.mode]*x[t.input], maxLogShape)
	}
}

// minStep keeps each quantile clear of the one inside it.
const minStep = 1.1

// order pushes outward any quantile that is out of order: on each side they rise, and a level is touched
// at least as often as the path ends beyond it.
func order(q *record.Quantiles) {
	for _, side := range [...][6]int{{2, 1, 0, 8, 7, 6}, {3, 4, 5, 9, 10, 11}} {
		one, two, three, half, tenth, fiftieth := &q[side[0]], &q[side[1]], &q[side[2]], &q[side[3]], &q[side[4]], &q[side[5]]
		*two = max(*two, minStep**one)
		*three = max(*three, minStep**two)
		*tenth = max(*tenth, minStep**half, *one)
		*fiftieth = max(*fiftieth, minStep**tenth, *two)
	}
}
