package backtest

import (
	"testing"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/journal/record"
	"gptui/risk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallSettings are the defaults with a model that is quick and refits often.
func smallSettings() record.Settings {
	c := config.Defaults()
	c.Model.Window, c.Model.Inducing, c.Model.RefitEvery, c.Model.RefitLag = 400, 12, 50, 5
	return must(c.Resolve()).Settings
}

func backtestOf(tb testing.TB, settings record.Settings, series ...exchange.Series) (records []record.Record) {
	tb.Helper()
	err := Backtest{History: must(HistoryOfCandles(series)), Settings: settings}.Run(tb.Context(), func(batch []record.Record) error {
		records = append(records, batch...)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return records
}

func only[T record.Record](records []record.Record) (found []T) {
	for _, next := range records {
		if r, ok := next.(T); ok {
			found = append(found, r)
		}
	}
	return found
}

func lastAccounts(records []record.Record) map[string]risk.Account {
	accounts := map[string]risk.Account{}
	for _, equity := range only[record.Equity](records) {
		accounts[equity.Book] = equity.Account
	}
	return accounts
}
