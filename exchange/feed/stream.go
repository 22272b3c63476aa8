package feed

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange/internal/simwire"
)

// MaxFrameBytes bounds a websocket message. The longest are Coinbase's replays of recent trades.
const MaxFrameBytes = 1 << 20

// The connection's timings, on the wall clock.
const (
	// renewAfter comes before Binance's cut at 24 hours.
	renewAfter = 23 * time.Hour
	// provenAfter is how long data must flow before a connection counts as having worked.
	provenAfter = 30 * time.Second
	// maxWallJump is how far this machine's clock may jump between two looks, a second apart.
	maxWallJump = 5 * time.Second
)

// Reasons to hang up after which a new connection is opened at once, with no change of state.
var (
	errRestart = errors.New("the server is restarting")
	errRenewal = errors.New("renewing the connection")
)

// errCut counts among them if the connection had proved itself, since some venues hang up routinely and unannounced.
var errCut = errors.New("the stream was cut")

// keepStream owns the connection, which is all of the venue's sockets, and opens another whenever it ends.
func (f *Feed) keepStream(ctx context.Context) error {
	var retry backoff
	var lastPlanned time.Time
	for f.awaitTopics(ctx) {
		if err := f.syncClock(ctx); err != nil {
			return err
		}
		flowed, err := f.stream(ctx)
		if isFatal(err) {
			return err
		}
		if flowed >= provenAfter {
			retry = backoff{}
		}
		planned := errors.Is(err, errRestart) || errors.Is(err, errRenewal) || errors.Is(err, errCut) && flowed >= provenAfter
		if planned && time.Since(lastPlanned) >= provenAfter {
			lastPlanned = time.Now()
			f.setConnection(nil, nil)
			continue
		}
		f.setConnection(nil, err)
		sleep(ctx, retry.after(err))
	}
	return nil
}

// awaitTopics reports false if ctx ends before there is something to subscribe to.
func (f *Feed) awaitTopics(ctx context.Context) bool {
	for ctx.Err() == nil && len(f.topicsOf(0)) == 0 {
		select {
		case <-f.topicsWanted:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// topicsOf lists what is wanted now on one socket.
func (f *Feed) topicsOf(socket int) (topics []Topic) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, topic := range f.topics {
		if topic.Socket == socket {
			topics = append(topics, topic)
		}
	}
	return topics
}

// setConnection forgets all that the last connection said. Across a planned change, when there is
// no outage on either side, a quote is kept until it grows old.
func (f *Feed) setConnection(hangUp context.CancelCauseFunc, outage error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, w := range f.watches {
		last := w.quoteState
		w.connState = connState{}
		if outage == nil && f.outage == nil && !last.quoteMismatch {
			w.quote = last.quote
		}
		trySend(w.wake, struct{}{})
	}
	f.hangUp, f.outage = hangUp, outage
}

// dropConnection ends the connection, if there is one. The caller holds f.mu.
func (f *Feed) dropConnection(reason error) {
	if f.outage == nil && f.hangUp != nil {
		f.outage = reason
		f.hangUp(reason)
	}
}

// stream runs one connection, and returns for how long it lasted and why it ended.
func (f *Feed) stream(parent context.Context) (flowed time.Duration, err error) {
	if err := f.currentDoubt(); err != nil {
		return 0, err
	}
	ctx, hangUp := context.WithCancelCause(parent)
	defer hangUp(nil)
	sockets := make([]*socket, len(f.venue.Sockets))
	for i := range sockets {
		if sockets[i], err = f.dial(ctx, i); err != nil {
			f.report(parent, err)
			return 0, err
		}
	}
	f.setConnection(hangUp, nil)
	f.markSubscribed(sockets)

	opened := time.Now()
	var running sync.WaitGroup
	for _, s := range sockets {
		running.Go(func() { hangUp(f.read(s)) })
		running.Go(func() { hangUp(f.write(ctx, s, sockets)) })
		running.Go(func() { hangUp(s.keepAlive(ctx)) })
	}
	hangUp(f.keepTime(ctx, sockets))
	running.Wait()
	return sockets[0].lastHeard().Sub(opened), context.Cause(ctx)
}

// keepTime returns once the connection has been silent, or open, for too long, or this machine has slept.
func (f *Feed) keepTime(ctx context.Context, sockets []*socket) error {
	opened := time.Now()
	for wall := f.wallClock(); sleep(ctx, time.Second); wall = f.wallClock() {
		if f.wallClock().Sub(wall).Abs() > maxWallJump {
			return errors.New("this machine slept, or its clock was set")
		}
		if time.Since(opened) >= renewAfter {
			return errRenewal
		}
		for _, s := range sockets {
			if time.Since(s.lastHeard()) >= readTimeout {
				return fmt.Errorf("the stream has carried nothing for %v", readTimeout)
			}
		}
	}
	return ctx.Err()
}

// dial opens one socket, which closes when ctx ends.
func (f *Feed) dial(ctx context.Context, number int) (*socket, error) {
	s := &socket{Socket: f.venue.Sockets[number], number: number, subscribed: map[Topic]bool{}, writing: make(chan struct{}, 1)}
	address := f.streamURL.String() + s.Path
	if s.Query != nil {
		topics := f.topicsOf(number)
		query, count := s.Query(topics)
		address += "?" + query
		s.record(true, topics[:count])
	}
	dialer := websocket.Dialer{
		HandshakeTimeout: requestTimeout, TLSClientConfig: &tls.Config{RootCAs: f.rootCAs},
		NetDialContext: func(dialing context.Context, _, address string) (net.Conn, error) {
			conn, err := f.dialStream(dialing, address)
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return conn, err
		},
	}
	conn, reply, err := dialer.DialContext(ctx, address, nil) //nolint:bodyclose // the dialer closes it
	if err != nil {
		return nil, f.explainHandshake(reply, err)
	}
	answer := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { s.hear(); return answer(data) })
	conn.SetPongHandler(func(string) error { s.hear(); return nil })
	rest, stream := f.currentMarket(), simwire.Announced(reply.Header).Venue
	if stream.Simulated != rest.Simulated || stream.Simulated && stream.Name != rest.Name {
		return nil, f.mismatch()
	}
	conn.SetReadLimit(MaxFrameBytes)
	s.conn = conn
	s.hear()
	return s, nil
}

func (f *Feed) explainHandshake(reply *http.Response, err error) error {
	host := f.streamURL.Host
	if reply == nil || reply.StatusCode < http.StatusMultipleChoices {
		return unreachable(host, err)
	}
	if err := f.checkDialect(host, reply.Header); err != nil {
		return err
	}
	body, _ := io.ReadAll(reply.Body) // Dial has kept its start in memory
	return f.rest.refusal(host, reply, body)
}
