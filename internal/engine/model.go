package engine

import (
	"context"
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/forecast"
	"gptui/internal/forecast/horizon"
	"gptui/journal/record"
)

// earlyFits are the bar counts at which a young model refits besides the fixed bars,
// because its window is still doubling.
var earlyFits = []int{256, 512, 1024, 2048}

// SymbolModel is one symbol's model and its refit schedule.
type SymbolModel struct {
	interval exchange.Interval
	boundary record.Boundary
	stream   *forecast.Stream
	progress progress
	pending  *Refit
}

// progress is the part of a checkpoint that the stream does not hold.
type progress struct {
	Bars      int
	FittedBar int // Bars when the window of the fit in force ended; 0 if there is none
	Last      exchange.Time
	Loaded    []exchange.Interval // of the longer bars that it has been given
	Phase     record.Phase        // of the last bar; empty if its forecast was not recorded
}

// Refit is a refit that has started and not yet taken effect.
type Refit struct {
	refit  forecast.Refit
	symbol string
	time   exchange.Time // open time of the last bar in its window
	bar    int
}

// Run does the refit's work. It may run on another goroutine while the model goes on.
func (p *Refit) Run(ctx context.Context) record.Fit {
	fit, err := p.refit.Search(ctx)
	if err != nil {
		return record.Fit{Time: p.time, Symbol: p.symbol, Failure: err.Error()}
	}
	return record.Fit{Time: p.time, Symbol: p.symbol, FitResult: fit}
}

// ModelOutput is what a SymbolModel made of one bar. Either part may be nil.
type ModelOutput struct {
	Outcome  *record.Outcome
	Forecast *record.Forecast
	// Unrecorded marks an early warm-up bar. Its scores are counted, and only the bar itself is recorded.
	Unrecorded bool
	// AfterClosure says that the gap before the bar was a regular closure, though there may be no Forecast to say so.
	AfterClosure bool
}

// RecordedWarmUpBars is how many of the last warm-up bars have their forecasts recorded: what a screen holds.
const RecordedWarmUpBars = 400

// NewBoundary describes a fresh model for symbol.
func NewBoundary(now exchange.Time, symbol, why string, model record.Model, interval exchange.Interval) (record.Boundary, error) {
	stream, err := forecast.New(model, interval)
	if err != nil {
		return record.Boundary{}, err
	}
	return record.Boundary{
		Time: now, Symbol: symbol, Why: why, Revision: forecast.Revision(model.Name), Model: model, InputNames: stream.InputNames(),
	}, nil
}

// NewSymbolModel starts the model that a boundary describes.
func NewSymbolModel(b record.Boundary, interval exchange.Interval) (*SymbolModel, error) {
	stream, err := forecast.New(b.Model, interval)
	if err != nil {
		return nil, err
	}
	return &SymbolModel{boundary: b, interval: interval, stream: stream}, nil
}

// Step scores the last forecast, forecasts the next bar, and starts a refit if one is scheduled.
func (m *SymbolModel) Step(bar record.Bar) (ModelOutput, error) {
	result, err := m.stream.Step(bar.Bar)
	if err != nil {
		return ModelOutput{}, fmt.Errorf("%s: %w", m.boundary.Symbol, err)
	}
	before := m.progress
	m.progress.Bars, m.progress.Last, m.progress.Phase = before.Bars+1, bar.OpenTime, bar.Phase

	made := ModelOutput{AfterClosure: result.AfterClosure, Unrecorded: bar.Phase == record.PhaseWarmUp && m.WarmsUpOn(bar.OpenTime+m.interval.Span(RecordedWarmUpBars))}
	if result.Score != nil && before.Phase != "" {
		made.Outcome = &record.Outcome{Time: before.Last, Symbol: m.boundary.Symbol, Phase: before.Phase, Score: *result.Score}
	}
	if result.Forecast != nil {
		made.Forecast = &record.Forecast{Time: bar.OpenTime, Symbol: m.boundary.Symbol, Phase: bar.Phase, Prediction: *result.Forecast}
		if before.FittedBar > 0 {
			made.Forecast.ModelAgeBars = m.progress.Bars - before.FittedBar
		}
	}
	if m.pending == nil && m.scheduled(before.Last) {
		if refit := m.stream.Refit(); refit != nil {
			m.pending = &Refit{refit: refit, symbol: m.boundary.Symbol, time: bar.OpenTime, bar: m.progress.Bars}
		}
	}
	return made, nil
}

// scheduled reports whether a refit starts on the latest bar. A fixed bar that fell in a
// gap passes its refit to the first bar after it.
func (m *SymbolModel) scheduled(previous exchange.Time) bool {
	period := m.interval.Span(m.boundary.Model.RefitEvery)
	return slices.Contains(earlyFits, m.progress.Bars) ||
		m.progress.Bars > earlyFits[0] && m.progress.Last/period != previous/period
}

// PendingRefit returns the outstanding refit, if there is one.
func (m *SymbolModel) PendingRefit() *Refit { return m.pending }

// FitDue reports whether the pending refit should take effect before the next bar, and
// by how many bars it is late.
func (m *SymbolModel) FitDue() (lateBars int, due bool) {
	if m.pending == nil {
		return 0, false
	}
	lateBars = m.progress.Bars + 1 - m.pending.bar - m.boundary.Model.RefitLag
	return max(lateBars, 0), lateBars >= 0
}

// Install ends the pending refit. After a failure the last good fit stays in force.
func (m *SymbolModel) Install(fit record.Fit) error {
	pending := m.pending
	if pending == nil || pending.time != fit.Time {
		return fmt.Errorf("%s has no refit that started at %s", m.boundary.Symbol, fit.Time)
	}
	m.pending = nil
	if fit.Failure != "" {
		return nil
	}
	if err := pending.refit.Install(fit.Parameters); err != nil {
		return err
	}
	m.progress.FittedBar = pending.bar
	return nil
}

// Replay applies a record for the state alone.
func (m *SymbolModel) Replay(rec record.Record) (err error) {
	switch r := rec.(type) {
	case record.Checkpoint:
		err = m.Restore(r)
	case record.Bar:
		_, err = m.Step(r)
	case record.Fit:
		err = m.Install(r)
	case record.History:
		err = m.loadHistory(r)
	}
	return err
}

func (m *SymbolModel) loadHistory(h record.History) error {
	if !slices.ContainsFunc(m.LacksHistory(), func(want horizon.Want) bool { return want.Interval == h.Interval }) {
		return nil
	}
	m.progress.Loaded = append(m.progress.Loaded, h.Interval)
	return m.stream.LoadHistory(h.Interval, direction.SinceSplit(h.Bars))
}

// LacksHistory lists the longer bars that the model wants and has not been given.
func (m *SymbolModel) LacksHistory() []horizon.Want {
	return slices.DeleteFunc(slices.Clone(m.stream.WantsHistory()), func(want horizon.Want) bool { return slices.Contains(m.progress.Loaded, want.Interval) })
}

// WarmUp walks a new model through bars that were recorded under another, fitting as it
// goes. Its forecasts are not recorded, so the last one will not be scored.
func (m *SymbolModel) WarmUp(ctx context.Context, bars []exchange.Bar) error {
	for i, bar := range bars {
		if _, err := m.Step(record.Bar{Bar: bar}); err != nil {
			return err
		}
		if _, due := m.FitDue(); due || m.pending != nil && i == len(bars)-1 {
			fit := m.pending.Run(ctx)
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := m.Install(fit); err != nil {
				return err
			}
		}
	}
	return nil
}

// WarmsUpOn reports whether the bar that opens at a time is history from before the model began.
func (m *SymbolModel) WarmsUpOn(open exchange.Time) bool {
	return open+m.interval.Span(1) <= m.boundary.Time
}

// Bars counts the bars since the boundary.
func (m *SymbolModel) Bars() int { return m.progress.Bars }

// Boundary describes the model.
func (m *SymbolModel) Boundary() record.Boundary { return m.boundary }
