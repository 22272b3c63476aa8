package feed

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
)

var (
	// probeAfter is how old a quote gets before REST is asked whether it still stands.
	probeAfter = deadline{6 * time.Second, 2 * time.Second}
	// firstProbeAfter is the same for a quote that has never been confirmed.
	firstProbeAfter = deadline{2 * time.Second, 500 * time.Millisecond}
	// mutedProof is how long a quote must stand before a stream that has failed once is taken to be merely quiet.
	mutedProof = deadline{30 * time.Second, 10 * time.Second}
)

// maxSingleQuotes is how many quotes are asked for one by one where one call could bring all.
const maxSingleQuotes = 3

// probe is a watch as it stood when REST was asked for its quote.
type probe struct {
	watch   *watch
	market  exchange.Market
	since   exchange.Time
	updates int
}

// keepQuotes tells a quiet market, whose quote still stands, from a dead stream. It also supplies
// the first quote, which a stream that sends only on change does not promise.
func (f *Feed) keepQuotes(ctx context.Context) error {
	for sleep(ctx, f.clock.wait(lookEvery)) {
		if err := f.noticeUnlessFatal(ctx, f.probeQuotes(ctx, f.dueProbes())); err != nil {
			return err
		}
	}
	return nil
}

// dueProbes returns nothing until some quote is old, and then those that are half as old too, so
// that quiet symbols come to share their calls.
func (f *Feed) dueProbes() (probes []probe) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, due := f.Now(), false
	for _, w := range f.sortedWatches() {
		if w.quoteMismatch && now-w.quote.Time > f.clock.span(quoteLife) {
			w.muted = true
			f.dropConnection(fmt.Errorf("the stream has stopped sending quotes for %s", w.symbol))
		}
		after := probeAfter
		if !w.muted && w.updates == 0 && w.quote.Time == 0 && (w.probed.IsZero() || w.quote.Valid()) {
			after = firstProbeAfter
		}
		confirmed := w.quote.Time
		if confirmed == 0 {
			confirmed = w.since
		}
		age := min(float64(now-confirmed)/float64(f.clock.span(after)), float64(time.Since(w.probed))/float64(f.clock.wait(after)))
		if w.since != 0 && w.listing.Halted == "" && age >= 0.5 {
			probes, due = append(probes, probe{w, w.listing.Market, w.since, w.updates}), due || age >= 1
		}
	}
	if !due {
		return nil
	}
	for _, p := range probes {
		p.watch.probed = time.Now()
	}
	return probes
}

func (f *Feed) probeQuotes(ctx context.Context, probes []probe) error {
	if bulk, ok := f.wire.(BulkQuoter); ok && len(probes) > maxSingleQuotes {
		asked := f.Now()
		quotes, err := bulk.Quotes(ctx)
		for _, p := range probes {
			f.takeProbe(p, quotes[p.market.NativeID], asked)
		}
		return f.explain(err)
	}
	var calls errgroup.Group
	for _, p := range probes {
		calls.Go(func() error {
			asked := f.Now()
			quote, err := f.wire.Quote(ctx, p.market)
			if err == nil {
				f.takeProbe(p, quote, asked)
			}
			return f.explain(err)
		})
	}
	return calls.Wait()
}

func (f *Feed) takeProbe(p probe, quote exchange.Quote, asked exchange.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch w := p.watch; {
	case !quote.Valid() || w.since != p.since || w.updates != p.updates:
	case !w.quote.Valid():
		w.quote = quote // with no Time: it is not fresh until a second probe agrees
	case w.quote.Bid == quote.Bid && w.quote.Ask == quote.Ask:
		if w.muted && asked-w.since < f.clock.span(mutedProof) {
			return
		}
		quote.Time = asked
		w.confirm(quote, f.interval, f.clock)
		trySend(w.wake, struct{}{})
	default:
		w.quoteMismatch = true
	}
}
