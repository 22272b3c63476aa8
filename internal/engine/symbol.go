package engine

import (
	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/journal/record"
	"gptui/risk"
)

// tickEveryBars is how often a tick is inferred anew from prices, which is slow.
const tickEveryBars = 32

// symbol is the portfolio's knowledge of one market.
type symbol struct {
	index        int // its place in Portfolio.listed
	market       exchange.Market
	watched      bool
	state        exchange.State
	recent       []exchange.Bar // the last risk.RecentBars
	normalSigmas []float64      // one for each of recent, or zero
	tickSize     float64        // as the recent bars showed it
	// The open times of the bars that followed the last gap and the last outage. A regular closure is a gap and no outage.
	gapEnded, outageEnded exchange.Time
	forecast              *record.Forecast // of the last bar, if it was recorded
	reason                risk.Rule        // of the last decision
	funding               risk.FundingPace
	fills                 []filled // see rememberFill

	tally          record.Tally
	barsSinceTally int
	unrecorded     bool // see ModelOutput; of the last bar
}

func (s *symbol) last() *exchange.Bar { return &s.recent[len(s.recent)-1] }

func (s *symbol) remember(bar exchange.Bar, interval exchange.Interval) {
	period := interval.Span(tickEveryBars)
	renewTick := len(s.recent) < risk.RecentBars || bar.OpenTime/period != s.last().OpenTime/period
	s.outageEnded = s.lastOutage()
	if len(s.recent) > 0 && bar.OpenTime > s.last().OpenTime+interval.Span(1) {
		s.gapEnded = bar.OpenTime
	}
	s.recent = append(s.recent, bar)
	s.recent = s.recent[max(len(s.recent)-risk.RecentBars, 0):]
	s.normalSigmas = append(s.normalSigmas[len(s.normalSigmas)+1-len(s.recent):], 0)
	s.barsSinceTally++
	if renewTick && !s.market.TickSize.IsPositive() {
		s.tickSize = risk.Tick(s.market, s.recent) * bar.Close
	}
}

// lastOutage is outageEnded, brought up to the last bar.
func (s *symbol) lastOutage() exchange.Time {
	if len(s.recent) > 0 && s.last().OpenTime == s.gapEnded && (s.forecast == nil || !s.forecast.AfterClosure) {
		return s.gapEnded
	}
	return s.outageEnded
}

// latest is the last bar and its forecast, as a tracker takes them.
func (s *symbol) latest() direction.Market {
	if s.forecast == nil {
		return direction.Market{Bar: s.last()}
	}
	return direction.Market{Bar: s.last(), Prediction: &s.forecast.Prediction}
}

// tick is the step between prices, as a share of the last close.
func (s *symbol) tick() float64 {
	if len(s.recent) == 0 || s.market.TickSize.IsPositive() {
		return risk.Tick(s.market, s.recent)
	}
	return s.tickSize / s.last().Close
}

// addBar takes in a symbol's next bar. Its recorded forecast, if it has one, goes to addForecast.
func (p *Portfolio) addBar(s *symbol, bar exchange.Bar) {
	s.remember(bar, p.interval)
	if s.forecast == nil {
		p.returns.Forget(s.market.Symbol)
	}
	s.forecast = nil
}

// addForecast also keeps how far the last forecast missed, or zero if it was not scored. With one
// return for each bar, the last RestoreBars always rebuild them all.
func (p *Portfolio) addForecast(s *symbol, forecast *record.Forecast, miss float64) {
	s.forecast = forecast
	s.normalSigmas[len(s.normalSigmas)-1] = forecast.NormalSigma(p.interval)
	p.returns.Add(forecast.Time, s.market.Symbol, miss)
}
