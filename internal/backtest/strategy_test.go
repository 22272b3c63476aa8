package backtest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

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

func TestOneMomentsSignalsShareTheBookWhateverTheirNames(t *testing.T) {
	for _, names := range [][2]string{{"AUSDT", "ZUSDT"}, {"ZUSDT", "AUSDT"}} {
		one, _ := sim.Process{Seed: 1, Interval: exchange.Minute}.Series(names[0], someDay, 40)
		two := exchange.Series{Symbol: names[1], Interval: one.Interval, Bars: one.Bars}
		at := func(bar int) exchange.Time { return one.Bars[bar].OpenTime }
		history := must(must(HistoryOfCandles([]exchange.Series{one, two})).WithSignals([]signals.Signal{
			{Time: at(5), Symbol: names[0], Side: 1}, {Time: at(10), Symbol: names[1], Side: 1}, {Time: at(10), Symbol: names[0]},
			{Time: at(20), Symbol: names[0], Side: -1}, {Time: at(20), Symbol: names[1], Side: -1},
		}))
		settings := unguarded(risk.RoleSignal, risk.Strategy{})
		policy := settings.Books["mine"]
		policy.Sizing.Percent = 100
		settings.Books["mine"] = policy
		var got []float64
		for _, fill := range fillsOf("mine", recordsOf(t, Backtest{History: history, Settings: settings})) {
			if !fill.Held.IsZero() {
				got = append(got, math.Round(fill.Held.Mul(fill.Mid).Float()/1000))
			}
		}
		if want := []float64{10, 10, -5, -5}; !slices.Equal(got, want) {
			t.Errorf("%v: positions of %v thousand, want %v", names, got, want)
		}
	}
}

// stockHours has seven bars from 14:30 on each of some weekdays.
func stockHours(days int) exchange.Series {
	series, _ := sim.Process{Seed: 2, Interval: exchange.Hour}.Series("STOCK", someDay, 7*days)
	day := someDay
	for i := range series.Bars {
		for next := i%7 == 0; next; next = day.UTC().Weekday()%6 == 0 {
			day += exchange.Day.Span(1)
		}
		series.Bars[i].OpenTime = day + exchange.Hour.Span(14+i%7) + exchange.Minute.Span(30)
	}
	return series
}

func TestOnAMarketThatClosesOrdersFillAtTheNextOpen(t *testing.T) {
	series := stockHours(120)
	monday := series.Bars[slices.IndexFunc(series.Bars[600:], func(bar exchange.Bar) bool { return bar.OpenTime.UTC().Weekday() == time.Monday })+600].OpenTime
	monday = exchange.Day.Floor(monday).Add(14*time.Hour + 30*time.Minute)
	history := must(HistoryOfCandles([]exchange.Series{series})).Between(exchange.Day.Floor(monday), 0)

	daily := risk.Strategy{Interval: risk.Period{Duration: 24 * time.Hour}, Long: "close > open and sigma > 0"}
	fills := fillsOf("mine", recordsOf(t, Backtest{History: history, Settings: unguarded(risk.RoleRule, daily)}))
	if late := slices.IndexFunc(fills, func(f record.Fill) bool { return f.Time.UTC().Format("15:04") != "14:30" }); late >= 0 || len(fills) < 8 {
		t.Errorf("of a daily rule's %d fills, number %d is not at an open", len(fills), late)
	}
	history = must(history.WithSignals([]signals.Signal{{Time: someDay, Symbol: "STOCK", Side: 1}, {Time: monday + 1, Symbol: "STOCK"}}))
	fills = fillsOf("mine", recordsOf(t, Backtest{History: history, Settings: unguarded(risk.RoleSignal, risk.Strategy{})}))
	if len(fills) != 2 || fills[0].Time != monday || fills[1].Time != monday.Add(time.Hour) {
		t.Errorf("signals filled %+v, want at %s and an hour later", fills, monday)
	}
}
