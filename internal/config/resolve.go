package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/risk"
)

// Resolve validates the config and returns it with symbols in their normal spelling and
// the model's own defaults filled in. Errors name the key.
func (c Config) Resolve() (Config, error) {
	c.Symbols, c.Alerts.Symbols, c.Books = c.venueSymbols(c.Symbols), c.venueSymbols(c.Alerts.Symbols), c.resolveBooks()
	for _, name := range []string{"UTC", "Local"} {
		if strings.EqualFold(c.Display.Zone, name) {
			c.Display.Zone = name
		}
	}
	var err error
	if c.Model, err = forecast.Resolve(c.Model); err != nil {
		return Config{}, err
	}
	if c.Alerts, err = c.Alerts.resolved(); err != nil {
		return Config{}, err
	}
	_, err = exchange.ParseInterval(c.Interval)
	return c, firstError(err, c.checkSymbols(), c.checkTrading(), c.checkBooks(), c.checkFeed(), c.checkDisplay())
}

// firstError picks from the results of checks that have all been made.
func firstError(results ...error) error { return cmp.Or(results...) }

// venueSymbols spells symbols as the config's venue names them.
func (c Config) venueSymbols(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if name != "" {
			names[i] = c.Venue().Symbol(name)
		}
	}
	return normalSymbols(names)
}

func normalSymbols(names []string) []string {
	normal := []string{}
	for _, name := range names {
		if name = exchange.NormalSymbol(name); !slices.Contains(normal, name) {
			normal = append(normal, name)
		}
	}
	return normal
}

func (c Config) checkSymbols() error {
	if len(c.Symbols) == 0 || slices.Contains(c.Symbols, "") {
		return errors.New("symbols: name at least one, such as BTCUSDT, and none that is empty")
	}
	return within("the number of symbols", len(c.Symbols), 1, exchange.MaxSymbols)
}

func (c Config) checkTrading() error {
	return firstError(
		within("capital", c.Capital, 1e-4, 1e12),
		within("gate.settle_bars", c.Gate.SettleBars, 0, risk.RecentBars),
		within("gate.max_model_age_bars", c.Gate.MaxModelAgeBars, c.Model.RefitEvery+c.Model.RefitLag, 1_000_000),
		within("gate.max_novelty", c.Gate.MaxNovelty, 0, 1),
		within("costs.fee_bps", c.Costs.FeeBps, 0, 1000),
		within("costs.maker_fee_bps", c.Costs.MakerBps(), -100, 1000),
		within("costs.spread_bps", c.Costs.SpreadBps, 0, 1000),
		within("costs.slippage_bps", c.Costs.SlippageBps, 0, 1000),
	)
}

func (c Config) checkDisplay() error {
	if _, err := time.LoadLocation(c.Display.Zone); err != nil {
		return fmt.Errorf("display.zone %q is not a time zone: use UTC, Local or a name such as Europe/Berlin", c.Display.Zone)
	}
	return among("display.theme", []string{"auto", "dark", "light"}, c.Display.Theme)
}

func within[T int | float64](key string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %v: it must be from %v to %v", key, value, least, most)
}

func among[T ~string](key string, allowed []T, values ...T) error {
	for _, value := range values {
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("%s has %q: choose from %v", key, value, allowed)
		}
	}
	return nil
}
