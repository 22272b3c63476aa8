package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/internal/backtest"
	"gptui/internal/page"
	"gptui/internal/report"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// edgeLevel is the deflated Sharpe ratio that counts as evidence.
const edgeLevel = 0.95

// Edge says whether any setting of the gate makes money beyond what luck would.
type Edge struct {
	Answer
	Model string `json:"model"`
	// Configured is each symbol's backtest under the settings in force.
	Configured []Configured `json:"configured"`
	Trials     []Trial      `json:"trials"` // all symbols together, the best net Sharpe ratio first
	// Net and Gross judge the best trial after and before costs. They are null if none traded enough.
	Net   *Best `json:"net"`
	Gross *Best `json:"gross"`
}

// Configured is one symbol's books.
type Configured struct {
	Symbol string                 `json:"symbol"`
	Books  map[string]report.Book `json:"books"`
}

// Trial is one setting's results, as shares of the stake, and its yearly Sharpe ratios.
type Trial struct {
	GateSetting
	Trades      int     `json:"trades"`
	Gross       float64 `json:"gross"`
	Net         float64 `json:"net"`
	GrossSharpe float64 `json:"gross_sharpe"`
	NetSharpe   float64 `json:"net_sharpe"`
}

// Best is the best of the trials that made report.MinTrades trades, judged against luck.
type Best struct {
	Trial       Trial        `json:"trial"`
	Candidates  int          `json:"candidates"`
	Sharpe      float64      `json:"sharpe"`
	LuckSharpe  float64      `json:"luck_sharpe"` // expected of the best of all trials, had none an edge
	Deflated    float64      `json:"deflated_sharpe"`
	Overfitting stats.Number `json:"overfitting"`
	Accepted    bool         `json:"accepted"`
}

// Edge backtests each series as configured, and then all of them together under every gate setting.
func (s Study) Edge(ctx context.Context, settings record.Settings) (Edge, error) {
	history, err := backtest.HistoryOfCandles(s.Series)
	if err != nil {
		return Edge{}, err
	}
	results, err := s.stage(0, 0.3).walk(ctx, []record.Settings{settings}, nil)
	if err != nil {
		return Edge{}, err
	}
	ledgers, err := s.stage(0.3, 1).tradeGates(ctx, history, settings)
	if err != nil {
		return Edge{}, err
	}
	e := judgeGates(ledgers, history.Interval)
	e.Model, e.Answer = settings.Model.Name, s.answer(e.verdict()...)
	for i, result := range results[0] {
		e.Configured = append(e.Configured, Configured{s.Series[i].Symbol, result.Books})
	}
	return e, nil
}

func judgeGates(ledgers []*ledger, interval exchange.Interval) (e Edge) {
	yearly := math.Sqrt(stats.PeriodsPerYear(interval.Duration()) / float64(ledgers[0].net.Bars()))
	var candidates []Trial
	var gross, net [][]float64
	for _, l := range ledgers {
		t := Trial{l.GateSetting, l.trades, l.grossTotal, l.netTotal, yearly * stats.Sharpe(l.gross.Sums), yearly * stats.Sharpe(l.net.Sums)}
		e.Trials = append(e.Trials, t)
		if t.Trades >= report.MinTrades {
			candidates, gross, net = append(candidates, t), append(gross, l.gross.Sums), append(net, l.net.Sums)
		}
	}
	judge := func(results [][]float64) *Best {
		d := stats.Deflate(results, len(ledgers))
		b := &Best{candidates[d.Best], len(candidates), yearly * d.Sharpe, yearly * d.Luck, d.Probability, stats.Undefined, d.Probability >= edgeLevel}
		if len(results) > 1 {
			b.Overfitting = stats.Number(stats.Overfitting(results))
		}
		return b
	}
	if candidates != nil {
		e.Net, e.Gross = judge(net), judge(gross)
	}
	slices.SortStableFunc(e.Trials, func(a, b Trial) int { return cmp.Compare(b.NetSharpe, a.NetSharpe) })
	return e
}

func (e Edge) verdict() []string {
	if e.Net == nil {
		return []string{fmt.Sprintf("There is no evidence of an edge: none of the %d gate settings made %d trades.", len(e.Trials), report.MinTrades)}
	}
	say := func(when string, b *Best) string {
		evidence := "no evidence"
		if b.Accepted {
			evidence = "evidence"
		}
		return fmt.Sprintf("There is %s of an edge %s costs: the best of %d gate settings has a Sharpe ratio of %s, "+
			"luck alone would give %s, and the deflated Sharpe ratio is %.2f.",
			evidence, when, len(e.Trials), page.Signed(b.Sharpe, 1), page.Signed(b.LuckSharpe, 1), b.Deflated)
	}
	return []string{say("after", e.Net), say("before", e.Gross)}
}

// Page lays the result out for people.
func (e Edge) Page() page.Page {
	p := e.page("Does gated trading on " + e.Model + " have an edge?")
	books := page.NewTable(1, "symbol", "main trades", "net", "eager trades", "gross", "costs", "net")
	for _, c := range e.Configured {
		main, eager := c.Books[risk.Main], c.Books[risk.Eager]
		books.Add(c.Symbol, page.Count(main.Trades), page.Signed(main.Net, 2),
			page.Count(eager.Trades), page.Signed(eager.Gross, 2), page.Fixed(eager.Costs, 2), page.Signed(eager.Net, 2))
	}
	p.Add("The gate as configured, each symbol with its own capital", books)
	if e.Net == nil {
		return p
	}
	judged := page.NewTable(1, "best setting", "Sharpe", "from luck", "deflated", "overfitting")
	for i, b := range []*Best{e.Net, e.Gross} {
		judged.Add([]string{"after costs", "before costs"}[i], page.Signed(b.Sharpe, 2), page.Signed(b.LuckSharpe, 2), page.Fixed(b.Deflated, 3), page.Fixed(b.Overfitting, 3))
	}
	trials := page.NewTable(0, "least z", "least cost share", "trades", "gross", "net", "net Sharpe")
	for _, t := range e.Trials {
		if t.Trades >= report.MinTrades && len(trials.Rows) < 5 || t == e.Gross.Trial {
			trials.Add(page.Digits(t.Confidence), page.Digits(t.CostShare),
				page.Count(t.Trades), page.Percent(t.Gross, 2), page.Percent(t.Net, 2), page.Signed(t.NetSharpe, 2))
		}
	}
	p.Add("The sweep, all symbols together", judged, page.Notef("Of %d settings, %d made %d trades or more; all count as trials. "+
		"Deflated is the confidence that the best beats luck, and %g is evidence. Overfitting is how often the best on one half of the "+
		"period is under the median on the other: near 0.5, choosing it is a coin toss. Costs order the settings steadily, so a low "+
		"figure alone shows no profit.", len(e.Trials), e.Net.Candidates, report.MinTrades, edgeLevel))
	p.Add("The best settings after costs, and the best before", trials)
	return p
}
