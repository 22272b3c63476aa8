// Package verify recomputes a journal from its own inputs and names the first difference.
package verify

import (
	"context"
	"errors"
	"fmt"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/forecast"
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
	// Foreign forecasts come from another revision of the model: only the chain and the books vouch for them.
	Foreign    int         `json:"forecasts_of_other_revisions"`
	Fills      int         `json:"fills"`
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
	if r.Foreign > 0 {
		text += fmt.Sprintf("\n%d more forecasts come from another revision of the model: for those, only the chain and the books were checked", r.Foreign)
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
// bars and the recorded fits, and recomputes every decision, fill and balance from the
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
	result.Identical = err == nil && !damaged && result.Difference == nil
	return result, err
}

func recompute(ctx context.Context, reader *journal.Reader, progress func(float64)) (Result, error) {
	last, err := reader.Last()
	if err != nil {
		return Result{}, err
	}
	interval := reader.Header().Interval
	v := verifier{interval: interval, desk: engine.NewDesk(interval), tracks: map[string]*engine.Track{}}
	var current step
	for entry, err := range reader.Range(0, last, journal.Filter{}) {
		if input, ok := entry.Record.(journal.Input); ok {
			progress(float64(entry.Seq) / float64(last))
			err = v.check(current)
			current = step{seq: entry.Seq, input: input}
		} else if err == nil {
			current.add(entry.Record)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil || v.Difference != nil {
			return v.Result, err
		}
		v.Records++
	}
	err = v.check(current)
	return v.Result, err
}

// step is an input and what the journal says came of it.
type step struct {
	seq   journal.Seq
	input journal.Input
	model engine.Modelled
	books []journal.Record
}

// add keeps the records that are recomputed. Events and tallies only restate those.
func (s *step) add(record journal.Record) {
	switch r := record.(type) {
	case journal.Outcome:
		s.model.Outcome = &r
	case journal.Forecast:
		s.model.Forecast = &r
	case journal.Decision, journal.Fill, journal.Position, journal.Equity:
		s.books = append(s.books, r)
	}
}

type verifier struct {
	Result
	interval exchange.Interval
	desk     *engine.Desk
	tracks   map[string]*engine.Track // nil under another revision
	bar      journal.Bar              // the latest
}

func (v *verifier) check(recorded step) error {
	if recorded.input == nil {
		return nil
	}
	if !v.desk.Accepts(recorded.input) {
		return fmt.Errorf("record %d does not follow from those before it", recorded.seq)
	}
	model, err := v.remodel(recorded)
	if err != nil {
		return fmt.Errorf("record %d: %w", recorded.seq, err)
	}
	var again step
	for _, record := range v.desk.Apply(recorded.input, recorded.model) {
		again.add(record)
		if _, ok := record.(journal.Fill); ok {
			v.Fills++
		}
	}
	found := differ(recorded.model, model, Tolerance, Floor)
	if found == nil {
		found = differ(recorded.books, again.books, 0, 0)
	}
	if found != nil {
		found.Seq, found.Symbol, found.Bar = recorded.seq, v.bar.Symbol, v.bar.OpenTime.String()
		v.Difference = found
	}
	return nil
}

// remodel steps the input's track, and returns what it makes of a bar.
func (v *verifier) remodel(recorded step) (model engine.Modelled, err error) {
	switch in := recorded.input.(type) {
	case journal.Boundary:
		v.tracks[in.Symbol] = nil
		if in.Revision == forecast.Revision {
			v.tracks[in.Symbol], err = engine.NewTrack(in, v.interval)
		}
	case journal.Checkpoint:
		err = v.replay(in.Symbol, in)
	case journal.Fit:
		err = v.replay(in.Symbol, in)
	case journal.Bar:
		v.bar = in
		v.Bars++
		count := &v.Foreign
		model = recorded.model
		if track := v.tracks[in.Symbol]; track != nil {
			count = &v.Forecasts
			model, err = track.Step(in)
		}
		if model.Forecast != nil {
			*count++
		}
	}
	return model, err
}

func (v *verifier) replay(symbol string, record journal.Record) error {
	if track := v.tracks[symbol]; track != nil {
		return track.Replay(record)
	}
	return nil
}
