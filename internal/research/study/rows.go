package study

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"gptui/features"
	"gptui/gp"
	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// rows is a regression problem in time order.
type rows struct {
	names []string
	x     matrix.Dense
	y     []float64
}

func (r *rows) add(inputs []float64, target float64) {
	r.x = matrix.Of(len(r.y)+1, len(inputs), append(r.x.Data, inputs...))
	r.y = append(r.y, target)
}

func (r rows) slice(from, to int) rows { return rows{r.names, r.x.Slice(from, to), r.y[from:to]} }

// windows cuts each problem into stretches of n rows that do not overlap. If there are
// more than most, it keeps that many, evenly spread.
func windows(problems []rows, n, least, most int) ([]rows, error) {
	var all []rows
	for _, r := range problems {
		for to := n; to <= len(r.y); to += n {
			all = append(all, r.slice(to-n, to))
		}
	}
	if len(all) < least {
		return nil, fmt.Errorf("the bars fill %d of the %d windows that this study needs: give it more, or lower --rows", len(all), least)
	}
	kept := make([]rows, min(len(all), most))
	for i := range kept {
		kept[i] = all[i*len(all)/len(kept)]
	}
	return kept, nil
}

// standardised returns the rows scaled by the first n of them, less the inputs that do not vary there.
func (r rows) standardised(n int) (rows, error) {
	scaler := features.FitScaler(r.x.Slice(0, n).Clone().Data, r.x.Cols)
	mean, deviation := stat.MeanStdDev(r.y[:n], nil)
	if len(scaler.Columns) == 0 || deviation < 1e-9 {
		return rows{}, errors.New("the price stands still for a whole window: choose other bars with --from and --to, or longer ones with --interval")
	}
	var scaled rows
	for _, column := range scaler.Columns {
		scaled.names = append(scaled.names, r.names[column])
	}
	var row []float64
	for i, y := range r.y {
		row = scaler.Append(row[:0], r.x.Row(i))
		scaled.add(row, (y-mean)/deviation)
	}
	return scaled, nil
}

// posterior is what the exact and the sparse GP both offer.
type posterior interface {
	Model() *gp.Model
	Predict(x []float64) gp.Prediction
	Add(x []float64, y float64) error
	DropOldest() error
}

// exact is the number of inducing points that asks for the exact GP.
const exact = 0

// fit searches from a cold start, with the kernel that an expression describes, and conditions on the rows.
func (r rows) fit(ctx context.Context, expression string, inducing, evaluations int) (p posterior, result gp.FitResult, err error) {
	inputs := make([]kernel.Input, len(r.names))
	for i, name := range r.names {
		inputs[i].Name = name
	}
	k, err := kernel.Parse(expression, inputs)
	if err != nil {
		return nil, result, err
	}
	m, err := gp.NewModel(k, r.x, r.y)
	if err != nil {
		return nil, result, err
	}
	options := gp.FitOptions{MaxEvaluations: evaluations}
	if inducing == exact {
		if result, err = m.FitExact(ctx, r.x, r.y, options); err == nil {
			p, err = gp.NewExact(m, r.x, r.y)
		}
		return p, result, err
	}
	if err := m.ChooseInducing(r.x, inducing); err != nil {
		return nil, result, err
	}
	if result, err = m.FitSparse(ctx, r.x, r.y, options); err == nil {
		p, err = gp.NewSparse(m, r.x, r.y)
	}
	return p, result, err
}

// logScore is the mean log density that a posterior gives the rows' targets.
func (r rows) logScore(predict func([]float64) gp.Prediction) (score float64) {
	for i, y := range r.y {
		p := predict(r.x.Row(i))
		score += distuv.Normal{Mu: p.Mean, Sigma: math.Sqrt(p.Noisy)}.LogProb(y)
	}
	return score / float64(len(r.y))
}
