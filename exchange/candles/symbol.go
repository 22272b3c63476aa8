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

// normalSymbol also takes ccxt's BTC/USDT:USDT and TradingView's BINANCE:BTCUSDT.
func normalSymbol(name string) string {
	if before, after, found := strings.Cut(name, ":"); found && strings.Contains(before, "/") {
		name = before
	} else if found {
		name = after[strings.LastIndexByte(after, ':')+1:]
	}
	name = exchange.NormalSymbol(strings.TrimSpace(text.Printable(name)))
	return strings.TrimSpace(strings.TrimLeft(name, "'")) // the quote that keeps a cell from being a formula
}

const (
	dollars = `USDT|USDC|FDUSD|BUSD|TUSD|USD`
	quotes  = dollars + `|DAI|BTC|XBT|ETH|BNB|EUR|GBP|JPY|CHF|CAD|AUD|NZD|TRY|BRL|KRW`
)

// The spellings of a symbol in a file's name, surest first. Lower case must end in a
// quote asset that no common word ends in.
var symbolPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]{2,}(?:` + quotes + `)|[A-Z]USDT)(?:[a-z]|[MHDW]?\d+[a-zA-Z]?)?(?:$|[\W_])`),   // BTCUSDT, EURUSD60
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]*[A-Z][A-Z0-9]*[-_ ](?:` + dollars + `|EUR))(?:$|[\W_])`),                      // BTC_USDT
	regexp.MustCompile(`(?:^|[\W_])([A-Z0-9]*[A-Z][A-Z0-9]*[-_](?:` + quotes + `))(?:$|[\W_])`),                            // XRP_ETH
	regexp.MustCompile(`(?i)(?:^|[\W_])([a-z0-9]{2,}[-_]?(?:` + dollars + `)|[a-z]{3,4}(?:btc|eth|eur|jpy))(?:$|[\W_\d])`), // btc-usd
}

// tickerName matches AAPL.csv, AAPL_1d.csv and TradingView's "NASDAQ_AAPL, 1D.csv".
var tickerName = regexp.MustCompile(`^[A-Z_]+_([A-Z0-9!.]+), |^([A-Z]{2,5})[-_. ]`)

// symbolFromPath looks for a symbol in a file's name, then in the names of the archive or folders just above it.
func symbolFromPath(path string) string {
	names := strings.Split(filepath.ToSlash(path), "/")
	slices.Reverse(names)
	for depth, name := range names[:min(len(names), 3)] {
		if symbol := pairIn(name); symbol != "" {
			return symbol
		}
		if match := tickerName.FindStringSubmatch(name); depth == 0 && match != nil && !strings.HasPrefix(name, "OHLC") {
			return match[1] + match[2]
		}
	}
	return UnknownSymbol
}

func pairIn(name string) string {
	name = strings.NewReplacer("_FDUSD", "FDUSD", "-FDUSD", "FDUSD").Replace(name) // alone, it would pass for FD and USD
	for _, pattern := range symbolPatterns {
		if match := pattern.FindStringSubmatch(name); match != nil {
			return exchange.NormalSymbol(match[1])
		}
	}
	return ""
}
