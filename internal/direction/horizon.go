package direction

import (
	"errors"
	"math"

	"gptui/internal/trend"
	"gptui/risk"
)

func (p *Plan) followTrend(policy risk.Policy) error {
	if policy.Horizon.Duration == 0 {
		return errors.New(`horizon: a horizon book needs one, such as "5d"`)
	}
	p.horizon = policy.Horizon.Duration
	p.Interval, p.WarmUpBars = trend.Bars(p.Session, p.horizon)
	if !policy.Skips(risk.RuleConfidence) {
		p.confidence = policy.Confidence
	}
	return nil
}

// Trend is a horizon book's forecast at its last bar, if it has one.
func (t *Tracker) Trend() (forecast trend.Forecast, known bool) {
	if t.trend == nil {
		return forecast, false
	}
	return t.trend.Forecast()
}

// adviseByTrend enters on a confident forecast. It leaves when the forecast turns, and once the
// horizon has passed, as soon as it would no longer enter.
func (t *Tracker) adviseByTrend(held *risk.Position) Advice {
	f, known := t.Trend()
	advice := Advice{Enter: risk.Flat, Mean: f.Mean}
	if known && math.Abs(f.Mean) >= t.plan.confidence*f.Sigma {
		advice.Enter = risk.SideOf(f.Mean)
	}
	if held != nil {
		overdue := t.last+t.plan.Session.Span(1) >= t.plan.Interval.Floor(held.OpenedAt).Add(t.plan.horizon)
		advice.Leave = known && risk.SideOf(f.Mean) != held.Side() || overdue && advice.Enter != held.Side()
	}
	return advice
}
