package sim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange"
)

// The rules for a connection, on the wall clock. Only Binance pings.
const (
	pingEvery       = 20 * time.Second
	pongDeadline    = 60 * time.Second
	connectionLife  = 24 * time.Hour
	maxCommandBytes = 64 << 10
)

// connection is one websocket. Only run writes to it, so the reader is never held up
// by a client that is itself busy writing.
type connection struct {
	server  *Server
	socket  *websocket.Conn
	cut     context.CancelFunc
	tasks   chan func()   // for run to carry out
	retimed chan struct{} // the clock's speed has changed
	dead    atomic.Bool   // the client slept through this connection

	speaker       speaker
	heartbeat     func() []byte // if set, sent every second
	lastSent      time.Time
	subscriptions []*subscription
	held          [][]byte // frames that LateClose keeps back
	pingPayload   string
	unanswered    int // pings since the last proper pong
	closeAt       time.Time
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request) {
	s.dawdle(r.Context())
	ctx, cut := context.WithCancel(s.life)
	defer cut()
	c := &connection{server: s, cut: cut, tasks: make(chan func(), maxStreams), retimed: make(chan struct{}, 1), lastSent: time.Now()}
	if c.speaker = s.dialect.speaker(c, r); c.speaker == nil {
		writePage(w, http.StatusNotFound, "")
		return
	}
	var err error
	if c.socket, err = new(websocket.Upgrader).Upgrade(w, r, w.Header()); err != nil {
		return // Upgrade has replied
	}
	context.AfterFunc(ctx, func() { c.socket.Close() })

	s.mu.Lock()
	s.connections[c] = true
	s.mu.Unlock()
	go c.read()
	c.run(ctx)
	s.mu.Lock()
	delete(s.connections, c)
	s.mu.Unlock()
}

// run keeps one timer, and never waits on one that has already expired: under the race detector,
// two goroutines that do so at once can crash testing/synctest.
func (c *connection) run(ctx context.Context) {
	upkeep, every := c.tick, time.Second
	if c.server.dialect.isBinance {
		upkeep, every = c.ping, pingEvery
	}
	timer, now := time.NewTimer(time.Hour), time.Now()
	publishAt, upkeepAt := now, now.Add(every)
	for c.closeAt = now.Add(connectionLife); ctx.Err() == nil; now = time.Now() {
		switch {
		case !now.Before(c.closeAt):
			c.close(websocket.CloseGoingAway, "")
		case !now.Before(upkeepAt):
			upkeep()
			upkeepAt = now.Add(every)
		case !now.Before(publishAt):
			wait := c.publish()
			publishAt = time.Now().Add(wait)
		}
		wait := min(time.Until(c.closeAt), time.Until(upkeepAt), time.Until(publishAt))
		if wait <= 0 && len(c.tasks) == 0 {
			continue
		}
		timer.Reset(max(wait, time.Nanosecond))
		select {
		case <-timer.C:
		case <-c.retimed:
			for _, sub := range c.subscriptions {
				sub.quote = exchange.Quote{} // at a lower speed the last one sent would count as old
			}
			publishAt = now
		case task := <-c.tasks:
			task()
		case <-ctx.Done():
		}
	}
}

// strike applies the part of a fault that happens once, to connections already open.
func (c *connection) strike(fault Fault, d time.Duration) {
	switch fault {
	case Disconnect, Offline, GeoBlock:
		c.cut()
	case Sleep:
		c.dead.Store(true)
	case Shutdown:
		c.do(func() {
			if frame := c.speaker.restartFrame(); frame != nil {
				c.send(frame)
			}
			c.closeAt = time.Now().Add(d)
		})
	}
}

func (c *connection) do(task func()) {
	select {
	case c.tasks <- task:
	default:
		c.cut()
	}
}

// tick sends a heartbeat, or closes a connection that has had nothing to say for too long.
func (c *connection) tick() {
	const codeNoData = 4004
	if c.heartbeat != nil && !c.server.suffers(Silence) {
		c.send(c.heartbeat())
	}
	if time.Since(c.lastSent) >= c.server.dialect.silenceLimit {
		c.close(codeNoData, "No data received")
	}
}

func (c *connection) ping() {
	if time.Duration(c.unanswered)*pingEvery >= pongDeadline {
		c.close(websocket.ClosePolicyViolation, "Pong timeout")
		return
	}
	c.unanswered++
	c.pingPayload = fmt.Sprintf("%d", c.server.Now())
	c.write(websocket.PingMessage, []byte(c.pingPayload))
}

func (c *connection) close(code int, reason string) {
	c.write(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
	c.cut()
}

func (c *connection) send(frame []byte) { c.write(websocket.TextMessage, frame) }

func (c *connection) write(kind int, data []byte) {
	c.lastSent = time.Now()
	if c.dead.Load() || c.server.suffers(Freeze) {
		return
	}
	if errors.Join(c.socket.SetWriteDeadline(time.Now().Add(pongDeadline)), c.socket.WriteMessage(kind, data)) != nil {
		c.cut()
	}
}

// read hands the client's messages to run, and ends a client that sends too many.
func (c *connection) read() {
	defer c.cut()
	recent := make([]time.Time, c.server.dialect.messagesPerSecond)
	received := func(task func()) error {
		if len(recent) > 0 {
			if time.Since(recent[0]) < time.Second {
				task = func() { c.close(websocket.ClosePolicyViolation, "Too many requests") }
			}
			recent = append(recent[1:], time.Now())
		}
		c.do(task)
		return nil
	}
	c.socket.SetReadLimit(maxCommandBytes)
	c.socket.SetPingHandler(func(payload string) error {
		return received(func() { c.write(websocket.PongMessage, []byte(payload)) })
	})
	c.socket.SetPongHandler(func(payload string) error {
		return received(func() {
			if payload == c.pingPayload {
				c.unanswered = 0
			}
		})
	})
	for {
		_, message, err := c.socket.ReadMessage()
		if err != nil || received(func() { c.speaker.obey(message) }) != nil {
			return
		}
	}
}
