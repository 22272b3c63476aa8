package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

// dialect is how one venue shows the market. It shares no code with the wires that read it, so
// that one mistake cannot sit on both sides.
type dialect struct {
	name     string
	quote    string // for a symbol that ends in no known quote asset
	oneQuote bool   // every market is quoted in it
	// ids are a market's names on the wire, the main one first.
	ids func(m *market) []string
	// lacks are the fields that the venue's bars do not have.
	lacks exchange.Field
	// fundingEvery is zero for spot. fundsAtLastPrice stands in for an oracle.
	fundingEvery     exchange.Interval
	fundsAtLastPrice bool

	endpoints map[string]endpoint // by pattern of http.ServeMux
	// The rate limit. Binance's is counted in headers, ends in a ban, and keeps to the wall clock.
	weight    int
	per       time.Duration
	isBinance bool
	tooMany   string // the body of a 429

	// speaker greets a connection, or returns nil if the venue has no socket at the request's path.
	speaker func(c *connection, r *http.Request) speaker
	// closesBars says that the stream flags a bar's last update.
	closesBars        bool
	messagesPerSecond int           // zero for no limit
	silenceLimit      time.Duration // after which a socket that has carried nothing is closed
}

// endpoint answers a request with a status and a JSON body.
type endpoint struct {
	weight int
	answer func(*Server, *http.Request) (status int, body []byte)
}

// speaker spells one connection's frames.
type speaker interface {
	// obey carries out a client's message and replies to it.
	obey(message []byte)
	// quoteFrame may be given a zero quote, between bars. Any of these may return nil.
	quoteFrame(sub *subscription, quote exchange.Quote) []byte
	barFrame(sub *subscription, r row) []byte
	markFrame(sub *subscription, mark float64, next exchange.Funding) []byte
	restartFrame() []byte
}

func dialectNamed(name string) (*dialect, error) {
	dialects := []*dialect{binanceSpot(), binanceFutures(), okx("okx", "SPOT"), okx("okx-swap", "SWAP"), hyperliquid(), coinbase()}
	at := slices.IndexFunc(dialects, func(d *dialect) bool { return d.name == name })
	if at < 0 {
		return nil, fmt.Errorf("the simulator cannot speak for %q", name)
	}
	return dialects[at], nil
}

const jsonType = "application/json;charset=UTF-8"

// plain spells x exactly, in the fewest digits.
func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// pointed is plain with at least so many decimals.
func pointed(x float64, decimals int) string {
	whole, fraction, _ := strings.Cut(plain(x), ".")
	return whole + "." + fraction + strings.Repeat("0", max(decimals-len(fraction), 0))
}

// volume is a row's volume as it is sent.
func (r row) volume() float64 {
	if !r.Has(exchange.FieldVolume) {
		return simwire.Missing
	}
	return r.Volume
}

func (r row) trades() int64 {
	if !r.Has(exchange.FieldTrades) {
		return simwire.Missing
	}
	return r.Trades
}

// turnover values a volume at the row's typical price.
func (r row) turnover(volume float64) string {
	if volume == simwire.Missing {
		return plain(volume)
	}
	return strconv.FormatFloat(volume*(r.High+r.Low+r.Close)/3, 'f', wireDecimals, 64)
}

// depth is the size shown on both sides of a quote. It changes whenever something trades.
func (m *market) depth(now exchange.Time) float64 {
	return m.grid.quantity(float64(1e5+now%1000) * m.grid.step())
}

// marshal is for this package's own values, which always encode.
func marshal[T any](value T) []byte {
	data, _ := json.Marshal(value)
	return data
}

// joined encodes items with commas between them.
func joined[T any](items []T, encode func(T) []byte) []byte {
	parts := make([][]byte, len(items))
	for i, item := range items {
		parts[i] = encode(item)
	}
	return bytes.Join(parts, []byte(","))
}

// list encodes items as an array.
func list[T any](items []T, encode func(T) []byte) []byte {
	return fmt.Appendf(nil, "[%s]", joined(items, encode))
}

func newestFirst[T any](items []T) []T {
	slices.Reverse(items)
	return items
}

// integers reads a request's parameters, and remembers the first that is not a whole number.
type integers struct {
	request *http.Request
	bad     string
}

func (i *integers) get(name string, absent int64) int64 {
	query := i.request.URL.Query()
	if !query.Has(name) {
		return absent
	}
	value, err := strconv.ParseUint(query.Get(name), 10, 50)
	if err != nil && i.bad == "" {
		i.bad = name
	}
	return int64(value)
}

func (i *integers) time(name string, absent exchange.Time) exchange.Time {
	return exchange.Time(i.get(name, int64(absent)))
}

func (i *integers) limit(absent, most int) int {
	return int(min(i.get("limit", int64(absent)), int64(most)))
}
