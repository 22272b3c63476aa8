// Package verify recomputes a journal from its own inputs and names the first difference.
package verify

import (
	"context"
	"errors"
	"fmt"

	"gptui/internal/page"
	"gptui/journal"
)

// Forecasts may differ by Tolerance of their size plus Floor, since CPUs round differently.
// Decisions, fills and balances must be equal.
const (
	Tolerance = 1e-5
	Floor     = 1e-8
)

// Result counts what was checked.
type Result struct {
	Identical bool `json:"identical"`
	// Damage is the first break in the hash chain, if there is one.
	Damage    string `json:"damage"`
	Records   int    `json:"records"`
	Bars      int    `json:"bars"`
	Forecasts int    `json:"forecasts"` // recomputed
	// OtherForecasts come from another revision of the model, and only the chain vouches for them.
	OtherForecasts int `json:"forecasts_of_other_revisions"`
	Fills          int `json:"fills"` // recomputed
	// OtherRuns were made under other trading rules. Their OtherFills were only held against the balances.
	OtherRuns  int         `json:"runs_under_other_rules"`
	OtherFills int         `json:"fills_under_other_rules"`
	Difference *Difference `json:"difference"` // nil if the recomputation agrees
}

func (r Result) String() string {
	switch {
	case r.Difference != nil && r.Damage != "":
		return fmt.Sprintf("%s; and the hash chain finds it %s", r.Difference, r.Damage)
	case r.Difference != nil:
		return r.Difference.String()
	case r.Damage != "":
		return "the hash chain finds the journal " + r.Damage
	}
	text := fmt.Sprintf("identical: %d records in an unbroken chain; %d bars, %d forecasts and %d fills recomputed", r.Records, r.Bars, r.Forecasts, r.Fills)
	if r.OtherForecasts > 0 {
		text += fmt.Sprintf("\n%d more forecasts come from another revision of the model: for those, only the chain and the books were checked", r.OtherForecasts)
	}
	if r.OtherRuns > 0 {
		text += fmt.Sprintf("\n%s with %s followed another revision of the trading rules: for those, only the chain and the accounting were checked",
			page.Counted(r.OtherRuns, "run"), page.Counted(r.OtherFills, "fill"))
	}
	return text
}

// Difference is where a journal first departs from its recomputation.
type Difference struct {
	Seq        journal.Seq `json:"seq"` // of the input
	Symbol     string      `json:"symbol"`
	Bar        string      `json:"bar"` // open time of the latest bar
	Field      string      `json:"field"`
	Recorded   string      `json:"recorded"`
	Recomputed string      `json:"recomputed"`
}

func (d Difference) String() string {
	return fmt.Sprintf("%s bar %s (record %d): %s is %s in the journal but %s recomputed", d.Symbol, d.Bar, d.Seq, d.Field, d.Recorded, d.Recomputed)
}

// Journal checks the hash chain, recomputes every forecast from the last checkpoint, the
// bars and the recorded fits, and recomputes every decision, order, fill and balance from the
// recorded forecasts. progress is told the share done.
func Journal(ctx context.Context, reader *journal.Reader, progress func(float64)) (Result, error) {
	chainErr := reader.CheckChain(ctx)
	damage, damaged := errors.AsType[*journal.DamageError](chainErr)
	if chainErr != nil && !damaged {
		return Result{}, chainErr
	}
	// Even then, recomputing can name the bar and the field.
	result, err := recompute(ctx, reader, progress)
	if damaged {
		result.Damage, err = damage.Error(), ctx.Err()
	}
	if err == nil && result.Records == 0 && !damaged {
		err = errors.New("the journal holds no records: if it is a copy, they are in the original's -wal file")
	}
	result.Identical = err == nil && !damaged && result.Difference == nil
	return result, err
}
