package feed

import (
	"context"
	"net/http"
	"strings"
	"time"

	"gptui/exchange"
)

// Wire speaks one venue's protocol. It makes every call through the REST that it was made with,
// retries nothing, and is safe for concurrent use. An error that does not come from REST is taken
// for a reply that could not be read.
type Wire interface {
	// Time asks for the exchange's time.
	Time(ctx context.Context) (exchange.Time, error)
	// Listings looks symbols up. It leaves out those that are not listed, and may add others. With
	// no symbols it lists every market, of which only Symbol and Halted are then read.
	Listings(ctx context.Context, symbols []string) ([]Listing, error)
	// Quote asks for the best bid and ask, which may be invalid.
	Quote(ctx context.Context, market exchange.Market) (exchange.Quote, error)
	// Rows asks for the oldest bars that open from from to before to, the forming one included.
	Rows(ctx context.Context, market exchange.Market, interval exchange.Interval, from, to exchange.Time) (Rows, error)
	// Inspect sees every reply first. It returns the error that the venue's own codes call for, if
	// there is one, and the time until which its headers ask for no more calls.
	Inspect(reply *http.Response, body []byte) (pauseUntil time.Time, err error)

	// Topics are what a watched market subscribes to.
	Topics(market exchange.Market, interval exchange.Interval) []Topic
	// Command spells one frame that subscribes to the first count topics, or unsubscribes from them.
	// It may first reorder them.
	Command(subscribe bool, topics []Topic) (frame []byte, count int)
	// Decode appends a frame's messages. Acknowledgements and pongs have none.
	Decode(messages []Message, frame []byte) ([]Message, error)
}

// BulkQuoter is a Wire that can ask for every market's quote in one call.
type BulkQuoter interface {
	// Quotes returns them by native id.
	Quotes(ctx context.Context) (map[string]exchange.Quote, error)
}

// FundingWire is the Wire of a perpetual.
type FundingWire interface {
	// Funding asks for the oldest settlements at or after from, in any order, with their times as
	// stamped. more says that later ones were left out.
	Funding(ctx context.Context, market exchange.Market, from exchange.Time) (settled []exchange.Funding, more bool, err error)
}

// FundingPricer is a FundingWire whose settlements come without a price.
type FundingPricer interface {
	// FundingPrices is like Rows, for the hourly bars of the price that funding applies to.
	FundingPrices(ctx context.Context, market exchange.Market, from, to exchange.Time) (Rows, error)
}

// Listing is a market's rules and whether it trades. The Client fills in its Venue and Kind.
type Listing struct {
	Market exchange.Market
	// Halted is empty for a market that trades, and otherwise says why it does not.
	Halted string
	// FundingEvery is the time between settlements, if the stream does not say.
	FundingEvery exchange.Interval
}

// Rows is one reply of bars, oldest first. They need not be valid, and may begin before those asked for.
type Rows struct {
	Bars []exchange.Bar
	// End is the time before which they were asked for: to, or the end of the widest window that the venue takes.
	End exchange.Time
	// Cut says that the reply was full, so that there may be more before End.
	Cut bool
	// LastClosed says that the venue has flagged the newest bar as closed.
	LastClosed bool
}

// Topic is one channel of one market.
type Topic struct {
	Socket  int // among Venue.Sockets
	Channel string
	ID      string // the market's native id
}

// Message is one thing that a stream says.
type Message struct {
	Kind MessageKind
	ID   string        // the market's native id
	Sent exchange.Time // zero if the frame does not say

	Quote    exchange.Quote // not yet stamped, and perhaps zero or crossed
	Sequence int64          // of a quote; a later one has no less

	Bar    exchange.Bar // of a trade, a bar that opens at its time with its price alone
	Closed bool

	Mark float64

	FundingRate  float64
	FundingTime  exchange.Time     // zero means the next multiple of the listing's FundingEvery
	FundingEvery exchange.Interval // zero means the listing's

	Text string
}

// MessageKind says which of a Message's fields are set.
type MessageKind uint8

// The kinds of Message.
const (
	QuoteMessage   MessageKind = iota + 1
	BarMessage                 // the whole bar so far
	TradeMessage               // oldest first
	MarkMessage                // the mark price
	FundingMessage             // the estimate of the next settlement
	RestartMessage             // the server will soon hang up
	ErrorMessage               // the server has refused a command, and Text says why
)

// MaintenanceMargin is the usual rate for a market whose leverage is capped: half the margin that
// opens a position at the cap.
func MaintenanceMargin(maxLeverage float64) float64 {
	if maxLeverage < 1 {
		return exchange.DefaultMaintenanceMargin
	}
	return 1 / (2 * maxLeverage)
}

// LikelyAssets splits a symbol at a common quote asset, for a venue whose ids are the two with a
// dash between. It reports false unless both are safe to put in a URL.
func LikelyAssets(symbol string) (base, quote string, likely bool) {
	guess := exchange.GuessMarket(symbol)
	odd := func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	return guess.BaseAsset, guess.QuoteAsset, guess.BaseAsset != "" && !strings.ContainsFunc(symbol, odd)
}
