package forecast

import (
	"math"
	"math/rand/v2"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/risk/calibration"
)

func TestNightsHaveTheirOwnScale(t *testing.T) {
	for _, night := range []float64{0, 6} { // in sigmas of a bar
		series, truths := sim.Process{Seed: 9, Interval: exchange.Hour}.Series("BTCUSDT", 0, 3000)
		random, shift := rand.New(rand.NewPCG(3, 4)), 1.0
		for i := range series.Bars {
			b := &series.Bars[i]
			if b.OpenTime = exchange.Day.Span(20_000+i/6) + exchange.Hour.Span(9+i%6); i%6 == 0 {
				shift *= math.Exp(night * truths[i].Sigma * random.NormFloat64())
			}
			b.Open, b.High, b.Low, b.Close = b.Open*shift, b.High*shift, b.Low*shift, b.Close*shift
		}
		w := newWalker(t, quick("garch"), exchange.Hour)
		results := w.walk(series.Bars)
		checkSound(t, results)
		for i := 600; i < len(results); i++ {
			r := results[i]
			if r.Score == nil || r.AfterClosure != (i%6 == 0) || r.Forecast.AfterClosure != r.AfterClosure || i%6 == 5 && !r.Forecast.ClosureNext {
				t.Fatalf("bar %d: %+v, %+v", i, r, r.Forecast)
			}
		}
		tally := tallyOf(results)
		if tally.Closure.Verdict() != calibration.Good || tally.Model.Verdict() != calibration.Good {
			t.Errorf("nights of %v sigma: %+v across them, %+v in all", night, tally.Closure, tally.Model)
		}
	}
}
