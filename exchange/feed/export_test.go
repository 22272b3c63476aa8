package feed

import (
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

func (c *Client) Wire() Wire { return c.wire }

func (c *Client) REST() *REST { return c.rest }

func (f *Feed) SetWallClock(now func() time.Time) { f.wallClock = now }

func (f *Feed) Queued(symbol string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.watches[symbol].queue)
}

var CheckMessages = checkMessages
