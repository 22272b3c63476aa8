package record

import "math"

// Everything here may decide an order, so it gives the same result on every CPU: it uses only the
// four operations and square roots, and wraps in float64() each product that feeds a sum.

// Path describes where the price may go within a holding time, in log returns from the close.
type Path struct {
	Bars        int
	Mean, Sigma float64 // of the return at the end
	Bands       Bands
	// The lowest low on the way passes Lows, which are negative, with the chances in
	// calibration.TouchChances: 50, 10 and 2%. The highest high passes Highs likewise.
	Lows, Highs [3]float64
	// Overshoot is how far beyond a level the price typically is when it first passes it.
	Overshoot float64
	// Volatility is the width of the bands over their long-run level: 2 is twice the normal.
	Volatility float64
	// Young says that history is too short to know: the numbers rest mostly on other markets' habits.
	Young bool
	// Unreliable says that this horizon's recent bands were too narrow.
	Unreliable bool
}

// Over returns the path over a holding time of one bar or more. Between two learned horizons each
// squared distance grows linearly, and past the last in proportion to time. The mean is the next bar's alone.
func (f *Prediction) Over(holdBars int) Path {
	p := Path{Bars: max(holdBars, 1), Mean: f.Mean}
	near, far := f.around(p.Bars)
	q := far.quantiles
	if p.Bars != far.bars {
		share := float64(p.Bars-near.bars) / float64(far.bars-near.bars)
		for i, a := range near.quantiles {
			q[i] = math.Sqrt(float64((1-share)*a*a) + float64(share*q[i]*q[i]))
		}
	}
	for k := range 3 {
		p.Bands[k], p.Bands[3+k] = f.Mean-q[k], f.Mean+q[3+k]
		p.Lows[k], p.Highs[k] = -q[8-k], q[9+k]
	}
	first := f.anchor(0)
	p.Sigma, p.Overshoot = sigmaOf(&q), overshootOf(&first.quantiles)
	if p.Bars == 1 {
		p.Sigma, p.Bands = f.Sigma, f.Bands
	}
	p.Volatility, p.Young, p.Unreliable = far.volatility, far.young || p.Bars > 2*far.bars, far.unreliable
	return p
}

// anchor is a horizon whose quantiles are given. The zero value is the present.
type anchor struct {
	bars              int
	quantiles         Quantiles
	volatility        float64
	young, unreliable bool
}

// around returns the anchors to interpolate between. At an anchor or past the last, near is the present.
func (f *Prediction) around(bars int) (near, far anchor) {
	count := len(f.Outlook.Spreads)
	if count == 0 {
		count = 1 + len(f.Ahead)
	}
	at := 0
	for at < count-1 && f.anchorBars(at) < bars {
		at++
	}
	far = f.anchor(at)
	if at > 0 && bars < far.bars {
		near = f.anchor(at - 1)
	}
	return near, far
}

func (f *Prediction) anchorBars(at int) int {
	switch {
	case len(f.Outlook.Spreads) > 0:
		return max(int(f.Outlook.Spreads[at].Bars), 1)
	case at > 0:
		return max(f.Ahead[at-1].Bars, 1)
	}
	return 1
}

func (f *Prediction) anchor(at int) anchor {
	a := anchor{bars: f.anchorBars(at)}
	if len(f.Outlook.Spreads) > 0 {
		s := &f.Outlook.Spreads[at]
		root := s.RootVolatility.Float()
		a.quantiles, a.volatility, a.young, a.unreliable = s.Quantiles(), root*root, s.Young, s.Unreliable
		return a
	}
	// A forecast from a format 1 journal has bands alone. Its extremes are taken to be Brownian.
	bands := f.Bands
	if at > 0 {
		bands = f.Ahead[at-1].Bands
	}
	for i, edge := range bands {
		a.quantiles[i] = math.Abs(edge - f.Mean)
		a.quantiles[6+i] = a.quantiles[i] / Brownian[i] * Brownian[6+i]
	}
	a.volatility, a.young = 1, true
	return a
}

// bandWeights integrate a square over the normal density by the trapezoid rule. The outermost
// also stands for what lies beyond it.
var bandWeights = [6]float64{0.00467, 0.05399, 0.24197, 0.24197, 0.05399, 0.00467}

func sigmaOf(q *Quantiles) float64 {
	var variance float64
	for i, weight := range bandWeights {
		variance += float64(weight * q[i] * q[i])
	}
	return math.Sqrt(variance)
}
