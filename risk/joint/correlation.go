package joint

import (
	"math"
	"slices"

	"gptui/exchange"
)

// correlation is what the history shows of two symbols. The truth is taken to lie within unknown of seen.
type correlation struct{ seen, unknown float64 }

// enoughCloses is the history from which a correlation is believed in full.
const enoughCloses = 100

// rootWeights holds the square root of a close's weight, by its age. About a third of the weight
// has a half-life of 15 closes, so that a change shows soon, and the rest one of 200.
var rootWeights = func() (roots [Closes]float64) {
	recent, lasting := 5.0, 1.0
	for age := range roots {
		roots[age] = math.Sqrt(recent + lasting)
		recent, lasting = float64(recent*0.955), float64(lasting*0.9965)
	}
	return roots
}()

// carried is the share of each return that is added to the next. Prices that follow one another
// a bar or two late are more closely correlated over a holding time than bar by bar.
const carried = 0.5

// correlate returns the n×n matrix for n series, by rows. It costs O(n²·Closes).
func correlate(all []series) []correlation {
	n, times := len(all), latestTimes(all)
	vectors, missing := make([]float64, n*len(times)), make([]float64, n)
	vector := func(i int) []float64 { return vectors[i*len(times):][:len(times)] }
	believed := min(float64(len(times))/enoughCloses, 1)
	matrix := make([]correlation, n*n)
	for i, s := range all {
		missing[i] = s.alignTo(vector(i), times)
		matrix[i*n+i] = correlation{seen: 1}
		for j := range i {
			both := max(1-(missing[i]+missing[j]), 0)
			c := correlation{seen: believed * dot(vector(i), vector(j)), unknown: 1 - float64(believed*both)}
			matrix[i*n+j], matrix[j*n+i] = c, c
		}
	}
	return matrix
}

// latestTimes lists, oldest first, the last Closes times at which any of the series has a return.
func latestTimes(all []series) []exchange.Time {
	var times []exchange.Time
	for _, s := range all {
		switch {
		case len(times) == 0:
			times = s.times
		case !slices.Equal(times, s.times):
			times = latestOfBoth(times, s.times)
		}
	}
	return times
}

func latestOfBoth(a, b []exchange.Time) []exchange.Time {
	times := make([]exchange.Time, 0, Closes)
	for len(times) < Closes && len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[len(b)-1] > a[len(a)-1] {
			a, b = b, a
		}
		latest := a[len(a)-1]
		times, a = append(times, latest), a[:len(a)-1]
		if len(b) > 0 && b[len(b)-1] == latest {
			b = b[:len(b)-1]
		}
	}
	slices.Reverse(times)
	return times
}

// alignTo fills vector, which is zero, with the weighted returns at the given times, and returns the share
// of the weight at which there is none. It scales the vector so that its squares sum to the rest.
func (s series) alignTo(vector []float64, times []exchange.Time) (missing float64) {
	if len(times) == 0 {
		return 1
	}
	var total, absent, squares, smoothed float64
	next, _ := slices.BinarySearch(s.times, times[0])
	for i, at := range times {
		root := rootWeights[len(times)-1-i]
		total += float64(root * root)
		if next == len(s.times) || s.times[next] != at {
			absent += float64(root * root)
			continue
		}
		smoothed = float64(carried*smoothed) + s.returns[next]
		vector[i] = root * smoothed
		squares += float64(vector[i] * vector[i])
		next++
	}
	if squares == 0 {
		return 1
	}
	missing = absent / total
	scale := math.Sqrt((1 - missing) / squares)
	for i := range vector {
		vector[i] *= scale
	}
	return missing
}

// dot keeps four sums, so that each addition need not wait for the last.
func dot(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += float64(a[0] * b[0])
		s1 += float64(a[1] * b[1])
		s2 += float64(a[2] * b[2])
		s3 += float64(a[3] * b[3])
	}
	for i := range a {
		s0 += float64(a[i] * b[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// stress is how far a correlation is moved against the book.
type stress struct {
	together float64 // the share of the way to one, for positions on the same side
	apart    float64 // the share of it that is lost, for positions on opposite sides
}

// stresses are for the 1, 2 and 3 sigma edges.
var stresses = [3]stress{{}, {}, {together: 0.5, apart: 0.05}}

// ofResults is the cautious correlation of two positions' results.
func (c correlation) ofResults(sameSide bool, s stress) float64 {
	if sameSide {
		worst := min(c.seen+c.unknown, 1)
		return worst + float64(s.together*(1-worst))
	}
	worst := c.unknown - c.seen
	return min(worst+float64(s.apart*math.Abs(worst)), 1)
}
