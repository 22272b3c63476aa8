// Package session runs the engine: over files as a backtest, or against a feed with the
// goroutines, the journal and the socket that a live session needs.
package session

import (
	"context"
	"fmt"
	"sync"
	"time"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal"
)

// checkpointEveryBars trades journal size against the bars that a resume must replay.
const checkpointEveryBars = 4000

// driver is what backtests and live sessions share: it steps the engine, runs its refits
// on goroutines and collects the records.
type driver struct {
	engine   *engine.Engine
	interval exchange.Interval
	records  []journal.Record // since they were last taken

	// checkpointed has each track's bar count at its last checkpoint; nil makes none.
	checkpointed map[string]int

	search  func(*engine.Pending, context.Context) journal.Fit
	refits  map[string]refit
	turn    chan struct{} // a fit spreads over the cores, so one runs at a time
	running sync.WaitGroup
}

type refit struct {
	pending *engine.Pending
	done    chan journal.Fit
}

func newDriver(interval exchange.Interval, checkpoints bool) *driver {
	d := &driver{
		engine: engine.New(interval), interval: interval,
		search: (*engine.Pending).Run, refits: map[string]refit{}, turn: make(chan struct{}, 1),
	}
	if checkpoints {
		d.checkpointed = map[string]int{}
	}
	return d
}

// apply steps the engine with an input that no model can reject.
func (d *driver) apply(input journal.Input) {
	if err := d.step(input); err != nil {
		panic(fmt.Sprintf("engine rejected a %T: %v", input, err))
	}
}

func (d *driver) step(input journal.Input) error {
	records, err := d.engine.Step(input)
	d.records = append(d.records, records...)
	return err
}

func (d *driver) start(now exchange.Time, program, notice string, settings journal.Settings) {
	d.apply(journal.Start{Time: now, Program: program, Revision: forecast.Revision, Settings: settings, Notice: notice})
}

func (d *driver) tell(now exchange.Time, kind journal.Kind, text string) {
	d.records = append(d.records, journal.Event{Time: now, Kind: kind, Text: text})
}

// take hands over the collected records, which are valid until the next step.
func (d *driver) take() []journal.Record {
	records := d.records
	d.records = d.records[:0]
	return records
}

// afresh gives a symbol a new model.
func (d *driver) afresh(now exchange.Time, symbol, why string) error {
	boundary, err := engine.NewBoundary(now, symbol, why, d.engine.Settings().Model, d.interval)
	if err != nil {
		return err
	}
	delete(d.checkpointed, symbol)
	return d.step(boundary)
}

// bar applies a closed bar that the engine expects, after any refit that is due before it.
// If patient it waits for that refit, which makes the result independent of timing.
func (d *driver) bar(ctx context.Context, bar journal.Bar, patient bool) error {
	if err := d.finishRefit(ctx, bar.Symbol, patient); err != nil {
		return err
	}
	if err := d.step(bar); err != nil {
		// A model that broke would break again on every resume, so it is replaced.
		if err := d.afresh(bar.OpenTime, bar.Symbol, err.Error()); err != nil {
			return err
		}
		if err := d.step(bar); err != nil {
			return err
		}
	}
	d.startRefit(ctx, bar.Symbol)

	track := d.engine.Track(bar.Symbol)
	if d.checkpointed != nil && bar.Phase != journal.PhaseWarmUp && track.Pending() == nil &&
		track.Bars()-d.checkpointed[bar.Symbol] >= checkpointEveryBars {
		return d.checkpoint(bar.Symbol)
	}
	return nil
}

func (d *driver) checkpoint(symbol string) error {
	track := d.engine.Track(symbol)
	checkpoint, err := track.Checkpoint()
	if err != nil {
		return err
	}
	d.checkpointed[symbol] = track.Bars()
	d.apply(checkpoint)
	return nil
}

// startRefit launches the symbol's pending refit, unless it is running already.
func (d *driver) startRefit(ctx context.Context, symbol string) {
	pending := d.engine.Track(symbol).Pending()
	if pending == nil || d.refits[symbol].pending == pending {
		return
	}
	done := make(chan journal.Fit, 1)
	d.refits[symbol] = refit{pending, done}
	d.running.Go(func() {
		d.turn <- struct{}{}
		defer func() { <-d.turn }()
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		fit := d.search(pending, ctx)
		fit.Seconds = time.Since(began).Seconds()
		if ctx.Err() == nil { // an interrupted fit is not a failed one
			done <- fit
		}
	})
}

func (d *driver) finishRefit(ctx context.Context, symbol string, patient bool) error {
	lateBars, due := d.engine.Track(symbol).FitDue()
	done := d.refits[symbol].done
	if !due || !patient && len(done) == 0 {
		return nil
	}
	select {
	case fit := <-done:
		delete(d.refits, symbol)
		fit.LateBars = lateBars
		d.apply(fit)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
