package candles

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/text"
)

// UnknownSymbol names bars whose file gives no symbol.
const UnknownSymbol = "UNKNOWN"

var venuePrefix = regexp.MustCompile(`^[^/]*:`)

// ReadSymbol names a symbol as a file spells it, such as TradingView's BINANCE:BTCUSDT or ccxt's BTC/USDT:USDT.
func ReadSymbol(name string) string {
	name, _, _ = strings.Cut(venuePrefix.ReplaceAllString(name, ""), ":")
	name = exchange.NormalSymbol(strings.TrimSpace(text.Printable(name)))
	return strings.TrimSpace(strings.TrimLeft(name, "'")) // the quote that keeps a cell from being a formula
}

// The quote assets that a file's name may hold, as alternatives in a pattern. XBT is Kraken's BTC.
var (
	dollars = strings.Join(slices.DeleteFunc(slices.Clone(exchange.CommonQuotes), func(quote string) bool { return !strings.Contains(quote, "USD") }), "|")
	quotes  = strings.Join(exchange.CommonQuotes, "|") + "|DAI|XBT"
)

// The spellings of a symbol in a file's name, surest first. Lower case must end in a
// quote asset that no common word ends in.
var symbolPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]{2,}(?:` + quotes + `)|[A-Z]USDT)(?:[a-z]|[MHDW]?\d+[a-zA-Z]?)?(?:$|[\W_])`),   // BTCUSDT, EURUSD60
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]*[A-Z][A-Z0-9]*[-_ ](?:` + dollars + `|EUR))(?:$|[\W_])`),                      // BTC_USDT
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]*[A-Z][A-Z0-9]*[-_](?:` + quotes + `))(?:$|[\W_])`),                            // XRP_ETH
	regexp.MustCompile(`(?i)(?:^|[\W_])([a-z0-9]{2,}[-_]?(?:` + dollars + `)|[a-z]{3,4}(?:btc|eth|eur|jpy))(?:$|[\W_\d])`), // btc-usd
}

var joinFDUSD = strings.NewReplacer("_FDUSD", "FDUSD", "-FDUSD", "FDUSD") // alone, it would pass for FD and USD

// tickerName matches AAPL.csv, AAPL_1d.csv and TradingView's "NASDAQ_AAPL, 1D.csv".
var tickerName = regexp.MustCompile(`^[A-Z_]+_([A-Z0-9!.]+), |^([A-Z]{2,5})(?:$|[-_. ])`)

// symbolFromPath looks for a symbol in a file's name, then in the names of the archive or folders just above it.
func symbolFromPath(path string) string {
	names := strings.Split(filepath.ToSlash(path), "/")
	slices.Reverse(names)
	for depth, name := range names[:min(len(names), 3)] {
		for _, pattern := range symbolPatterns {
			if match := pattern.FindStringSubmatch(joinFDUSD.Replace(name)); match != nil {
				return exchange.NormalSymbol(match[1])
			}
		}
		if match := tickerName.FindStringSubmatch(name); (depth == 0 || strings.HasSuffix(name, ".xlsx")) && match != nil && !strings.HasPrefix(name, "OHLC") {
			return match[1] + match[2]
		}
	}
	return UnknownSymbol
}

// fundingRates matches the files that freqtrade keeps beside futures candles, in the same columns.
var fundingRates = regexp.MustCompile(`-funding_rate\.[a-z.]+$`)

// market is one of the series that share a symbol, with the words in a path or symbol that tell it.
type market struct {
	name   string
	traded bool
	words  *regexp.Regexp
}

const perpetualBars = "perpetual bars"

// markets has the surest words first, as futures/BTC_USDT-1h-mark.json needs.
var markets = []market{
	{"index prices", false, regexp.MustCompile(`(?i)-index\.|index_?price|premium_?index`)},
	{"mark prices", false, regexp.MustCompile(`(?i)[-_]mark[-_.]|mark_?price`)},
	{"spot bars", true, regexp.MustCompile(`(?i)(^|[\W_])spot[\W_]`)},
	{perpetualBars, true, regexp.MustCompile(`(?i)(^|[\W_])(futures|perp|perpetual|swap)($|[\W_])|\.P,|USD[TC]?:USD`)},
	{"spot bars", true, regexp.MustCompile(``)},
}

func marketOf(path string) market {
	return markets[slices.IndexFunc(markets, func(m market) bool { return m.words.MatchString(path) })]
}
