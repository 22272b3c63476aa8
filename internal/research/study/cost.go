package study

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"gptui/gp"
	"gptui/internal/page"
)

const (
	costInducing    = 128
	costEvaluations = 20
	costTestRows    = 500
)

// Cost is the wall-clock time of the exact and the sparse GP on the same rows.
type Cost struct {
	Answer
	Cores      int      `json:"cores"`
	Arithmetic string   `json:"arithmetic"`
	Sizes      []Timing `json:"sizes"`
}

// Timing is both methods at one number of rows.
type Timing struct {
	Rows  int   `json:"rows"`
	Exact Timed `json:"exact"`
	SVGP  Timed `json:"svgp"`
}

// Timed is one method's times, and its negative log likelihood on the rows that follow.
type Timed struct {
	FitSeconds  float64 `json:"fit_seconds"` // from nothing to a posterior
	Evaluations int     `json:"evaluations"`
	// BarSeconds is one prediction, one row added and one dropped.
	BarSeconds float64 `json:"bar_seconds"`
	NLL        float64 `json:"nll"`
}

// Cost times a fit to the size of the next move, on the first series' latest rows. The fits
// run one at a time, each on all cores.
func (s Study) Cost(ctx context.Context, sizes []int) (Cost, error) {
	s.Series, sizes = s.Series[:1], slices.Compact(slices.Sorted(slices.Values(sizes)))
	live, err := s.stage(0, rowsShare).rowsOfModel(ctx)
	if err != nil {
		return Cost{}, err
	}
	all := live[0].size
	if lacking := sizes[len(sizes)-1] + costTestRows - len(all.y); lacking > 0 {
		return Cost{}, fmt.Errorf("this study lacks at least %s: give it more, or smaller --sizes", page.Counted(lacking, "bar"))
	}
	c := Cost{Cores: runtime.GOMAXPROCS(0), Arithmetic: gp.Arithmetic()}
	for i, n := range sizes {
		s.stage(rowsShare, 1).Progress(float64(i) / float64(len(sizes)))
		r, err := all.slice(len(all.y)-costTestRows-n, len(all.y)).standardised(n)
		t := Timing{Rows: n}
		if err == nil {
			t.Exact, err = timeFit(ctx, r, exact)
		}
		if err == nil {
			t.SVGP, err = timeFit(ctx, r, costInducing)
		}
		if err != nil {
			return Cost{}, err
		}
		c.Sizes = append(c.Sizes, t)
	}
	t := c.Sizes[len(c.Sizes)-1]
	c.Answer = s.answer(fmt.Sprintf("At %s rows the exact GP takes %s times as long as SVGP to fit, and %s times as long for each bar. Its held-out NLL is %.3f against %.3f.",
		page.Count(t.Rows), page.Fixed(t.Exact.FitSeconds/t.SVGP.FitSeconds, 1), page.Fixed(t.Exact.BarSeconds/t.SVGP.BarSeconds, 1), t.Exact.NLL, t.SVGP.NLL))
	return c, nil
}

func timeFit(ctx context.Context, r rows, inducing int) (Timed, error) {
	n := len(r.y) - costTestRows
	train, test := r.slice(0, n), r.slice(n, len(r.y))
	began := time.Now()
	posterior, result, err := train.fit(ctx, "matern32", inducing, costEvaluations)
	if err != nil {
		return Timed{}, err
	}
	t := Timed{FitSeconds: time.Since(began).Seconds(), Evaluations: result.Evaluations, NLL: -test.logScore(posterior.Predict)}
	const bars = 50
	began = time.Now()
	for i, y := range test.y[:bars] {
		posterior.Predict(test.x.Row(i))
		if err := cmp.Or(posterior.Add(test.x.Row(i), y), posterior.DropOldest(), ctx.Err()); err != nil {
			return Timed{}, err
		}
	}
	t.BarSeconds = time.Since(began).Seconds() / bars
	return t, nil
}

// Page lays the result out for people.
func (c Cost) Page() page.Page {
	table := page.NewTable(0, "rows", "exact fit", "SVGP fit", "exact bar", "SVGP bar", "exact NLL", "SVGP NLL")
	for _, t := range c.Sizes {
		table.Add(page.Count(t.Rows), page.Fixed(1e3*t.Exact.FitSeconds, 0)+" ms", page.Fixed(1e3*t.SVGP.FitSeconds, 0)+" ms",
			page.Fixed(1e6*t.Exact.BarSeconds, 0)+" µs", page.Fixed(1e6*t.SVGP.BarSeconds, 0)+" µs", page.Fixed(t.Exact.NLL, 3), page.Fixed(t.SVGP.NLL, 3))
	}
	p := c.page("What does exactness cost?")
	p.Add("Wall-clock time", table, page.Notef("A Matérn-3/2 GP on the size of the next move, on %s with %s arithmetic. A fit is a cold start of "+
		"at most %d evaluations; SVGP learns %d inducing points. A bar is one prediction, one row added and one dropped. NLL is on the %d rows that follow.",
		page.Counted(c.Cores, "core"), c.Arithmetic, costEvaluations, costInducing, costTestRows))
	return p
}
