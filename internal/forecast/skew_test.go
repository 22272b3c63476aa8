package forecast

import (
	"math"
	"math/rand/v2"
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
)

// skewedMarket has no drift, and its log returns are drawn by next.
func skewedMarket(count int, next func(*rand.Rand) float64) []exchange.Bar {
	random, price := rand.New(rand.NewPCG(5, 6)), 100.0
	bars := make([]exchange.Bar, count)
	for i := range bars {
		open := price
		price *= math.Exp(next(random))
		wick := 1 + 0.001*random.Float64()
		bars[i] = exchange.Bar{
			OpenTime: exchange.Hour.Span(480_000 + i), Open: open, Close: price, Volume: 1 + random.Float64(),
			High: max(open, price) * wick, Low: min(open, price) / wick,
		}
	}
	return bars
}

func TestSkewAloneDoesNotOpenTheGate(t *testing.T) {
	jumps := func(chance, size float64) func(*rand.Rand) float64 {
		return func(random *rand.Rand) float64 {
			r := 0.002*random.NormFloat64() - chance*size
			if random.Float64() < chance {
				r += size
			}
			return r
		}
	}
	for name, next := range map[string]func(*rand.Rand) float64{
		"crashes":      jumps(0.05, -0.08),
		"rare rallies": jumps(0.01, 0.3),
	} {
		results := newWalker(t, Defaults(), exchange.Hour).walk(skewedMarket(2500, next))
		checkSound(t, results)
		// Until a rare jump has been seen, nothing tells the calm between them from a trend.
		share := shareOf(results[1000:], func(f *record.Prediction) bool { return math.Abs(f.Mean) >= 0.1*f.Sigma })
		if share >= 0.01 {
			t.Errorf("%s: confident on %.1f%% of bars", name, 100*share)
		}
	}
}
