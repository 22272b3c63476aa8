package backtest

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/strategy/signals"
	"gptui/journal/record"
	"gptui/risk"
)

func recordsOf(t *testing.T, b Backtest) (records []record.Record) {
	t.Helper()
	err := b.Run(t.Context(), func(batch []record.Record) error {
		records = append(records, batch...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// unguarded is the small settings with one more book, which no check or limit keeps from trading.
func unguarded(role risk.Role, s risk.Strategy) record.Settings {
	settings := smallSettings()
	s.Sizing.Percent = 10
	settings.Books["mine"] = risk.Policy{Role: role, Strategy: s, Skip: risk.SkippableRules(), MaxLeverage: 1}
	return settings
}

func fillsOf(book string, records []record.Record) []record.Fill {
	return slices.DeleteFunc(only[record.Fill](records), func(f record.Fill) bool { return f.Book != book })
}

func TestACrossTradesAtTheOpenAfterEachCrossing(t *testing.T) {
	series, _ := sim.Demo(3).Series("AUSDT", someDay, 700)
	series.Bars = slices.Delete(series.Bars, 400, 420)
	mean := func(end, count int) (sum float64) {
		for _, bar := range series.Bars[end+1-count : end+1] {
			sum += bar.Close
		}
		return sum / float64(count)
	}
	var want, got []exchange.Bar
	for i, long := 19, false; i+1 < len(series.Bars); i++ {
		if now := mean(i, 5) > mean(i, 20); now != long {
			long, want = now, append(want, exchange.Bar{OpenTime: series.Bars[i+1].OpenTime, Open: series.Bars[i+1].Open})
		}
	}
	for _, fill := range fillsOf("mine", backtestOf(t, unguarded(risk.RoleRule, risk.Strategy{Long: "sma(close, 5) > sma(close, 20)"}), series)) {
		got = append(got, exchange.Bar{OpenTime: fill.Time, Open: fill.Mid.Float()})
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) < 20 {
		t.Errorf("%d crossings (-want +got):\n%s", len(want), diff)
	}
}

func TestARuleOnLongerBarsTradesAsOnAFileOfThem(t *testing.T) {
	minutes, _ := sim.Demo(4).Series("AUSDT", someDay, 1000)
	longer := exchange.Series{Symbol: "AUSDT", Interval: 5 * exchange.Minute, Bars: exchange.Aggregate(minutes.Bars, exchange.Minute, 5*exchange.Minute)}
	settings := unguarded(risk.RoleRule, risk.Strategy{Interval: risk.Period{Duration: longer.Interval.Duration()}, Long: "close > highest(high, 4)[1]", Exit: "bars_held > 2"})
	settings.Costs.SpreadBps = 50 // over any tick
	want, got := fillsOf("mine", backtestOf(t, settings, longer)), fillsOf("mine", backtestOf(t, settings, minutes))
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(record.Fill{}, "Order")); diff != "" || len(want) < 10 {
		t.Errorf("%d fills (-5m +1m):\n%s", len(want), diff)
	}
}

func TestASignalNeverActsBeforeItsTime(t *testing.T) {
	series, _ := sim.Demo(5).Series("AUSDT", someDay, 50)
	at := func(bar int) exchange.Time { return series.Bars[bar].OpenTime }
	history := must(must(HistoryOfCandles([]exchange.Series{series})).WithSignals([]signals.Signal{
		{Time: at(10), Symbol: "AUSDT", Side: 1}, {Time: at(20) + 1, Symbol: "AUSDT"},
		{Time: at(30) + 1, Symbol: "AUSDT", Side: 1}, {Time: at(30) + 2, Symbol: "AUSDT", Side: -1}, {Time: at(49) + 1, Symbol: "AUSDT"},
	}))
	var got []string
	for _, fill := range fillsOf("mine", recordsOf(t, Backtest{History: history, Settings: unguarded(risk.RoleSignal, risk.Strategy{})})) {
		got = append(got, fmt.Sprint(fill.Time.Sub(at(0)), " ", fill.Held.Sign()))
	}
	if want := []string{"10m0s 1", "21m0s 0", "31m0s -1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheCacheChangesNoRecord(t *testing.T) {
	one, _ := sim.Demo(1).Series("AUSDT", someDay, 600)
	two, _ := sim.Demo(2).Series("ZUSDT", someDay, 600)
	cache := &Cache{Dir: t.TempDir(), MaxBytes: 1 << 30}
	files := func() []string { return must(filepath.Glob(filepath.Join(cache.Dir, "*"))) }
	same := func(what string, settings record.Settings, wantFiles int) {
		t.Helper()
		b := Backtest{History: must(HistoryOfCandles([]exchange.Series{one, two})), Settings: settings}
		want := recordsOf(t, b)
		b.Cache = cache
		for range 2 {
			got := recordsOf(t, b)
			for i := range got {
				if fit, ok := got[i].(record.Fit); ok {
					fit.Seconds = want[i].(record.Fit).Seconds
					got[i] = fit
				}
			}
			if !reflect.DeepEqual(got, want) || len(files()) != wantFiles {
				t.Fatalf("%s: %d files, want %d; (-computed +cached):\n%.2000s", what, len(files()), wantFiles, cmp.Diff(want, got))
			}
		}
	}
	settings := smallSettings()
	same("the first run", settings, 2)
	same("another book", unguarded(risk.RoleRule, risk.Strategy{Long: "close > hi1[1]"}), 2)
	one.Bars[500].Volume++
	same("another bar", settings, 3)
	settings.Model.Inducing++
	same("another model", settings, 5)
	for _, path := range files() {
		content := must(os.ReadFile(path))
		content[len(content)/2]++
		must(0, os.WriteFile(path, content, 0o600))
	}
	same("damaged files", settings, 5)
	cache.Build, cache.MaxBytes = "another", must(os.Stat(files()[0])).Size()*5/2
	same("a full cache", settings, 2)
	cache.Dir = files()[0]
	same("a folder that cannot be made", settings, 0)
}
