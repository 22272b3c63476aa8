package study

import (
	"context"
	"strconv"

	"gptui/exchange"
	"gptui/internal/backtest"
	"gptui/internal/report"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// GateSetting is one way to set the gate.
type GateSetting struct {
	Confidence float64 `json:"confidence"` // least |mean|/sigma
	CostShare  float64 `json:"cost_share"` // least |mean| as a share of the round trip: 1, or 0 to skip that check
}

// gateSettings is fixed, so that no trial goes uncounted. All of them trade
// both sides, since one that only bought would pass off a rising market as an edge.
func gateSettings() (all []GateSetting) {
	for _, costShare := range []float64{0, 1} {
		for _, confidence := range []float64{0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3} {
			all = append(all, GateSetting{confidence, costShare})
		}
	}
	return all
}

// stakesOfCapital is how many stakes a trial's book starts with. One that ran out would be
// halted, and a setting that trades on every bar loses its stake many times over.
const stakesOfCapital = 1000

// policy sizes as main does, but from a fixed stake and with no tail, volume or loss limit.
func (g GateSetting) policy(main risk.Policy) risk.Policy {
	p := risk.Policy{
		Role: risk.RoleModel, Confidence: g.Confidence, FixedStake: true,
		RiskFraction: main.RiskFraction / stakesOfCapital, MaxLeverage: main.MaxLeverage / stakesOfCapital,
	}
	if g.CostShare == 0 {
		p.Skip = []risk.Rule{risk.RuleCost}
	}
	return p
}

// ledger is a setting's results, as shares of the stake.
type ledger struct {
	GateSetting
	trades     int
	gross, net stats.Periods
	// The totals as last recorded.
	grossTotal, netTotal float64
}

func (l *ledger) add(bar int, account *risk.Account, stake float64) {
	gross, net := account.Gross().Float()/stake, account.Net().Float()/stake
	l.gross.Add(bar, gross-l.grossTotal)
	l.net.Add(bar, net-l.netTotal)
	l.trades, l.grossTotal, l.netTotal = account.Trades, gross, net
}

// tradeGates runs one backtest of all the series, with a book for each gate setting.
func (s Study) tradeGates(ctx context.Context, history backtest.History, settings record.Settings) ([]*ledger, error) {
	first, last := s.Series[0].Bars[0].OpenTime, s.Series[0].Bars[0].OpenTime
	for _, series := range s.Series {
		first, last = min(first, series.Bars[0].OpenTime), max(last, series.Bars[len(series.Bars)-1].OpenTime)
	}
	barAt := func(t exchange.Time) int { return int((min(t, last) - first) / history.Interval.Span(1)) }

	stake, main := settings.Capital, settings.Books[risk.Main]
	settings.Capital, settings.Books = stakesOfCapital*stake, map[string]risk.Policy{}
	var ledgers []*ledger
	byBook := map[string]*ledger{}
	for i, g := range gateSettings() {
		name, l := "gate"+strconv.Itoa(i), &ledger{GateSetting: g}
		l.gross.Add(barAt(last), 0) // so that all have the same periods
		l.net.Add(barAt(last), 0)
		settings.Books[name], byBook[name], ledgers = g.policy(main), l, append(ledgers, l)
	}
	book := func(records ...record.Record) error {
		for _, rec := range records {
			if r, ok := rec.(record.Equity); ok {
				byBook[r.Book].add(barAt(r.Time), &r.Account, stake)
			}
		}
		return nil
	}
	run := report.Run{Backtest: backtest.Backtest{History: history, Settings: settings, Cache: s.Cache}, Sinks: []func(...record.Record) error{book}}
	_, err := report.Backtest(ctx, []report.Run{run}, s.Progress)
	return ledgers, err
}
