package binance

import (
	"sync"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// clock runs on from the last time that the exchange stated. A statement is already old
// when it arrives, so the clock trails the exchange's by the latency and does not lead it.
type clock struct {
	mu     sync.Mutex
	stated exchange.Time
	at     time.Time
	speed  float64
	shared feed.Clock
}

func newClock() *clock {
	now := time.Now()
	return &clock{stated: exchange.TimeOf(now), at: now, speed: 1}
}

func (c *clock) now() exchange.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shared != nil {
		return c.shared.Now()
	}
	return c.reading(time.Now())
}

func (c *clock) reading(at time.Time) exchange.Time {
	return c.stated + exchange.Time(float64(at.Sub(c.at))*c.speed/float64(time.Millisecond))
}

// set takes in a time stated after asked, and steps back only if that proves the clock ahead.
func (c *clock) set(stated exchange.Time, asked time.Time, speed float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); speed != c.speed || c.reading(asked) > stated+1 || c.reading(now) < stated {
		c.stated, c.at, c.speed = stated, now, speed
	}
}

// advance takes in the time on an event.
func (c *clock) advance(stated exchange.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); c.reading(now) < stated {
		c.stated, c.at = stated, now
	}
}

// deadline is a span of exchange time with a floor in wall-clock time, so that on a
// sped-up simulator a busy scheduler is not taken for an outage.
type deadline struct{ exchange, wall time.Duration }

func (c *clock) span(d deadline) exchange.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(exchange.Time(d.exchange.Milliseconds()), exchange.Time(float64(d.wall.Milliseconds())*c.pace()))
}

// wait is d in wall-clock time.
func (c *clock) wait(d deadline) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(time.Duration(float64(d.exchange)/c.pace()), d.wall)
}

func (c *clock) pace() float64 {
	if c.shared != nil {
		return c.shared.Pace()
	}
	return c.speed
}
