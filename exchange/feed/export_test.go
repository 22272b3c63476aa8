package feed

import (
	"net/http"
	"net/url"
	"time"

	"gptui/exchange"
)

// The tests stand outside the package, because they need the venues, which import it.

const (
	FirewallHold   = firewallHold
	LongestHold    = longestHold
	MaxQueuedBars  = maxQueuedBars
	ClockSyncEvery = clockSyncEvery
)

var Sleep = sleep

func (c *Client) Interval() exchange.Interval { return c.interval }

func (c *Client) REST() *REST { return c.rest }

func (f *Feed) SetWallClock(now func() time.Time) { f.wallClock = now }

func (f *Feed) Queued(symbol string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.watches[symbol].queue)
}

// SetProxy stands in for the environment, which a process reads only once.
func (c *Client) SetProxy(proxy *url.URL) { c.transport.Proxy = http.ProxyURL(proxy) }
