package binance

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange/internal/simwire"
)

const (
	// MaxFrameBytes bounds a websocket message. A kline event is under 500 bytes.
	MaxFrameBytes = 64 << 10
	// maxDialledStreams keeps the URL short. The other streams follow by command.
	maxDialledStreams = 100
)

// The connection's timings, on the wall clock.
const (
	readTimeout  = 60 * time.Second
	pingEvery    = 20 * time.Second
	writeTimeout = 10 * time.Second
	// commandEvery keeps commands, pings and pongs under Binance's five a second.
	commandEvery = 500 * time.Millisecond
	// renewAfter comes before Binance's cut at 24 hours.
	renewAfter = 23 * time.Hour
	// provenAfter is how long data must flow before a connection counts as having worked.
	provenAfter    = 30 * time.Second
	longestBackoff = 60 * time.Second
	maxWallJump    = 5 * time.Second
)

// maxSkew is how far an event's time may lie from the clock before one of them is distrusted.
var maxSkew = deadline{10 * time.Second, 3 * time.Second}

// Reasons to hang up after which a new connection is opened at once.
var (
	errShutdown = errors.New("the server is restarting")
	errRenewal  = errors.New("renewing the connection")
)

// keepStream owns the connection, and opens another whenever it ends.
func (f *Feed) keepStream(ctx context.Context) error {
	retry := backoff{limit: longestBackoff}
	for {
		if len(f.streams()) == 0 {
			select {
			case <-f.firstSymbol:
				continue
			case <-ctx.Done():
				return nil
			}
		}
		if err := f.syncClock(ctx); err != nil {
			return err
		}
		flowed, err := f.stream(ctx)
		if isFatal(err) {
			return err
		}
		f.setConnection(nil, err)

		planned := errors.Is(err, errShutdown) || errors.Is(err, errRenewal)
		if flowed >= provenAfter {
			retry.wait = 0
		}
		first := retry.wait == 0
		wait := retry.next()
		if hold, ok := errors.AsType[*HoldError](err); ok {
			wait = max(wait, time.Until(hold.Until))
		} else if planned && first {
			wait = 0
		}
		if !sleep(ctx, wait) {
			return nil
		}
	}
}

// streams lists the stream names that are wanted now.
func (f *Feed) streams() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.routes))
}

// setConnection forgets all that the last connection said of quotes and time.
func (f *Feed) setConnection(hangUp context.CancelCauseFunc, outage error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hangUp, f.outage = hangUp, outage
	for _, w := range f.watches {
		w.connState = connState{}
		trySend(w.wake, struct{}{})
	}
}

// dropConnection ends the connection, if there is one. The caller holds f.mu.
func (f *Feed) dropConnection(reason error) {
	if f.outage == nil {
		f.outage = reason
		f.hangUp(reason)
	}
}

// stream runs one connection, and returns for how long data flowed and why it ended.
func (f *Feed) stream(parent context.Context) (flowed time.Duration, err error) {
	streams := f.streams()
	streams = streams[:min(len(streams), maxDialledStreams)]
	socket, err := f.dial(parent, streams)
	if err != nil {
		f.report(parent, err)
		return 0, err
	}
	ctx, hangUp := context.WithCancelCause(parent)
	context.AfterFunc(ctx, func() { socket.Close() })
	f.setConnection(hangUp, nil)

	var keeping sync.WaitGroup
	keeping.Go(func() { hangUp(f.keepAlive(ctx, socket, streams)) })
	flowed, err = f.read(socket)
	hangUp(err)
	keeping.Wait()
	return flowed, context.Cause(ctx)
}

func (f *Feed) dial(ctx context.Context, streams []string) (*websocket.Conn, error) {
	// Binance documents / and @ unescaped.
	query := strings.NewReplacer("%2F", "/", "%40", "@").Replace(url.QueryEscape(strings.Join(streams, "/")))
	dialer, finished := interruptible(ctx, *f.dialer)
	socket, reply, err := dialer.DialContext(ctx, f.streamURL.String()+"/stream?streams="+query, nil)
	finished()
	if reply != nil {
		defer reply.Body.Close()
	}
	switch {
	case errors.Is(err, websocket.ErrBadHandshake):
		return nil, refusal(f.streamURL.Host, reply, nil)
	case err != nil:
		return nil, unreachable(f.streamURL.Host, err)
	}
	rest := f.client.currentVenue()
	if venue, simulated := simwire.Announced(reply.Header); simulated != rest.Simulated || simulated && venue.Name != rest.Name {
		socket.Close()
		return nil, f.mismatch()
	}
	socket.SetReadLimit(MaxFrameBytes)
	return socket, nil
}

// interruptible makes the end of ctx abort a handshake, which gorilla alone would sit out.
func interruptible(ctx context.Context, dialer websocket.Dialer) (_ *websocket.Dialer, finished func()) {
	dial, release := dialer.NetDialContext, func() bool { return false }
	dialer.NetDialContext = func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(dialing, network, address)
		if err == nil {
			release = context.AfterFunc(ctx, func() { conn.Close() })
		}
		return conn, err
	}
	return &dialer, func() { release() }
}
