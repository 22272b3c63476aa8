package horizon

import "gptui/features"

const (
	// noiseVariance is that of a horizon's log size about its forecast.
	noiseVariance = 0.15
	// weightVariance is the prior's, for each weight. It makes the prior worth 200 independent outcomes.
	weightVariance = 1.0 / 200
	// memoryOutcomes is the time scale of the kernel, in independent outcomes.
	memoryOutcomes = 3000
)

// scaleGP learns the log of the mean size of a horizon's bars, in units. It is a Gaussian process whose
// prior mean is linear in the inputs, with the weights of other markets, and whose kernel is
//
//	k(x,t; x′,t′) = weightVariance · x·x′ · exp(−|t−t′|/memoryOutcomes).
//
// That is a linear model whose weights wander about the prior's, so a Kalman filter gives the exact
// posterior in O(d²) for each outcome, with no window and no refit (Särkkä and Solin 2019, chapter 12).
type scaleGP struct {
	// Shift is the posterior mean of the weights less the prior's, and Covariance their covariance.
	Shift      features.AheadRow
	Covariance [features.AheadWidth]features.AheadRow
}

func newScaleGP() (g scaleGP) {
	for i := range g.Covariance {
		g.Covariance[i][i] = weightVariance
	}
	return g
}

// learn takes in how far an outcome lay above the prior's mean at x. Its worth is under 1 if it overlaps with others.
func (g *scaleGP) learn(x *features.AheadRow, abovePrior, worth float64) {
	var gain features.AheadRow
	for i := range gain {
		gain[i] = dot(&g.Covariance[i], x)
	}
	precision := 1 / (dot(&gain, x) + noiseVariance/worth)
	surprise, keep := (abovePrior-dot(&g.Shift, x))*precision, 1-worth/memoryOutcomes
	keepSquared := keep * keep
	for i := range gain {
		g.Shift[i] = keep * (g.Shift[i] + gain[i]*surprise)
		row, share := &g.Covariance[i], gain[i]*precision
		for j := range i + 1 {
			row[j] = keepSquared * (row[j] - share*gain[j])
			g.Covariance[j][i] = row[j]
		}
		row[i] += (1 - keepSquared) * weightVariance
	}
}

func dot(a, b *features.AheadRow) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
