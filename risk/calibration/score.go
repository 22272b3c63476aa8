// Package calibration keeps score of forecasts against what happened.
package calibration

// Score is how one forecast fared. Returns are log returns, as fractions.
type Score struct {
	Return float64
	Mean   float64 // what was forecast
	// Regime is how volatile the market was when the forecast was made.
	Regime Regime
	// Model is the chosen model as shown, Uncorrected the same before online correction,
	// and Baseline the cheap rival that always runs beside it.
	Model, Uncorrected, Baseline Mark
	// Ahead has the longer forecasts that ended on this bar.
	Ahead []AheadMark
	// Paths has the sampled forecasts of whole paths that ended on it.
	Paths []PathMark
	// AcrossClosure says that the return spans a night, a weekend or a holiday.
	AcrossClosure bool
}

// Mark scores one predictive distribution on one outcome.
type Mark struct {
	// Miss is Φ⁻¹ of the outcome's randomised PIT: beyond ±K is outside the K-sigma band.
	Miss     float64
	LogScore float64 // log probability of the outcome's tick
	Pinball  float64 // mean quantile loss over the six band edges
}

// Horizons are the lengths, in bars, of the longer forecasts.
var Horizons = [...]int{15, 60}

// AheadMark scores the bands for several bars ahead.
type AheadMark struct {
	Bars    int `json:"bars"`
	Outside int `json:"outside"` // the widest band that the outcome left, 0 to 3
}

// Regime is a third of the recent range of volatility.
type Regime int

// The regimes, in order of volatility.
const (
	Calm Regime = iota
	Middle
	Wild
)

// String names r.
func (r Regime) String() string { return [...]string{"calm", "middle", "wild"}[r] }
