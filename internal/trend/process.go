package trend

// process is a Gaussian process over the inputs x and the time t, with the kernel
//
//	k = xᵀKx' · 2^(−|t − t'| / weightHalfLife)
//
// That is f = wᵀx with weights w that drift back toward a prior of mean zero and covariance K, so a Kalman
// filter on w gives the exact posterior (Rasmussen and Williams 2006, section 2.1, for the weight view).
type process struct {
	Weights    inputs
	Covariance [len(inputs{})]inputs
}

const (
	// priorSize is the prior's standard deviation of f, in sigmas of the return, where each trend is at its own sigma.
	priorSize = 0.05
	// priorShared is the part of the prior in which all the trends have one weight.
	priorShared = 0.9
	// weightHalfLife, in horizons, lets an edge that has ended be forgotten.
	weightHalfLife = 3000
)

// prior is an entry of K.
func prior(i, j int) float64 {
	const (
		n      = float64(len(inputs{}))
		shared = priorSize * priorSize * priorShared / (n * n)
		own    = priorSize * priorSize * (1 - priorShared) / n
	)
	if i == j {
		return shared + own
	}
	return shared
}

func newProcess() (p process) {
	p.age(1)
	return p
}

// age moves the weights a share of the way back to the prior.
func (p *process) age(rate float64) {
	kept := float64((1 - rate) * (1 - rate))
	for i := range p.Weights {
		p.Weights[i] = float64(p.Weights[i] * (1 - rate))
		for j, c := range p.Covariance[i] {
			p.Covariance[i][j] = float64(kept*c) + float64((1-kept)*prior(i, j))
		}
	}
}

// observe conditions on y = f(x) plus noise of the given variance.
func (p *process) observe(x inputs, y, noise float64) {
	withF := p.covarianceWith(x)
	surprise, variance := y-dot(p.Weights, x), dot(withF, x)+noise
	for i := range p.Weights {
		p.Weights[i] += withF[i] * surprise / variance
		for j := range withF {
			p.Covariance[i][j] -= withF[i] * withF[j] / variance
		}
	}
}

// predict returns the posterior of f(x).
func (p *process) predict(x inputs) (mean, variance float64) {
	return dot(p.Weights, x), max(dot(p.covarianceWith(x), x), 0)
}

// covarianceWith is the covariance of each weight with f(x).
func (p *process) covarianceWith(x inputs) (c inputs) {
	for i, row := range p.Covariance {
		c[i] = dot(row, x)
	}
	return c
}

func dot(a, b inputs) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}
