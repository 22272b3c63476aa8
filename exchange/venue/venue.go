// Package venue lists the exchanges that gptui can read, and opens a feed on one. A new one is a
// feed.Venue with its feed.Wire, a line here, and a dialect in package sim.
package venue

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gptui/exchange/binance"
	"gptui/exchange/coinbase"
	"gptui/exchange/feed"
	"gptui/exchange/hyperliquid"
	"gptui/exchange/okx"
)

// Default is the venue in use when none is named.
const Default = "binance"

var venues = []feed.Venue{
	binance.Spot,
	binance.Futures,
	okx.Spot,
	okx.Swap,
	hyperliquid.Venue,
	coinbase.Venue,
}

// Names lists the venues.
func Names() []string {
	names := make([]string, len(venues))
	for i, v := range venues {
		names[i] = v.Name
	}
	return names
}

// Named looks a venue up. An empty name means Default.
func Named(name string) (feed.Venue, error) {
	at := slices.Index(Names(), cmp.Or(name, Default))
	if at < 0 {
		return feed.Venue{}, fmt.Errorf("unknown venue %q: use one of %s", name, strings.Join(Names(), " "))
	}
	return venues[at], nil
}

// Open checks config and returns a feed that has sent nothing yet.
func Open(config feed.Config) (*feed.Feed, error) {
	v, err := Named(config.Venue)
	if err != nil {
		return nil, err
	}
	return feed.New(v, config)
}

// OpenHistory is Open for a caller that needs no stream, and so no stream URL.
func OpenHistory(config feed.Config) (*feed.Client, error) {
	v, err := Named(config.Venue)
	if err != nil {
		return nil, err
	}
	return feed.NewClient(v, config)
}

// CheckHost refuses a host that is known to serve another venue than v.
func CheckHost(v feed.Venue, u *url.URL) error {
	at := slices.IndexFunc(venues, func(other feed.Venue) bool { return other.MarketAt(u) != "" })
	if at >= 0 && v.MarketAt(u) == "" {
		return fmt.Errorf("%s serves %s, not %s: leave it out, or change the venue", u.Host, venues[at].Name, v.Name)
	}
	return nil
}
