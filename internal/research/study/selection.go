package study

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"gptui/gp"
	"gptui/internal/page"
	"gptui/internal/research/stats"
)

// candidates are the kernels to choose among.
var candidates = []string{"linear", "rbf", "matern12", "matern32", "matern52", "rq", "linear + matern32"}

const (
	selectionEvaluations = 30
	// selectionStride spreads the few rows that an exact GP can take over a longer time. On
	// neighbouring bars the slow inputs hardly vary, and every test would be an extrapolation.
	selectionStride = 5
	// LeastWindows is the fewest that Selection compares on.
	LeastWindows = 3
)

// Selection compares two ways to choose a kernel. Scores are log densities, in nats a row.
type Selection struct {
	Answer
	Windows            int     `json:"windows"`
	Rows               int     `json:"rows"`
	MarginalLikelihood Chooser `json:"marginal_likelihood"`
	Validation         Chooser `json:"validation"`
	// Difference is the first less the second, window by window.
	Difference Scores `json:"difference"`
	// NoInputs is the out-of-sample score of the targets' mean and variance alone.
	NoInputs stats.Mean `json:"no_inputs"`
}

// Chooser is how one way fared.
type Chooser struct {
	Scores
	Picks map[string]int `json:"picks"`
}

// Scores are means over the windows.
type Scores struct {
	InSample    stats.Mean `json:"in_sample"` // the score that the kernel was chosen by
	OutOfSample stats.Mean `json:"out_of_sample"`
	Gap         stats.Mean `json:"gap"`
	GapSize     stats.Mean `json:"gap_size"` // whatever its sign
}

// trial is one window: the picks of marginal likelihood and of validation, and the score to beat.
type trial struct {
	picks    [2]pick
	noInputs float64
}

type pick struct {
	kernel                string
	inSample, outOfSample float64
}

// Selection chooses an exact GP's kernel on n rows in both ways, and scores the choice on the
// next n. Validation fits on the first three quarters and scores on the last; its pick is then
// refitted on all n, so that the two ways differ in nothing but the pick.
func (s Study) Selection(ctx context.Context, n, most int) (Selection, error) {
	live, err := s.stage(0, rowsShare).rowsOfModel(ctx)
	if err != nil {
		return Selection{}, err
	}
	var sizes []rows
	for _, l := range live {
		sizes = append(sizes, l.size.thinned(selectionStride))
	}
	all, err := windows(sizes, 2*n, LeastWindows, most)
	if err != nil {
		return Selection{}, err
	}
	trials, err := each(ctx, s.stage(rowsShare, 1), all, choose)
	if err != nil {
		return Selection{}, err
	}
	mean := func(figure func(trial) float64) stats.Mean {
		values := make([]float64, len(trials))
		for i, t := range trials {
			values[i] = figure(t)
		}
		return stats.EstimateMean(values)
	}
	r := Selection{Windows: len(all), Rows: n, NoInputs: mean(func(t trial) float64 { return t.noInputs })}
	for way, chooser := range []*Chooser{&r.MarginalLikelihood, &r.Validation} {
		chooser.Scores = scoresOf(func(figure func(pick) float64) stats.Mean {
			return mean(func(t trial) float64 { return figure(t.picks[way]) })
		})
		chooser.Picks = map[string]int{}
		for _, t := range trials {
			chooser.Picks[t.picks[way].kernel]++
		}
	}
	r.Difference = scoresOf(func(figure func(pick) float64) stats.Mean {
		return mean(func(t trial) float64 { return figure(t.picks[0]) - figure(t.picks[1]) })
	})
	r.Answer = s.answer(r.verdict()...)
	return r, nil
}

func (r rows) thinned(stride int) rows {
	fewer := rows{names: r.names}
	for i := 0; i < len(r.y); i += stride {
		fewer.add(r.x.Row(i), r.y[i])
	}
	return fewer
}

func choose(ctx context.Context, window rows) (t trial, err error) {
	n := len(window.y) / 2
	r, err := window.standardised(n)
	if err != nil {
		return t, err
	}
	var evidence, validation, test []float64
	for _, expression := range candidates {
		whole, result, err := r.slice(0, n).fit(ctx, expression, exact, selectionEvaluations)
		if err != nil {
			return t, err
		}
		part, _, err := r.slice(0, 3*n/4).fit(ctx, expression, exact, selectionEvaluations)
		if err != nil {
			return t, err
		}
		evidence = append(evidence, result.LogLikelihood/float64(n))
		validation = append(validation, r.slice(3*n/4, n).logScore(part.Predict))
		test = append(test, r.slice(n, 2*n).logScore(whole.Predict))
	}
	for way, scores := range [][]float64{evidence, validation} {
		best := floats.MaxIdx(scores)
		t.picks[way] = pick{candidates[best], scores[best], test[best]}
	}
	t.noInputs = r.slice(n, 2*n).logScore(func([]float64) gp.Prediction { return gp.Prediction{Noisy: 1} })
	return t, nil
}

func scoresOf(mean func(figure func(pick) float64) stats.Mean) Scores {
	return Scores{
		InSample:    mean(func(p pick) float64 { return p.inSample }),
		OutOfSample: mean(func(p pick) float64 { return p.outOfSample }),
		Gap:         mean(func(p pick) float64 { return p.inSample - p.outOfSample }),
		GapSize:     mean(func(p pick) float64 { return math.Abs(p.inSample - p.outOfSample) }),
	}
}

func (s Selection) verdict() []string {
	word := func(difference stats.Mean, under, over, level string) string {
		switch {
		case !difference.Clear():
			return level
		case difference.Value < 0:
			return under
		}
		return over
	}
	return []string{
		fmt.Sprintf("Marginal likelihood overstates the out-of-sample score %s a validation set does: the gap is %+.3f nats a row, against %+.3f. Taken without its sign, the gap is %s.",
			word(s.Difference.Gap, "less than", "more than", "about as much as"), s.MarginalLikelihood.Gap.Value, s.Validation.Gap.Value,
			word(s.Difference.GapSize, "smaller", "larger", "about the same")),
		fmt.Sprintf("Out of sample, the kernels that it picks do %s those that validation picks.",
			word(s.Difference.OutOfSample, "worse than", "better than", "about as well as")),
	}
}

// Page lays the result out for people.
func (s Selection) Page() page.Page {
	scores := page.NewTable(1, "chosen by", "in sample", "out of sample", "gap", "size of gap")
	add := func(name string, figures Scores) {
		scores.Add(name, page.Signed(figures.InSample.Value, 3), withMargin(figures.OutOfSample), withMargin(figures.Gap), withMargin(figures.GapSize))
	}
	add("marginal likelihood", s.MarginalLikelihood.Scores)
	add("validation", s.Validation.Scores)
	add("difference", s.Difference)
	scores.Add("no inputs at all", "", withMargin(s.NoInputs))
	picks := page.NewTable(1, "kernel", "marginal likelihood", "validation")
	for _, name := range candidates {
		picks.Add(name, page.Count(s.MarginalLikelihood.Picks[name]), page.Count(s.Validation.Picks[name]))
	}
	p := s.page("How should a kernel be chosen?")
	p.Add("Log score, nats a row, with 95% margins", scores, page.Notef("In each of %d windows an exact GP learns the size of the next move from %s rows, one for every %d bars, "+
		"and is scored on as many that follow. In sample is the score that won the choice: the log marginal likelihood, or the score on the last "+
		"quarter of the rows after a fit to the rest. A positive gap is a promise not kept.", s.Windows, page.Count(s.Rows), selectionStride))
	p.Add("Times picked", picks)
	return p
}

func withMargin(m stats.Mean) string {
	return page.Signed(m.Value, 3) + " ± " + page.Fixed(m.Margin, 3)
}
