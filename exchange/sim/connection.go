package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange"
)

// Binance's rules for a connection, on the wall clock.
const (
	pingEvery         = 20 * time.Second
	pongDeadline      = 60 * time.Second
	connectionLife    = 24 * time.Hour
	messagesPerSecond = 5
	maxStreams        = 1024
	maxCommandBytes   = 64 << 10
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

	combined      bool
	subscriptions []*subscription
	held          [][]byte // frames that LateClose keeps back
	pingPayload   string
	unanswered    int // pings since the last proper pong
	shutdown      <-chan time.Time
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request) {
	s.dawdle(r.Context())
	socket, err := new(websocket.Upgrader).Upgrade(w, r, w.Header())
	if err != nil {
		return // Upgrade has replied
	}
	ctx, cut := context.WithCancel(s.life)
	defer cut()
	context.AfterFunc(ctx, func() { socket.Close() })
	c := &connection{server: s, socket: socket, cut: cut, tasks: make(chan func(), 64), retimed: make(chan struct{}, 1), combined: r.URL.Path == "/stream"}
	names := strings.TrimPrefix(r.URL.Path, "/ws")
	if c.combined {
		names = r.URL.Query().Get("streams")
	}
	c.subscribe(strings.FieldsFunc(names, func(r rune) bool { return r == '/' }))

	s.mu.Lock()
	s.connections[c] = true
	s.mu.Unlock()
	go c.read()
	c.run(ctx)
	s.mu.Lock()
	delete(s.connections, c)
	s.mu.Unlock()
}

func (c *connection) run(ctx context.Context) {
	pings, publish := time.NewTicker(pingEvery), time.NewTimer(0)
	expiry := time.After(connectionLife)
	for ctx.Err() == nil {
		select {
		case <-publish.C:
			publish.Reset(c.publish())
		case <-c.retimed:
			for _, sub := range c.subscriptions {
				sub.quote = exchange.Quote{} // at a lower speed the last one sent would count as old
			}
			publish.Reset(0)
		case task := <-c.tasks:
			task()
		case <-pings.C:
			c.ping()
		case <-expiry:
			c.close(websocket.CloseGoingAway, "")
		case <-c.shutdown:
			c.close(websocket.CloseGoingAway, "")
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
			c.send(c.frame("!serverShutdown", fmt.Appendf(nil, `{"e":"serverShutdown","E":%d}`, c.server.Now())))
			c.shutdown = time.After(d)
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
	var recent [messagesPerSecond]time.Time
	received := func(task func()) error {
		if time.Since(recent[0]) < time.Second {
			task = func() { c.close(websocket.ClosePolicyViolation, "Too many requests") }
		}
		copy(recent[:], recent[1:])
		recent[len(recent)-1] = time.Now()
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
		if err != nil || received(func() { c.send(c.obey(message)) }) != nil {
			return
		}
	}
}

// obey carries out a JSON command and returns the reply.
func (c *connection) obey(message []byte) []byte {
	var command struct {
		Method string
		Params []string
		ID     json.RawMessage
	}
	if !json.Valid(message) {
		return marshal(apiError{3, "Invalid JSON"})
	}
	if json.Unmarshal(message, &command) != nil {
		return marshal(apiError{2, "Invalid request"})
	}
	var result []string
	switch command.Method {
	case "SUBSCRIBE":
		c.subscribe(command.Params)
	case "UNSUBSCRIBE":
		c.subscriptions = slices.DeleteFunc(c.subscriptions, func(s *subscription) bool { return slices.Contains(command.Params, s.name) })
	case "LIST_SUBSCRIPTIONS":
		result = []string{}
		for _, s := range c.subscriptions {
			result = append(result, s.name)
		}
	default:
		return marshal(apiError{2, "Invalid request: unknown method"})
	}
	return fmt.Appendf(nil, `{"result":%s,"id":%s}`, marshal(result), marshal(command.ID))
}
