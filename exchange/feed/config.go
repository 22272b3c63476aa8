// Package feed turns a venue's wire into an exchange.Feed.
package feed

import (
	"context"
	"net"
	"net/http"

	"gptui/exchange"
)

// Config says where the exchange is and which bars to read.
type Config struct {
	Venue string // empty means binance
	// RESTURL and StreamURL are a scheme and a host. Empty means the venue's own.
	RESTURL, StreamURL string
	Interval           exchange.Interval
	// Transport carries REST calls and Dial opens streams. Nil means the network, through the
	// proxy that the environment names.
	Transport http.RoundTripper
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	// Clock, if set, is read in place of the time that the exchange states.
	Clock Clock
}

// Clock is the clock of a simulator in this process, whose speed may change at any moment.
type Clock interface {
	Now() exchange.Time
	// Pace is the highest speed of the last few seconds, and at least 1.
	Pace() float64
}
