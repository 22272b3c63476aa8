package feed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"gptui/exchange"
)

const (
	// MaxReplyBytes bounds a REST reply. The longest are lists of markets, of a megabyte or two.
	MaxReplyBytes = 8 << 20
	// LimitShare leaves part of a rate limit to other programs at this address.
	LimitShare = 0.8

	requestTimeout = 15 * time.Second
	// maxRequests at once keeps few under way when a refusal comes.
	maxRequests = 4

	firewallHold = 5 * time.Minute
	longestHold  = 72 * time.Hour // Binance's longest ban
)

// REST is the http.RoundTripper that every call passes. It sends only the venue's Requests, obeys
// the rate limits, bounds replies in size and time, and turns refusals into errors.
type REST struct {
	client *Client
	http   *http.Client
	next   http.RoundTripper
	slots  chan struct{}
	budget budget

	mu   sync.Mutex
	hold *HoldError
}

// restError carries REST's own errors past the wrapping of http.Client and of a Wire.
type restError struct{ error }

func (e restError) Unwrap() error { return e.error }

func newREST(client *Client, next http.RoundTripper) *REST {
	r := &REST{client: client, next: next, slots: make(chan struct{}, maxRequests), budget: budget{limit: client.venue.Limit}}
	r.http = &http.Client{Transport: r}
	return r
}

// URL is the scheme and host that calls go to.
func (r *REST) URL() *url.URL { return r.client.url }

// HTTPClient is for a library that makes its own requests.
func (r *REST) HTTPClient() *http.Client { return r.http }

// Now is the time on the exchange's clock.
func (r *REST) Now() exchange.Time { return r.client.Now() }

// Get decodes the JSON reply to a GET, which costs weight of the venue's Limit.
func Get[Reply any](ctx context.Context, r *REST, weight int, path string, query url.Values) (Reply, error) {
	return call[Reply](ctx, r, weight, http.MethodGet, &url.URL{Path: path, RawQuery: query.Encode()}, nil)
}

// Post is Get for a JSON request.
func Post[Reply, Request any](ctx context.Context, r *REST, weight int, path string, request Request) (Reply, error) {
	return call[Reply](ctx, r, weight, http.MethodPost, &url.URL{Path: path}, JSON(request))
}

// JSON encodes a Wire's own values, which always encode.
func JSON[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

func call[Reply any](ctx context.Context, r *REST, weight int, method string, address *url.URL, body []byte) (decoded Reply, err error) {
	request, err := http.NewRequestWithContext(ctx, method, r.URL().ResolveReference(address).String(), bytes.NewReader(body))
	if err != nil {
		return decoded, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if r.held() == nil && !r.budget.spend(ctx, weight, r.client.clock.pace()) {
		return decoded, restError{ctx.Err()}
	}
	reply, err := r.http.Do(request)
	if err != nil {
		return decoded, err
	}
	defer reply.Body.Close()
	err = json.NewDecoder(reply.Body).Decode(&decoded)
	return decoded, err
}

// RoundTrip implements http.RoundTripper.
func (r *REST) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-request.Context().Done():
		return nil, restError{request.Context().Err()}
	}
	reply, err := r.send(request)
	if hold, ok := errors.AsType[*HoldError](err); ok {
		r.extend(hold)
	}
	if err != nil {
		return nil, restError{err}
	}
	return reply, nil
}

func (r *REST) allows(request *http.Request) bool {
	return request.URL.Host == r.URL().Host && slices.ContainsFunc(r.client.venue.Requests, func(pattern string) bool {
		matches, _ := path.Match(pattern, request.Method+" "+request.URL.Path)
		return matches
	})
}

func (r *REST) send(request *http.Request) (*http.Response, error) {
	host := request.URL.Host
	if !r.allows(request) {
		return nil, fatalError{fmt.Errorf("%s %s is not among the requests for market data, and was not sent", request.Method, request.URL.Path)}
	}
	if hold := r.held(); hold != nil {
		return nil, hold
	}
	ctx, cancel := context.WithTimeoutCause(request.Context(), requestTimeout, fmt.Errorf("no reply in %v", requestTimeout))
	defer cancel()
	reply, err := r.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		r.client.transport.CloseIdleConnections() // whatever ended this connection may have ended those
		return nil, unreachable(host, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, MaxReplyBytes+1))
	switch {
	case err != nil:
		return nil, unreachable(host, err)
	case len(body) > MaxReplyBytes:
		return nil, unreachable(host, fmt.Errorf("its reply is over the limit of %d MiB", MaxReplyBytes>>20))
	}
	if err := r.client.checkDialect(host, reply.Header); err != nil {
		return nil, err
	}
	buffered := *reply
	buffered.Request, buffered.Body = request, io.NopCloser(bytes.NewReader(body))
	if err := r.refusal(host, &buffered, body); err != nil {
		return nil, err
	}
	if string(bytes.TrimSpace(body)) == "null" { // which would decode as a span of time with no bars
		return nil, unreachable(host, errors.New("its reply is empty"))
	}
	return &buffered, r.client.identify(reply.Header)
}

// namesLocation tells the 403 of a geo-block from a firewall's.
var namesLocation = regexp.MustCompile(`(?i)your (country|region|location|jurisdiction)|restricted (country|region|location|jurisdiction)`)

// refusal is the error that a reply amounts to, if any. An HTML body is never quoted.
func (r *REST) refusal(host string, reply *http.Response, body []byte) error {
	venue, status := r.client.venue, reply.StatusCode
	hold := func(reason string, fallback time.Duration) error {
		seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 31)
		wait := min(cmp.Or(time.Duration(seconds)*time.Second, fallback), longestHold)
		return &HoldError{fmt.Sprintf("%s %s (HTTP %d)", host, reason, status), time.Now().Add(wait)}
	}
	pauseUntil, stated := r.client.wire.Inspect(reply, body)
	if !pauseUntil.IsZero() {
		r.extend(&HoldError{"this minute's request weight is nearly used up", pauseUntil})
	}
	switch {
	case errors.Is(stated, ErrBlocked), status == http.StatusUnavailableForLegalReasons, status == http.StatusForbidden && namesLocation.Match(body):
		return fatalError{fmt.Errorf("%s %w (HTTP %d): try %s", host, ErrBlocked, status, venue.Elsewhere)}
	case errors.Is(stated, ErrRateLimit), status == http.StatusTooManyRequests:
		return hold(ErrRateLimit.Error(), cmp.Or(venue.Limit.Per, time.Minute))
	case status == http.StatusTeapot:
		return hold("has banned this address for too many requests", time.Minute)
	case status == http.StatusForbidden:
		return hold("has blocked this address at its firewall", firewallHold)
	case errors.Is(stated, exchange.ErrUnknownSymbol):
		return stated
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return unreachable(host, fmt.Errorf("%w (HTTP %d)", ErrBusy, status))
	case errors.Is(stated, ErrRefused):
		return fatalError{fmt.Errorf("%s %w", host, stated)}
	case stated != nil:
		return unreachable(host, stated)
	case status != http.StatusOK:
		return fmt.Errorf("%s answered HTTP %d, which %s does not: check --venue, --rest-url and --stream-url", host, status, venue.Name)
	}
	return nil
}

func (r *REST) extend(hold *HoldError) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hold == nil || hold.Until.After(r.hold.Until) {
		r.hold = hold
	}
}

func (r *REST) held() *HoldError {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hold != nil && !time.Now().Before(r.hold.Until) {
		r.hold = nil
	}
	return r.hold
}
