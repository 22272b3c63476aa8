package exchange

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gptui/exchange/decimal"
)

// Market is a symbol and the rules for trading it. A zero rule does not apply.
type Market struct {
	Symbol      string
	BaseAsset   string
	QuoteAsset  string
	TickSize    decimal.Decimal
	StepSize    decimal.Decimal
	MinQuantity decimal.Decimal
	MaxQuantity decimal.Decimal
	MinNotional decimal.Decimal
	// MaxMarketQuantity is a further limit on a market order.
	MaxMarketQuantity decimal.Decimal

	// Venue is the name that --venue takes, and NativeID is the symbol as that venue spells it.
	// Both are empty for a market that no exchange describes.
	Venue, NativeID string
	Kind            Kind
	// MaintenanceMargin is the share of a perpetual position's value, at the mark price, that the
	// account must hold to escape liquidation.
	MaintenanceMargin float64
}

// Kind says what is traded. Quantities are in the base asset for every kind.
type Kind string

// The kinds. A perpetual is linear: it is margined and settled in its quote asset.
const (
	Spot      Kind = ""
	Perpetual Kind = "perpetual"
)

// String names k.
func (k Kind) String() string { return cmp.Or(string(k), "spot") }

// DefaultMaintenanceMargin serves where a venue's public data gives no rate.
const DefaultMaintenanceMargin = 0.005

// Funding is one settlement of a perpetual. Whoever holds at Time pays Rate × Mark × the signed
// quantity, so a positive rate means that longs pay shorts.
type Funding struct {
	Time Time
	Rate float64 // a fraction, for this one settlement
	Mark float64 // the price that the rate applies to; zero if the source has none
}

// Quote is the best bid and ask, stamped on arrival.
type Quote struct {
	Time     Time
	Bid, Ask float64
}

// Valid is false for a missing, zero or crossed quote.
func (q Quote) Valid() bool { return q.Bid > 0 && q.Ask >= q.Bid }

// Mid is the price halfway between bid and ask.
func (q Quote) Mid() float64 { return (q.Bid + q.Ask) / 2 }

var symbolSeparators = strings.NewReplacer("/", "", "-", "", "_", "", " ", "")

// perpetualSuffix is how OKX, TradingView, ccxt and others mark a perpetual.
var perpetualSuffix = regexp.MustCompile(`([-_](SWAP|PERP)|(USD[TC]?)\.P|(/\w+):\w+)$`)

// NormalSymbol turns btcusdt, BTC/USDT, BTC-USDT-SWAP, BTC/USDT:USDT and BTCUSDT.P into BTCUSDT.
// It is the venue that makes a symbol spot or perpetual.
func NormalSymbol(name string) string {
	return symbolSeparators.Replace(perpetualSuffix.ReplaceAllString(strings.ToUpper(name), "$3$4"))
}

// CommonQuotes are the quote assets that a symbol is likely to end in, longest first.
var CommonQuotes = strings.Fields("FDUSD USDT USDC BUSD TUSD USD EUR GBP JPY CHF CAD AUD NZD TRY BRL KRW BTC ETH BNB")

// tusdBases are the assets taken to be quoted in TUSD. Far more names merely end in T, as in USDTUSD.
var tusdBases = strings.Fields("BTC ETH BNB XRP SOL ADA LTC BCH TRX ARB SUI DOGE LINK AVAX MATIC PEPE")

// GuessMarket splits a symbol that no exchange describes at a common quote asset. Without one
// both assets are empty. No trading rule applies.
func GuessMarket(symbol string) Market {
	for _, quote := range CommonQuotes {
		base, found := strings.CutSuffix(symbol, quote)
		switch {
		case !found || base == "":
		case len(base) == 1 && len(quote) == 3 && quote != "USD": // GBTC and ACAD are shares
		case quote == "BUSD" && (len(base) < 3 || base == "SHI"): // BNB and SHIB in dollars
		case quote == "TUSD" && !slices.Contains(tusdBases, base):
		default:
			return Market{Symbol: symbol, BaseAsset: base, QuoteAsset: quote}
		}
	}
	return Market{Symbol: symbol}
}

// TradesIn reports whether books that count in a currency can trade m: it is quoted in that
// currency, or one of the two is not known.
func (m Market) TradesIn(currency string) bool {
	return m.QuoteAsset == currency || m.QuoteAsset == "" || currency == ""
}
