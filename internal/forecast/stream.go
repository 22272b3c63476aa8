// Package forecast turns one symbol's closed bars into a predictive distribution for
// the next return, and scores each against its outcome.
package forecast

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gptui/exchange"
	"gptui/features"
	horizons "gptui/internal/forecast/horizon"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// Stream runs one model over one symbol's bars. It holds what all models share: the shape
// of the errors, online correction, the baseline, the longer horizons, scoring and health.
// The same bars and the same calls of Refit and Install always give the same results.
type Stream struct {
	model    forecaster
	normal   bool
	interval exchange.Interval
	tape     *features.Tape
	horizons [len(calibration.Horizons)]horizon
	state    streamState
}

type streamState struct {
	Market          marketStats
	Momentum        features.Momentum
	EWMA            ewma
	Model, Baseline calibrator
	// Waiting is true if the last bar had a forecast, and Regime is that forecast's.
	Waiting bool
	Regime  uint8
}

// Result is what one bar brought.
type Result struct {
	Score    *calibration.Score // of the previous forecast; nil without one, and across a gap
	Forecast *record.Prediction // nil until the model is ready
}

// New returns a stream that has seen no bar.
func New(settings record.Model, interval exchange.Interval) (*Stream, error) {
	settings, err := Resolve(settings)
	if err != nil {
		return nil, err
	}
	m, err := modelOf(settings)
	if err != nil {
		return nil, err
	}
	if settings.Anchored {
		settings.Window = m.maxWindow // and then it rolls, which bounds its memory
	}
	s := &Stream{normal: m.normal, interval: interval, tape: features.NewTape(interval)}
	s.state.Model, s.state.Baseline = newCalibrator(), newCalibrator()
	for i, bars := range calibration.Horizons {
		s.horizons[i] = newHorizon(bars)
	}
	if s.model, err = m.build(settings, interval); err != nil {
		return nil, err
	}
	return s, nil
}

// Step takes in the next closed bar: it scores the previous forecast, slides the window and
// forecasts again. If the model fails, the Result still has its Score and the stream can go on.
func (s *Stream) Step(bar exchange.Bar) (Result, error) {
	var result Result
	err := bar.Validate()
	if err == nil {
		move := s.tape.Next(bar)
		result.Score = s.score(move)
		result.Forecast, err = s.forecast(move)
		s.state.Waiting = result.Forecast != nil
	}
	if err != nil {
		return result, fmt.Errorf("bar of %s: %w", bar.OpenTime, err)
	}
	return result, nil
}

// Refit copies the window for a refit, or returns nil if there is nothing to fit or too few rows.
// At most one may be outstanding; one that is never installed is just dropped.
func (s *Stream) Refit() Refit { return s.model.refit() }

// WantsHistory lists the longer bars from which the stream would learn the days and weeks ahead.
func (s *Stream) WantsHistory() []horizons.Want { return horizons.Wants(s.interval) }

// LoadHistory takes closed bars of an interval that WantsHistory names, oldest first, between any two steps.
// It ignores those that end after the last bar stepped. On error the stream is unchanged.
func (s *Stream) LoadHistory(interval exchange.Interval, bars []exchange.Bar) error {
	for _, bar := range bars {
		if err := bar.Validate(); err != nil {
			return fmt.Errorf("%s bar of %s: %w", interval, bar.OpenTime, err)
		}
	}
	return nil
}

// InputNames names Forecast.Inputs.
func (s *Stream) InputNames() []string { return s.model.inputNames() }

func (s *Stream) score(m features.Move) *calibration.Score {
	state := &s.state
	if !m.Follows || !state.Waiting {
		for i := range s.horizons {
			s.horizons[i].interrupt()
		}
		return nil
	}
	o := outcome{value: m.Return, tick: m.Tick, draw: drawFor(m.OpenTime)}
	score := &calibration.Score{Return: m.Return, Mean: state.Model.Shown.Mean, Regime: calibration.Regime(state.Regime)}
	score.Model, score.Uncorrected, score.Baseline = state.Model.score(o), state.Model.Uncorrected.mark(o), state.Baseline.score(o)
	for i := range s.horizons {
		if mark, ended := s.horizons[i].score(o); ended {
			score.Ahead = append(score.Ahead, mark)
		}
	}
	return score
}

// drawFor is a uniform number on (0, 1) that depends on the time alone.
func drawFor(t exchange.Time) float64 {
	return (float64(rand.NewPCG(uint64(t), uint64(t)).Uint64()>>12) + 0.5) / (1 << 52)
}

func (s *Stream) forecast(m features.Move) (*record.Prediction, error) {
	state, marketStats := &s.state, &s.state.Market
	marketStats.add(m)
	state.EWMA.add(m)
	baseline := marketStats.floor(state.EWMA.scale())
	momentum := state.Momentum.Next(m, baseline)
	p, ready, err := s.model.step(m)
	if !ready || err != nil {
		return nil, err
	}
	if err := s.checkFinite(p); err != nil {
		return nil, err
	}
	scale := marketStats.floor(p.scale)
	at := marketStats.shapeInputs(scale, baseline)
	state.Model.issue(p.mean, scale, at, momentum)
	if s.normal {
		own := symmetric(p.mean, widths(knots).times(scale))
		state.Model.Shown, state.Model.Uncorrected = own, own
	}
	state.Baseline.issue(0, baseline, marketStats.shapeInputs(baseline, baseline), momentum)
	state.Regime = uint8(marketStats.regime(baseline))

	shown := state.Model.Shown
	f := &record.Prediction{
		Mean: p.mean, Sigma: shown.sigma(), ProbUp: calibration.Normal(-shown.deviate(0)),
		Bands: shown.bands(), Uncorrected: state.Model.Uncorrected.bands(), Baseline: state.Baseline.Shown.bands(),
		MeanError: p.meanError, ScaleError: p.scaleError, Novelty: p.novelty, Miscalibration: state.Model.Health.Evidence(),
		Ahead: make([]record.Horizon, len(s.horizons)), Inputs: make([]float32, len(p.inputs)),
	}
	for i := range s.horizons {
		f.Ahead[i] = s.horizons[i].issue(shown, scale, at)
	}
	for i, x := range p.inputs {
		f.Inputs[i] = float32(x)
	}
	return f, nil
}

func (s *Stream) checkFinite(p prediction) error {
	for i, x := range p.inputs {
		if !(math.Abs(x) <= math.MaxFloat32) {
			return fmt.Errorf("feature %s is %v", s.InputNames()[i], x)
		}
	}
	if sum := p.mean + p.scale + p.meanError + p.scaleError + p.novelty; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the model forecast a mean of %v and a scale of %v", p.mean, p.scale)
	}
	return nil
}

// MarshalBinary saves the whole state. No Refit may be outstanding.
func (s *Stream) MarshalBinary() ([]byte, error) { return save(s.persist) }

// UnmarshalBinary restores the state into a Stream made by New with the same settings, which
// then goes on bit for bit as the saved one would. After an error the Stream is unusable.
func (s *Stream) UnmarshalBinary(data []byte) error {
	if err := restore(data, s.persist); err != nil {
		return fmt.Errorf("restore the model's state: %w", err)
	}
	return nil
}

func (s *Stream) persist(a *archive) {
	a.values(&s.state)
	a.object(s.tape)
	for i := range s.horizons {
		s.horizons[i].persist(a)
	}
	s.model.persist(a)
}
