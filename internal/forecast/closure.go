package forecast

import (
	"math"
	"time"

	"gptui/exchange"
	"gptui/features"
)

// closureKind is 0 for a pause, 1 for a night, and 2 for a weekend or holiday.
func closureKind(length time.Duration) int {
	switch {
	case length <= features.MaxPause:
		return 0
	case length <= features.MaxNight:
		return 1
	}
	return 2
}

const (
	// shutShare is the variance of a bar's length of closure over that of a bar of trading, before any has been seen.
	shutShare = 0.1
	// shutWorth is how many closures that belief is worth.
	shutWorth = 2
	// meanOverScale is the mean absolute return over the scale, on ordinary bars.
	meanOverScale = 0.75
	// maxClosureSurprise bounds one return's say, as a multiple of the size that was expected.
	maxClosureSurprise = 6
)

var closureRate = features.Rate(60)

// banding makes one model's distributions. A return across a closure has a scale and a shape of its own.
type banding struct {
	Open, Closed calibrator
	// Factors holds, for each closureKind, how many times the model's scale such returns have run.
	Factors [3]features.Average
	// The forecast that awaits its outcome: the model's scale, and whether a closure was expected.
	Scale   float64
	Closing bool
}

func newBanding() banding {
	return banding{Open: newCalibrator(nextBarPrior), Closed: newCalibrator(closurePrior)}
}

// current is the calibrator that made the last forecast.
func (b *banding) current() *calibrator {
	if b.Closing {
		return &b.Closed
	}
	return &b.Open
}

// factor is the scale of a return across a closure of some length over that of an ordinary one.
func (b *banding) factor(length time.Duration, interval exchange.Interval) float64 {
	if length == 0 {
		return 1
	}
	seen := b.Factors[closureKind(length)]
	prior := math.Sqrt(1 + shutShare*float64(length)/float64(interval))
	return (seen.Mean*seen.Weight + prior*shutWorth) / (seen.Weight + shutWorth)
}

// learnFactor takes in a move that followed a closure.
func (b *banding) learnFactor(m features.Move, interval exchange.Interval) {
	ratio := min(math.Abs(m.Return)/(meanOverScale*b.Scale), maxClosureSurprise*b.factor(m.Closed, interval))
	b.Factors[closureKind(m.Closed)].Add(ratio, closureRate)
}

// issue forecasts the return after m from a model's mean and scale, and returns the scale that it used.
func (b *banding) issue(m features.Move, interval exchange.Interval, mean, scale float64, at shapeInputs, momentum features.MomentumRow) float64 {
	b.Scale, b.Closing = scale, m.Closing > 0
	scale *= b.factor(m.Closing, interval)
	b.current().issue(mean, scale, at, momentum)
	return scale
}
