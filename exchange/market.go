package exchange

import (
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

// NormalSymbol turns btcusdt, BTC/USDT and BTC-USDT into BTCUSDT.
func NormalSymbol(name string) string { return strings.ToUpper(symbolSeparators.Replace(name)) }

// commonQuotes are the quote assets that a symbol is likely to end in, longest first.
var commonQuotes = strings.Fields("FDUSD USDT USDC BUSD TUSD USD EUR GBP JPY CHF CAD AUD NZD TRY BRL KRW BTC ETH BNB")

// tusdBases are the assets taken to be quoted in TUSD. Far more names merely end in T, as in USDTUSD.
var tusdBases = strings.Fields("BTC ETH BNB XRP SOL ADA LTC BCH TRX ARB SUI DOGE LINK AVAX MATIC PEPE")

// GuessMarket splits a symbol that no exchange describes at a common quote asset. Without one
// both assets are empty. No trading rule applies.
func GuessMarket(symbol string) Market {
	for _, quote := range commonQuotes {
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
