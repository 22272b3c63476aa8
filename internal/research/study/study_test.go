package study

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/internal/page"
	"gptui/journal/record"
	"gptui/risk"
)

func on(process sim.Process, bars int) Study {
	series, _ := process.Series("BTCUSDT", 1_704_067_200_000, bars)
	return Study{Series: []exchange.Series{series}, Progress: func(float64) {}}
}

func settingsOf(t *testing.T, model string) record.Settings {
	t.Helper()
	c := config.Defaults()
	c.Model.Name = model
	c, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return c.Settings
}

// check fails on an error, or if the result cannot be printed in every form.
func check[R interface{ Page() page.Page }](t *testing.T, result R, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, jsonErr := json.Marshal(result)
	if err := cmp.Or(jsonErr, result.Page().WriteText(&out), result.Page().WriteHTML(io.Discard)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEdgeRejectsTheLuckiestSetting(t *testing.T) {
	settings, profitable := settingsOf(t, "arima"), 0
	settings.Costs = risk.Costs{FeeBps: 0.01}
	for seed := range uint64(4) {
		e, err := on(sim.Process{Seed: seed}, 1200).Edge(t.Context(), settings)
		if text := check(t, e, err); e.Net.Accepted || e.Gross.Accepted || !strings.HasPrefix(e.Verdict[0], "There is no evidence") {
			t.Errorf("seed %d has no edge, but:\n%s", seed, text)
		}
		if e.Gross.Trial.Gross > 0 {
			profitable++
		}
	}
	if profitable == 0 {
		t.Error("no best setting made money by luck, so nothing was there to reject")
	}
}

func TestATrialIsTheBookThatItsSettingDescribes(t *testing.T) {
	s, settings := on(sim.Demo(1), 1200), settingsOf(t, "arima")
	s.Series[0].Bars = slices.Delete(s.Series[0].Bars, 900, 905)
	eager := settings.Books[risk.Eager]
	eager.Confidence, eager.TailBudget, eager.VolumeShare = 0.025, 0, 0
	settings.Books[risk.Eager] = eager
	e, err := s.Edge(t.Context(), settings)
	check(t, e, err)
	book := e.Configured[0].Books[risk.Eager]
	trial := e.Trials[slices.IndexFunc(e.Trials, func(t Trial) bool { return t.GateSetting == GateSetting{Confidence: eager.Confidence} })]
	if book.Trades < 50 || trial.Trades != book.Trades || math.Abs(trial.Gross*book.Capital/book.Gross-1) > 1e-6 || math.Abs(trial.Net*book.Capital/book.Net-1) > 1e-6 {
		t.Errorf("the trial has %+v, the book %d trades, gross %v and net %v", trial, book.Trades, book.Gross, book.Net)
	}
}

func TestATrialTradesOnAfterLosingItsStake(t *testing.T) {
	s, settings := on(sim.Demo(1), 1200), settingsOf(t, "arima")
	settings.Costs.FeeBps = 500
	e, err := s.Edge(t.Context(), settings)
	if text := check(t, e, err); !slices.ContainsFunc(e.Trials, func(t Trial) bool { return t.Net < -2 }) {
		t.Errorf("got\n%s", text)
	}
}

func TestEdgeAcceptsWhatTheDefaultModelLearnsOfAPlantedEdge(t *testing.T) {
	e, err := on(sim.Demo(1), 3000).Edge(t.Context(), settingsOf(t, "svgp"))
	if text := check(t, e, err); e.Net == nil || !e.Net.Accepted {
		t.Errorf("got\n%s", text)
	}
}

func TestRelevanceFindsThePlantedInputs(t *testing.T) {
	r, err := on(sim.Process{Seed: 1, Edge: 0.4}, 1600).Relevance(t.Context(), 300)
	text := check(t, r, err)
	kept := func(name string) bool {
		return slices.ContainsFunc(r.Direction.Inputs, func(in Ranked) bool { return in.Name == name && in.Kept })
	}
	if !kept("return") || !kept("volume_side") || kept("noise_1") || r.Size.Windows != 4 {
		t.Errorf("the edge is the return times the volume's side, but:\n%s", text)
	}
}

func TestCalibrationRanksModels(t *testing.T) {
	c, err := on(sim.Process{Seed: 1}, 1000).Calibration(t.Context(), []record.Settings{settingsOf(t, "garch"), settingsOf(t, "ewma")})
	text := check(t, c, err)
	ewma := c.Models[slices.IndexFunc(c.Models, func(m Calibrated) bool { return m.Model == "ewma" })]
	if c.Models[0].Skill < c.Models[1].Skill || ewma.Skill != 0 || math.Abs(ewma.Outside[0]-0.317) > 0.05 {
		t.Errorf("got\n%s", text)
	}
}

func TestVolatilityBeatsTheRandomWalk(t *testing.T) {
	v, err := on(sim.Process{Seed: 1}, 1200).Volatility(t.Context(), settingsOf(t, "svgp"), settingsOf(t, "garch"))
	text := check(t, v, err)
	// Repeating the last of independent draws doubles the squared error.
	if c := v.Symbols[0]; !c.MSEOverRandomWalk.Better() || math.Abs(float64(c.MSEOverRandomWalk.Ratio)-0.52) > 0.08 || math.Abs(float64(c.MSEOverGARCH.Ratio)-1) > 0.1 {
		t.Errorf("got\n%s", text)
	}
}

func TestSelectionComparesWindowByWindow(t *testing.T) {
	s, err := on(sim.Process{Seed: 1}, 2000).Selection(t.Context(), 50, 3)
	text := check(t, s, err)
	ml := s.MarginalLikelihood
	if s.Windows != 3 || math.Abs(ml.InSample.Value-ml.OutOfSample.Value-ml.Gap.Value) > 1e-12 ||
		math.Abs(ml.Gap.Value-s.Validation.Gap.Value-s.Difference.Gap.Value) > 1e-12 || math.Abs(ml.InSample.Value+1.4) > 0.4 {
		t.Errorf("got\n%s", text)
	}
}

func TestCostFitsBothMethodsAtEachSize(t *testing.T) {
	c, err := on(sim.Process{Seed: 1}, 1000).Cost(t.Context(), []int{80, 50})
	text := check(t, c, err)
	if last := c.Sizes[len(c.Sizes)-1]; len(c.Sizes) != 2 || last.Rows != 80 || last.Exact.Evaluations == 0 || last.SVGP.Evaluations == 0 {
		t.Errorf("got\n%s", text)
	}
}

func TestStudiesRefuseShortAndFlatBars(t *testing.T) {
	short, flat := on(sim.Process{Seed: 1}, 400), on(sim.Process{Seed: 1}, 2000)
	for i, bar := range flat.Series[0].Bars {
		flat.Series[0].Bars[i] = exchange.Bar{OpenTime: bar.OpenTime, Open: 5, High: 5, Low: 5, Close: 5}
	}
	for says, s := range map[string]Study{"give it more": short, "moves both ways": flat} {
		_, relevance := s.Relevance(t.Context(), 100)
		_, selection := s.Selection(t.Context(), 50, 3)
		_, cost := s.Cost(t.Context(), []int{50})
		for _, err := range []error{relevance, selection, cost} {
			if err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %q", err, says)
			}
		}
	}
	copy(flat.Series[0].Bars, short.Series[0].Bars)
	if _, err := flat.Relevance(t.Context(), 100); err == nil || !strings.Contains(err.Error(), "stands still") {
		t.Errorf("got %v for a price that stops moving", err)
	}
}
