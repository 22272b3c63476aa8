package session

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/journal"
	"gptui/risk"
)

var someDay = exchange.Day.Span(20_458)

func TestLaterBarsNeverChangeAnEarlierForecast(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 520)
	other, _ := sim.Demo(2).Series("BTCUSDT", someDay, 520)
	whole := backtestOf(t, smallSettings(), series)
	if fits := len(only[journal.Fit](whole)); fits < 4 {
		t.Fatalf("only %d refits", fits)
	}
	// At a refit's first bar, during its lag, and as it takes effect.
	for _, cut := range []int{401, 403, 406} {
		short, changed := series, series
		short.Bars, changed.Bars = series.Bars[:cut], slices.Concat(series.Bars[:cut], other.Bars[cut:])
		shared := backtestOf(t, smallSettings(), short)
		forecasts, decisions := only[journal.Forecast](shared), only[journal.Decision](shared)
		for _, run := range [][]journal.Record{whole, backtestOf(t, smallSettings(), changed)} {
			if n := len(forecasts); n < 100 || !reflect.DeepEqual(only[journal.Forecast](run)[:n], forecasts) ||
				!reflect.DeepEqual(only[journal.Decision](run)[:n], decisions) {
				t.Errorf("bars from %d on changed one of the %d forecasts or decisions before them", cut, n)
			}
		}
	}
}

func TestMainProfitsFromTheDemosPlantedEdge(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 3000)
	var main risk.Account
	for _, equity := range only[journal.Equity](backtestOf(t, must(config.Defaults().Resolve()).Settings, series)) {
		if equity.Book == risk.Main {
			main = equity.Account
		}
	}
	if main.Trades < 100 || !main.Net().IsPositive() {
		t.Errorf("main made %s in %d trades, want a profit in many", main.Net(), main.Trades)
	}
}

func TestBacktestFillsAtTheNextOpenAndEntersNoGap(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 600)
	series.Bars = slices.DeleteFunc(series.Bars, func(b exchange.Bar) bool { return b.OpenTime/60_000%20 == 0 })
	settings := smallSettings()
	settings.Books["always"] = risk.Policy{Skip: risk.SkippableRules(), RiskFraction: 1, MaxLeverage: 1}

	fills := only[journal.Fill](backtestOf(t, settings, series))
	for _, fill := range fills {
		at := slices.IndexFunc(series.Bars, func(b exchange.Bar) bool { return b.OpenTime == fill.Time })
		if bar := series.Bars[at]; fill.Mid.Sub(risk.Decimal(bar.Open)).Abs().InexactFloat64() > 1e-9 {
			t.Fatalf("filled around %s in a bar that opened at %v", fill.Mid, bar.Open)
		}
		if afterGap := fill.Time/60_000%20 == 1; afterGap && !fill.Held.IsZero() {
			t.Fatalf("an entry outlasted a gap: %+v", fill)
		}
	}
	if len(fills) < 100 {
		t.Errorf("only %d fills", len(fills))
	}
}

func TestAFileThatEndsEarlyGivesBackItsShareOfTheCaps(t *testing.T) {
	early, _ := sim.Demo(1).Series("AUSDT", someDay, 350)
	longer, _ := sim.Demo(2).Series("BUSDT", someDay, 450)
	settings := smallSettings()
	settings.Books = map[string]risk.Policy{risk.Main: {Skip: risk.SkippableRules(), RiskFraction: 100, MaxLeverage: 1}}

	last := map[string]journal.Fill{}
	for _, fill := range only[journal.Fill](backtestOf(t, settings, early, longer)) {
		last[fill.Symbol] = fill
	}
	end := early.Bars[349]
	if got := last["AUSDT"]; !got.Held.IsZero() || got.Time != end.OpenTime.Add(time.Minute) || math.Abs(got.Mid.InexactFloat64()/end.Close-1) > 1e-12 {
		t.Errorf("the last fill is %+v, want it closed at the close of %+v", got, end)
	}
	if got := last["BUSDT"]; got.Time <= end.OpenTime || got.Execution.Quantity.Mul(got.Mid).Abs().InexactFloat64() < 1000 {
		t.Errorf("the other symbol's last fill is %+v, want a large one later", got)
	}
}

// BenchmarkBacktest reports the default model's bars a second at two lengths, which should agree.
func BenchmarkBacktest(b *testing.B) {
	for _, bars := range []int{20_000, 200_000} {
		b.Run(strconv.Itoa(bars), func(b *testing.B) {
			series, _ := sim.Process{Seed: 1}.Series("BTCUSDT", someDay, bars)
			backtest := Backtest{History: must(HistoryOfSeries([]exchange.Series{series})), Settings: must(config.Defaults().Resolve()).Settings}
			for b.Loop() {
				if err := backtest.Run(b.Context(), func([]journal.Record) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*bars)/b.Elapsed().Seconds(), "bars/s")
		})
	}
}
