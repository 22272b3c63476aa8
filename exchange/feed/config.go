package feed

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
)

// Config says where the exchange is and which bars to read.
type Config struct {
	Venue string // for venue.Open; empty means binance
	// RESTURL and StreamURL are a scheme and a host. Empty means the venue's own.
	RESTURL, StreamURL string
	Interval           exchange.Interval
	// Dial opens every connection. Nil means the network, through the proxy that the environment names.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// RootCAs, if set, are trusted in place of the system's.
	RootCAs *x509.CertPool
	// Transport, if set, carries REST calls.
	Transport http.RoundTripper
	// Clock, if set, is read in place of the time that the exchange states.
	Clock Clock
}

// Clock is the clock of a simulator in this process, whose speed may change at any moment.
type Clock interface {
	Now() exchange.Time
	// Pace is the highest speed of the last few seconds, and at least 1.
	Pace() float64
}

// http2PingAfter is how long an HTTP/2 connection may be silent before it is pinged, and how long
// the answer may take. Without pings, one that died with a change of network stays in use.
const http2PingAfter = 5 * time.Second

func (c Config) newTransport() *http.Transport {
	transport := &http.Transport{
		DialContext: c.Dial, TLSClientConfig: &tls.Config{RootCAs: c.RootCAs}, TLSHandshakeTimeout: requestTimeout,
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: http2PingAfter, PingTimeout: http2PingAfter},
		MaxIdleConnsPerHost: maxRequests, IdleConnTimeout: 90 * time.Second,
	}
	if c.Dial == nil {
		transport.DialContext, transport.Proxy = (&net.Dialer{Timeout: requestTimeout}).DialContext, http.ProxyFromEnvironment
	}
	return transport
}

// ParseRESTURL reads a scheme and a host. Empty means the venue's own.
func (v Venue) ParseRESTURL(raw string) (*url.URL, error) {
	return parseHost(raw, v.RESTURL, "https", "http")
}

// ParseStreamURL reads a scheme and a host. Empty means the venue's own.
func (v Venue) ParseStreamURL(raw string) (*url.URL, error) {
	return parseHost(raw, v.StreamURL, "wss", "ws")
}

func parseHost(raw, own string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(cmp.Or(raw, own), "/"))
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil, fmt.Errorf("URL %q must be %s:// and a host, with nothing else, as in %s", raw, strings.Join(schemes, ":// or "), own)
	}
	return u, nil
}
