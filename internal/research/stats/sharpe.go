package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// moments sums results and their squares.
type moments struct{ count, sum, squares float64 }

func momentsOf(results []float64) (m moments) {
	for _, r := range results {
		m = m.plus(moments{1, r, r * r})
	}
	return m
}

func (m moments) plus(o moments) moments {
	return moments{m.count + o.count, m.sum + o.sum, m.squares + o.squares}
}

// sharpe is the mean over the standard deviation, and zero for results that never vary or that overflow.
func (m moments) sharpe() float64 {
	mean := m.sum / m.count
	spread := m.squares - m.sum*mean
	if !(spread > 1e-12*m.squares) {
		return 0
	}
	return mean / math.Sqrt(spread/(m.count-1))
}

// Sharpe is the mean of results over their standard deviation, for one period.
func Sharpe(results []float64) float64 { return momentsOf(results).sharpe() }

// SharpeEstimate is a yearly Sharpe ratio with its 95% interval.
type SharpeEstimate struct {
	Value Number `json:"value"`
	Lo    Number `json:"lo"`
	Hi    Number `json:"hi"`
	// P is the share of resamples in which the ratio is not positive.
	P Number `json:"p"`
}

// Resamples is the size of the bootstrap.
const Resamples = 2000

// EstimateSharpe takes the percentile interval of a circular block bootstrap, whose blocks
// of ∛n periods keep the clustering of results. It is seeded, so it repeats.
func EstimateSharpe(results []float64, periodsPerYear float64) SharpeEstimate {
	n := len(results)
	if n < MinPeriods || momentsOf(results).squares == 0 {
		return SharpeEstimate{Undefined, Undefined, Undefined, Undefined}
	}
	length := int(math.Ceil(math.Cbrt(float64(n))))
	circle, blocks := slices.Concat(results, results[:length]), make([]moments, n)
	for i := range blocks {
		blocks[i] = momentsOf(circle[i : i+length])
	}
	random, ratios, losing := rand.NewPCG(1, 2), make([]float64, Resamples), 0
	for i := range ratios {
		ratios[i] = drawBlocks(random, blocks, n/length).sharpe()
		if ratios[i] <= 0 {
			losing++
		}
	}
	slices.Sort(ratios)
	yearly := func(ratio float64) Number { return Number(ratio * math.Sqrt(periodsPerYear)) }
	return SharpeEstimate{
		Value: yearly(Sharpe(results)), P: Ratio(losing, Resamples),
		Lo: yearly(stat.Quantile(0.025, stat.Empirical, ratios, nil)),
		Hi: yearly(stat.Quantile(0.975, stat.Empirical, ratios, nil)),
	}
}

// drawBlocks sums blocks drawn at random. Drawing is most of the work, so each half of a random number picks one.
func drawBlocks(random *rand.PCG, blocks []moments, count int) (m moments) {
	n := uint64(len(blocks))
	for ; count > 0; count -= 2 {
		bits := random.Uint64()
		m = m.plus(blocks[(bits>>32)*n>>32])
		if count > 1 {
			m = m.plus(blocks[(bits&math.MaxUint32)*n>>32])
		}
	}
	return m
}

// Deflation judges the best of several trials (Bailey and López de Prado 2014). Ratios are for one period.
type Deflation struct {
	Best   int // index of the trial
	Sharpe float64
	// Luck is the best ratio to expect from as many trials with no edge.
	Luck float64
	// Probability is the deflated Sharpe ratio: the confidence that the true ratio is over Luck.
	Probability float64
}

// Deflate picks the trial with the best Sharpe ratio. All have the same periods. Tried counts
// them and any others that could have been picked.
//
// The paper takes the spread of ratios under luck from the trials themselves. Here it is
// 1/√(n-1), that of independent trials with no edge: under costs trials differ for real
// reasons, and their spread would set a bar that no true edge could clear.
func Deflate(trials [][]float64, tried int) Deflation {
	d := Deflation{Sharpe: math.Inf(-1)}
	for i, results := range trials {
		if ratio := Sharpe(results); ratio > d.Sharpe {
			d.Best, d.Sharpe = i, ratio
		}
	}
	best := trials[d.Best]
	root := math.Sqrt(float64(len(best) - 1))
	d.Luck = expectedMaximum(tried) / root
	if d.Sharpe != 0 {
		skew, kurtosis := stat.Skew(best, nil), stat.ExKurtosis(best, nil)+3
		// Results with a few large gains and no loss would have no spread at all by this formula.
		spread := math.Sqrt(max(1-skew*d.Sharpe+(kurtosis-1)/4*d.Sharpe*d.Sharpe, 1))
		d.Probability = distuv.UnitNormal.CDF((d.Sharpe - d.Luck) * root / spread)
	}
	return d
}

// expectedMaximum approximates the mean of the largest of n standard normal draws.
func expectedMaximum(n int) float64 {
	if n < 2 {
		return 0
	}
	const euler = 0.5772156649015329
	quantile := distuv.UnitNormal.Quantile
	return (1-euler)*quantile(1-1/float64(n)) + euler*quantile(1-1/(float64(n)*math.E))
}

// PeriodsPerYear counts the periods of a market that never closes.
func PeriodsPerYear(period time.Duration) float64 { return 365.25 * 24 / period.Hours() }
