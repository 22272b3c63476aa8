package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/risk"
)

// shownTrials is how many of the best a table lists.
const shownTrials = 20

// convincing is the deflated Sharpe ratio from which luck is an unlikely explanation.
const convincing = 0.95

func (r Result) verdict() []string {
	c := r.Choice
	if !slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Trades > 0 }) {
		return []string{fmt.Sprintf("No setting of %s traded. A backtest without --sweep says what kept it out.", r.Book)}
	}
	if c.Best < 0 {
		return []string{fmt.Sprintf("There are too few bars to judge the settings: it takes at least %d periods.", stats.MinPeriods)}
	}
	best := r.Trials[c.Best]
	lines := []string{fmt.Sprintf("The best of %s is %s: it nets %s in %s, with a Sharpe ratio of %s.",
		page.Counted(len(r.Trials), "setting"), r.grid.describe(r.grid.trials[c.Best].values), r.money(best.Net), page.Counted(best.Trades, "trade"), page.Fixed(c.Sharpe, 2))}
	judgement := "That is no evidence of an edge"
	if c.Deflated >= convincing {
		judgement = "That is more than luck explains"
	}
	lines = append(lines, fmt.Sprintf("%s: the best of so many with no edge would reach about %s, and the deflated Sharpe ratio is %s, where %v is convincing.",
		judgement, page.Fixed(c.Luck, 2), page.Fixed(c.Deflated, 2), convincing))
	if len(r.Trials) > 1 && len(c.WalkForward.Steps) > 0 {
		sharpe := c.WalkForward.Sharpe
		lines = append(lines, fmt.Sprintf("Choosing as time went, from the past alone, would have netted %s, with a Sharpe ratio of %s (%s to %s). "+
			"The probability of overfitting is %s: that often, the best in one half of the data was below the median in the other.",
			r.money(c.WalkForward.Total*r.Capital), page.Fixed(sharpe.Value, 2), page.Fixed(sharpe.Lo, 2), page.Fixed(sharpe.Hi, 2), page.Percent(c.Overfitting, 0)))
	}
	if halted := len(slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return !t.Halted })); halted > 0 {
		lines = append(lines, fmt.Sprintf("The drawdown limit stopped %s before the end.", page.Counted(halted, "setting")))
	}
	return lines
}

func (r Result) money(amount float64) string {
	return page.Signed(amount, risk.MoneyDecimals(r.Capital))
}

// Page lays the result out for people.
func (r Result) Page() page.Page {
	p := page.Page{Title: "Sweep of " + r.Book, Verdict: r.Verdict}
	if len(r.Axes) > 1 {
		p.Add("Sharpe ratio after costs", r.heatMap()...)
	}
	p.Add("Settings", r.table()...)
	if steps := r.Choice.WalkForward.Steps; len(r.Trials) > 1 && len(steps) > 0 {
		table := page.NewTable(2, "from about", "the best until then", "net")
		for _, step := range steps {
			chosen := "none had traded"
			if step.Trial >= 0 {
				chosen = r.grid.describe(r.grid.trials[step.Trial].values)
			}
			table.Add(r.periodOpen(step.From).UTC().Round(r.interval.Duration()).Format("2006-01-02 15:04"), chosen, r.money(step.Total*r.Capital))
		}
		p.Add("Walking forward", table, page.Note("Each row is out of sample. Changing from one setting's positions to another's is not charged."))
	}
	return p
}

// heatMap spans the first two axes.
func (r Result) heatMap() []page.Block {
	rows, columns := r.Axes[0].Values, r.Axes[1].Values
	heat := page.HeatMap{
		Corner: r.grid.label(0) + ` \ ` + r.grid.label(1), Rows: rows, Columns: columns,
		Format: func(sharpe float64) string { return page.Fixed(sharpe, 2) },
	}
	for row := range slices.Chunk(r.Trials, len(r.Trials)/len(rows)) {
		var values []float64
		for cell := range slices.Chunk(row, len(row)/len(columns)) {
			values = append(values, float64(slices.MaxFunc(cell, bySharpe).Sharpe))
		}
		heat.Values = append(heat.Values, values)
	}
	if len(r.Axes) > 2 {
		return []page.Block{heat, page.Note("Each cell is the best over the other settings.")}
	}
	return []page.Block{heat}
}

// bySharpe puts one that is undefined lowest.
func bySharpe(a, b Trial) int { return cmp.Compare(a.Sharpe, b.Sharpe) }

// table lists a small sweep in its own order, and of a large one the best.
func (r Result) table() []page.Block {
	order := make([]int, len(r.Trials))
	for i := range order {
		order[i] = i
	}
	var head []string
	for i := range r.Axes {
		head = append(head, r.grid.label(i))
	}
	table := page.NewTable(len(head), append(head, "trades", "costs", "net", "Sharpe", "drawdown")...)
	blocks := []page.Block{table}
	if len(order) > shownTrials {
		slices.SortStableFunc(order, func(a, b int) int { return bySharpe(r.Trials[b], r.Trials[a]) })
		order, blocks = order[:shownTrials], append(blocks, page.Notef("These are the best %d of %d. --json has them all.", shownTrials, len(r.Trials)))
	}
	for _, i := range order {
		t := r.Trials[i]
		table.Add(slices.Concat(r.grid.trials[i].values, []string{
			page.Count(t.Trades), page.Fixed(t.Costs, risk.MoneyDecimals(r.Capital)), r.money(t.Net), page.Fixed(t.Sharpe, 2), page.Percent(t.MaxDrawdown, 1),
		})...)
	}
	return blocks
}
