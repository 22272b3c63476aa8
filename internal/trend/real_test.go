package trend

import (
	"testing"

	"gptui/exchange/candles"
	"gptui/internal/realdata"
)

// The model was chosen on BTC and ETH, and then judged once on the others.
func TestScoresOnRecordedBars(t *testing.T) {
	for _, coins := range [][]string{{"BTC", "ETH"}, {"SOL", "BNB", "XRP"}} {
		mean := 0.0
		for _, coin := range coins {
			path := realdata.Path(t, "market/"+coin+"USDT-4h-to-2026.csv.gz")
			series, _, err := candles.Read(t.Context(), []string{path}, candles.Options{Interval: halfDay})
			if err != nil {
				t.Fatal(err)
			}
			var s score
			s.add(New(halfDay, fiveDays), series[0].Bars)
			t.Logf("%s: R² %+.4f, gate open on %.1f%% of %.0f bars", coin, s.r2(), 100*s.openShare(), s.forecasts)
			mean += s.r2() / float64(len(coins))
		}
		if mean <= 0 {
			t.Errorf("the mean R² on %v is %v", coins, mean)
		}
	}
}
