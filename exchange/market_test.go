package exchange

import "testing"

func TestGuessMarket(t *testing.T) {
	for symbol, want := range map[string][2]string{
		"BTCUSDT": {"BTC", "USDT"}, "BTCFDUSD": {"BTC", "FDUSD"}, "ETHBTC": {"ETH", "BTC"}, "AAPL": {},
		"BNBUSD": {"BNB", "USD"}, "BNBBUSD": {"BNB", "BUSD"}, "OPUSDT": {"OP", "USDT"},
		"BTCTUSD": {"BTC", "TUSD"}, "DOTUSD": {"DOT", "USD"}, "USDTUSD": {"USDT", "USD"}, "SHIBUSD": {"SHIB", "USD"},
		"USDCHF": {"USD", "CHF"}, "TUSDT": {"T", "USDT"}, "GBTC": {},
		"BTC": {}, "ETH": {}, // an asset's own name says nothing of what it is priced in
	} {
		if m := GuessMarket(symbol); m.Symbol != symbol || [2]string{m.BaseAsset, m.QuoteAsset} != want {
			t.Errorf("%s is %q in %q, want %q", symbol, m.BaseAsset, m.QuoteAsset, want)
		}
	}
}
