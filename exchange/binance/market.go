package binance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "github.com/adshao/go-binance/v2"

	"gptui/exchange/decimal"

	"gptui/exchange"
)

// Listing is a symbol's rules and whether it trades.
type Listing struct {
	Market exchange.Market
	// Halted is empty for a symbol that trades, and otherwise says why it does not.
	Halted string
}

// Listing looks a symbol up.
func (c *Client) Listing(ctx context.Context, symbol string) (Listing, error) {
	unknown := fmt.Errorf("%w %q: %s does not list it; name a spot pair such as BTCUSDT", exchange.ErrUnknownSymbol, symbol, c.url.Host)
	if symbol == "" { // which would ask for every symbol
		return Listing{}, unknown
	}
	info, err := c.api.NewExchangeInfoService().Symbol(symbol).Do(ctx)
	if err != nil {
		if err = c.explain(err); errors.Is(err, exchange.ErrUnknownSymbol) {
			err = unknown
		}
		return Listing{}, err
	}
	for _, limit := range info.RateLimits {
		if limit.RateLimitType == "REQUEST_WEIGHT" && limit.Interval == "MINUTE" && limit.IntervalNum == 1 && limit.Limit > 0 {
			c.throttle.setWeightLimit(int(limit.Limit))
		}
	}
	at := slices.IndexFunc(info.Symbols, func(s api.Symbol) bool { return s.Symbol == symbol })
	if at < 0 {
		return Listing{}, c.explain(fmt.Errorf("no rules for %s", symbol))
	}
	listing, err := parseListing(info.Symbols[at])
	if err != nil {
		return Listing{}, c.explain(err)
	}
	return listing, nil
}

// parseListing reads the filters itself, because go-binance's accessors panic on odd
// ones and do not know NOTIONAL.
func parseListing(symbol api.Symbol) (Listing, error) {
	listing := Listing{Market: exchange.Market{Symbol: symbol.Symbol, BaseAsset: symbol.BaseAsset, QuoteAsset: symbol.QuoteAsset}}
	if symbol.Status != "TRADING" {
		listing.Halted = fmt.Sprintf("the exchange gives its status as %.40s", symbol.Status)
	} else if !symbol.IsSpotTradingAllowed {
		listing.Halted = "the exchange allows no spot trading in it"
	}
	m := &listing.Market
	rules := []struct {
		filter, key string
		value       *decimal.Decimal
	}{
		{"PRICE_FILTER", "tickSize", &m.TickSize},
		{"LOT_SIZE", "stepSize", &m.StepSize},
		{"LOT_SIZE", "minQty", &m.MinQuantity},
		{"LOT_SIZE", "maxQty", &m.MaxQuantity},
		{"MARKET_LOT_SIZE", "maxQty", &m.MaxMarketQuantity},
		{"NOTIONAL", "minNotional", &m.MinNotional},
		{"MIN_NOTIONAL", "minNotional", &m.MinNotional},
	}
	for _, filter := range symbol.Filters {
		for _, rule := range rules {
			if filter["filterType"] != rule.filter || filter[rule.key] == nil {
				continue
			}
			spelt, _ := filter[rule.key].(string)
			value, err := decimal.Parse(spelt)
			if err != nil || len(spelt) > 40 || value.IsNegative() {
				return listing, fmt.Errorf("%s of %s is not a decimal", rule.key, rule.filter)
			}
			*rule.value = value
		}
	}
	return listing, nil
}
