package horizon

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/features"
	"gptui/internal/realdata"
	"gptui/journal/record"
)

var fitPriors = flag.Bool("fit-priors", false, "fit the priors to recorded markets, and rewrite prior_fitted.go")

// priorFiles are the markets that the priors learn from. The years 2020 to 2023 are left out of those
// with bars of an hour or more, so that the files on which the horizons are scored stay unseen.
var priorFiles = map[string][]int{
	"market/BTCUSDT-1m-2021-crash":        {1, 5, 15, 60, 240},
	"market/BTCUSDT-1m-2021-10":           {1, 5, 15, 60, 240},
	"market/ETHUSDT-1m-2023-outage":       {1, 5, 15, 60, 240},
	"market/BTCUSDT-15m-2023":             {1, 4, 16, 96, 672},
	"perpetual/BTCUSDT-perp-1h-2020-2026": {1, 4, 24, 168, 720},
	"market/BTCUSDT-4h-to-2026":           {1, 6, 42, 180},
	"market/ETHUSDT-4h-to-2026":           {1, 6, 42, 180},
	"market/SOLUSDT-4h-to-2026":           {1, 6, 42, 180},
	"market/BNBUSDT-4h-to-2026":           {1, 6, 42, 180},
	"market/XRPUSDT-4h-to-2026":           {1, 6, 42, 180},
	"market/BTCUSDT-1d-2017-2026":         {1, 7, 30},
}

func heldOut(interval exchange.Interval, from, to exchange.Time) bool {
	year := func(y int) exchange.Time { return exchange.TimeOf(time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC)) }
	// The files of 1m bars that are scored are of April 2026.
	return interval >= exchange.Hour && to >= year(2020) && from < year(2024) || to >= year(2026)+exchange.Day.Span(90)
}

// example is one forecast and its outcome, in units.
type example struct {
	basis   curve
	row     features.AheadRow
	logSize float64
	went    record.Quantiles // over the root of the horizon
	weight  float64
}

func recorded(t *testing.T, name string) exchange.Series {
	t.Helper()
	series, _, err := candles.Read(t.Context(), []string{realdata.Path(t, name+".csv.gz")}, candles.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return series[0]
}

// examplesOf samples about 2,500 forecasts of one horizon, or fewer if they would mostly overlap.
func examplesOf(series exchange.Series, horizon int) (examples []example) {
	bars := series.Bars
	tape, inputs := features.NewTape(series.Interval), features.NewAhead(series.Interval)
	stride := max(1, horizon/6, len(bars)/2500) | 1 // odd, so that it meets every time of day
	sizes, made := make([]float64, len(bars)), []int(nil)
	for i, bar := range bars {
		move := tape.Next(bar)
		inputs.Next(&move)
		sizes[i] = inputs.Size()
		end := bar.OpenTime + series.Interval.Span(horizon)
		if i < 300 || i%stride != 0 || i+horizon >= len(bars) || bars[i+horizon].OpenTime != end || heldOut(series.Interval, bar.OpenTime, end) {
			continue
		}
		e := example{basis: basis(series.Interval, horizon), logSize: -math.Log(inputs.Unit()), weight: math.Sqrt(inputs.Unit() / inputs.Normal())}
		inputs.Over(horizon, &e.row)
		path := newExcursion(bar.Close, horizon)
		for j := range horizon {
			path.add(&bars[i+1+j], 0)
		}
		for j, distance := range path.reached(bars[i+horizon].Close) {
			e.went[j] = distance / inputs.Unit() / math.Sqrt(float64(horizon))
		}
		examples, made = append(examples, e), append(made, i)
	}
	for at, i := range made {
		var sum float64
		for _, size := range sizes[i+1:][:horizon] {
			sum += size
		}
		examples[at].logSize += math.Log(sum / float64(horizon))
	}
	return examples
}

// fitScale is a ridge regression. The scale's weights do not vary with the interval.
func fitScale(t *testing.T, examples []example, p *priors) {
	const used, ridge = 3, 0.002
	const width = used * features.AheadWidth
	gram, moments := mat.NewSymDense(width, nil), mat.NewVecDense(width, nil)
	x := mat.NewVecDense(width, nil)
	for _, e := range examples {
		for i := range width {
			x.SetVec(i, e.row[i/used]*e.basis[i%used])
		}
		gram.SymRankOne(gram, 1, x)
		moments.AddScaledVec(moments, e.logSize, x)
	}
	for i := range width {
		gram.SetSym(i, i, gram.At(i, i)+ridge*float64(len(examples)))
	}
	if err := x.SolveVec(gram, moments); err != nil {
		t.Fatal(err)
	}
	for i := range width {
		p.scale[i/used][i%used] = x.AtVec(i)
	}
}

// beliefs are where the ridge pulls some weights, in place of zero. Where a market's returns are larger
// for its ranges than in any of these files, as a stock's are, the ends should grow in proportion.
var beliefs = map[term]float64{{wider, features.AheadBody1024}: 0.9, {ends, features.AheadBody1024}: 0.3}

// shapeLoss is a smoothed pinball loss with a ridge, and its gradient. Only the pairs' weights use the whole basis.
func shapeLoss(examples []example, p *priors, gradient []float64) (loss float64) {
	// The far quantiles have little loss, and would be fitted last.
	emphasis := record.Quantiles{4, 1.5, 1, 1, 1.5, 4, 2, 1, 0.7, 0.7, 1, 2}
	const smoothing = 0.05
	clear(gradient)
	for n := range examples {
		e := &examples[n]
		var weights shapeWeights
		var logScale float64
		for i, c := range p.scale {
			logScale += c.at(e.basis) * e.row[i]
		}
		for i, c := range p.shape {
			weights[i] = c.at(e.basis)
		}
		var slopes [modeCount]float64
		for j, log := range weights.logs(&e.row) {
			quantile, weight := record.Brownian[j]*math.Exp(logScale+log), e.weight*emphasis[j]/float64(len(examples))
			over := e.went[j] - quantile
			size := math.Sqrt(over*over + smoothing*smoothing)
			loss += weight * (size/2 + (0.5-passChances[j])*over)
			for m := range slopes {
				slopes[m] -= weight * (over/size/2 + 0.5 - passChances[j]) * quantile * modes[m][j]
			}
		}
		for i, t := range terms {
			for k, b := range e.basis {
				if k < 2 || t.mode < pairs {
					gradient[4*i+k] += slopes[t.mode] * e.row[t.input] * b
				}
			}
		}
	}
	for i, t := range terms {
		ridge := 0.003
		if t.input == features.AheadConstant {
			ridge /= 50
		}
		if beliefs[t] != 0 {
			ridge *= 10
		}
		for k, c := range p.shape[i] {
			if k == 0 {
				c -= beliefs[t]
			}
			loss, gradient[4*i+k] = loss+ridge*c*c, gradient[4*i+k]+2*ridge*c
		}
	}
	return loss
}

func fitShape(t *testing.T, examples []example, p *priors) {
	gradient := make([]float64, 4*len(terms))
	loss := func(x []float64) float64 {
		for i := range p.shape {
			p.shape[i] = curve(x[4*i:])
		}
		return shapeLoss(examples, p, gradient)
	}
	problem := optimize.Problem{Func: loss, Grad: func(dst, _ []float64) { copy(dst, gradient) }} // Func has just run there
	result, err := optimize.Minimize(problem, make([]float64, len(gradient)), &optimize.Settings{MajorIterations: 80}, &optimize.LBFGS{Store: 40})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("loss %.5f on %d examples", loss(result.X), len(examples))
}

func TestFitPriors(t *testing.T) {
	if !*fitPriors {
		t.Skip("give -fit-priors to fit them again")
	}
	var examples []example
	for _, name := range slices.Sorted(maps.Keys(priorFiles)) {
		series := recorded(t, name)
		for _, horizon := range priorFiles[name] {
			examples = append(examples, examplesOf(series, horizon)...)
		}
	}
	var p priors
	fitScale(t, examples, &p)
	fitShape(t, examples, &p)

	list := func(curves []curve) (text string) {
		for _, c := range curves {
			text += fmt.Sprintf("{%.3f, %.3f, %.3f, %.3f},\n", c[0], c[1], c[2], c[3])
		}
		return text
	}
	source, err := format.Source(fmt.Appendf(nil, "// Code generated by go test -run FitPriors -fit-priors. DO NOT EDIT.\n\npackage horizon\n\n"+
		"var fitted = priors{\nscale: [...]curve{\n%s},\nshape: [...]curve{\n%s},\n}\n", list(p.scale[:]), list(p.shape[:])))
	if err == nil {
		err = os.WriteFile("prior_fitted.go", source, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
