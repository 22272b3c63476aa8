package sim

import (
	"math"
	"sync"
	"time"

	"gptui/exchange"
)

// paceMemory outlasts the frames that were under way when the clock slowed down.
const paceMemory = 5 * time.Second

// clock runs on from a reading, at a speed that may change.
type clock struct {
	mu      sync.Mutex
	reading exchange.Time
	at      time.Time
	speed   float64
	before  float64 // the pace when the speed last changed
}

func (c *clock) now() exchange.Time {
	return c.reading + exchange.Time(float64(time.Since(c.at))*c.speed/float64(time.Millisecond))
}

func (c *clock) pace() float64 {
	if time.Since(c.at) < paceMemory {
		return max(c.speed, c.before, 1)
	}
	return max(c.speed, 1)
}

func (c *clock) jump(span exchange.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reading += span
}

// Now is the time on the exchange's clock.
func (s *Server) Now() exchange.Time {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	return s.clock.now()
}

// Speed is exchange seconds per wall-clock second, and zero while paused.
func (s *Server) Speed() float64 {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	return s.clock.speed
}

// Pace makes s a feed.Clock.
func (s *Server) Pace() float64 {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	return s.clock.pace()
}

// SetSpeed changes the clock's speed, to 1 up to MaxSpeed, or pauses it with zero. A feed follows
// only if s is its feed.Config.Clock.
func (s *Server) SetSpeed(speed float64) error {
	if err := s.checkSpeed(speed); err != nil && speed != 0 {
		return err
	}
	c := &s.clock
	c.mu.Lock()
	c.reading, c.before = c.now(), c.pace()
	c.at, c.speed = time.Now(), speed
	c.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	for connection := range s.connections {
		select {
		case connection.retimed <- struct{}{}:
		default:
		}
	}
	return nil
}

func (s *Server) exchangeSpan(wall time.Duration) exchange.Time {
	return exchange.Time(float64(wall) * s.Speed() / float64(time.Millisecond))
}

func (s *Server) wallSpan(span exchange.Time) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	if span <= 0 {
		return 0
	}
	return time.Duration(min(math.Ceil(float64(span)*float64(time.Millisecond)/s.Speed()), float64(century)))
}
