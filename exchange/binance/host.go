// Package binance reads Binance's public spot market data: a Client for REST, and a Feed
// that joins it with the websocket stream. It holds no order endpoint and needs no key.
package binance

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/exchange/feed"
)

// Binance's hosts for public market data.
const (
	DefaultRESTURL   = "https://data-api.binance.vision"
	DefaultStreamURL = "wss://data-stream.binance.vision"
)

// Config says where the exchange is and which bars to read.
type Config struct {
	RESTURL   string // empty means DefaultRESTURL
	StreamURL string // empty means DefaultStreamURL
	Interval  exchange.Interval
	// Transport carries REST calls and Dial opens the stream. Nil means the network,
	// through the proxy that the environment names.
	Transport http.RoundTripper
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	Clock     feed.Clock
}

// CheckRESTURL says why raw cannot be Config.RESTURL.
func CheckRESTURL(raw string) error {
	_, err := parseRESTURL(raw)
	return err
}

// CheckStreamURL says why raw cannot be Config.StreamURL.
func CheckStreamURL(raw string) error {
	_, err := parseStreamURL(raw)
	return err
}

func parseRESTURL(raw string) (*url.URL, error) {
	return parseHost(raw, DefaultRESTURL, "https", "http")
}

func parseStreamURL(raw string) (*url.URL, error) {
	return parseHost(raw, DefaultStreamURL, "wss", "ws")
}

func parseHost(raw, example string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(raw, "/"))
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil, fmt.Errorf("URL %q must be %s:// and a host, with nothing else, as in %s", raw, strings.Join(schemes, ":// or "), example)
	}
	return u, nil
}

// exchangeOf names the exchange that a host is known to belong to, or is empty.
func exchangeOf(u *url.URL) string {
	switch host := strings.ToLower(u.Hostname()); {
	case strings.Contains(host, "testnet") || strings.HasPrefix(host, "demo-"):
		return ""
	case strings.HasSuffix(host, ".binance.com") || strings.HasSuffix(host, ".binance.vision"):
		return "binance"
	case strings.HasSuffix(host, ".binance.us"):
		return "binance.us"
	}
	return ""
}
