package feed

import (
	"sync"
	"time"

	"gptui/exchange"
)

// clock runs on from the last time that the exchange stated. A statement is already old
// when it arrives, so the clock trails the exchange's by the latency and does not lead it.
type clock struct {
	shared Clock // if set, it overrides the rest

	mu      sync.Mutex
	reading exchange.Time
	at      time.Time // of the reading
	speed   float64
	said    exchange.Time // the last time stated, which the exchange has certainly reached
	saidAt  time.Time
}

// newClock starts on this machine's time.
func newClock(shared Clock) *clock {
	now := time.Now()
	return &clock{shared: shared, reading: exchange.TimeOf(now), at: now, speed: 1}
}

func (c *clock) now() exchange.Time {
	if c.shared != nil {
		return c.shared.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.readAt(time.Now())
}

func (c *clock) readAt(at time.Time) exchange.Time {
	return c.reading + exchange.Time(float64(at.Sub(c.at))*c.speed/float64(time.Millisecond))
}

// lastStated returns a time that the exchange has certainly reached, and how long ago it said so.
func (c *clock) lastStated() (exchange.Time, time.Duration) {
	if c.shared != nil {
		return c.shared.Now(), 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.said, time.Since(c.saidAt)
}

// set takes in a time stated after asked, and steps back only if that proves the clock ahead.
func (c *clock) set(stated exchange.Time, asked time.Time, speed float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if speed != c.speed || c.readAt(asked) > stated+1 || c.readAt(now) < stated {
		c.reading, c.at, c.speed = stated, now, speed
	}
	c.said, c.saidAt = stated, now
}

// advance takes in the time on an event.
func (c *clock) advance(stated exchange.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.readAt(now) < stated {
		c.reading, c.at = stated, now
	}
	if stated > c.said {
		c.said, c.saidAt = stated, now
	}
}

// pace is exchange seconds per wall-clock second.
func (c *clock) pace() float64 {
	if c.shared != nil {
		return c.shared.Pace()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.speed
}

// deadline is a span of exchange time with a floor in wall-clock time, so that on a
// sped-up simulator a busy scheduler is not taken for an outage.
type deadline struct{ exchange, wall time.Duration }

func (c *clock) span(d deadline) exchange.Time {
	return max(exchange.Time(d.exchange.Milliseconds()), exchange.Time(float64(d.wall.Milliseconds())*c.pace()))
}

// wait is d in wall-clock time.
func (c *clock) wait(d deadline) time.Duration {
	return max(time.Duration(float64(d.exchange)/c.pace()), d.wall)
}
