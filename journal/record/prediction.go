package record

import "math"

// Prediction describes the log return, as a fraction, from one bar's close to the next.
// Every number is finite. Nothing changes it once it is made.
type Prediction struct {
	Mean   float64
	Sigma  float64 // standard deviation, noise included
	ProbUp float64
	Bands  Bands
	// Uncorrected is Bands before online correction; Baseline is the cheap rival's.
	Uncorrected, Baseline Bands
	// Ahead has the bands for 15 and 60 bars.
	Ahead []Horizon
	// MeanError is the model's own standard error of Mean, and ScaleError that of the
	// log of Sigma. The rest of Sigma is the market's noise.
	MeanError, ScaleError float64
	// Novelty is near 0 on familiar inputs and near 1 on unknown ones. It is the latent variance
	// over its prior or, if that is more, the share of that variance that is above its usual size.
	Novelty float64
	// Miscalibration is the evidence that recent bands were wrong; over 1 is unhealthy.
	Miscalibration float64
	// Inputs are the model's features, named by the latest Boundary.
	Inputs []float32
}

// Bands holds the quantiles at Φ(-3), Φ(-2), Φ(-1), Φ(1), Φ(2) and Φ(3).
type Bands [6]float64

// Lo is the lower edge of the k-sigma band, for k from 1 to 3.
func (b Bands) Lo(k int) float64 { return b[3-k] }

// Hi is the upper edge of the k-sigma band, for k from 1 to 3.
func (b Bands) Hi(k int) float64 { return b[2+k] }

// Horizon is a forecast of the return over several bars.
type Horizon struct {
	Bars  int   `json:"bars"`
	Bands Bands `json:"bands"`
}

// BandsAhead returns the bands for the return over any number of bars. Between the forecast's
// own horizons, an edge's squared distance from the mean grows linearly; past the last, in
// proportion to time. The mean is the next bar's alone.
func (f Prediction) BandsAhead(bars int) Bands {
	near, far := Horizon{}, Horizon{Bars: 1, Bands: f.Bands}
	if bars <= far.Bars {
		return far.Bands
	}
	for _, next := range f.Ahead {
		if bars > far.Bars {
			near, far = far, next
		}
	}
	if bars > far.Bars {
		near = Horizon{Bands: Bands{f.Mean, f.Mean, f.Mean, f.Mean, f.Mean, f.Mean}}
	}
	share := float64(bars-near.Bars) / float64(far.Bars-near.Bars)
	var bands Bands
	for i := range bands {
		a, b := near.Bands[i]-f.Mean, far.Bands[i]-f.Mean
		bands[i] = f.Mean + math.Copysign(math.Sqrt(a*a+share*(b*b-a*a)), b)
	}
	return bands
}
