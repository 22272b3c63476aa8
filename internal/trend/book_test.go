package trend_test

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/candles"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/internal/realdata"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// BenchmarkSwingBook reports the default book's results on recorded bars. The deflated
// Sharpe ratio counts every form of the model that was tried on any of the coins.
func BenchmarkSwingBook(b *testing.B) {
	c, err := config.Defaults().Resolve()
	if err != nil {
		b.Fatal(err)
	}
	c.Books = map[string]risk.Policy{"swing": c.Books["swing"]}
	for _, trial := range []struct {
		coins []string
		tried int
	}{{[]string{"BTC", "ETH", "SOL", "BNB", "XRP"}, 54}, {[]string{"SOL", "BNB", "XRP"}, 1}} {
		b.Run(strings.Join(trial.coins, ","), func(b *testing.B) {
			var paths []string
			for _, coin := range trial.coins {
				paths = append(paths, realdata.Path(b, "market/"+coin+"USDT-4h-to-2026.csv.gz"))
			}
			for b.Loop() {
				account, results, periodsPerYear := trade(b, paths, c.Settings)
				d, yearly := stats.Deflate([][]float64{results}, trial.tried), math.Sqrt(periodsPerYear)
				b.ReportMetric(float64(account.Trades), "trades")
				b.ReportMetric(account.Net().Float(), "net")
				b.ReportMetric(yearly*d.Sharpe, "sharpe")
				b.ReportMetric(yearly*d.Luck, "luck")
				b.ReportMetric(d.Probability, "deflated")
			}
		})
	}
}

// trade backtests one book, and returns its last account and its results by period.
func trade(b *testing.B, paths []string, settings record.Settings) (last risk.Account, results []float64, periodsPerYear float64) {
	b.Helper()
	series, _, err := candles.Read(b.Context(), paths, candles.Options{})
	if err != nil {
		b.Fatal(err)
	}
	history, err := backtest.HistoryOfCandles(series)
	if err != nil {
		b.Fatal(err)
	}
	var net stats.Periods
	var first exchange.Time
	barAt := func(t exchange.Time) int {
		first = cmp.Or(first, t)
		return int((t - first) / history.Interval.Span(1))
	}
	err = backtest.Backtest{History: history, Settings: settings}.Run(b.Context(), func(records []record.Record) error {
		for _, rec := range records {
			switch r := rec.(type) {
			case record.Bar:
				net.Add(barAt(r.OpenTime), 0)
			case record.Equity:
				net.Add(barAt(r.Time), r.Net().Sub(last.Net()).Float())
				last = r.Account
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	return last, net.Sums, stats.PeriodsPerYear(history.Interval.Duration()) / float64(net.Bars())
}
