package binance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange"
)

const (
	// MaxClockOffset is how wrong this machine's clock may be without a warning.
	MaxClockOffset = time.Second

	clockSyncEvery = 10 * time.Minute
)

// Feed is an exchange.Feed on one websocket. The socket's reader only files what it hears
// under each symbol's watch; a follower per symbol joins that with REST and waits on the
// consumer. Give Run an unbuffered channel, since Closed.Backfilled is decided on sending.
type Feed struct {
	client    *Client
	streamURL *url.URL
	dialer    *websocket.Dialer
	wallClock func() time.Time // unlike the monotonic clock, it jumps over a sleep
	skipped   int              // frames that could not be read; the socket's reader owns it

	notices        chan exchange.Status
	watchesChanged chan struct{} // wakes Run
	firstSymbol    chan struct{} // wakes the stream

	mu          sync.Mutex
	watches     map[string]*watch // by symbol
	routes      map[string]*watch // by stream name
	listings    map[string]checkedListing
	noticed     map[string]time.Time // by topic
	venueNotice string               // as the consumer last had it
	hangUp      context.CancelCauseFunc
	outage      error // why there is no stream; nil while there is one
}

type checkedListing struct {
	Listing
	at time.Time
}

var _ exchange.Feed = (*Feed)(nil)

// New checks config. It sends nothing.
func New(config Config) (*Feed, error) {
	client, err := NewClient(config)
	if err != nil {
		return nil, err
	}
	streamURL, err := parseStreamURL(cmp.Or(config.StreamURL, DefaultStreamURL))
	if err != nil {
		return nil, err
	}
	f := &Feed{
		client: client, streamURL: streamURL, wallClock: func() time.Time { return time.Now().Round(0) },
		dialer:  &websocket.Dialer{NetDialContext: config.Dial, HandshakeTimeout: requestTimeout},
		notices: make(chan exchange.Status, maxNotices), watchesChanged: make(chan struct{}, 1), firstSymbol: make(chan struct{}, 1),
		watches: map[string]*watch{}, routes: map[string]*watch{}, listings: map[string]checkedListing{}, noticed: map[string]time.Time{},
		outage: errors.New("the stream is not connected yet"),
	}
	if config.Dial == nil {
		f.dialer.NetDialContext, f.dialer.Proxy = new(net.Dialer).DialContext, http.ProxyFromEnvironment
	}
	if rest, stream := exchangeOf(client.url), exchangeOf(streamURL); rest != "" && stream != "" && rest != stream {
		return nil, f.mismatch()
	}
	return f, nil
}

func (f *Feed) mismatch() error {
	return fatalError{fmt.Errorf("%s and %s are different markets: set both --rest-url and --stream-url, to the same exchange", f.client.url, f.streamURL)}
}

// Connect identifies the venue and sets the clock.
func (f *Feed) Connect(ctx context.Context) (exchange.Venue, error) {
	venue, err := f.client.Connect(ctx)
	if venue.Simulated && exchangeOf(f.streamURL) != "" {
		return exchange.Venue{}, f.mismatch()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.venueNotice = venue.Notice
	return venue, err
}

// Now is the time on the exchange's clock.
func (f *Feed) Now() exchange.Time { return f.client.Now() }

// ClockOffset is Client.ClockOffset.
func (f *Feed) ClockOffset() time.Duration { return f.client.ClockOffset() }

// Market looks up a symbol's rules, whether or not it trades now.
func (f *Feed) Market(ctx context.Context, symbol string) (exchange.Market, error) {
	listing, err := f.client.Listing(ctx, symbol)
	if err == nil {
		f.mu.Lock()
		f.listings[symbol] = checkedListing{listing, time.Now()}
		f.mu.Unlock()
	}
	return listing.Market, err
}

// Watch asks for every closed bar that opens at or after from. It starts a symbol that
// is already watched anew, and reports one past exchange.MaxSymbols as halted.
func (f *Feed) Watch(symbol string, from exchange.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watches[symbol] == nil && len(f.watches) == exchange.MaxSymbols {
		trySend(f.notices, exchange.Status{Symbol: symbol, State: exchange.StateHalted, Detail: fmt.Sprintf("at most %d symbols can be watched", exchange.MaxSymbols)})
		return
	}
	w := &watch{symbol: symbol, from: max(from, 0), wake: make(chan struct{}, 1)}
	f.watches[symbol], f.routes[quoteStream(symbol)], f.routes[klineStream(symbol, f.client.interval)] = w, w, w
	trySend(f.watchesChanged, struct{}{})
	trySend(f.firstSymbol, struct{}{})
}

// Unwatch stops a symbol.
func (f *Feed) Unwatch(symbol string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watches, symbol)
	maps.DeleteFunc(f.routes, func(_ string, w *watch) bool { return w.symbol == symbol })
	trySend(f.watchesChanged, struct{}{})
}

// Ticker returns the newest quote and forming bar.
func (f *Feed) Ticker(symbol string) exchange.Ticker {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.watches[symbol]
	if w == nil {
		return exchange.Ticker{}
	}
	var ticker exchange.Ticker
	if w.lastSent != 0 { // what an earlier connection said of this bar may lack its extremes
		ticker.Forming = w.forming
	}
	if f.outage == nil && !w.noFills && !w.quoteMismatch && w.fresh(f.client.clock) {
		ticker.Quote = w.quote
	}
	return ticker
}

// Run sends events until ctx ends or a fault comes that waiting cannot cure. Call it once.
func (f *Feed) Run(parent context.Context, events chan<- exchange.Event) error {
	ctx, fail := context.WithCancelCause(parent)
	var running sync.WaitGroup
	running.Go(func() { fail(f.keepStream(ctx)) })
	running.Go(func() { fail(f.keepClock(ctx)) })
	running.Go(func() { f.forwardNotices(ctx, events) })

	stops := map[*watch]func(){}
	for ctx.Err() == nil {
		f.mu.Lock()
		wanted := maps.Clone(f.watches)
		f.mu.Unlock()
		// Stop first, so that a symbol never has two followers.
		for w, stop := range stops {
			if wanted[w.symbol] != w {
				stop()
				delete(stops, w)
			}
		}
		for _, w := range wanted {
			if stops[w] == nil {
				stops[w] = f.follow(ctx, w, events, fail)
			}
		}
		select {
		case <-f.watchesChanged:
		case <-ctx.Done():
		}
	}
	for _, stop := range stops {
		stop()
	}
	running.Wait()
	if parent.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

func (f *Feed) keepClock(ctx context.Context) error {
	for sleep(ctx, clockSyncEvery) {
		if err := f.syncClock(ctx); err != nil {
			return err
		}
	}
	return nil
}

// syncClock returns only fatal errors: without an answer the clock runs on.
func (f *Feed) syncClock(ctx context.Context) error {
	before := f.ClockOffset()
	if _, err := f.client.serverTime(ctx); err != nil {
		return f.noticeUnlessFatal(ctx, err)
	}
	f.mu.Lock()
	_, warned := f.noticed["clock"]
	f.mu.Unlock()
	if offset := f.ClockOffset(); offset.Abs() > MaxClockOffset && (!warned || (offset-before).Abs() > MaxClockOffset) {
		f.notice("clock", fmt.Sprintf("this machine's clock is %v off the exchange's, which is the one in use", offset.Abs().Round(time.Second/10)))
	}
	return nil
}
