package gp

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
	"gptui/internal/realdata"
	"gptui/internal/table"
)

// heldOut is a recorded table of 16 inputs, standardised by its first rows, with the next 1,000 held out.
type heldOut struct {
	x, testX matrix.Dense
	y, testY []float64
	scale    float64 // of the target
}

func readHeldOut(tb testing.TB, name string, rows int) heldOut {
	t := must(table.ReadNumeric(tb.Context(), realdata.Path(tb, "tables/"+name+".csv.gz"), table.Selection{MaxRows: rows + 1000}, table.Options{}))
	all, column := matrix.Of(t.Rows, len(t.Columns), t.Values), make([]float64, t.Rows)
	var mean, scale float64
	for j := range all.Cols {
		matrix.Column(column).Copy(all.View(0, j, all.Rows, 1))
		mean, scale = stat.PopMeanStdDev(column[:rows], nil)
		for i, v := range column {
			column[i] = (v - mean) / scale
			all.Set(i, j, column[i])
		}
	}
	x := all.View(0, 0, all.Rows, all.Cols-1).Clone()
	return heldOut{x.Slice(0, rows), x.Slice(rows, x.Rows), column[:rows], column[rows:], scale}
}

// nll is the mean negative log density of the held-out rows, in the target's own units.
func (h heldOut) nll(p Posterior) (sum float64) {
	for i, y := range h.testY {
		f := p.Predict(h.testX.Row(i))
		sum += (math.Log(2*math.Pi*f.Noisy) + (y-f.Mean)*(y-f.Mean)/f.Noisy) / 2
	}
	return sum/float64(len(h.testY)) + math.Log(h.scale)
}

// fit goes from cold to a posterior: sparse with the given number of inducing points, or exact with none.
func (h heldOut) fit(tb testing.TB, inducing int, o FitOptions) (sliding, FitResult) {
	m := must(NewModel(kernel.Matern32(kernel.All(h.x.Cols)...), h.x, h.y))
	if inducing == 0 {
		result := must(m.FitExact(tb.Context(), h.x, h.y, o))
		return must(NewExact(m, h.x, h.y)), result
	}
	succeed(tb, m.ChooseInducing(h.x, inducing))
	result := must(m.FitSparse(tb.Context(), h.x, h.y, o))
	return must(NewSparse(m, h.x, h.y)), result
}

// size is a sparse problem, or an exact one if it has no inducing points.
type size struct{ rows, inducing int }

var (
	fitSizes  = []size{{2000, 32}, {2000, 64}, {2000, 128}, {10000, 128}, {500, 0}, {2000, 0}}
	stepSizes = []size{{2000, 32}, {2000, 64}, {2000, 128}, {500, 0}}
)

func (s size) String() string {
	if s.inducing == 0 {
		return fmt.Sprint("exact/n=", s.rows)
	}
	return fmt.Sprint("sparse/n=", s.rows, "/m=", s.inducing)
}

// evaluation returns one value and gradient by every hyperparameter and inducing point, on 16 inputs.
func (s size) evaluation(tb testing.TB) func() {
	x, y := wavyData(1, s.rows, 16)
	m := startedModel(tb, kernel.Matern32(kernel.All(16)...), x, y, max(1, s.inducing))
	grad, dz := make([]float64, len(m.Params())), matrix.New(s.inducing, 16)
	f := newCollapsed(m, x, y, true).evaluate
	if s.inducing == 0 {
		f = newMarginal(m, x, y, true).evaluate
	}
	return func() { must(f(grad, dz)) }
}

// steps returns one prediction and one slide of a posterior on 16 inputs.
func (s size) steps(tb testing.TB) (predict, step func()) {
	x, y := wavyData(1, 2*s.rows, 16)
	m := startedModel(tb, kernel.Matern32(kernel.All(16)...), x, y, max(1, s.inducing))
	var p sliding = must(NewSparse(m, x.Slice(0, s.rows), y[:s.rows]))
	if s.inducing == 0 {
		p = must(NewExact(m, x.Slice(0, s.rows), y[:s.rows]))
	}
	next := s.rows
	return func() { p.Predict(x.Row(next)) }, func() {
		slide(tb, p, x, y, next, next+1, s.rows)
		next = (next + 1) % x.Rows
	}
}

func benchmarkSizes(b *testing.B, sizes []size, prepare func(size, testing.TB) func()) {
	for _, s := range sizes {
		b.Run(s.String(), func(b *testing.B) {
			work := prepare(s, b)
			work()
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}

func BenchmarkEvaluation(b *testing.B) { benchmarkSizes(b, fitSizes, size.evaluation) }

func BenchmarkPredict(b *testing.B) {
	benchmarkSizes(b, stepSizes, func(s size, tb testing.TB) func() {
		predict, _ := s.steps(tb)
		return predict
	})
}

// BenchmarkSlide adds one row and drops one.
func BenchmarkSlide(b *testing.B) {
	benchmarkSizes(b, stepSizes, func(s size, tb testing.TB) func() {
		_, step := s.steps(tb)
		return step
	})
}

// BenchmarkFit goes from cold to a posterior with the default options.
func BenchmarkFit(b *testing.B) {
	for _, name := range []string{"friedman16", "range16"} {
		for _, s := range fitSizes {
			b.Run(name+"/"+s.String(), func(b *testing.B) {
				data := readHeldOut(b, name, s.rows)
				var p sliding
				var result FitResult
				for b.Loop() {
					p, result = data.fit(b, s.inducing, FitOptions{})
				}
				b.ReportMetric(float64(result.Evaluations), "evaluations")
				b.ReportMetric(data.nll(p), "nll")
			})
		}
	}
}
