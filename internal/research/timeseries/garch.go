package timeseries

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
)

// GARCH is the zero-mean model σ²ₜ = ω + α ε²ₜ₋₁ + β σ²ₜ₋₁, in the units of its returns.
type GARCH struct {
	Omega float64 `json:"omega"`
	Alpha float64 `json:"alpha"`
	Beta  float64 `json:"beta"`
	// Nu is the degrees of freedom of t errors scaled to unit variance, or 0 for normal errors.
	Nu            float64 `json:"nu,omitempty"`
	LogLikelihood float64 `json:"log_likelihood"`
}

// Errors is the distribution of a GARCH model's standardised returns.
type Errors int

// The distributions.
const (
	NormalErrors Errors = iota
	StudentErrors
)

// MaxPersistence bounds α+β, so that the long-run variance always exists.
const MaxPersistence = 1 - 1e-6

// Next is the variance that follows a return whose own variance was forecast as given.
func (g GARCH) Next(variance, ret float64) float64 {
	return g.Omega + g.Alpha*ret*ret + g.Beta*variance
}

// Variances returns the variance forecast for each return, and then one for the return to come.
func (g GARCH) Variances(returns []float64) []float64 {
	variances := make([]float64, len(returns)+1)
	variances[0] = g.Omega + g.Persistence()*backcast(returns)
	for t, r := range returns {
		variances[t+1] = g.Next(variances[t], r)
	}
	return variances
}

// Persistence is α+β.
func (g GARCH) Persistence() float64 { return g.Alpha + g.Beta }

// LongRun is the variance that forecasts decay to.
func (g GARCH) LongRun() float64 { return g.Omega / (1 - g.Persistence()) }

// HalfLife is the number of steps in which a forecast goes half way to LongRun.
func (g GARCH) HalfLife() float64 { return halfLife(g.Persistence()) }

// Ahead is the variance of the return that comes the given steps after one of variance next.
func (g GARCH) Ahead(next float64, steps int) float64 {
	return g.LongRun() + math.Pow(g.Persistence(), float64(steps))*(next-g.LongRun())
}

func halfLife(decay float64) float64 { return math.Log(0.5) / math.Log(decay) }

// backcast stands in for the square and the variance before the first return.
func backcast(returns []float64) float64 {
	sum, total, weight := 0.0, 0.0, 1.0
	for _, r := range returns[:min(len(returns), 75)] {
		sum, total, weight = sum+weight*r*r, total+weight, weight*0.94
	}
	return sum / max(total, 1)
}

// FitGARCH maximises the likelihood of returns, in any unit, by Fisher scoring in O(n) a step.
// It starts from an earlier fit, if that found clustering and still fits well; the zero GARCH is none.
func FitGARCH(returns []float64, errors Errors, earlier GARCH) (GARCH, error) {
	if err := usable(returns); err != nil {
		return GARCH{}, err
	}
	n := float64(len(returns))
	unit := floats.Dot(returns, returns) / n
	l := garchLikelihood{squares: make([]float64, len(returns)), before: backcast(returns) / unit}
	for t, r := range returns {
		l.squares[t] = r * r / unit
	}
	size := 3
	if errors == StudentErrors {
		size = 4
	}
	search := problem{
		lo: []float64{1e-8, 0, 0, 1.0 / 500}, hi: []float64{10, MaxPersistence, 1, 1 / 2.05},
		value: l.value, slope: l.slope,
	}
	// The likelihood of a short series can have a peak at long memory and another at short.
	starts := [][]float64{{0.02, 0.98, 0.08, 0.15}, {0.002, 0.998, 0.01, 0.15}, {0.3, 0.7, 0.2, 0.15}}
	if p := earlier.Persistence(); earlier.Alpha > 0 {
		warm := search.clamp([]float64{earlier.Omega / unit, p, earlier.Alpha / p, 1 / max(earlier.Nu, 2)})
		if l.value(warm[:size]) < l.value(starts[0][:size]) {
			starts = [][]float64{warm}
		}
	}
	var x []float64
	value := math.Inf(1)
	for _, start := range starts {
		if found, v := search.minimize(start[:size]); x == nil || v < value {
			x, value = found, v
		}
	}
	g := garchAt(x)
	g.Omega *= unit
	g.LogLikelihood = -value - n/2*math.Log(unit)
	return g, nil
}

// garchAt reads ω, α+β, α/(α+β) and, for t errors, 1/ν: in these the constraints are a box.
func garchAt(x []float64) GARCH {
	g := GARCH{Omega: x[0], Alpha: x[1] * x[2], Beta: x[1] * (1 - x[2])}
	if len(x) > 3 {
		g.Nu = 1 / x[3]
	}
	return g
}

// garchLikelihood holds squared returns scaled to a mean of one.
type garchLikelihood struct {
	squares []float64
	before  float64
}

func (l garchLikelihood) value(x []float64) float64 {
	g, n := garchAt(x), float64(len(l.squares))
	var variances, tails logSum
	variance, ratios := g.Omega+g.Persistence()*l.before, 0.0
	for _, square := range l.squares {
		variances.add(variance)
		ratio := square / variance
		ratios += ratio
		if g.Nu > 0 {
			tails.add(1 + ratio/(g.Nu-2))
		}
		variance = g.Omega + g.Alpha*square + g.Beta*variance
	}
	if g.Nu == 0 {
		return (n*math.Log(2*math.Pi) + variances.total() + ratios) / 2
	}
	return n*(mathext.Lbeta(g.Nu/2, 0.5)+math.Log(g.Nu-2)/2) + (variances.total()+(g.Nu+1)*tails.total())/2
}

// slope returns the gradient and the expected information (Fiorentini, Sentana and Calzolari 2003).
func (l garchLikelihood) slope(x []float64) ([]float64, *mat.SymDense) {
	g, n := garchAt(x), float64(len(l.squares))
	var (
		d, gradient, mean [3]float64 // d is the variance's derivative
		outer             [3][3]float64
		tails             logSum
		weighted          float64
	)
	lastSquare, variance := l.before, l.before
	for _, square := range l.squares {
		d[0] = 1 + g.Beta*d[0]
		d[1] = x[2]*lastSquare + (1-x[2])*variance + g.Beta*d[1]
		d[2] = x[1]*(lastSquare-variance) + g.Beta*d[2]
		variance, lastSquare = g.Omega+g.Alpha*lastSquare+g.Beta*variance, square
		inverse := 1 / variance
		ratio := square * inverse
		if g.Nu > 0 {
			tails.add(1 + ratio/(g.Nu-2))
			ratio *= (g.Nu + 1) / (g.Nu - 2 + ratio)
			weighted += ratio
		}
		for i := range d {
			relative := d[i] * inverse
			gradient[i] += (1 - ratio) * relative / 2
			mean[i] += relative
			for j := i; j < len(d); j++ {
				outer[i][j] += relative * d[j] * inverse
			}
		}
	}
	information, weight, nu := mat.NewSymDense(len(x), nil), 0.5, g.Nu
	if nu > 0 {
		weight = nu / (nu + 3) / 2
	}
	for i := range d {
		for j := i; j < len(d); j++ {
			information.SetSym(i, j, weight*outer[i][j])
		}
	}
	if nu == 0 {
		return gradient[:], information
	}
	chain := -nu * nu // dν/d(1/ν)
	for i := range d {
		information.SetSym(i, 3, chain*mean[i]*3/((nu+3)*(nu+1)*(nu-2)))
	}
	trigamma := mathext.Zeta(2, nu/2) - mathext.Zeta(2, (nu+1)/2)
	information.SetSym(3, 3, chain*chain*n*(trigamma/4-(nu+4)*(nu-3)/(2*(nu-2)*(nu-2)*(nu+1)*(nu+3))))
	byNu := (n*(mathext.Digamma(nu/2)-mathext.Digamma((nu+1)/2)) + (n-weighted)/(nu-2) + tails.total()) / 2
	return append(gradient[:], chain*byNu), information
}

// logSum adds the logarithms of moderate positive numbers, taking one logarithm for many.
type logSum struct{ sum, product float64 }

func (s *logSum) add(x float64) {
	if s.product > 1e-100 && s.product < 1e100 {
		s.product *= x
		return
	}
	s.sum, s.product = s.total(), x
}

func (s *logSum) total() float64 {
	if s.product == 0 {
		return s.sum
	}
	return s.sum + math.Log(s.product)
}
