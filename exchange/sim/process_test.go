package sim

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"gptui/exchange"
)

func logReturn(b exchange.Bar) float64 { return math.Log(b.Close / b.Open) }

func TestBarsAreValidAndContinuous(t *testing.T) {
	for _, interval := range exchange.Intervals() {
		series, _ := Process{Seed: 1, Interval: interval, Edge: MaxEdge}.Series("XRPUSDT", 1e12, 1000)
		for i, bar := range series.Bars {
			if err := bar.Validate(); err != nil || bar.TakerBuyVolume > bar.Volume || bar.Trades < 1 {
				t.Fatalf("%v bar %d is %+v: %v", interval, i, bar, err)
			}
			if bar.OpenTime != interval.Floor(1e12)+interval.Span(i) || i > 0 && bar.Open != series.Bars[i-1].Close {
				t.Fatalf("%v bar %d does not follow the one before: %+v", interval, i, bar)
			}
		}
	}
}

func TestSeedAndSymbolFixTheBars(t *testing.T) {
	truths := func(seed uint64, symbol string) []Truth {
		_, truths := Process{Seed: seed}.Series(symbol, 0, 50)
		return truths
	}
	first := truths(1, "AUSDT")
	if !slices.Equal(first, truths(1, "AUSDT")) || slices.Equal(first, truths(2, "AUSDT")) || slices.Equal(first, truths(1, "BUSDT")) {
		t.Error("the same seed and symbol, and only those, must give the same market")
	}
}

func TestPlantedEdgeHasTheTrueR2AskedFor(t *testing.T) {
	for _, edge := range []float64{0, 0.05, 0.25, MaxEdge} {
		series, truths := Process{Seed: 2, Edge: edge}.Series("BTCUSDT", 0, 60000)
		var total, residual, standardised float64
		for i, bar := range series.Bars {
			r := logReturn(bar)
			total += r * r
			miss, sigma := r-truths[i].Mean, truths[i].Sigma
			residual += miss * miss
			standardised += miss * miss / (sigma * sigma) / float64(len(truths))
		}
		if r2 := 1 - residual/total; math.Abs(r2-edge) > 0.005+0.02*edge || math.Abs(standardised-1) > 0.03 {
			t.Errorf("edge %v: R² %.4f, and errors over sigma have variance %.3f", edge, r2, standardised)
		}
	}
}

func TestEdgeIsObservableFromBars(t *testing.T) {
	series, truths := Process{Seed: 3, Edge: 0.05}.Series("ETHUSDT", 0, 1000)
	var average float64
	for i, bar := range series.Bars[:999] {
		surprise := math.Log(bar.Volume) - average
		average += surprise * 2 / 21
		if i > 300 && truths[i+1].Mean*logReturn(bar)*surprise < 0 {
			t.Fatalf("bar %d: mean %v after return %v and surprise %v", i+1, truths[i+1].Mean, logReturn(bar), surprise)
		}
	}
}

func TestVolatilityClustersWithFatTails(t *testing.T) {
	series, _ := Process{Seed: 4}.Series("BTCUSDT", 0, 20000)
	var returns, sizes, ranges, volumes []float64
	for _, bar := range series.Bars {
		returns, sizes = append(returns, logReturn(bar)), append(sizes, math.Abs(logReturn(bar)))
		ranges, volumes = append(ranges, math.Log(bar.High/bar.Low)), append(volumes, bar.Volume)
	}
	for _, c := range []struct {
		name           string
		got, low, high float64
	}{
		{"excess kurtosis", stat.ExKurtosis(returns, nil), 2, 15},
		{"autocorrelation of size", stat.Correlation(sizes[1:], sizes[:len(sizes)-1], nil), 0.08, 0.4},
		{"autocorrelation of return", stat.Correlation(returns[1:], returns[:len(returns)-1], nil), -0.03, 0.03},
		{"correlation of range and volume", stat.Correlation(ranges, volumes, nil), 0.5, 0.9},
		{"range over size, 2 for Brownian motion", stat.Mean(ranges, nil) / stat.Mean(sizes, nil), 1.9, 2.1},
	} {
		if c.got < c.low || c.got > c.high {
			t.Errorf("%s is %.3f, want %v to %v", c.name, c.got, c.low, c.high)
		}
	}
}

func TestDemoClearsCostsAndStaysInRange(t *testing.T) {
	series, truths := Demo(1).Series("BTCUSDT", 0, 30*1440)
	var clear float64
	for i, bar := range series.Bars {
		if bar.Close < 40000 || bar.Close > 105000 {
			t.Fatalf("bar %d closes at %v", i, bar.Close)
		}
		if math.Abs(truths[i].Mean) > 0.0022 {
			clear += 1 / float64(len(truths))
		}
	}
	if clear < 0.4 || clear > 0.65 {
		t.Errorf("the mean clears 22 bp on %.2f of bars, want about half", clear)
	}
}
