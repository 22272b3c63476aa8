package study

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"gptui/exchange"
	"gptui/internal/page"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk/calibration"
)

// Volatility compares a GP's forecasts of the size of the next return with GARCH's and a random walk's.
type Volatility struct {
	Answer
	Kernel  string    `json:"kernel"`
	Symbols []Contest `json:"symbols"`
}

// Contest is one symbol's comparison, on the bars that both models forecast.
type Contest struct {
	Symbol string `json:"symbol"`
	Bars   int    `json:"bars"`
	// The squared error of the absolute return, and the pinball loss of the bands.
	MSEOverGARCH      LossRatio `json:"mse_over_garch"`
	MSEOverRandomWalk LossRatio `json:"mse_over_random_walk"`
	PinballOverGARCH  LossRatio `json:"pinball_over_garch"`
}

// LossRatio is the GP's loss over a rival's, with its Diebold-Mariano test.
type LossRatio struct {
	Ratio stats.Number `json:"ratio"`
	stats.Comparison
}

func lossRatio(own, rival []float64) LossRatio {
	return LossRatio{stats.Ratio(floats.Sum(own), floats.Sum(rival)), stats.Compare(own, rival)}
}

// sizeErrors scores one model's forecasts of the absolute return. The forecast is sigma
// times the ratio of absolute return to sigma so far, so that no model is tied to a shape.
type sizeErrors struct {
	sigma, ratios, lastSize float64
	scored                  []sizeError
}

type sizeError struct {
	time exchange.Time
	// The squared errors of the model and of repeating the last absolute return.
	model, randomWalk float64
	pinball           float64
}

func (e *sizeErrors) add(rec record.Record) {
	switch r := rec.(type) {
	case record.Forecast:
		e.sigma = r.Sigma
	case record.Outcome:
		size, expected := math.Abs(r.Return), e.sigma*e.ratios/float64(max(len(e.scored), 1))
		e.scored = append(e.scored, sizeError{r.Time, (size - expected) * (size - expected), (size - e.lastSize) * (size - e.lastSize), r.Model.Pinball})
		e.ratios, e.lastSize = e.ratios+min(size/e.sigma, maxSigmas), size
	}
}

const (
	// maxSigmas keeps one jump after a standstill from setting the ratio for good.
	maxSigmas = 10
	// ratioBars of each model's outcomes go unscored while its ratio settles.
	ratioBars = 100
)

// Volatility walks forward with the GP's settings and GARCH's.
func (s Study) Volatility(ctx context.Context, gp, garch record.Settings) (Volatility, error) {
	errors := [2][]sizeErrors{make([]sizeErrors, len(s.Series)), make([]sizeErrors, len(s.Series))}
	_, err := s.walk(ctx, []record.Settings{gp, garch}, func(model, series int, r record.Record) { errors[model][series].add(r) })
	if err != nil {
		return Volatility{}, err
	}
	v := Volatility{Kernel: gp.Model.Kernel}
	for i, series := range s.Series {
		c := contest(errors[0][i].scored, errors[1][i].scored)
		c.Symbol = series.Symbol
		if c.Bars < calibration.MinBars {
			return Volatility{}, fmt.Errorf("%s leaves %s to compare on, and this study needs %d: give it more", c.Symbol, page.Counted(c.Bars, "bar"), calibration.MinBars)
		}
		v.Symbols = append(v.Symbols, c)
	}
	v.Answer = s.answer(
		v.against("squared error is", "GARCH's", func(c Contest) LossRatio { return c.MSEOverGARCH }),
		v.against("squared error is", "a random walk's", func(c Contest) LossRatio { return c.MSEOverRandomWalk }),
		v.against("bands have a pinball loss", "GARCH's", func(c Contest) LossRatio { return c.PinballOverGARCH }))
	return v, nil
}

func contest(gp, garch []sizeError) Contest {
	var own, rival, walk, ownPinball, rivalPinball []float64
	for i, j := ratioBars, ratioBars; i < len(gp) && j < len(garch); {
		a, b := gp[i], garch[j]
		if a.time == b.time {
			own, rival, walk = append(own, a.model), append(rival, b.model), append(walk, a.randomWalk)
			ownPinball, rivalPinball = append(ownPinball, a.pinball), append(rivalPinball, b.pinball)
		}
		if a.time <= b.time {
			i++
		}
		if b.time <= a.time {
			j++
		}
	}
	return Contest{Bars: len(own), MSEOverGARCH: lossRatio(own, rival), MSEOverRandomWalk: lossRatio(own, walk), PinballOverGARCH: lossRatio(ownPinball, rivalPinball)}
}

func (v Volatility) against(loss, rival string, pick func(Contest) LossRatio) string {
	var mean stats.Number
	better, worse := 0, 0
	for _, c := range v.Symbols {
		r := pick(c)
		mean += r.Ratio / stats.Number(len(v.Symbols))
		if r.Better() {
			better++
		} else if r.Worse() {
			worse++
		}
	}
	return fmt.Sprintf("The GP's %s %s times %s: clearly less on %d of %s, and clearly more on %d.",
		loss, page.Fixed(mean, 3), rival, better, page.Counted(len(v.Symbols), "symbol"), worse)
}

// Page lays the result out for people.
func (v Volatility) Page() page.Page {
	table := page.NewTable(1, "symbol", "bars", "MSE/GARCH", "DM", "MSE/walk", "DM", "pinball/GARCH", "DM")
	for _, c := range v.Symbols {
		row := []string{c.Symbol, page.Count(c.Bars)}
		for _, r := range []LossRatio{c.MSEOverGARCH, c.MSEOverRandomWalk, c.PinballOverGARCH} {
			row = append(row, page.Fixed(r.Ratio, 3), page.Signed(r.Statistic, 1))
		}
		table.Add(row...)
	}
	p := v.page("Does a GP forecast volatility better than GARCH?")
	p.Add("The GP's loss over each rival's", table, page.Notef("The GP is svgp with the kernel %s, and GARCH(1,1) has t errors. MSE is of the next absolute "+
		"return, which the random walk forecasts as the last one. DM is the Diebold-Mariano statistic: under -2, the GP is better by more than chance explains.", v.Kernel))
	return p
}
