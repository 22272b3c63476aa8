package feed

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
)

// Venue describes one market of one exchange.
type Venue struct {
	Name               string
	Kind               exchange.Kind
	RESTURL, StreamURL string
	// Quote is the asset that a coin named alone is taken to be quoted in.
	Quote string
	// OneQuote says that every market is quoted in Quote, so that any dollar in a symbol means it.
	OneQuote bool
	// MakerBps and TakerBps are the fees of the lowest tier.
	MakerBps, TakerBps float64
	// MaxSymbols is how many symbols the rate limit leaves room to watch.
	MaxSymbols int
	// Elsewhere tells someone whom the venue blocks what to try.
	Elsewhere string

	// MarketOf names the market that a host, in lower case, is known to serve. It is empty for any other host.
	MarketOf func(host string) string
	// Intervals are the bars that the venue has, shortest first.
	Intervals []exchange.Interval
	// FlagsClosedBars says that the stream marks a bar's last update. Otherwise REST closes each bar.
	FlagsClosedBars bool
	// StreamsTrades says that the stream has trades in place of bars.
	StreamsTrades bool
	// OmitsIdleBars says that a bar with no trades may have no row.
	OmitsIdleBars bool

	// Requests are all that may be sent by REST, each a method, a space and a pattern for path.Match.
	Requests []string
	// Limit is the rate limit, for a venue whose replies do not say how much of it is used.
	Limit   Limit
	Sockets []Socket
	// CommandEvery is the least time between two commands on a socket.
	CommandEvery time.Duration

	NewWire func(*REST) Wire
}

// Limit allows calls of a total Weight in any span of the length Per.
type Limit struct {
	Weight int
	Per    time.Duration
}

// Socket describes one of a venue's websockets.
type Socket struct {
	// Path is the address after the host.
	Path string
	// Query, if set, subscribes to the first count topics by naming them in the address.
	Query func(topics []Topic) (query string, count int)
	// Hello, if set, is sent first. Ping, if set, is sent in place of a websocket ping.
	Hello, Ping string
}

// DefaultSymbol is bitcoin's symbol on v.
func (v Venue) DefaultSymbol() string { return "BTC" + v.Quote }

// familiarCoins may be named alone on a spot venue, where any other name could be a whole symbol.
var familiarCoins = strings.Fields("BTC ETH SOL BNB XRP ADA DOGE LTC BCH LINK AVAX DOT TRX SUI TON XLM UNI AAVE NEAR SHIB PEPE HYPE")

// Symbol turns a symbol typed in any venue's spelling into its one name on v: base and quote asset
// in capitals, with nothing between.
func (v Venue) Symbol(typed string) string {
	symbol := exchange.NormalSymbol(typed)
	if v.Kind == exchange.Spot || symbol == "" {
		if slices.Contains(familiarCoins, symbol) {
			return symbol + v.Quote
		}
		return symbol
	}
	for _, quote := range []string{"USDT", "USDC", "USD1", "USD", "BTC"} {
		base, found := strings.CutSuffix(symbol, quote)
		switch {
		case !found || base == "":
		case v.OneQuote && quote != "BTC":
			return base + v.Quote
		default:
			return symbol
		}
	}
	return symbol + v.Quote
}

// Source is the longest of the venue's intervals from which bars of the given one can be built.
func (v Venue) Source(interval exchange.Interval) (exchange.Interval, error) {
	for _, source := range slices.Backward(v.Intervals) {
		if interval > 0 && interval%source == 0 {
			return source, nil
		}
	}
	return 0, fmt.Errorf("%w: %s has no %v bars; use a multiple of %v", exchange.ErrNoInterval, v.Name, interval, v.Intervals[0])
}

// MarketAt names the market that u is known to serve, or is empty.
func (v Venue) MarketAt(u *url.URL) string { return v.MarketOf(strings.ToLower(u.Hostname())) }
