package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

// Client reads one venue's REST API. Its methods are safe for concurrent use. While the exchange
// refuses calls, they return a *HoldError at once.
type Client struct {
	venue     Venue
	url       *url.URL
	interval  exchange.Interval
	wire      Wire
	rest      *REST
	transport *http.Transport
	clock     *clock
	catalog   catalog
	timeTurn  chan struct{}

	mu           sync.Mutex
	market       exchange.Venue       // as last announced
	simulator    simwire.Announcement // zero for a real exchange
	connected    bool
	offset       time.Duration
	doubt        error // the exchange's clock has leapt ahead of its bars
	doubtedSince time.Time
	firstDays    map[string]exchange.Time // by native id: see skipEmptyDays
}

// NewClient checks config. It sends nothing.
func NewClient(venue Venue, config Config) (*Client, error) {
	u, err := venue.ParseRESTURL(config.RESTURL)
	if err != nil {
		return nil, err
	}
	if _, err := exchange.ParseInterval(config.Interval.String()); err != nil {
		return nil, err
	}
	if _, err := venue.Source(config.Interval); err != nil {
		return nil, err
	}
	c := &Client{
		venue: venue, url: u, interval: config.Interval, transport: config.newTransport(), clock: newClock(config.Clock),
		catalog: newCatalog(), timeTurn: make(chan struct{}, 1), firstDays: map[string]exchange.Time{},
	}
	next := config.Transport
	if next == nil {
		next = c.transport
	}
	c.rest = newREST(c, next)
	c.wire = venue.NewWire(c.rest)
	return c, nil
}

// Connect identifies the market and sets the clock. From then on a reply from any other market is an error.
func (c *Client) Connect(ctx context.Context) (exchange.Venue, error) {
	if err := c.readTime(ctx); err != nil {
		return exchange.Venue{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if own := c.simulator.Interval; own != 0 && c.interval%own != 0 {
		return exchange.Venue{}, fatalError{fmt.Errorf("the simulator at %s serves only %v bars and their multiples: add --interval %[2]v", c.url.Host, own)}
	}
	c.connected = true
	return c.market, nil
}

// Now is the time on the exchange's clock.
func (c *Client) Now() exchange.Time { return c.clock.now() }

// Symbol turns a symbol typed in any venue's spelling into its one name on this venue.
func (c *Client) Symbol(typed string) string { return c.venue.Symbol(typed) }

// ClockOffset is how far a real exchange's clock was ahead of this machine's when last
// asked, measured at the middle of the request. It is zero for a simulator.
func (c *Client) ClockOffset() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.offset
}

func (c *Client) currentMarket() exchange.Venue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.market
}

// checkDialect explains a simulator of another venue, whose refusals would not.
func (c *Client) checkDialect(host string, header http.Header) error {
	if spoken := simwire.Announced(header).Dialect; spoken != "" && spoken != c.venue.Name {
		return fatalError{fmt.Errorf("the simulator at %s speaks for %s, not %s: add --venue %[2]s", host, spoken, c.venue.Name)}
	}
	return nil
}

// identify notes whose prices a reply carries.
func (c *Client) identify(header http.Header) error {
	simulator := simwire.Announced(header)
	market := simulator.Venue
	if !market.Simulated {
		market = exchange.Venue{Name: c.marketName(), Speed: 1}
	}
	market.MaxSymbols = c.venue.MaxSymbols
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connected && (market.Name != c.market.Name || market.Simulated != c.market.Simulated) {
		return fatalError{fmt.Errorf("%s now serves the market %s, not %s: bring that one back or start a new session", c.url.Host, market.Name, c.market.Name)}
	}
	if simulator.Time != 0 && !c.market.Simulated {
		c.clock.set(simulator.Time, time.Now(), market.Speed) // this machine's time says nothing of a simulator's
	}
	c.market, c.simulator = market, simulator
	return nil
}

// marketName names sessions, so it must not change.
func (c *Client) marketName() string {
	if known := c.venue.MarketAt(c.url); known != "" {
		return known
	}
	if c.venue.Name == "binance" {
		return c.url.Host
	}
	return c.venue.Name + "-" + c.url.Host
}

// explain unwraps what REST said. Any other error comes from reading a reply.
func (c *Client) explain(err error) error {
	if known, ok := errors.AsType[restError](err); ok {
		return known.error
	}
	if err == nil {
		return nil
	}
	return unreachable(c.url.Host, fmt.Errorf("its reply is not one of %s (%w)", c.venue.Name, err))
}
