package sweep

import (
	"encoding/json"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
	"gptui/internal/backtest"
	"gptui/internal/research/stats"
)

// Result is what each combination made, and what the best of them is worth.
type Result struct {
	Book    string   `json:"book"`
	Capital float64  `json:"capital"`
	Axes    []Axis   `json:"axes"`
	Trials  []Trial  `json:"sweep"`
	Verdict []string `json:"verdict"`
	// Choice picks by the Sharpe ratio. Its results are shares of the capital, and its trials are places in Trials.
	Choice stats.Choice `json:"choice"`

	grid     Grid
	interval exchange.Interval
	// periodOpen is about when a period of Choice began.
	periodOpen func(period int) exchange.Time
}

// Trial is one combination's result. Open positions count at their last price.
type Trial struct {
	Settings    map[string]json.RawMessage `json:"settings"`
	Trades      int                        `json:"trades"`
	Net         float64                    `json:"net"`
	Costs       float64                    `json:"costs"`
	Sharpe      stats.Number               `json:"sharpe"`
	MaxDrawdown float64                    `json:"max_drawdown"`
	// Halted says that the drawdown limit stopped it for good.
	Halted bool `json:"halted"`
}

func (g Grid) judge(scores []*score, c clock, b backtest.Backtest) Result {
	const year = 365.25 * 24 * float64(time.Hour)
	r := Result{Book: g.Book, Capital: b.Settings.Capital, Axes: g.Axes, grid: g, interval: b.History.Interval}
	returns := make([][]float64, len(scores))
	for i, s := range scores {
		s.returns.Add(max(c.closes-1, 0), 0)
		returns[i] = s.returns.Sums
	}
	// A market that closes has fewer bars in a year than the calendar has room for.
	lasted := c.last + b.History.Interval.Span(1) - c.first
	periodMs := float64(lasted) * float64(scores[0].returns.Bars()) / float64(max(c.closes, 1))
	periodsPerYear := year / float64(time.Millisecond) / periodMs
	r.periodOpen = func(period int) exchange.Time { return c.first + min(exchange.Time(float64(period)*periodMs), lasted) }

	for i, s := range scores {
		mean, deviation := stat.MeanStdDev(returns[i], nil)
		t := Trial{
			Settings: map[string]json.RawMessage{}, Trades: s.book.Trades, Net: s.book.Net().Float(), Costs: s.book.Costs().Float(),
			Sharpe: stats.Ratio(mean*math.Sqrt(periodsPerYear), deviation), MaxDrawdown: s.drawdown, Halted: s.book.Halts.Drawdown,
		}
		for k, axis := range g.Axes {
			t.Settings[axis.Key] = literal(g.trials[i].values[k])
		}
		r.Trials = append(r.Trials, t)
	}
	r.Choice = stats.Choose(returns, periodsPerYear)
	r.Verdict = r.verdict()
	return r
}
