// Package venue lists the exchanges that gptui can read, and opens a feed on one.
package venue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/exchange/binance"
	"gptui/exchange/feed"
)

// Default is the venue in use when none is named.
const Default = "binance"

// Venue is one market of one exchange.
type Venue struct {
	Name               string
	Kind               exchange.Kind
	RESTURL, StreamURL string
	// Quote is the asset that a coin named alone is taken to be quoted in.
	Quote string
	// MakerBps and TakerBps are the fees of the lowest tier.
	MakerBps, TakerBps float64
}

var venues = []Venue{
	{"binance", exchange.Spot, binance.DefaultRESTURL, binance.DefaultStreamURL, "USDT", 10, 10},
	{"binance-futures", exchange.Perpetual, "https://fapi.binance.com", "wss://fstream.binance.com", "USDT", 2, 5},
	{"okx", exchange.Spot, "https://www.okx.com", "wss://ws.okx.com", "USDT", 8, 10},
	{"okx-swap", exchange.Perpetual, "https://www.okx.com", "wss://ws.okx.com", "USDT", 2, 5},
	{"hyperliquid", exchange.Perpetual, "https://api.hyperliquid.xyz", "wss://api.hyperliquid.xyz", "USDC", 1.5, 4.5},
	{"coinbase", exchange.Spot, "https://api.coinbase.com", "wss://advanced-trade-ws.coinbase.com", "USD", 50, 90},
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
func Named(name string) (Venue, error) {
	at := slices.Index(Names(), cmp.Or(name, Default))
	if at < 0 {
		return Venue{}, fmt.Errorf("unknown venue %q: use one of %s", name, strings.Join(Names(), " "))
	}
	return venues[at], nil
}

// DefaultSymbol is bitcoin's symbol on v.
func (v Venue) DefaultSymbol() string { return "BTC" + v.Quote }

// Symbol turns a symbol typed in any venue's spelling into its one name on v.
func (v Venue) Symbol(typed string) string { return exchange.NormalSymbol(typed) }

// Open checks config and returns a feed that has sent nothing yet.
func Open(config feed.Config) (exchange.Feed, error) {
	v, err := Named(config.Venue)
	if err != nil {
		return nil, err
	}
	if v.Name != Default {
		return nil, fmt.Errorf("%s cannot be read yet", v.Name)
	}
	return binance.New(binance.Config{
		RESTURL: config.RESTURL, StreamURL: config.StreamURL, Interval: config.Interval, Transport: config.Transport, Dial: config.Dial, Clock: config.Clock,
	})
}
