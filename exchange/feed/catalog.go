package feed

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gptui/exchange"
)

// listingLife is how long Market answers from an earlier lookup.
const listingLife = 10 * time.Second

// catalog keeps the listings that have been looked up. Lookups take turns, and each takes along
// the symbols of those that wait, so that a hundred symbols cost a few calls.
type catalog struct {
	turn chan struct{}

	mu       sync.Mutex
	listings map[string]checkedListing // by symbol
	wanted   map[string]bool           // every symbol asked for; true while its lookup is due
}

type checkedListing struct {
	Listing
	unlisted bool      // the Market, if there is one, is as it last stood
	at       time.Time // zero if it has not been looked up
}

func newCatalog() catalog {
	return catalog{turn: make(chan struct{}, 1), listings: map[string]checkedListing{}, wanted: map[string]bool{}}
}

func (c *catalog) get(symbol string) checkedListing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listings[symbol]
}

// trading returns up to n markets that have been asked for and that trade.
func (c *catalog) trading(n int) (markets []exchange.Market) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, symbol := range slices.Sorted(maps.Keys(c.wanted)) {
		if listing := c.listings[symbol]; listing.Market.NativeID != "" && listing.Halted == "" && len(markets) < n {
			markets = append(markets, listing.Market)
		}
	}
	return markets
}

// Market looks up a symbol's rules, whether or not it trades now.
func (c *Client) Market(ctx context.Context, symbol string) (exchange.Market, error) {
	return c.marketSince(ctx, symbol, time.Now().Add(-listingLife))
}

// knownMarket is Market, but content with a lookup of any age.
func (c *Client) knownMarket(ctx context.Context, symbol string) (exchange.Market, error) {
	return c.marketSince(ctx, symbol, time.Time{})
}

func (c *Client) marketSince(ctx context.Context, symbol string, since time.Time) (exchange.Market, error) {
	name := c.Symbol(symbol)
	if name != "" {
		if err := c.lookUp(ctx, since, name); err != nil {
			return exchange.Market{}, err
		}
	}
	listing := c.catalog.get(name)
	if listing.unlisted || name == "" {
		return exchange.Market{}, fmt.Errorf("%w %q: %s does not list it; name a %v market such as %s",
			exchange.ErrUnknownSymbol, symbol, c.url.Host, c.venue.Kind, c.venue.DefaultSymbol())
	}
	listing.Market.Symbol = symbol
	return listing.Market, nil
}

// lookUp brings the catalog up to date for those of symbols that it has not checked since a time.
func (c *Client) lookUp(ctx context.Context, since time.Time, symbols ...string) error {
	catalog := &c.catalog
	if !catalog.want(since, symbols) {
		return nil
	}
	select {
	case catalog.turn <- struct{}{}:
		defer func() { <-catalog.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !catalog.want(since, symbols) {
		return nil
	}
	symbols = catalog.pending()
	listings, err := c.wire.Listings(ctx, symbols)
	if err != nil {
		return c.explain(err)
	}
	for i := range listings {
		listings[i].Market.Venue, listings[i].Market.Kind = c.venue.Name, c.venue.Kind
	}
	catalog.file(symbols, listings)
	return nil
}

// want notes which of symbols need a lookup, and reports whether any does.
func (c *catalog) want(since time.Time, symbols []string) (needed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, symbol := range symbols {
		old := !c.listings[symbol].at.After(since)
		c.wanted[symbol] = c.wanted[symbol] || old
		needed = needed || old
	}
	return needed
}

func (c *catalog) pending() (symbols []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for symbol, pending := range c.wanted {
		if pending {
			symbols = append(symbols, symbol)
		}
	}
	slices.Sort(symbols)
	return symbols
}

func (c *catalog) file(asked []string, listings []Listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, symbol := range asked {
		c.wanted[symbol] = false
		c.listings[symbol] = checkedListing{Listing{Market: c.listings[symbol].Market, Halted: "the exchange does not list it"}, true, now}
	}
	for _, listing := range listings {
		c.listings[listing.Market.Symbol] = checkedListing{listing, false, now}
	}
}

// Symbols lists what trades on the venue, sorted by name.
func (c *Client) Symbols(ctx context.Context) (symbols []string, err error) {
	listings, err := c.wire.Listings(ctx, nil)
	for _, listing := range listings {
		if listing.Halted == "" {
			symbols = append(symbols, listing.Market.Symbol)
		}
	}
	slices.Sort(symbols)
	return symbols, c.explain(err)
}
