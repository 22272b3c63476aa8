package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gptui/internal/page"
	"gptui/internal/report"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// Calibration is the walk-forward table of each model, the sharpest first.
type Calibration struct {
	Answer
	Models []Calibrated `json:"models"`
}

// Calibrated is one model's scores over all the series.
type Calibrated struct {
	Model string `json:"model"`
	report.Calibration
}

// Calibration walks forward under each of the settings.
func (s Study) Calibration(ctx context.Context, all []record.Settings) (Calibration, error) {
	results, err := s.walk(ctx, all, nil)
	if err != nil {
		return Calibration{}, err
	}
	var c Calibration
	for i, settings := range all {
		var tally calibration.Tally
		for _, result := range results[i] {
			tally = tally.Plus(result.Calibration[record.PhaseLive].Tally)
		}
		c.Models = append(c.Models, Calibrated{settings.Model.Name, report.Calibrate(tally)})
	}
	slices.SortStableFunc(c.Models, func(a, b Calibrated) int { return cmp.Compare(b.Skill, a.Skill) })
	c.Answer = s.answer(c.verdict()...)
	return c, nil
}

func (c Calibration) verdict() (lines []string) {
	for _, group := range []struct {
		verdict calibration.Verdict
		words   string
	}{
		{calibration.Good, "Well calibrated"}, {calibration.TooNarrow, "Overconfident, with bands too narrow"},
		{calibration.TooWide, "Too cautious, with bands too wide"}, {calibration.TooFew, "Too few bars to judge"},
	} {
		var names []string
		for _, m := range c.Models {
			if m.Verdict == group.verdict {
				names = append(names, m.Model)
			}
		}
		if names != nil {
			lines = append(lines, group.words+": "+page.Listed(names)+".")
		}
	}
	best := c.Models[0]
	return append(lines, fmt.Sprintf("The least pinball loss is %s's, at %s of the EWMA baseline's.", best.Model, page.Fixed(1-best.Skill, 3)))
}

// Page lays the result out for people.
func (c Calibration) Page() page.Page {
	shown := page.NewTable(1, "model", "bars", "1σ", "2σ", "3σ", "loss", "log score", "verdict")
	shown.Add(append([]string{"expected", ""}, report.Shares(calibration.Nominal)...)...)
	raw := page.NewTable(1, "model", "1σ", "2σ", "3σ", "verdict")
	regimes := page.NewTable(1, "model", "calm", "middle", "wild")
	for _, m := range c.Models {
		t, name := m.Tally, []string{m.Model}
		shown.Add(slices.Concat(name, []string{page.Count(t.Model.Count)}, report.Shares(t.Model.Share),
			[]string{page.Fixed(1-m.Skill, 3), page.Signed(m.LogScoreGain, 3), string(m.Verdict)})...)
		raw.Add(slices.Concat(name, report.Shares(t.Uncorrected.Share), []string{string(t.Uncorrected.Verdict())})...)
		for _, regime := range t.Regime {
			name = append(name, page.Percent(regime.Share(2), 2))
		}
		regimes.Add(name...)
	}
	p := c.page("Can each model's bands be trusted?")
	p.Add("Outcomes outside the bands, as shown", shown, page.Note("Loss is pinball loss over the EWMA baseline's on the same bars, "+
		"and log score is nats a bar over the baseline's."))
	p.Add("Before online correction", raw)
	p.Add("Outside the 2σ band, by third of volatility", regimes)
	return p
}
