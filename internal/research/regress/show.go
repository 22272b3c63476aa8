package regress

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"gptui/gp"
	"gptui/internal/page"
	"gptui/internal/text"
)

// Page lays the result out for people.
func (r Result) Page() page.Page {
	p := page.Page{Title: fmt.Sprintf("%s from %s: %s (%s), kernel %s, %s trained on",
		r.Target, page.Counted(len(r.data.inputs), "input"), r.Model, r.title, r.Kernel, page.Counted(r.Rows, "row"))}
	if r.Scores != nil {
		p.Verdict = append(p.Verdict, fmt.Sprintf("On %s held out: RMSE %s, against %s for the training mean; nll %s; %s inside the 95%% band.",
			page.Counted(r.Test, "row"), page.Digits(r.RMSE), page.Digits(r.BaselineRMSE), page.Fixed(r.NLL, 3), page.Percent(r.Coverage, 1)))
	} else {
		p.Verdict = append(p.Verdict, "No row was held out, so there are no scores.")
	}
	p.Verdict = append(p.Verdict, r.Notes...)
	if r.plot != nil {
		p.Add("Plot", *r.plot)
	}
	p.Add("Fit", r.fitTable())
	hyperparameters := page.NewTable(1, "name", "value")
	for _, h := range r.Hyperparameters {
		hyperparameters.Add(h.Name, page.Digits(h.Value))
	}
	p.Add("Hyperparameters", hyperparameters)
	if len(r.Relevance) > 1 {
		relevance := page.NewTable(1, "input", "share")
		for _, share := range r.Relevance {
			relevance.Add(share.Name, page.Percent(share.Value, 1))
		}
		p.Add("Relevance", relevance)
	}
	return p
}

func (r Result) fitTable() *page.Table {
	t := page.NewTable(1, "kernel", "log likelihood", "RMSE", "nll", "coverage", "evaluations", "seconds")
	fits := r.Kernels
	if len(fits) == 0 {
		fits = []Fit{r.Fit}
	}
	for _, f := range fits {
		none := math.NaN()
		s := cmp.Or(f.Scores, &Scores{NLL: none, RMSE: none, Coverage: none})
		t.Add(f.Kernel, page.Fixed(*cmp.Or(f.LogLikelihood, &none), 1), page.Digits(s.RMSE), page.Fixed(s.NLL, 3),
			page.Percent(s.Coverage, 1), page.Count(f.Evaluations), page.Fixed(f.FitSeconds, 2))
	}
	return t
}

// band returns the edges of a prediction's central 95%.
func band(p gp.Prediction) (lo, hi float64) {
	half := band95 * math.Sqrt(p.Noisy)
	return p.Mean - half, p.Mean + half
}

// WritePredictions writes the held-out rows as CSV: each one's place in the table, counted from 1, its target and its prediction.
func (r Result) WritePredictions(w io.Writer) error {
	out, d := bufio.NewWriter(w), r.data // Flush reports any failure
	fmt.Fprintf(out, "row,%s,mean,sigma,latent_sigma,lo95,hi95\n", text.Cell(r.Target))
	for i, p := range r.predictions {
		lo, hi := band(p)
		sigma, latent := math.Sqrt(p.Noisy), math.Sqrt(p.Latent)
		fmt.Fprintf(out, "%d,%g,%g,%g,%g,%g,%g\n", 1+d.place(d.train+i), d.y[d.train+i], p.Mean, sigma, latent, lo, hi)
	}
	return out.Flush()
}

// curve gathers a fit and its band.
type curve struct{ x, mean, lo, hi []float64 }

func (c *curve) add(x float64, p gp.Prediction) {
	lo, hi := band(p)
	c.x, c.mean, c.lo, c.hi = append(c.x, x), append(c.mean, p.Mean), append(c.lo, lo), append(c.hi, hi)
}

// newPlot draws one input's fit along that input, a series' last held-out rows in order,
// and any other fit as the rows' targets against their predictions.
func newPlot(d *data, f Fit) *page.Plot {
	const places, maxDots = 160, 400
	var c curve
	var title string
	dots := page.Series{Name: "rows", Style: page.Dots}
	dot := func(x float64, row int) {
		dots.X, dots.Y = append(dots.X, x), append(dots.Y, d.y[row])
	}
	switch {
	case f.fitted.Method == gp.MethodLSTM:
		title = d.target + " by row, one step ahead"
		for i := max(0, len(f.predictions)-places/2); i < len(f.predictions); i++ {
			c.add(float64(1+d.train+i), f.predictions[i])
			dot(float64(1+d.train+i), d.train+i)
		}
	case len(d.inputs) == 1:
		title = d.target + " against " + d.inputs[0].Name
		x := d.x.Clone().Data
		lo, hi := slices.Min(x), slices.Max(x)
		for _, at := range page.Steps(lo, (hi-lo)/(places-1), places) {
			c.add(at, f.fitted.Predict([]float64{at}))
		}
		for row := 0; row < len(x); row += 1 + len(x)/maxDots {
			dot(x[row], row)
		}
	default:
		first, predictions := d.train, f.predictions[:min(len(f.predictions), maxDots)]
		title = "held-out "
		if len(predictions) == 0 {
			title, first = "training ", 0
			for row := range min(d.train, maxDots) {
				predictions = append(predictions, f.fitted.Predict(d.x.Row(row)))
			}
		}
		title += d.target + " against its prediction"
		for i, p := range predictions {
			dot(p.Mean, first+i)
		}
		for _, p := range slices.SortedFunc(slices.Values(predictions), func(a, b gp.Prediction) int { return cmp.Compare(a.Mean, b.Mean) }) {
			c.add(p.Mean, p)
		}
	}
	return &page.Plot{Title: title, Rows: 18, Series: []page.Series{
		{Name: "95% band", Style: page.Band, X: c.x, Y: c.lo, Upper: c.hi}, dots, {Name: "mean", Style: page.Line, X: c.x, Y: c.mean},
	}}
}
