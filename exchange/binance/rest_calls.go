package binance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gptui/exchange"
)

var (
	// closingGrace is how long the stream has to close a bar before REST is asked for it.
	closingGrace = deadline{3 * time.Second, time.Second}
	// probeAfter is how old a quote gets before REST is asked whether it still stands.
	probeAfter = deadline{6 * time.Second, 2 * time.Second}
	// A listing is checked seldom, unless the symbol is silent, idle or halted.
	routineCheck    = deadline{5 * time.Minute, 5 * time.Minute}
	suspiciousCheck = deadline{time.Minute, 10 * time.Second}
)

const (
	// These, times the number of symbols, lie between two such calls for one symbol. They
	// keep each kind to a fifth of the rate limit, however short or fast the bars.
	repairRest  = 150 * time.Millisecond
	listingRest = time.Second

	longestRefetch = 30 * time.Second
)

// A restCall makes a REST call away from the follower's goroutine. Its restResult runs on it.
type (
	restCall   func(context.Context) restResult
	restResult func() error
)

// restCalls is a follower's record of its REST calls.
type restCalls struct {
	busy    bool
	results chan restResult

	checked, probed time.Time
	unlisted        bool // the exchange no longer knows the symbol

	complete exchange.Time // REST has given every bar that opens before this
	more     bool          // history goes on past the last page
	retry    backoff
	// Bars are asked for again at retryAt, or from restAt on if the stream has shown a
	// newer bar than seenOpen.
	restAt, retryAt time.Time
	seenOpen        exchange.Time
}

func newRESTCalls() restCalls {
	return restCalls{results: make(chan restResult, 1), retry: backoff{limit: longestRefetch}}
}

func (f *follower) nextRESTCall(v watchState) (e restCall) {
	switch {
	case f.busy:
		return nil
	case f.needsListing(v):
		e = f.checkListing()
	case f.needsProbe(v):
		e = f.probeQuote(v)
	case f.needsBars(v):
		e = f.fetchBars(v)
	}
	f.busy = e != nil
	return e
}

func (f *follower) needsListing(v watchState) bool {
	every := routineCheck
	if v.listing.at.IsZero() || v.outage == nil && (f.idle || f.state == exchange.StateStale || f.state == exchange.StateHalted) {
		every = suspiciousCheck
	}
	age := min(time.Since(f.checked), time.Since(v.listing.at))
	return age >= max(f.clock.wait(every), listingRest*time.Duration(v.symbols))
}

func (f *follower) checkListing() restCall {
	f.checked = time.Now()
	return func(ctx context.Context) restResult {
		_, err := f.feed.Market(ctx, f.watch.symbol)
		return func() error {
			f.feed.relayVenueNotice()
			return f.noteUnlisted(err)
		}
	}
}

// noteUnlisted halts a symbol that err calls unknown, and returns any other error.
func (f *follower) noteUnlisted(err error) error {
	if f.unlisted = errors.Is(err, exchange.ErrUnknownSymbol); !f.unlisted {
		return err
	}
	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	f.feed.listings[f.watch.symbol] = checkedListing{Listing{Halted: "the exchange does not list it"}, time.Now()}
	return nil
}

func (f *follower) needsProbe(v watchState) bool {
	old := v.since != 0 && v.now-max(v.since, v.quote.Time) >= f.clock.span(probeAfter)
	return old && v.listing.Halted == "" && time.Since(f.probed) >= f.clock.wait(probeAfter)
}

// probeQuote tells a quiet market, whose quote still stands, from a dead stream. It also
// supplies the first quote, which the stream does not promise.
func (f *follower) probeQuote(v watchState) restCall {
	f.probed = time.Now()
	return func(ctx context.Context) restResult {
		quote, err := f.feed.client.quote(ctx, f.watch.symbol)
		return func() error {
			f.feed.mu.Lock()
			defer f.feed.mu.Unlock()
			switch w := f.watch; {
			case !quote.Valid() || err != nil || w.since != v.since || w.updateID != v.updateID:
			case !w.quote.Valid():
				w.quote = exchange.Quote{Bid: quote.Bid, Ask: quote.Ask} // not fresh until a second probe agrees
			case w.quote.Bid == quote.Bid && w.quote.Ask == quote.Ask:
				w.quote = quote
			default:
				w.quoteMismatch = true
			}
			return err
		}
	}
}

func (f *follower) needsBars(v watchState) bool {
	if v.ready || f.unlisted {
		return false
	}
	missing := !f.loaded || f.more || v.newest >= f.due || v.now >= f.due+f.interval+f.clock.span(closingGrace)
	now := time.Now()
	return missing && (!now.Before(f.retryAt) || !now.Before(f.restAt) && v.newestOpen > f.seenOpen)
}

func (f *follower) fetchBars(v watchState) restCall {
	from := max(f.cursor, f.complete)
	f.seenOpen = v.newestOpen
	return func(ctx context.Context) restResult {
		page, err := f.feed.client.Bars(ctx, f.watch.symbol, from)
		return func() error {
			f.scheduleFetch(v, err == nil && page.Next > max(from, f.due), page.More, err)
			if err != nil {
				return f.noteUnlisted(err)
			}
			f.takePage(page, v)
			return nil
		}
	}
}

func (f *follower) scheduleFetch(v watchState, progress, more bool, err error) {
	rest := repairRest * time.Duration(v.symbols)
	wait := rest
	if progress {
		f.retry.wait = 0
	}
	switch hold, held := errors.AsType[*HoldError](err); {
	case held:
		wait = time.Until(hold.Until)
	case !progress:
		wait = max(rest, f.retry.next())
	case more:
		wait = 0
	}
	f.restAt, f.retryAt = time.Now().Add(rest), time.Now().Add(wait)
}

// takePage files a page that was asked for at the moment of v.
func (f *follower) takePage(page Page, v watchState) {
	f.fetched, f.complete, f.more = page.Bars, page.Next, page.More
	f.loaded = f.loaded || !page.More
	if page.Rejected > 0 {
		f.feed.notice("rejected", fmt.Sprintf("left out %d impossible %s bars", page.Rejected, f.watch.symbol))
	}
	// REST has had time to show what precedes the streamed bar that waits: give the hole up.
	if waiting := v.next.OpenTime; !page.More && len(page.Bars) == 0 && v.now > waiting+f.interval+2*f.clock.span(overdue) {
		f.complete = max(f.complete, waiting)
	}

	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	w := f.watch
	missedByStream := func(bar exchange.Bar) bool {
		closed := bar.OpenTime + f.interval
		traded := bar.Volume > 0 && (w.forming.OpenTime != bar.OpenTime || w.forming.Volume != bar.Volume)
		silent := max(w.since, w.lastMessage) < closed || max(w.since, w.lastSent) < bar.OpenTime
		return traded && silent && v.now >= closed+f.clock.span(closingGrace)
	}
	if w.since != 0 && slices.ContainsFunc(page.Bars, missedByStream) {
		f.feed.dropConnection(fmt.Errorf("the stream has missed trades in %s", w.symbol))
	}
}
