package exchange

import (
	"cmp"
	"strings"
)

// CompareCurrencies orders quote assets by how likely a trader is to count in them: dollars, then
// other money, then coins.
func CompareCurrencies(a, b string) int {
	rank := func(asset string) int {
		switch {
		case strings.Contains(asset, "USD"):
			return 0
		case asset == "BTC" || asset == "ETH" || asset == "BNB":
			return 2
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(b, a))
}
