package feed

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"gptui/exchange"
)

// Feed is an exchange.Feed on one venue. Give Run an unbuffered channel, since Closed.Backfilled
// is decided on sending.
type Feed struct {
	*Client
	streamURL *url.URL
	rootCAs   *x509.CertPool
	source    exchange.Interval // of the bars that are streamed
	assembles bool              // the forming bar is put together from trades or shorter bars
	wallClock func() time.Time  // unlike the monotonic clock, it jumps over a sleep

	notices        chan exchange.Status
	watchesChanged chan struct{} // wakes Run
	listingWanted  chan struct{} // wakes keepListings
	topicsWanted   chan struct{} // wakes keepStream

	mu          sync.Mutex
	watches     map[string]*watch    // by symbol
	routes      map[string][]*watch  // by native id; only listed markets, as some venues hang up on any other
	topics      []Topic              // of the routes
	noticed     map[string]time.Time // by topic
	skipped     int                  // frames that could not be read
	venueNotice string               // as the consumer last had it
	hangUp      context.CancelCauseFunc
	outage      error // why there is no stream; nil while there is one, and during a planned change to the next
}

var _ exchange.Feed = (*Feed)(nil)

// New checks config. It sends nothing.
func New(venue Venue, config Config) (*Feed, error) {
	client, err := NewClient(venue, config)
	if err != nil {
		return nil, err
	}
	streamURL, err := venue.ParseStreamURL(config.StreamURL)
	if err != nil {
		return nil, err
	}
	source, _ := venue.Source(config.Interval)
	f := &Feed{
		Client: client, streamURL: streamURL, source: source, assembles: venue.StreamsTrades || source != config.Interval,
		rootCAs:   config.RootCAs,
		wallClock: func() time.Time { return time.Now().Round(0) },
		notices:   make(chan exchange.Status, maxNotices), watchesChanged: make(chan struct{}, 1),
		listingWanted: make(chan struct{}, 1), topicsWanted: make(chan struct{}, 1),
		watches: map[string]*watch{}, noticed: map[string]time.Time{},
		outage: errors.New("the stream is not connected yet"),
	}
	if rest, stream := venue.MarketAt(client.url), venue.MarketAt(streamURL); rest != "" && stream != "" && rest != stream {
		return nil, f.mismatch()
	}
	return f, nil
}

func (f *Feed) mismatch() error {
	return fatalError{fmt.Errorf("%s and %s are different markets: set both --rest-url and --stream-url, to the same exchange", f.url, f.streamURL)}
}

// Connect identifies the market and sets the clock.
func (f *Feed) Connect(ctx context.Context) (exchange.Venue, error) {
	market, err := f.Client.Connect(ctx)
	if market.Simulated && f.venue.MarketAt(f.streamURL) != "" {
		return exchange.Venue{}, f.mismatch()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.venueNotice = market.Notice
	return market, err
}

// Watch asks for every closed bar that opens at or after from. It starts a symbol that
// is already watched anew, and reports one past the venue's MaxSymbols as halted.
func (f *Feed) Watch(symbol string, from exchange.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watches[symbol] == nil && len(f.watches) == f.venue.MaxSymbols {
		detail := fmt.Sprintf("at most %d symbols can be watched on %s", f.venue.MaxSymbols, f.venue.Name)
		trySend(f.notices, exchange.Status{Symbol: symbol, State: exchange.StateHalted, Detail: detail})
		return
	}
	f.watches[symbol] = &watch{symbol: symbol, from: max(from, 0), wake: make(chan struct{}, 1), listing: f.catalog.get(f.Symbol(symbol))}
	f.route()
	trySend(f.watchesChanged, struct{}{})
	trySend(f.listingWanted, struct{}{})
}

// Unwatch stops a symbol.
func (f *Feed) Unwatch(symbol string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watches, symbol)
	f.route()
	trySend(f.watchesChanged, struct{}{})
}

// Between implements exchange.Feed. More than a few bars give way to the live ones.
func (f *Feed) Between(ctx context.Context, symbol string, interval exchange.Interval, from, to exchange.Time) ([]exchange.Bar, error) {
	const fewBars = 100
	if to-from > interval.Span(fewBars) {
		ctx = asBulk(ctx)
	}
	return f.Client.Between(ctx, symbol, interval, from, to)
}

// sortedWatches keeps the order of a map out of what is sent. The caller holds f.mu.
func (f *Feed) sortedWatches() []*watch {
	watches := make([]*watch, 0, len(f.watches))
	for _, symbol := range slices.Sorted(maps.Keys(f.watches)) {
		watches = append(watches, f.watches[symbol])
	}
	return watches
}

// route works out anew what to subscribe to and who gets it. The caller holds f.mu.
func (f *Feed) route() {
	f.routes, f.topics = map[string][]*watch{}, nil
	for _, w := range f.sortedWatches() {
		id := w.listing.Market.NativeID
		if id == "" || w.listing.unlisted {
			continue
		}
		if f.routes[id] == nil {
			f.topics = append(f.topics, f.wire.Topics(w.listing.Market, f.source)...)
		}
		f.routes[id] = append(f.routes[id], w)
	}
	trySend(f.topicsWanted, struct{}{})
}

// Ticker returns the newest quote, forming bar, mark price and estimate of funding.
func (f *Feed) Ticker(symbol string) exchange.Ticker {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.watches[symbol]
	if w == nil {
		return exchange.Ticker{}
	}
	ticker := exchange.Ticker{FundingRate: w.estimate.rate, FundingTime: w.estimate.time, FundingEvery: w.estimate.every}
	if w.formingWhole && !w.formingEnded && len(barsFrom(w.delivered, w.forming.OpenTime)) == 0 {
		ticker.Forming = w.forming
	}
	if f.outage != nil || w.listing.Halted != "" || w.rewound {
		return ticker
	}
	ticker.Mark = w.markAt(max(f.Now(), w.mark.time), f.clock)
	if !w.quoteMismatch && w.fresh(f.clock) {
		ticker.Quote = w.quote
	}
	return ticker
}

// Run sends events until ctx ends or a fault comes that waiting cannot cure. Call it once.
func (f *Feed) Run(parent context.Context, events chan<- exchange.Event) error {
	defer f.transport.CloseIdleConnections()
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	var running sync.WaitGroup
	for _, keep := range []func(context.Context) error{f.keepStream, f.keepListings, f.keepQuotes, f.keepClock} {
		running.Go(func() { fail(keep(ctx)) })
	}
	running.Go(func() { f.forwardNotices(ctx, events) })

	stops := map[*watch]func(){}
	for ctx.Err() == nil {
		f.mu.Lock()
		wanted := f.sortedWatches()
		f.mu.Unlock()
		// Stop first, so that a symbol never has two followers.
		for w, stop := range stops {
			if !slices.Contains(wanted, w) {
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
