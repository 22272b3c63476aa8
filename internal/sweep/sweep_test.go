package sweep

import (
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/journal/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func trendConfig() config.Config {
	c := must(config.Defaults().WithStrategy("trend"))
	c.Model.Name = "ewma"
	return must(c.Resolve())
}

func gridOf(c config.Config, written ...string) (Grid, error) {
	var axes []Axis
	for _, each := range written {
		axis, err := ParseAxis(each)
		if err != nil {
			return Grid{}, err
		}
		axes = append(axes, axis)
	}
	return NewGrid(c, axes, "")
}

func historyOf(bars int, symbols ...string) backtest.History {
	var all []exchange.Series
	for _, symbol := range symbols {
		series, _ := sim.Demo(7).Series(symbol, exchange.Day.Span(20_000), bars)
		all = append(all, series)
	}
	return must(backtest.HistoryOfCandles(all))
}

func TestAxes(t *testing.T) {
	for written, want := range map[string]string{
		"a.b=20:70:20": "20|40|60", "a.b=0.1:0.3:0.1": "0.1|0.2|0.3", "a.b=1%:2%:0.5%": "1%|1.5%|2%", "a.b=1:2:1 sigma": "1 sigma|2 sigma",
		"a.b=-1:1": "-1|0|1", "a.b= 4h, 1d,4h": "4h|1d",
	} {
		if got := must(ParseAxis(written)); strings.Join(got.Values, "|") != want {
			t.Errorf("%s gives %q, want %s", written, got.Values, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, written := range map[string][]string{
		"KEY=A,B,C": {"trend.fast"}, "rising": {"trend.fast=9:1:1"}, "one unit": {"trend.horizon=1h:2d:1h"}, "at most 10000": {"trend.fast=1:1000:1", "trend.slow=1:20"},
		"choose from fast, slow": {"trend.fsat=1,2"}, "the books are": {"mine.fast=1"}, "one book": {"trend.fast=5", "main.confidence=1"},
		"twice": {"trend.fast=5", "trend.fast=6"}, "with fast = 0: books.trend.long": {"trend.fast=5,0"}, "not a distance": {"trend.stop=2"},
		"costs.fee_bps is -1": {"costs.fee_bps=-1"},
	} {
		if _, err := gridOf(trendConfig(), written...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", written, err, want)
		}
	}
}

func TestEveryTrialEqualsItsOwnBacktest(t *testing.T) {
	c := trendConfig()
	b := backtest.Backtest{History: historyOf(1200, "BTCUSDT", "ETHUSDT"), Settings: c.Settings}
	for _, written := range [][]string{
		{"trend.fast=3,10", "trend.slow=30", "costs.fee_bps=0,5", "trend.stop=none,1 sigma"}, {"eager.confidence=0,0.5", "costs.fee_bps=0"},
	} {
		grid := must(gridOf(c, written...))
		result := must(grid.Run(t.Context(), b, func(float64) {}))
		for i, got := range result.Trials {
			values := map[string]string{}
			for key, value := range got.Settings {
				values[key] = string(value)
			}
			alone, want := b, record.Equity{}
			alone.Settings = must(c.With(values)).Settings
			must(0, alone.Run(t.Context(), func(records []record.Record) error {
				for _, r := range records {
					if equity, ok := r.(record.Equity); ok && equity.Book == grid.Book {
						want = equity
					}
				}
				return nil
			}))
			if got.Net != want.Net().Float() || got.Trades != want.Trades || grid.Book == "trend" && got.Trades < 10 {
				t.Errorf("trial %d is %+v, and alone %+v", i, got, want)
			}
		}
		var shown strings.Builder
		if err := result.Page().WriteText(&shown); err != nil || !slices.ContainsFunc(result.Verdict, func(line string) bool { return strings.Contains(line, grid.Book) || strings.Contains(line, "best") }) {
			t.Errorf("%v:\n%s", err, &shown)
		}
	}
}

func BenchmarkCross(b *testing.B) {
	const bars = 50_000
	c := trendConfig()
	c = must(c.With(map[string]string{"trend.long": `"sma(close, fast) > sma(close, slow)"`, "trend.short": `""`, "trend.max_drawdown": "0"}))
	grid := must(gridOf(c, "trend.fast=20:140:20", "trend.slow=160:440:20"))
	run := backtest.Backtest{History: historyOf(bars, "BTCUSDT"), Settings: c.Settings, Cache: &backtest.Cache{Dir: b.TempDir(), MaxBytes: 1 << 30}}
	must(grid.Run(b.Context(), run, func(float64) {}))
	for b.Loop() {
		must(grid.Run(b.Context(), run, func(float64) {}))
	}
	b.ReportMetric(float64(b.N*bars*len(grid.trials))/b.Elapsed().Seconds(), "bars×settings/s")
}
