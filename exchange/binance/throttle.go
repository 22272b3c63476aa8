package binance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// MaxReplyBytes bounds a REST reply. A full page of bars is under 200 kB.
	MaxReplyBytes = 4 << 20

	requestTimeout = 15 * time.Second
	// maxRequests at once keeps few under way when a refusal comes.
	maxRequests        = 4
	defaultWeightLimit = 6000
	// weightShare leaves part of each minute's weight to other programs at this address.
	weightShare = 0.8
)

// throttle is the http.RoundTripper that every REST call passes. It obeys the rate limits,
// bounds replies in size and time, and turns refusals into errors.
type throttle struct {
	next  http.RoundTripper
	slots chan struct{}
	// inspect sees the headers of each good reply, and may reject it.
	inspect func(http.Header) error

	mu          sync.Mutex
	hold        *HoldError
	weightLimit int
}

// throttleError carries the throttle's own errors past the wrapping of http.Client.
type throttleError struct{ error }

func (g *throttle) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-request.Context().Done():
		return nil, throttleError{request.Context().Err()}
	}
	reply, err := g.send(request)
	if err != nil {
		return nil, throttleError{err}
	}
	return reply, nil
}

func (g *throttle) send(request *http.Request) (*http.Response, error) {
	if hold := g.held(); hold != nil {
		return nil, hold
	}
	host := request.URL.Host
	ctx, cancel := context.WithTimeoutCause(request.Context(), requestTimeout, fmt.Errorf("no reply in %v", requestTimeout))
	defer cancel()
	reply, err := g.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, unreachable(host, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, MaxReplyBytes+1))
	switch {
	case err != nil:
		return nil, unreachable(host, err)
	case reply.StatusCode != http.StatusOK:
		err = refusal(host, reply, body)
		if hold, ok := errors.AsType[*HoldError](err); ok {
			g.extend(hold)
		}
		return nil, err
	case len(body) > MaxReplyBytes:
		return nil, unreachable(host, fmt.Errorf("its reply is over the limit of %d MiB", MaxReplyBytes>>20))
	case strings.HasSuffix(request.URL.Path, "/klines") && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		// go-binance would take this for a span of time with no bars.
		return nil, unreachable(host, errors.New("its reply is not a list of bars"))
	}
	g.pace(reply.Header)
	buffered := *reply
	buffered.Body = io.NopCloser(bytes.NewReader(body))
	return &buffered, g.inspect(reply.Header)
}

// pace holds requests for the rest of the minute once most of its weight is used.
func (g *throttle) pace(header http.Header) {
	used, _ := strconv.Atoi(header.Get("X-MBX-USED-WEIGHT-1M"))
	g.mu.Lock()
	limit := g.weightLimit
	g.mu.Unlock()
	if float64(used) < weightShare*float64(limit) {
		return
	}
	stamped, _ := http.ParseTime(header.Get("Date")) // the minute is the server's; with no Date, wait a whole one
	g.extend(&HoldError{"this minute's request weight is nearly used up", time.Now().Add(time.Minute - time.Duration(stamped.Second())*time.Second)})
}

func (g *throttle) setWeightLimit(limit int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.weightLimit = limit
}

func (g *throttle) extend(hold *HoldError) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hold == nil || hold.Until.After(g.hold.Until) {
		g.hold = hold
	}
}

func (g *throttle) held() *HoldError {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hold != nil && !time.Now().Before(g.hold.Until) {
		g.hold = nil
	}
	return g.hold
}
