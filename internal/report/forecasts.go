package report

import (
	"fmt"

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
	return []page.Block{table, page.Notef("Accuracy %s, F1 %s, ROC area %s (chance gives 0.5 ± %s). R² against forecasting zero is %s.",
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
	for i, c := range live.Ahead {
		add(fmt.Sprintf("  %d bars ahead", calibration.Horizons[i]), c, "") // they overlap, so no interval holds
	}
	for _, phase := range []record.Phase{record.PhaseWarmUp, record.PhaseCatchUp} {
		judge(string(phase), r.Calibration[phase].Tally.Model)
	}
	if live.Model.Count < calibration.MinBars {
		return []page.Block{table}
	}
	if !r.AgainstBaseline.P.Defined() { // the model is the baseline
		return []page.Block{table, pitPlot(live)}
	}
	return []page.Block{table, pitPlot(live), page.Notef(
		"Against the baseline: pinball loss %s times its own (Diebold-Mariano %s, p %s), log score %s nats a bar.",
		page.Fixed(1-live.Skill(), 4), page.Signed(r.AgainstBaseline.Statistic, 2), page.PValue(r.AgainstBaseline.P),
		page.Signed(live.LogScoreGain(), 4))}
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
