package study

import (
	"math"

	"gptui/exchange"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// GateSetting is one way to set the gate.
type GateSetting struct {
	Confidence float64 `json:"confidence"` // least |mean|/sigma
	CostShare  float64 `json:"cost_share"` // least |mean| as a share of the round trip
}

// gateSettings is the sweep. It is fixed, so that no trial goes uncounted. All of them trade
// both sides, since one that only bought would pass off a rising market as an edge.
func gateSettings() (all []GateSetting) {
	for _, costShare := range []float64{0, 0.1, 0.25, 0.5, 1} {
		for _, confidence := range []float64{0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3} {
			all = append(all, GateSetting{confidence, costShare})
		}
	}
	return all
}

// pass is one symbol's bars, each with the forecast made at its close.
type pass []signal

type signal struct {
	time        exchange.Time
	open, close float64
	mean, sigma float64
	// sound is true if there is a forecast and it passed the checks that the sweep does not vary.
	sound bool
}

// otherChecks skips the rules that a GateSetting replaces, and halts, which belong to a book.
var otherChecks = risk.Policy{Skip: []risk.Rule{risk.RuleConfidence, risk.RuleCost, risk.RuleHalt}}

func (p *pass) add(rec record.Record) {
	last := len(*p) - 1
	switch r := rec.(type) {
	case record.Bar:
		*p = append(*p, signal{time: r.OpenTime, open: r.Open, close: r.Close})
	case record.Forecast:
		(*p)[last].mean, (*p)[last].sigma = r.Mean, r.Sigma
	case record.Decision:
		side, _ := otherChecks.Decide(r.Checks, false, (*p)[last].mean)
		(*p)[last].sound = side != risk.Flat
	}
}

// sweep trades passes under any GateSetting. It follows the engine's rules for a book with
// a fixed stake and no tail, volume or loss limit, in plain floats, which is far quicker.
type sweep struct {
	passes   []pass
	interval exchange.Interval
	settings record.Settings
}

// ledger is a setting's results, as shares of the stake.
type ledger struct {
	trades     int
	gross, net stats.Periods
}

func (s sweep) trade(g GateSetting) (l ledger) {
	first, last := exchange.Time(math.MaxInt64), exchange.Time(math.MinInt64)
	for _, p := range s.passes {
		first, last = min(first, p[0].time), max(last, p[len(p)-1].time)
	}
	step, roundTrip, policy := s.interval.Span(1), s.settings.Costs.RoundTrip(), s.settings.Books[risk.Main]
	l.gross.Add(int((last-first)/step), 0)
	l.net.Add(int((last-first)/step), 0)
	for _, p := range s.passes {
		held := 0.0 // of the asset, for a stake of 1
		for i, bar := range p[1:] {
			f, target := p[i], 0.0
			if z := math.Abs(f.mean) / f.sigma; f.sound && z >= g.Confidence && math.Abs(f.mean) >= g.CostShare*roundTrip {
				target = math.Copysign(min(z*policy.RiskFraction, policy.MaxLeverage/float64(len(s.passes))), f.mean) / f.close
			}
			target = filled(held, target, bar.time > f.time+step)
			if target != 0 && target*held <= 0 {
				l.trades++
			}
			if target != 0 || held != 0 {
				gain, at := held*(bar.open-f.close)+target*(bar.close-bar.open), int((bar.time-first)/step)
				l.gross.Add(at, gain)
				l.net.Add(at, gain-math.Abs(target-held)*bar.open*roundTrip/2)
			}
			held = target
		}
	}
	return l
}

// filled is the position after the next open. A small change is not worth making,
// and in a gap every order but an exit expires.
func filled(held, target float64, gap bool) float64 {
	switch {
	case target*held > 0 && (gap || math.Abs(target-held) <= math.Abs(held)/4):
		return held
	case gap:
		return 0
	}
	return target
}
