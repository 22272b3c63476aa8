package backtest

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/journal/record"
	"gptui/risk"
)

var someDay = exchange.Day.Span(20_458)

func TestLaterBarsNeverChangeAnEarlierForecast(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 520)
	other, _ := sim.Demo(2).Series("BTCUSDT", someDay, 520)
	whole := backtestOf(t, smallSettings(), series)
	if fits := len(only[record.Fit](whole)); fits < 4 {
		t.Fatalf("only %d refits", fits)
	}
	// At a refit's first bar, during its lag, and as it takes effect.
	for _, cut := range []int{401, 403, 406} {
		short, changed := series, series
		short.Bars, changed.Bars = series.Bars[:cut], slices.Concat(series.Bars[:cut], other.Bars[cut:])
		shared := backtestOf(t, smallSettings(), short)
		forecasts, decisions := only[record.Forecast](shared), only[record.Decision](shared)
		for _, run := range [][]record.Record{whole, backtestOf(t, smallSettings(), changed)} {
			if n := len(forecasts); n < 100 || !reflect.DeepEqual(only[record.Forecast](run)[:n], forecasts) ||
				!reflect.DeepEqual(only[record.Decision](run)[:n], decisions) {
				t.Errorf("bars from %d on changed one of the %d forecasts or decisions before them", cut, n)
			}
		}
	}
}

func TestMainProfitsFromTheDemosPlantedEdge(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 3000)
	main := lastAccounts(backtestOf(t, must(config.Defaults().Resolve()).Settings, series))[risk.Main]
	if main.Trades < 100 || !main.Net().IsPositive() {
		t.Errorf("main made %s in %d trades, want a profit in many", main.Net(), main.Trades)
	}
}

func TestBacktestFillsAtTheNextOpenAndEntersNoGap(t *testing.T) {
	series, _ := sim.Demo(1).Series("BTCUSDT", someDay, 600)
	series.Bars = slices.DeleteFunc(series.Bars, func(b exchange.Bar) bool { return b.OpenTime/60_000%20 == 0 })
	settings := smallSettings()
	settings.Books["always"] = risk.Policy{Role: risk.RoleModel, Skip: risk.SkippableRules(), RiskFraction: 1, MaxLeverage: 1}

	fills := only[record.Fill](backtestOf(t, settings, series))
	for _, fill := range fills {
		at := slices.IndexFunc(series.Bars, func(b exchange.Bar) bool { return b.OpenTime == fill.Time })
		if bar := series.Bars[at]; fill.Mid.Sub(decimal.FromFloat(bar.Open)).Abs().Float() > 1e-9 {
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
	settings.Books = map[string]risk.Policy{risk.Main: {Role: risk.RoleModel, Skip: risk.SkippableRules(), RiskFraction: 100, MaxLeverage: 1}}

	last := map[string]record.Fill{}
	for _, fill := range only[record.Fill](backtestOf(t, settings, early, longer)) {
		last[fill.Symbol] = fill
	}
	end := early.Bars[349]
	if got := last["AUSDT"]; !got.Held.IsZero() || got.Time != end.OpenTime.Add(time.Minute) || math.Abs(got.Mid.Float()/end.Close-1) > 1e-12 {
		t.Errorf("the last fill is %+v, want it closed at the close of %+v", got, end)
	}
	if got := last["BUSDT"]; got.Time <= end.OpenTime || got.Execution.Quantity.Mul(got.Mid).Abs().Float() < 1000 {
		t.Errorf("the other symbol's last fill is %+v, want a large one later", got)
	}
}

func TestNamesChangeNoResult(t *testing.T) {
	one, _ := sim.Demo(1).Series("AUSDT", someDay, 500)
	two, _ := sim.Demo(2).Series("ZUSDT", someDay, 500)
	want := lastAccounts(backtestOf(t, smallSettings(), one, two))
	one.Symbol, two.Symbol = two.Symbol, one.Symbol
	for book, got := range lastAccounts(backtestOf(t, smallSettings(), two, one)) {
		if w := want[book]; !got.Equity.Equal(w.Equity) || !got.Peak.Equal(w.Peak) || smallSettings().Books[book].Role == risk.RoleModel && got.Trades < 10 {
			t.Errorf("%s: %+v became %+v", book, w, got)
		}
	}
}

func TestTheBooksCountInTheCommonCurrency(t *testing.T) {
	for want, symbols := range map[string][]string{"USDT": {"ADABTC", "ZECUSDT"}, "BTC": {"AAVEUSDT", "ETHBTC", "SOLBTC"}, "EUR": {"ACME", "ETHEUR"}} {
		var all []exchange.Series
		for _, symbol := range symbols {
			all = append(all, exchange.Series{Symbol: symbol, Interval: exchange.Hour})
		}
		if got := must(HistoryOfCandles(all)).Series[0].Market.QuoteAsset; got != want {
			t.Errorf("%v count in %q, want %s", symbols, got, want)
		}
	}
}

// Rounding a driftless walk to coarse ticks makes its closes revert, by less than the spread that such ticks force.
func TestCoarseTicksShowNoEdge(t *testing.T) {
	series, _ := sim.Process{Seed: 3, Sigma: 0.008}.Series("PENNYUSDT", someDay, 1500)
	tick := series.Bars[0].Open / 50
	for i := range series.Bars {
		bar := &series.Bars[i]
		for _, price := range []*float64{&bar.Open, &bar.High, &bar.Low, &bar.Close} {
			*price = math.Round(*price/tick) / 1e4
		}
		bar.Volume = 1e12
	}
	accounts := lastAccounts(backtestOf(t, smallSettings(), series))
	if main, eager := accounts[risk.Main], accounts[risk.Eager]; main.Trades > 5 || eager.Trades < 30 || eager.Net().IsPositive() {
		t.Errorf("main made %d trades, and eager %s in %d", main.Trades, eager.Net(), eager.Trades)
	}
}

// BenchmarkBacktest reports the default model's bars a second at two lengths, which should agree.
func BenchmarkBacktest(b *testing.B) {
	for _, bars := range []int{20_000, 200_000} {
		b.Run(strconv.Itoa(bars), func(b *testing.B) {
			series, _ := sim.Process{Seed: 1}.Series("BTCUSDT", someDay, bars)
			backtest := Backtest{History: must(HistoryOfCandles([]exchange.Series{series})), Settings: must(config.Defaults().Resolve()).Settings}
			for b.Loop() {
				if err := backtest.Run(b.Context(), func([]record.Record) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*bars)/b.Elapsed().Seconds(), "bars/s")
		})
	}
}
