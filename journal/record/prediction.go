package record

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
	// Outlook has the rest of what Over needs for any holding time.
	Outlook Outlook
	// AfterClosure says that the market was closed, as it regularly is, just before this bar: that gap is
	// no outage. ClosureNext says that it is expected to close now, and the bands allow for that.
	AfterClosure, ClosureNext bool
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

// BandsAhead returns the bands for the return over any number of bars.
func (f *Prediction) BandsAhead(bars int) Bands { return f.Over(bars).Bands }
