package report

import (
	"fmt"
	"slices"
	"time"

	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

func (r Result) direction() []page.Block {
	d := r.Direction
	if d.UpRose+d.UpFell+d.DownRose+d.DownFell == 0 {
		return []page.Block{page.Note("No call was scored: every mean was zero, or the price never moved.")}
	}
	table := page.NewTable(1, "called", "rose", "fell")
	table.Add("up", page.Count(d.UpRose), page.Count(d.UpFell))
	table.Add("down", page.Count(d.DownRose), page.Count(d.DownFell))
	return []page.Block{table, page.Notef("%s of the calls were right. F1 is %s, the ROC area %s (chance gives 0.5 ± %s), and R² against forecasting no change %s.",
		page.Percent(d.Accuracy, 1), page.Fixed(d.F1, 3), page.Fixed(d.ROCArea, 3), page.Fixed(d.ROCChance, 3), page.Signed(r.live().R2, 4))}
}

// Shares writes the shares of outcomes outside the 1, 2 and 3 sigma bands.
func Shares(share func(k int) float64) []string {
	return []string{page.Percent(share(1), 2), page.Percent(share(2), 2), page.Percent(share(3), 2)}
}

func (r Result) calibration() []page.Block {
	table := page.NewTable(1, "outside the band", "bars", "1σ", "2σ", "3σ", "verdict")
	table.Add(append([]string{"expected", ""}, Shares(calibration.Nominal)...)...)
	add := func(label string, c calibration.Coverage, verdict calibration.Verdict) {
		if c.Count > 0 {
			table.Add(append(append([]string{label, page.Count(c.Count)}, Shares(c.Share)...), string(verdict))...)
		}
	}
	judge := func(label string, c calibration.Coverage) { add(label, c, c.Verdict()) }

	live := r.live().Tally
	judge("live", live.Model)
	if live.Model.Count > 0 {
		intervals := []string{"  95% interval", ""}
		for k := 1; k <= 3; k++ {
			low, high := live.Model.Interval(k)
			intervals = append(intervals, page.Fixed(100*low, min(k, 2))+"-"+page.Fixed(100*high, min(k, 2)))
		}
		table.Add(intervals...)
	}
	for regime, c := range live.Regime {
		judge(fmt.Sprintf("  %v third", calibration.Regime(regime)), c)
	}
	judge("  uncorrected", live.Uncorrected)
	judge("  EWMA baseline", live.Baseline)
	judge("  across a closure", live.Closure)
	for _, phase := range []record.Phase{record.PhaseWarmUp, record.PhaseCatchUp} {
		judge(string(phase), r.Calibration[phase].Tally.Model)
	}
	blocks := []page.Block{table}
	if live.Closure.Count > 0 {
		blocks = append(blocks, page.Notef("This market closes. The %s across a night, weekend or holiday had bands of their own, and count among the live ones.",
			page.Counted(live.Closure.Count, "return")))
	}
	if live.Model.Count >= calibration.MinBars {
		blocks = append(blocks, pitPlot(live))
	}
	if r.AgainstBaseline.P.Defined() { // unless the model is the baseline
		blocks = append(blocks, page.Notef("The error of the bands' edges (pinball loss) is %s times that of the baseline, a moving average of "+
			"volatility (Diebold-Mariano %s, p %s). The log score differs from the baseline's by %s a bar.",
			page.Fixed(1-live.Skill(), 4), page.Signed(r.AgainstBaseline.Statistic, 2), page.PValue(r.AgainstBaseline.P),
			page.Signed(live.LogScoreGain(), 4)))
	}
	return blocks
}

// holdingTime names a horizon. Where a market closes, its bars do not add up to a time.
func (r Result) holdingTime(bars int) string {
	if r.live().Tally.Closure.Count > 0 {
		return page.Counted(bars, "bar")
	}
	return page.Duration(time.Duration(bars) * r.interval.Duration())
}

// horizons scores the bands and the odds of every holding time.
func (r Result) horizons() []page.Block {
	live := r.live().Tally
	bands := page.NewTable(1, "outside the band", "scored", "1σ", "2σ", "3σ", "2σ interval", "verdict")
	touches := page.NewTable(1, "level given a chance of", "50%", "10%", "2%", "10% interval")
	bands.Add(append([]string{"expected", ""}, Shares(calibration.Nominal)...)...)
	interval := func(low, high float64) string { return page.Fixed(100*low, 1) + "-" + page.Fixed(100*high, 1) }
	for _, h := range live.Horizons() {
		name := r.holdingTime(h.Bars)
		if h.Bars > 1 {
			bands.Add(slices.Concat([]string{name, page.Count(h.Ends.Count)}, Shares(h.Ends.Share), []string{interval(h.Interval(2)), string(h.Verdict())})...)
		}
		if h.HasPaths {
			touches.Add("touched within "+name, page.Percent(h.Touched[0], 1), page.Percent(h.Touched[1], 1), page.Percent(h.Touched[2], 1), interval(h.TouchedInterval(1)))
		}
	}
	races := page.NewTable(0, "stop first: chance given", "happened", "trials")
	for _, tenth := range live.Races {
		if tenth.Count > 0 {
			races.Add(page.Percent(tenth.Forecast(), 1), page.Percent(tenth.Observed(), 1), page.Count(tenth.Count))
		}
	}
	blocks := []page.Block{bands, page.Note("Forecasts for long holding times overlap. The 95% intervals and the verdicts allow for that.")}
	if len(touches.Rows) > 0 {
		blocks = append(blocks, touches)
	}
	if len(races.Rows) > 0 {
		blocks = append(blocks, races, page.Note("A trial sets a stop and a target at random distances, and sees which the price reaches first."))
	}
	return blocks
}

func pitPlot(t calibration.Tally) page.Plot {
	const step = 1.0 / calibration.PITBins
	shares := make([]float64, calibration.PITBins)
	for i, count := range t.PIT {
		shares[i] = 100 * float64(count) / float64(t.Model.Count)
	}
	return page.Plot{
		Title: "Where outcomes fell in the forecast distribution (PIT), % of bars",
		Series: []page.Series{
			{Style: page.Columns, X: page.Steps(step/2, step, len(shares)), Y: shares},
			page.Level("calibrated", 100*step, 0, 1),
		},
	}
}
