package verify

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/internal/config"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/risk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded is a short backtest that refits and trades.
func recorded(t *testing.T) (records []journal.Record) {
	c := config.Defaults()
	c.Model.Inducing = 12
	c.Books["rash"] = risk.Policy{Skip: risk.SkippableRules(), RiskFraction: 1, MaxLeverage: 1}
	series, _ := sim.Demo(1).Series("BTCUSDT", exchange.Day.Span(20_500), 300)
	backtest := session.Backtest{History: must(session.HistoryOfSeries([]exchange.Series{series})), Settings: must(c.Resolve()).Settings}
	if err := backtest.Run(t.Context(), func(batch []journal.Record) error { records = append(records, batch...); return nil }); err != nil {
		t.Fatal(err)
	}
	return records
}

func write(t *testing.T, records []journal.Record) string {
	path := filepath.Join(t.TempDir(), "test.db")
	writer := must(journal.Create(path, journal.Header{Name: "test", Venue: "files", Mode: journal.ModeBacktest, Interval: exchange.Minute}))
	defer writer.Close()
	if err := writer.Append(records...); err != nil {
		t.Fatal(err)
	}
	return path
}

func check(t *testing.T, path string) Result {
	reader := must(journal.Open(path))
	defer reader.Close()
	return must(Journal(t.Context(), reader, func(float64) {}))
}

// changeLast returns the records with the last of one type changed.
func changeLast[T journal.Record](records []journal.Record, change func(*T)) []journal.Record {
	records = slices.Clone(records)
	for i, record := range slices.Backward(records) {
		if r, ok := record.(T); ok {
			change(&r)
			records[i] = r
			break
		}
	}
	return records
}

func TestNamesTheFirstDifference(t *testing.T) {
	records := recorded(t)
	for want, changed := range map[string][]journal.Record{
		"identical: ":                      changeLast(records, func(f *journal.Forecast) { f.ProbUp *= 1 + 1e-9 }), // another CPU's rounding
		"BTCUSDT bar 2026-02-16T04:59:00Z": changeLast(records, func(f *journal.Forecast) { f.Sigma *= 1.001 }),
		"Forecast.Bands[5] is":             changeLast(records, func(f *journal.Forecast) { f.Bands[5] *= 1.001 }),
		"Decision.Size.Share is":           changeLast(records, func(d *journal.Decision) { d.Size.Share += 1e-15 }),
		"Fill.Fee is":                      changeLast(records, func(f *journal.Fill) { f.Fee = f.Fee.Shift(-1) }),
		"from another revision":            changeLast(records, func(b *journal.Boundary) { b.Revision++ }),
	} {
		if got := check(t, write(t, changed)).String(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheChainCatchesAnEditThatNothingRecomputes(t *testing.T) {
	path := write(t, recorded(t))
	db := must(sql.Open("sqlite", path))
	must(db.Exec("UPDATE events SET text = 'edited' WHERE kind = 'start'"))
	db.Close()
	if got := check(t, path); got.Identical || !strings.Contains(got.Damage, "events") {
		t.Errorf("got %+v", got)
	}
}

// A change to the model must raise its revision, and none to the books may rewrite the past.
func TestTheFormat1FixtureVerifies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "format1.db")
	if err := os.WriteFile(path, must(os.ReadFile("../../journal/testdata/format1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := check(t, path); !got.Identical || got.Fills == 0 || got.Forecasts+got.Foreign == 0 {
		t.Errorf("got %v", got)
	}
}
