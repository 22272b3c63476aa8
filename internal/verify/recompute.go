package verify

import (
	"context"
	"errors"
	"fmt"

	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal"
	"gptui/journal/record"
)

func recompute(ctx context.Context, reader *journal.Reader, progress func(float64)) (Result, error) {
	last, err := reader.Last()
	if err != nil {
		return Result{}, err
	}
	v := verifier{
		reader: reader, models: map[string]*engine.SymbolModel{},
		accounting: accounting{interval: reader.Header().Interval, books: record.Books{}, filled: map[string]*ledger{}},
	}
	var current step
	for entry, err := range reader.Range(0, last, journal.Filter{}) {
		if input, ok := entry.Record.(record.Input); ok && !current.lacksBars() {
			progress(float64(entry.Seq) / float64(last))
			err = v.check(current)
			current = step{seq: entry.Seq, input: input}
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil || v.Difference != nil {
			return v.Result, err
		}
		current.add(entry.Record)
		if current.unbalanced == nil {
			current.unbalanced = v.accounting.add(entry.Record)
		}
		v.Records++
	}
	err = v.check(current)
	return v.Result, err
}

// step is an input and what the journal says came of it.
type step struct {
	seq        journal.Seq
	input      record.Input
	bars       []engine.ClosedBar
	books      []record.Record
	fills      int
	unbalanced *Difference
}

func (s *step) lacksBars() bool {
	closing, ok := s.input.(record.Close)
	return ok && len(s.bars) < closing.Bars
}

// add keeps the records that are recomputed. Events and tallies only restate those.
func (s *step) add(next record.Record) {
	switch r := next.(type) {
	case record.Bar:
		s.bars = append(s.bars, engine.ClosedBar{Bar: r})
	case record.Outcome:
		s.lastBar().Outcome = &r
	case record.Forecast:
		s.lastBar().Forecast = &r
	case record.Fill:
		s.books, s.fills = append(s.books, next), s.fills+1
	case record.Decision, record.Order, record.Payment, record.Lockout, record.Position, record.Equity:
		s.books = append(s.books, next)
	}
}

// lastBar is a spare one if there is none, which only damage can cause.
func (s *step) lastBar() *engine.ClosedBar {
	if len(s.bars) == 0 {
		return &engine.ClosedBar{}
	}
	return &s.bars[len(s.bars)-1]
}

type verifier struct {
	Result
	reader     *journal.Reader
	accounting accounting
	portfolio  *engine.Portfolio              // nil in a run under other rules
	models     map[string]*engine.SymbolModel // nil under another revision
	bar        record.Bar                     // the latest
}

func (v *verifier) check(recorded step) error {
	if recorded.input == nil {
		return nil
	}
	found, err := v.checkModels(recorded)
	if err == nil && found == nil {
		found, err = v.checkBooks(recorded)
	}
	if err != nil {
		return fmt.Errorf("record %d: %w", recorded.seq, err)
	}
	if found == nil {
		found = recorded.unbalanced
	}
	if found != nil {
		found.Seq, found.Symbol, found.Bar = recorded.seq, v.bar.Symbol, v.bar.OpenTime.String()
		v.Difference = found
	}
	return nil
}

func (v *verifier) checkModels(recorded step) (found *Difference, err error) {
	switch in := recorded.input.(type) {
	case record.Boundary:
		v.models[in.Symbol] = nil
		if in.Revision == forecast.Revision(in.Model.Name) {
			v.models[in.Symbol], err = engine.NewSymbolModel(in, v.accounting.interval)
		}
	case record.Checkpoint:
		err = v.replay(in.Symbol, in)
	case record.History:
		err = v.replay(in.Symbol, in)
	case record.Fit:
		err = v.replay(in.Symbol, in)
	}
	for i := 0; i < len(recorded.bars) && found == nil && err == nil; i++ {
		found, err = v.checkBar(recorded.bars[i])
	}
	return found, err
}

func (v *verifier) replay(symbol string, input record.Input) error {
	if model := v.models[symbol]; model != nil {
		return model.Replay(input)
	}
	return nil
}

func (v *verifier) checkBar(recorded engine.ClosedBar) (*Difference, error) {
	v.bar = recorded.Bar
	v.Bars++
	model, count := v.models[recorded.Symbol], &v.Forecasts
	if model == nil {
		count = &v.OtherForecasts
	}
	if recorded.Forecast != nil {
		*count++
	}
	if model == nil {
		return nil, nil
	}
	again, err := model.Step(recorded.Bar)
	if err != nil || again.Unrecorded && recorded.ModelOutput == (engine.ModelOutput{}) {
		return nil, err
	}
	again.Unrecorded, again.AfterClosure = false, false
	return differ(recorded.ModelOutput, again, Tolerance, Floor), nil
}

func (v *verifier) checkBooks(recorded step) (*Difference, error) {
	if start, ok := recorded.input.(record.Start); ok {
		if err := v.chooseRules(start, recorded.seq); err != nil {
			return nil, err
		}
	}
	if v.portfolio == nil {
		v.OtherFills += recorded.fills
		return nil, nil
	}
	v.Fills += recorded.fills
	records, err := v.rerun(recorded)
	if err != nil {
		return nil, err
	}
	var again step
	for _, r := range records {
		again.add(r)
	}
	return differ(recorded.books, again.books, 0, 0), nil
}

// chooseRules keeps one portfolio through all consecutive runs under the present rules. After
// a run under others, it starts from what that run recorded.
func (v *verifier) chooseRules(start record.Start, seq journal.Seq) error {
	if start.RulesRevision != engine.RulesRevision {
		v.portfolio = nil
		v.OtherRuns++
		return nil
	}
	if v.portfolio != nil {
		return nil
	}
	entries, err := v.reader.Context(seq-1, engine.RestoreBars)
	restorer := engine.NewRestorer(v.accounting.interval)
	for _, entry := range entries {
		restorer.Add(entry.Record)
	}
	v.portfolio = restorer.Portfolio()
	return err
}

var errOutOfPlace = errors.New("it does not follow from those before it")

func (v *verifier) rerun(recorded step) ([]record.Record, error) {
	closing, announced := recorded.input.(record.Close)
	if !v.portfolio.Accepts(recorded.input) || announced && len(recorded.bars) == 0 {
		return nil, errOutOfPlace
	}
	if recorded.bars == nil {
		return v.portfolio.Step(recorded.input), nil
	}
	for _, bar := range recorded.bars {
		if !v.portfolio.Accepts(bar.Bar) {
			return nil, errOutOfPlace
		}
	}
	return v.portfolio.StepClose(engine.Close{Bars: recorded.bars, Awaited: closing.Awaited}), nil
}
