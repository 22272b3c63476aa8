package binance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	api "github.com/adshao/go-binance/v2"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

// Client reads one venue's REST API. Its methods are safe for concurrent use. While a
// rate limit holds, they return a *HoldError at once.
type Client struct {
	url      *url.URL
	interval exchange.Interval
	api      *api.Client
	throttle *throttle
	clock    *clock

	mu        sync.Mutex
	venue     exchange.Venue // as last announced
	connected bool
	offset    time.Duration
}

// NewClient checks config. It sends nothing.
func NewClient(config Config) (*Client, error) {
	u, err := parseRESTURL(cmp.Or(config.RESTURL, DefaultRESTURL))
	if err != nil {
		return nil, err
	}
	if _, err := exchange.ParseInterval(config.Interval.String()); err != nil {
		return nil, err
	}
	c := &Client{url: u, interval: config.Interval, api: api.NewClient("", ""), clock: newClock()}
	c.clock.shared = config.Clock
	c.throttle = &throttle{
		next: cmp.Or(config.Transport, http.DefaultTransport), slots: make(chan struct{}, maxRequests),
		inspect: c.identify, weightLimit: defaultWeightLimit,
	}
	c.api.BaseURL, c.api.HTTPClient = u.String(), &http.Client{Transport: c.throttle}
	return c, nil
}

// Connect identifies the venue and sets the clock. From then on a reply from any other
// venue is an error.
func (c *Client) Connect(ctx context.Context) (exchange.Venue, error) {
	if _, err := c.serverTime(ctx); err != nil {
		return exchange.Venue{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connected = true
	return c.venue, nil
}

// Now is the time on the exchange's clock.
func (c *Client) Now() exchange.Time { return c.clock.now() }

// ClockOffset is how far a real exchange's clock was ahead of this machine's when last
// asked, measured at the middle of the request. It is zero for a simulator.
func (c *Client) ClockOffset() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.offset
}

func (c *Client) currentVenue() exchange.Venue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.venue
}

func (c *Client) identify(header http.Header) error {
	venue, simulated := simwire.Announced(header)
	if !simulated {
		venue = exchange.Venue{Name: cmp.Or(exchangeOf(c.url), c.url.Host), Speed: 1}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.connected && (venue.Name != c.venue.Name || venue.Simulated != c.venue.Simulated) {
		return fatalError{fmt.Errorf("%s now serves the market %s, not %s: bring that one back or start a new session", c.url.Host, venue.Name, c.venue.Name)}
	}
	c.venue = venue
	return nil
}

// serverTime asks the exchange for the time, and corrects the clock by it.
func (c *Client) serverTime(ctx context.Context) (exchange.Time, error) {
	asked := time.Now()
	ms, err := c.api.NewServerTimeService().Do(ctx)
	stated := exchange.Time(ms)
	if err == nil && !plausible(stated) {
		err = errors.New("no time")
	}
	if err != nil {
		return 0, c.explain(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clock.set(stated, asked, c.venue.Speed)
	if !c.venue.Simulated {
		c.offset = stated.UTC().Sub(asked.Add(time.Since(asked) / 2))
	}
	return stated, nil
}

// explain unwraps what the throttle said. Any other error comes from reading a reply.
func (c *Client) explain(err error) error {
	if known, ok := errors.AsType[throttleError](err); ok {
		return known.error
	}
	return unreachable(c.url.Host, fmt.Errorf("its reply is not Binance's (%w)", err))
}

// quote asks for the best bid and ask, which may be invalid.
func (c *Client) quote(ctx context.Context, symbol string) (exchange.Quote, error) {
	asked := c.Now()
	tickers, err := c.api.NewListBookTickersService().Symbol(symbol).Do(ctx)
	if err == nil && (len(tickers) != 1 || tickers[0] == nil) {
		err = errors.New("no quote")
	}
	if err != nil {
		return exchange.Quote{}, c.explain(err)
	}
	quote, err := parseQuote(tickers[0].BidPrice, tickers[0].AskPrice)
	if err != nil {
		return quote, c.explain(err)
	}
	quote.Time = asked
	return quote, nil
}
