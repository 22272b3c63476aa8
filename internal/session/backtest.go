package session

import (
	"context"
	"errors"

	"gptui/exchange"
	"gptui/journal"
	"gptui/risk"
)

// backtestBatch is how many records a backtest hands over at a time.
const backtestBatch = 4096

// Backtest walks forward over history with the same engine as a live session.
type Backtest struct {
	History  History
	Settings journal.Settings // resolved
	Program  string
	// Checkpoints adds the records that let a journal be verified in stretches.
	Checkpoints bool
}

// Header describes the backtest's journal.
func (b Backtest) Header(name string) journal.Header {
	return journal.Header{Name: name, Venue: "files", Mode: journal.ModeBacktest, Interval: b.History.Interval}
}

// Run passes all records to emit, in batches that are valid during the call.
// Orders fill at the next bar's open; what is open at the end stays marked at its last close.
func (b Backtest) Run(ctx context.Context, emit func([]journal.Record) error) error {
	ctx, cancel := context.WithCancel(ctx)
	w := walk{driver: newDriver(b.History.Interval, b.Checkpoints), costs: b.Settings.Costs, wasLive: map[string]bool{}}
	defer w.running.Wait()
	defer cancel()

	var together []journal.Bar // bars with one open time
	for bar, err := range b.History.Bars {
		if err == nil && together == nil {
			err = b.begin(w.driver, bar.OpenTime)
		}
		if err == nil && len(together) > 0 && bar.OpenTime != together[0].OpenTime {
			err = w.advance(ctx, together)
			w.unlistEnded(together, b.History.LastBars)
			together = together[:0]
		}
		if err == nil && len(w.records) >= backtestBatch {
			err = emit(w.take())
		}
		if err != nil {
			return err
		}
		together = append(together, bar)
	}
	if len(together) == 0 {
		return errors.New("no bars to walk through")
	}
	if err := w.advance(ctx, together); err != nil {
		return err
	}
	w.tell(together[0].OpenTime+w.interval.Span(1), journal.KindStop, "backtest ended")
	return emit(w.take())
}

func (b Backtest) begin(d *driver, now exchange.Time) error {
	d.start(now, b.Program, "", b.Settings)
	d.tell(now, journal.KindStart, "backtest began")
	for _, market := range b.History.Markets {
		d.apply(journal.Listing{Time: now, Market: market, Watched: true})
		if err := d.afresh(now, market.Symbol, "first bar"); err != nil {
			return err
		}
		d.apply(journal.Status{Time: now, Status: exchange.Status{Symbol: market.Symbol, State: exchange.StateLive}})
	}
	return nil
}

type walk struct {
	*driver
	costs   risk.Costs
	wasLive map[string]bool // each symbol's last bar
}

// advance fills at the open of every bar before it applies the close of any.
func (w walk) advance(ctx context.Context, together []journal.Bar) error {
	for _, bar := range together {
		live := bar.Phase == journal.PhaseLive
		if w.engine.WantsQuote(bar.Symbol) && (live || w.wasLive[bar.Symbol]) {
			last, _ := w.engine.LastBar(bar.Symbol)
			if closed := last + w.interval.Span(1); bar.OpenTime > closed {
				w.apply(journal.Quote{Symbol: bar.Symbol, Quote: exchange.Quote{Time: closed}}) // a gap: entries expire
			}
			w.apply(journal.Quote{Symbol: bar.Symbol, Quote: w.costs.QuoteAround(risk.Decimal(bar.Open), bar.OpenTime)})
		}
		w.wasLive[bar.Symbol] = live
	}
	for _, bar := range together {
		if err := w.bar(ctx, bar, true); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// unlistEnded drops the symbols that have had their last bar while others go on.
func (w walk) unlistEnded(together []journal.Bar, lastBars map[string]exchange.Time) {
	for _, bar := range together {
		if last, known := lastBars[bar.Symbol]; known && last == bar.OpenTime {
			w.apply(journal.Listing{Time: last + w.interval.Span(1), Market: w.engine.Market(bar.Symbol)})
		}
	}
}
