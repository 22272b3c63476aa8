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
	"gptui/internal/backtest"
	"gptui/internal/config"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recorded is a short backtest that refits and trades.
func recorded(t *testing.T) (records []record.Record) {
	c := config.Defaults()
	c.Model.Inducing = 12
	c.Books["rash"] = risk.Policy{Role: risk.RoleModel, Skip: risk.SkippableRules(), RiskFraction: 1, MaxLeverage: 1}
	series, _ := sim.Demo(1).Series("BTCUSDT", exchange.Day.Span(20_500), 300)
	run := backtest.Backtest{History: must(backtest.HistoryOfCandles([]exchange.Series{series})), Settings: must(c.Resolve()).Settings}
	if err := run.Run(t.Context(), func(batch []record.Record) error { records = append(records, batch...); return nil }); err != nil {
		t.Fatal(err)
	}
	return records
}

func write(t *testing.T, records []record.Record) string {
	path := filepath.Join(t.TempDir(), "test.db")
	writer := must(journal.Create(path, record.Header{Name: "test", Venue: "files", Mode: record.ModeBacktest, Interval: exchange.Minute}))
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
func changeLast[T record.Record](records []record.Record, change func(*T)) []record.Record {
	records = slices.Clone(records)
	for i, rec := range slices.Backward(records) {
		if r, ok := rec.(T); ok {
			change(&r)
			records[i] = r
			break
		}
	}
	return records
}

func TestNamesTheFirstDifference(t *testing.T) {
	records := recorded(t)
	// A check that this version lacks, in a run that says it followed other rules.
	otherRules := changeLast(changeLast(records, func(s *record.Start) { s.RulesRevision++ }),
		func(d *record.Decision) { d.Checks = append(slices.Clone(d.Checks), risk.Check{Rule: "moon"}) })
	for want, changed := range map[string][]record.Record{
		"identical: ":                         changeLast(records, func(f *record.Forecast) { f.ProbUp *= 1 + 1e-9 }), // another CPU's rounding
		"BTCUSDT bar 2026-02-16T04:59:00Z":    changeLast(records, func(f *record.Forecast) { f.Sigma *= 1.001 }),
		"Forecast.Bands[5] is":                changeLast(records, func(f *record.Forecast) { f.Bands[5] *= 1.001 }),
		"Decision.Size.Share is":              changeLast(records, func(d *record.Decision) { d.Size.Share += 1e-15 }),
		"Fill.Fee is":                         changeLast(records, func(f *record.Fill) { f.Fee = f.Fee.Neg() }),
		"Order.Quantity is":                   changeLast(records, func(o *record.Order) { o.Quantity = o.Quantity.Neg() }),
		"other revision of the trading rules": otherRules,
		"Cash is":                             changeLast(otherRules, func(e *record.Equity) { e.Cash = e.Cash.Add(e.Fees) }),
		"from another revision":               changeLast(records, func(b *record.Boundary) { b.Revision++ }),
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
	if got := check(t, path); !got.Identical || got.OtherFills == 0 || got.Forecasts+got.OtherForecasts == 0 {
		t.Errorf("got %v", got)
	}
}
