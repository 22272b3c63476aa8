package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gptui/gp/kernel"
	"gptui/gp/matrix"
)

// drawnFromGP returns a function drawn from a GP with an RBF kernel of variance 1, as a sum of random cosines.
func drawnFromGP(seed uint64, length float64) func(float64) float64 {
	random := rand.New(rand.NewPCG(seed, 7))
	var waves [200][2]float64
	for i := range waves {
		waves[i] = [2]float64{random.NormFloat64() / length, 2 * math.Pi * random.Float64()}
	}
	return func(x float64) (sum float64) {
		for _, w := range waves {
			sum += math.Cos(w[0]*x + w[1])
		}
		return sum * math.Sqrt(2.0/float64(len(waves)))
	}
}

func wave(x float64) float64 { return math.Sin(2 * x) }

// smallFilter has been warmed up on wave.
func smallFilter() *EnKF {
	x, y := curve(1, 100, 0.1, wave)
	return must(NewEnKF(kernel.Matern52(0), x, y, EnKFOptions{Members: 30, Inducing: 9}))
}

// feed scores and takes in rows of f whose inputs are moved along by shift.
func feed(t *testing.T, filter *EnKF, rows int, shift float64, f func(float64) float64) scores {
	x, y := curve(uint64(rows), rows, 0.1, func(x float64) float64 { return f(x + shift) })
	for i := range x.Data {
		x.Data[i] += shift
	}
	return scoredOnline(t, filter, x, y)
}

func wantEnKFNearExact(t *testing.T, seed uint64, rows int, length, noise float64) {
	const warm = 100
	x, y := curve(seed, rows, noise, drawnFromGP(seed, length))
	truth := blankModel(kernel.RBF(0))
	succeed(t, truth.SetValues([]float64{0, math.Log(length), 2 * math.Log(noise)}))
	exact := scoredOnline(t, must(NewExact(truth, x.Slice(0, warm), y[:warm])), x.Slice(warm, rows), y[warm:])
	filter := scoredOnline(t, must(NewEnKF(kernel.Matern32(0), x.Slice(0, warm), y[:warm], EnKFOptions{})), x.Slice(warm, rows), y[warm:])
	wantBetween(t, "RMSE over the exact GP's", filter.rmse()/exact.rmse(), 0.9, 1.2)
	wantBetween(t, "coverage", filter.coverage(), 0.9, 0.98)
}

func TestEnKFNearsTheExactGP(t *testing.T) { wantEnKFNearExact(t, 1, 400, 0.6, 0.2) }

func TestEnKFNearsTheExactGPOnManyDraws(t *testing.T) {
	long(t)
	for seed := range uint64(12) {
		wantEnKFNearExact(t, seed, 1500, []float64{0.4, 0.7, 1.2}[seed%3], []float64{0.1, 0.3}[seed%2])
	}
}

func TestEnKFPartsInducingPointsThatMerge(t *testing.T) {
	f := smallFilter()
	for i := range f.members {
		u, z, _ := f.parts(f.state.Row(i))
		u[1], z.Data[1] = u[0], z.Data[0]
	}
	succeed(t, f.refresh())
	feed(t, f, 1, 0, wave)
	wantBetween(t, "least spacing", f.closestPair(f.Model().Inducing), 0.2, 1)
	wantBetween(t, "RMSE", feed(t, f, 60, 0, wave).rmse(), 0, 0.2)
}

func TestEnKFInflatesACollapsedEnsembleWithinBounds(t *testing.T) {
	f := smallFilter()
	for i := range f.members {
		for j, v := range f.state.Row(i) {
			f.state.Set(i, j, f.mean[j]+1e-6*(v-f.mean[j]))
		}
	}
	f.measure()
	collapsed := f.spread[0]
	f.inflate(0)
	f.measure()
	wantClose(t, "inflation", f.spread[0]/collapsed, 1.1, 1e-3)
	for range 400 {
		f.inflate(0.5)
	}
	f.measure()
	f.eachColumn(func(j int, _, greatest float64) { wantClose(t, "spread over its bound", f.spread[j]/greatest, 1, 1e-6) })
}

func TestEnKFFollowsARegimeChangeThatAFrozenGPMisses(t *testing.T) {
	f, flipped := smallFilter(), func(x float64) float64 { return -wave(x) }
	feed(t, f, 100, 0, wave)
	frozen := must(NewExact(f.Model(), f.recent.inputs(), f.recent.targets()))
	feed(t, f, 60, 0, flipped)
	x, y := curve(9, 100, 0.1, flipped)
	wantBetween(t, "RMSE of the frozen GP", scored(frozen, x, y).rmse(), 1, 2)
	wantBetween(t, "RMSE of the filter", scoredOnline(t, f, x, y).rmse(), 0, 0.2)
}

func TestEnKFRespreadsOverDataThatMove(t *testing.T) {
	f := smallFilter()
	before := f.Predict([]float64{0.7})
	succeed(t, f.respread())
	wantClose(t, "mean carried over", f.Predict([]float64{0.7}).Mean, before.Mean, 0.05)
	feed(t, f, 100, 3, wave)
	wantBetween(t, "farthest inducing point", slices.Max(f.Model().Inducing.Data), 4.4, 5.1)
	wantBetween(t, "RMSE on the new ground", feed(t, f, 80, 3, wave).rmse(), 0, 0.25)
}

func TestEnKFPullsHyperparametersBack(t *testing.T) {
	f := smallFilter()
	length := f.state.Cols - 1
	for i := range f.members {
		f.state.Set(i, length, f.start.Values()[1]+3)
	}
	for range 500 {
		f.drift(0)
	}
	f.measure()
	wantClose(t, "log length over its start", f.mean[length]-f.start.Values()[1], 3*math.Pow(0.998, 500), 0.05)
}

func TestEnKFRestoresBitForBit(t *testing.T) {
	f := smallFilter()
	saved := must(f.MarshalBinary())
	twin := must(RestoreEnKF(kernel.Matern52(0), saved))
	if a, b := feed(t, f, 30, 3, wave), feed(t, twin, 30, 3, wave); a != b {
		t.Errorf("restored, it scores %v, not %v", b, a)
	}
	if _, err := RestoreEnKF(kernel.Matern52(0), saved[:len(saved)-9]); err == nil {
		t.Error("a cut state was accepted")
	}
}

func TestEnKFStartsFromRowsThatAreAllAlike(t *testing.T) {
	f := must(NewEnKF(kernel.Matern52(0), matrix.New(3, 1), make([]float64, 3), EnKFOptions{Members: 30, Inducing: 9}))
	feed(t, f, 150, 0, wave)
	wantBetween(t, "RMSE", feed(t, f, 50, 0, wave).rmse(), 0, 0.4)
}

// BenchmarkEnKF predicts one row and takes it in.
func BenchmarkEnKF(b *testing.B) {
	x, y := wavyData(1, 1000, 16)
	f, i := must(NewEnKF(kernel.Matern32(kernel.All(16)...), x.Slice(0, 100), y[:100], EnKFOptions{})), 0
	for b.Loop() {
		f.Predict(x.Row(i))
		succeed(b, f.Add(x.Row(i), y[i]))
		i = (i + 1) % x.Rows
	}
}
