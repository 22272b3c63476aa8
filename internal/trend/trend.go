// Package trend forecasts the direction of the return over a long holding time, from slow trends.
//
// The model is a Gaussian process whose prior mean is zero and whose prior size is a twentieth of the
// return's sigma, so it takes hundreds of holding times of evidence to move it. It has no search for
// hyperparameters and costs the same on every bar.
//
// Its forecasts decide orders, so they have the same bits on every CPU: float64() around
// a product forbids a fused multiply-add, and logarithms come from package portable.
package trend

import (
	"math"
	"time"

	"gptui/exchange"
	"gptui/features"
	"gptui/internal/portable"
)

// Revision rises whenever the same bars would give other forecasts.
const Revision = 1

const (
	barsPerHorizon = 10   // finer bars add cost and no skill
	historyBars    = 6000 // some hundreds of horizons
	warmUpHorizons = 4    // before the inputs mean anything
)

// Bars says which bars suit a horizon, and how many of them a model should see before it is asked.
// Their interval is the session's or a multiple of it. With less history, forecasts stay nearer zero.
func Bars(session exchange.Interval, horizon time.Duration) (interval exchange.Interval, history int) {
	interval = session
	for _, longer := range exchange.Intervals() {
		if longer > session && longer <= exchange.Day && longer%session == 0 && longer.Duration() <= horizon/barsPerHorizon {
			interval = longer
		}
	}
	return interval, historyBars
}

// Forecast describes the log return from the last close to the end of the horizon.
type Forecast struct {
	Mean  float64
	Error float64 // the standard error of Mean
	Sigma float64 // the usual size of the return, which Mean is to be measured against
}

// Model is one symbol's model of one horizon.
type Model struct {
	interval exchange.Interval
	rates    rates
	state
	// open is a ring of the forecasts whose horizon has not ended, with a place for each of its bars.
	open []openForecast
}

type state struct {
	Returns  int64 // seen so far
	Last     exchange.Time
	LogClose float64
	Started  bool
	Market   market
	Process  process
}

// openForecast has a zero Sigma if none was made.
type openForecast struct {
	Inputs          inputs
	LogClose, Sigma float64
}

// New returns a model for bars of the interval that Bars gives. The horizon is rounded to whole bars.
func New(interval exchange.Interval, horizon time.Duration) *Model {
	bars := max(int(horizon.Round(interval.Duration())/interval.Duration()), 1)
	return &Model{interval: interval, rates: ratesFor(bars), state: state{Process: newProcess()}, open: make([]openForecast, bars)}
}

// longestClosure is the longest gap that is just a market's weekend or holiday.
const longestClosure = 5 * exchange.Day

// Step learns from a closed bar. It ignores one that is no later than the last or has no price.
func (m *Model) Step(bar exchange.Bar) {
	if m.Started && bar.OpenTime <= m.Last || !(bar.Close > 0) || math.IsInf(bar.Close, 1) {
		return
	}
	logClose := portable.Log(bar.Close)
	change, gap := logClose-m.LogClose, bar.OpenTime-m.Last-m.interval.Span(1)
	follows := m.Started && gap <= max(longestClosure.Span(1), m.interval.Span(len(m.open)))
	m.Last, m.LogClose, m.Started = bar.OpenTime, logClose, true
	if !follows {
		clear(m.open)
		m.Market.Trends = inputs{}
		return
	}
	m.Returns++
	m.Market.add(change, m.rates)
	m.Process.age(m.rates.drift)

	bars, place := float64(len(m.open)), m.newest()
	if place.Sigma > 0 {
		// Each bar's return is in as many outcomes as the horizon has bars, so each outcome is that much noisier.
		m.Process.observe(place.Inputs, features.Clamp((logClose-place.LogClose)/place.Sigma, maxReturn), bars)
	}
	*place = openForecast{}
	if variance := m.Market.variance(); m.Returns >= int64(warmUpHorizons*max(len(m.open), barsPerHorizon)) && variance > 0 {
		*place = openForecast{m.Market.inputs(m.rates), logClose, math.Sqrt(variance * bars)}
	}
}

func (m *Model) newest() *openForecast { return &m.open[m.Returns%int64(len(m.open))] }

// Forecast returns the forecast from the last bar. There is none in the first few horizons, just
// after a long gap, or for a price that has never moved.
func (m *Model) Forecast() (f Forecast, ok bool) {
	latest := m.newest()
	if latest.Sigma == 0 {
		return Forecast{}, false
	}
	mean, variance := m.Process.predict(latest.Inputs)
	return Forecast{Mean: mean * latest.Sigma, Error: math.Sqrt(variance) * latest.Sigma, Sigma: latest.Sigma}, true
}
