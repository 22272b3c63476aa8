// Package forecast turns one symbol's closed bars into a predictive distribution for
// the next return, and scores each against its outcome.
package forecast

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/forecast/archive"
	"gptui/internal/forecast/horizon"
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
	horizons *horizon.Model
	state    streamState
}

type streamState struct {
	Market          marketStats
	Momentum        features.Momentum
	EWMA            ewma
	Model, Baseline banding
	// Waiting is true if the last bar had a forecast, and Mean and Regime are that forecast's.
	Waiting bool
	Mean    float64
	Regime  uint8
}

// Result is what one bar brought.
type Result struct {
	Score    *calibration.Score // of the previous forecast; nil without one, and across an outage
	Forecast *record.Prediction // nil until the model is ready
	// AfterClosure is as in a Prediction, and is known without one.
	AfterClosure bool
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
	s := &Stream{normal: m.normal, interval: interval, tape: features.NewTape(interval), horizons: horizon.New(interval)}
	s.state.Model, s.state.Baseline = newBanding(), newBanding()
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
		result.Score, result.AfterClosure = s.score(move), move.Closed > 0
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
func (s *Stream) WantsHistory() []horizon.Want { return s.horizons.Wants() }

// LoadHistory takes closed bars of an interval that WantsHistory names, oldest first, between any two steps.
// It ignores those that end after the last bar stepped. On error the stream is unchanged.
func (s *Stream) LoadHistory(interval exchange.Interval, bars []exchange.Bar) error {
	return s.horizons.Load(interval, bars)
}

// InputNames names Forecast.Inputs.
func (s *Stream) InputNames() []string { return s.model.inputNames() }

func (s *Stream) score(m features.Move) *calibration.Score {
	state, o := &s.state, outcome{value: m.Return, tick: m.Tick, draw: drawFor(m.OpenTime)}
	if !m.Follows || !state.Waiting {
		s.horizons.Step(&m, o.draw, nil)
		return nil
	}
	// One allocation holds the score and room for its lists.
	made := new(struct {
		score calibration.Score
		ahead [len(calibration.Horizons)]calibration.AheadMark
		paths [4]calibration.PathMark
	})
	score, model := &made.score, state.Model.current()
	*score = calibration.Score{Return: m.Return, Mean: state.Mean, Regime: calibration.Regime(state.Regime), AcrossClosure: m.Closed > 0}
	score.Model, score.Uncorrected, score.Baseline = model.score(o), model.Uncorrected.mark(o), state.Baseline.current().score(o)
	if score.AcrossClosure {
		state.Model.learnFactor(m, s.interval)
		state.Baseline.learnFactor(m, s.interval)
	}
	score.Ahead, score.Paths = made.ahead[:0], made.paths[:0]
	s.horizons.Step(&m, o.draw, score)
	score.Ahead, score.Paths = nilIfEmpty(score.Ahead), nilIfEmpty(score.Paths)
	return score
}

// nilIfEmpty returns list as a journal would give it back.
func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// drawFor is a uniform number on (0, 1) that depends on the time alone.
func drawFor(t exchange.Time) float64 {
	return (float64(rand.NewPCG(uint64(t), uint64(t)).Uint64()>>12) + 0.5) / (1 << 52)
}

func (s *Stream) forecast(m features.Move) (*record.Prediction, error) {
	state, market := &s.state, &s.state.Market
	// The models learn from a return across a closure as if it had been an ordinary one.
	m.Return /= state.Model.factor(m.Closed, s.interval)
	market.add(m)
	state.EWMA.add(m)
	baseline := market.floor(state.EWMA.scale())
	momentum := state.Momentum.Next(m, baseline)
	p, ready, err := s.model.step(m)
	if !ready || err != nil {
		return nil, err
	}
	if err := s.checkFinite(p); err != nil {
		return nil, err
	}
	scale := market.floor(p.scale)
	scale = state.Model.issue(m, s.interval, p.median, scale, market.shapeInputs(scale, baseline), momentum)
	model := state.Model.current()
	if s.normal {
		own := symmetric(p.median, widths(knots).times(scale))
		model.Shown, model.Uncorrected = own, own
	}
	state.Baseline.issue(m, s.interval, 0, baseline, market.shapeInputs(baseline, baseline), momentum)
	state.Mean, state.Regime = p.median+p.skew, uint8(market.regime(baseline))

	made := new(struct {
		prediction record.Prediction
		ahead      [len(calibration.Horizons)]record.Horizon
	})
	f, shown := &made.prediction, &model.Shown
	*f = record.Prediction{
		Mean: state.Mean, Sigma: shown.sigma(), ProbUp: calibration.Normal(-shown.deviate(0)),
		Bands: shown.bands(), Uncorrected: model.Uncorrected.bands(), Baseline: state.Baseline.current().Shown.bands(),
		MeanError: p.meanError, ScaleError: p.scaleError, Novelty: p.novelty, Miscalibration: state.Model.Open.Health.Evidence(),
		AfterClosure: m.Closed > 0, ClosureNext: m.Closing > 0,
		Ahead: made.ahead[:0], Inputs: make([]float32, len(p.inputs)),
	}
	s.horizons.Extend(f, p.median)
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
	if sum := p.median + p.skew + p.scale + p.meanError + p.scaleError + p.novelty; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the model forecast a mean of %v and a scale of %v", p.median, p.scale)
	}
	return nil
}

// MarshalBinary saves the whole state. No Refit may be outstanding.
func (s *Stream) MarshalBinary() ([]byte, error) { return archive.Save(s.persist) }

// UnmarshalBinary restores the state into a Stream made by New with the same settings, which
// then goes on bit for bit as the saved one would. After an error the Stream is unusable.
func (s *Stream) UnmarshalBinary(data []byte) error {
	if err := archive.Restore(data, s.persist); err != nil {
		return fmt.Errorf("restore the model's state: %w", err)
	}
	return nil
}

func (s *Stream) persist(a *archive.Archive) {
	a.Values(&s.state)
	a.Object(s.tape)
	s.horizons.Persist(a)
	s.model.persist(a)
}
