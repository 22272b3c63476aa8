package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestVenueBringsItsDefaultsUnlessTheFileSetsThem(t *testing.T) {
	const released = "[feed]\nrest_url = 'https://data-api.binance.vision'\nstream_url = 'wss://data-stream.binance.vision'\n"
	for _, c := range []struct{ file, flag, want string }{
		{"", "", "[BTCUSDT] 10 10 https://data-api.binance.vision"},
		{"", "hyperliquid", "[BTCUSDC] 4.5 1.5 https://api.hyperliquid.xyz"},
		{"[feed]\nvenue = 'coinbase'", "", "[BTCUSD] 90 50 https://api.coinbase.com"},
		{"[feed]\nvenue = 'coinbase'", "okx-swap", "[BTCUSDT] 5 2 https://www.okx.com"},
		{"[costs]\nfee_bps = 10", "okx-swap", "[BTCUSDT] 10 10 https://www.okx.com"},
		{"[costs]\nmaker_fee_bps = 0\n[feed]\nvenue = 'okx'", "", "[BTCUSDT] 10 0 https://www.okx.com"},
		{"symbols = ['eth-usdt-swap', 'ETH']\n" + released, "hyperliquid", "[ETHUSDC] 4.5 1.5 https://api.hyperliquid.xyz"},
		{"[feed]\nrest_url = 'https://api.binance.us'", "okx", "api.binance.us serves binance, not okx"},
		{"[feed]\nvenue = 'kraken'", "", `feed.venue: unknown venue "kraken"`},
		{"symbols = ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K']", "hyperliquid", "the number of symbols on hyperliquid is 11"},
	} {
		config, err := parse([]byte(c.file), Defaults().OnVenue(c.flag))
		if err == nil {
			config, err = config.OnVenue(c.flag).Resolve()
		}
		if got := fmt.Sprintln(config.Symbols, config.Costs.FeeBps, config.Costs.MakerBps(), config.Feed.RESTURL, err); !strings.Contains(got, c.want) {
			t.Errorf("%q with --venue %q: got %s, want %s", c.file, c.flag, got, c.want)
		}
	}
}
