package feed

import (
	"context"
	"time"
)

// A listing is checked seldom, unless the symbol is silent, idle or halted.
var (
	routineCheck    = deadline{5 * time.Minute, 5 * time.Minute}
	suspiciousCheck = deadline{time.Minute, 10 * time.Second}
)

// keepListings gives each watch its listing, without which it can be neither fetched nor subscribed to.
func (f *Feed) keepListings(ctx context.Context) error {
	var retry backoff
	for {
		wait := f.clock.wait(lookEvery)
		if symbols := f.dueListings(); len(symbols) > 0 {
			err := f.lookUp(ctx, time.Now().Add(-time.Second), symbols...)
			if fatal := f.noticeUnlessFatal(ctx, err); fatal != nil {
				return fatal
			}
			if err == nil {
				retry = backoff{}
			} else {
				wait = retry.after(err)
			}
			f.relayVenueNotice()
			f.shareListings()
		}
		if !sleepOrWake(ctx, wait, f.listingWanted) {
			return nil
		}
	}
}

// dueListings returns nothing until some listing is old, and then all that one call can bring.
func (f *Feed) dueListings() (symbols []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	due := false
	for _, w := range f.watches {
		every := routineCheck
		if w.suspect && !w.listing.unlisted && f.outage == nil {
			every = suspiciousCheck
		}
		old := time.Since(w.listing.at) >= f.clock.wait(every)
		if old || !w.listing.unlisted { // an unknown symbol can cost calls of its own
			symbols, due = append(symbols, f.Symbol(w.symbol)), due || old
		}
	}
	if !due {
		return nil
	}
	return symbols
}

func (f *Feed) shareListings() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, w := range f.watches {
		w.listing = f.catalog.get(f.Symbol(w.symbol))
		trySend(w.wake, struct{}{})
	}
	f.route()
}
