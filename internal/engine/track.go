package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/journal"
)

// earlyFits are the bar counts at which a young model refits besides the fixed bars,
// because its window is still doubling.
var earlyFits = []int{256, 512, 1024, 2048}

// Track is one symbol's model and its refit schedule.
type Track struct {
	interval exchange.Interval
	boundary journal.Boundary
	stream   *forecast.Stream
	progress progress
	pending  *Pending
}

// progress is the part of a checkpoint that the stream does not hold.
type progress struct {
	Bars      int
	FittedBar int // Bars when the window of the fit in force ended; 0 if there is none
	Last      exchange.Time
	Phase     journal.Phase // of the last bar; empty if its forecast was not recorded
}

// Pending is a refit that has started and not yet taken effect.
type Pending struct {
	refit  forecast.Refit
	symbol string
	time   exchange.Time // open time of the last bar in its window
	bar    int
}

// Run does the refit's work. It may run on another goroutine while the track goes on.
func (p *Pending) Run(ctx context.Context) journal.Fit {
	fit, err := p.refit.Search(ctx)
	if err != nil {
		return journal.Fit{Time: p.time, Symbol: p.symbol, Failure: err.Error()}
	}
	return journal.Fit{Time: p.time, Symbol: p.symbol, Fit: fit}
}

// Modelled is what a Track made of one bar. Either part may be nil.
type Modelled struct {
	Outcome  *journal.Outcome
	Forecast *journal.Forecast
}

// NewBoundary describes a fresh model for symbol.
func NewBoundary(now exchange.Time, symbol, why string, model forecast.Settings, interval exchange.Interval) (journal.Boundary, error) {
	stream, err := forecast.New(model, interval)
	if err != nil {
		return journal.Boundary{}, err
	}
	return journal.Boundary{
		Time: now, Symbol: symbol, Why: why, Revision: forecast.Revision, Model: model, InputNames: stream.InputNames(),
	}, nil
}

// NewTrack starts the model that a boundary describes.
func NewTrack(b journal.Boundary, interval exchange.Interval) (*Track, error) {
	stream, err := forecast.New(b.Model, interval)
	if err != nil {
		return nil, err
	}
	return &Track{boundary: b, interval: interval, stream: stream}, nil
}

// Step scores the last forecast, forecasts the next bar, and starts a refit if one is scheduled.
func (t *Track) Step(bar journal.Bar) (Modelled, error) {
	result, err := t.stream.Step(bar.Bar)
	if err != nil {
		return Modelled{}, fmt.Errorf("%s: %w", t.boundary.Symbol, err)
	}
	before := t.progress
	t.progress = progress{Bars: before.Bars + 1, FittedBar: before.FittedBar, Last: bar.OpenTime, Phase: bar.Phase}

	var made Modelled
	if result.Score != nil && before.Phase != "" {
		made.Outcome = &journal.Outcome{Time: before.Last, Symbol: t.boundary.Symbol, Phase: before.Phase, Score: *result.Score}
	}
	if result.Forecast != nil {
		made.Forecast = &journal.Forecast{Time: bar.OpenTime, Symbol: t.boundary.Symbol, Phase: bar.Phase, Forecast: *result.Forecast}
		if before.FittedBar > 0 {
			made.Forecast.ModelAgeBars = t.progress.Bars - before.FittedBar
		}
	}
	if t.pending == nil && t.scheduled(before.Last) {
		if refit := t.stream.Refit(); refit != nil {
			t.pending = &Pending{refit: refit, symbol: t.boundary.Symbol, time: bar.OpenTime, bar: t.progress.Bars}
		}
	}
	return made, nil
}

// scheduled reports whether a refit starts on the latest bar. A fixed bar that fell in a
// gap passes its refit to the first bar after it.
func (t *Track) scheduled(previous exchange.Time) bool {
	period := t.interval.Span(t.boundary.Model.RefitEvery)
	return slices.Contains(earlyFits, t.progress.Bars) ||
		t.progress.Bars > earlyFits[0] && t.progress.Last/period != previous/period
}

// Pending returns the outstanding refit, if there is one.
func (t *Track) Pending() *Pending { return t.pending }

// FitDue reports whether the pending refit should take effect before the next bar, and
// by how many bars it is late.
func (t *Track) FitDue() (lateBars int, due bool) {
	if t.pending == nil {
		return 0, false
	}
	lateBars = t.progress.Bars + 1 - t.pending.bar - t.boundary.Model.RefitLag
	return max(lateBars, 0), lateBars >= 0
}

// Install ends the pending refit. After a failure the last good fit stays in force.
func (t *Track) Install(fit journal.Fit) error {
	pending := t.pending
	if pending == nil || pending.time != fit.Time {
		return fmt.Errorf("%s has no refit that started at %s", t.boundary.Symbol, fit.Time)
	}
	t.pending = nil
	if fit.Failure != "" {
		return nil
	}
	if err := pending.refit.Install(fit.Parameters); err != nil {
		return err
	}
	t.progress.FittedBar = pending.bar
	return nil
}

// Replay applies a record that is already in the journal, for the state alone.
func (t *Track) Replay(record journal.Record) (err error) {
	switch r := record.(type) {
	case journal.Checkpoint:
		err = t.Restore(r)
	case journal.Bar:
		_, err = t.Step(r)
	case journal.Fit:
		err = t.Install(r)
	}
	return err
}

// WarmUp walks a new model through bars that were recorded under another, fitting as it
// goes. Its forecasts are not recorded, so the last one will not be scored.
func (t *Track) WarmUp(ctx context.Context, bars []exchange.Bar) error {
	for i, bar := range bars {
		if _, err := t.Step(journal.Bar{Bar: bar}); err != nil {
			return err
		}
		if _, due := t.FitDue(); due || t.pending != nil && i == len(bars)-1 {
			if err := cmp.Or(t.Install(t.pending.Run(ctx)), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Phase says what kind of bar a backfilled one is: history from before the model began, or a missed bar.
func (t *Track) Phase(backfilled exchange.Bar) journal.Phase {
	if backfilled.OpenTime+t.interval.Span(1) <= t.boundary.Time {
		return journal.PhaseWarmUp
	}
	return journal.PhaseCatchUp
}

// Bars counts the bars since the boundary.
func (t *Track) Bars() int { return t.progress.Bars }
