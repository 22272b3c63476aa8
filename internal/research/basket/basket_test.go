package basket

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/journal/record"
)

func TestParse(t *testing.T) {
	symbols := []string{"BTCUSDT", "ETHUSDT"}
	got, err := Parse("btc/usdt=1, ETHUSDT = -0.5", symbols)
	if want := []Weight{{"BTCUSDT", 1}, {"ETHUSDT", -0.5}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, says := range map[string]string{
		"": "such as", "BTCUSDT": "such as", "BTCUSDT=0": "such as", "BTCUSDT=NaN": "such as", "BTCUSDT=1e300": "such as",
		"BTCUSDT=1,": "such as", "SOLUSDT=1": "no bars", "BTCUSDT=1,btcusdt=2": "twice",
	} {
		if _, err := Parse(text, symbols); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

// pathsOf backtests the series and returns a basket's next-bar paths by time.
func pathsOf(t *testing.T, weights []Weight, series ...exchange.Series) map[exchange.Time]record.Path {
	t.Helper()
	c := config.Defaults()
	c.Model.Name = "ewma"
	c, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	history, err := backtest.HistoryOfCandles(series)
	if err != nil {
		t.Fatal(err)
	}
	paths := map[exchange.Time]record.Path{}
	b := New(weights, []int{1}, func(at exchange.Time, _ string, p record.Path) error {
		paths[at] = p
		return nil
	})
	run := backtest.Backtest{History: history, Settings: c.Settings}
	if err := run.Run(t.Context(), func(records []record.Record) error { return b.Write(records...) }); err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAHedgeIsCalibratedAndSeesNoLaterBar(t *testing.T) {
	const bars, gap = 3000, 1500
	first, _ := sim.Process{Seed: 1}.Series("AUSDT", 0, bars)
	second, _ := sim.Process{Seed: 2}.Series("BUSDT", 0, bars)
	for i, a := range first.Bars { // the second follows the first, with a correlation near 0.7
		b := &second.Bars[i]
		b.Open, b.Close = math.Sqrt(a.Open*b.Open), math.Sqrt(a.Close*b.Close)
		b.Low, b.High = min(b.Open, b.Close), max(b.Open, b.Close)
	}
	spread := func(i int) float64 { return math.Log(first.Bars[i].Close / second.Bars[i].Close) }
	holed, weights := second, []Weight{{"AUSDT", 1}, {"BUSDT", -1}}
	holed.Bars = slices.Delete(slices.Clone(second.Bars), gap, gap+3)
	paths := pathsOf(t, weights, first, holed)

	var scored, outside float64
	for i := 200; i < bars-1; i++ {
		p, ok := paths[first.Bars[i].OpenTime]
		if ok == (gap <= i && i < gap+3) {
			t.Fatalf("bar %d has a row: %v", i, ok)
		}
		if change := spread(i+1) - spread(i); ok {
			scored++
			if change < p.Bands.Lo(2) || change > p.Bands.Hi(2) {
				outside++
			}
		}
	}
	if share := outside / scored; share < 0.025 || share > 0.065 {
		t.Errorf("%.3f of outcomes are outside the 2-sigma band", share)
	}

	first.Bars, second.Bars = first.Bars[:500], second.Bars[:500]
	for at, p := range pathsOf(t, weights, second, first) {
		if p != paths[at] {
			t.Fatalf("at %v the path is %+v, and with later bars %+v", at, p, paths[at])
		}
	}
}
