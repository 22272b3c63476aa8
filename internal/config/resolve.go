package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"gptui/exchange"
	"gptui/internal/forecast"
	"gptui/risk"
)

// MaxBooks limits the books of a session.
const MaxBooks = 32

var bookName = regexp.MustCompile(`^[\pL\pN_-]{1,24}$`)

// Resolve validates the config and returns it with symbols in their normal spelling and
// the model's own defaults filled in. Errors name the key.
func (c Config) Resolve() (Config, error) {
	c.Symbols = normalSymbols(c.Symbols)
	if _, named := c.Books[risk.Textbook]; !named && c.Model.Name == risk.Textbook {
		c.Books = maps.Clone(c.Books)
		c.Books[risk.Textbook] = risk.DefaultPolicy(risk.Textbook)
	}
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

func (c Config) checkBooks() error {
	err := within("the number of books", len(c.Books), 1, MaxBooks)
	for _, name := range c.BookNames() {
		if !bookName.MatchString(name) {
			return fmt.Errorf("books.%q: name a book with 1 to 24 letters, digits, - or _", name)
		}
		if _, taken := c.Books[strings.ToLower(name)]; taken && name != strings.ToLower(name) {
			return fmt.Errorf("books.%s would be a second book beside %s: write that in lower case, or choose another name", name, strings.ToLower(name))
		}
		key, p := "books."+name+".", c.Books[name]
		err = firstError(err,
			among(key+"role", risk.Roles(), p.Role),
			within(key+"confidence", p.Confidence, 0, 100),
			within(key+"risk_fraction", p.RiskFraction, 0, 100),
			within(key+"max_leverage", p.MaxLeverage, 0, 100),
			within(key+"tail_budget", p.TailBudget, 0, 1),
			within(key+"volume_share", p.VolumeShare, 0, 1),
			within(key+"daily_loss", p.DailyLoss, 0, 1),
			within(key+"max_drawdown", p.MaxDrawdown, 0, 1),
			among(key+"skip", risk.SkippableRules(), p.Skip...),
		)
	}
	for _, role := range risk.Roles() {
		if err == nil && c.FirstBook(role) == "" {
			err = fmt.Errorf("books: at least one must have role = %q", role)
		}
	}
	return err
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
