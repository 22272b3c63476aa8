package strategy

import (
	"math"
	"math/rand/v2"
	"testing"

	"gptui/exchange"
	"gptui/journal/record"
)

const monday exchange.Time = 1704067200000 // 1 January 2024

func compile(tb testing.TB, sources ...string) *Program {
	tb.Helper()
	var expressions []Expression
	for _, source := range sources {
		expressions = append(expressions, Expression{Name: "rule", Source: source})
	}
	program, err := Compile(expressions, map[string]float64{"fast": 2, "slow": 4})
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

// same is true of two unknown values, as well as of equal ones.
func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// near allows a share of the wanted value, or of 1 if that is more.
func near(got, want, share float64) bool {
	return same(got, want) || math.Abs(got-want) <= share*max(math.Abs(want), 1)
}

// forecastOf is a normal forecast.
func forecastOf(sigma float64) *record.Prediction {
	return &record.Prediction{Sigma: sigma, Bands: record.Bands{-3 * sigma, -2 * sigma, -sigma, sigma, 2 * sigma, 3 * sigma}}
}

// walk makes hourly frames with one other symbol. Now and then a volume, a forecast or the other bar is missing.
// It calls nothing that differs between processors.
func walk(random *rand.Rand, n int) []Frame {
	prices := [2]float64{100, 7}
	frames := make([]Frame, n)
	for at := range frames {
		var markets [2]Market
		for i, open := range prices {
			prices[i] *= float64(990+random.IntN(21)) / 1000
			bar := exchange.Bar{
				OpenTime: monday + exchange.Hour.Span(at), Open: open, Close: prices[i],
				High: max(open, prices[i]) * 1.001, Low: min(open, prices[i]) * 0.998, Volume: float64(random.IntN(50)),
			}
			if random.IntN(10) == 0 {
				bar.Volume, bar.Missing = 0, exchange.FieldVolume
			}
			markets[i].Bar = &bar
			if random.IntN(10) > 0 {
				markets[i].Prediction = forecastOf(float64(1+random.IntN(9)) / 1000)
			}
		}
		if random.IntN(10) == 0 {
			markets[1] = Market{}
		}
		frames[at] = Frame{Bar: markets[0].Bar, Prediction: markets[0].Prediction, Others: markets[1:], Interval: exchange.Hour}
	}
	return frames
}
