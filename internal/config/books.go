package config

import (
	"embed"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/risk"
)

// MaxBooks limits the books of a session.
const MaxBooks = 32

var bookName = regexp.MustCompile(`^[\pL\pN_-]{1,24}$`)

//go:embed strategies
var strategyFiles embed.FS

// Strategies names the built-in strategies.
func Strategies() []string { return []string{"trend", "breakout", "revert", "hold"} }

// StrategySource is a built-in strategy as a config file would have it.
func StrategySource(name string) ([]byte, error) {
	if err := among("--strategy", Strategies(), name); err != nil {
		return nil, err
	}
	return strategyFiles.ReadFile("strategies/" + name + ".toml")
}

// WithStrategy adds a built-in strategy's book. A file that is loaded over the result can change it.
func (c Config) WithStrategy(name string) (Config, error) {
	source, err := StrategySource(name)
	if err != nil {
		return c, err
	}
	return parse(source, c)
}

// resolveBooks gives each book the role that its keys imply, and its symbols their normal spelling.
func (c Config) resolveBooks() map[string]risk.Policy {
	books := maps.Clone(c.Books)
	if _, named := books[risk.Textbook]; !named && c.Model.Name == risk.Textbook {
		books[risk.Textbook] = risk.DefaultPolicy(risk.Textbook)
	}
	for name, p := range books {
		followsModel := p.Role == risk.RoleModel || p.Role == risk.RoleHorizon
		switch {
		case followsModel && p.Long+p.Short != "":
			p.Role = risk.RoleRule
		case followsModel && p.Horizon.Duration > 0:
			p.Role = risk.RoleHorizon
		}
		if len(p.Symbols) > 0 {
			p.Symbols = c.venueSymbols(p.Symbols)
		}
		books[name] = p
	}
	return books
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
			checkStrategy(key, p),
		)
	}
	for _, role := range []risk.Role{risk.RoleModel, risk.RoleManual} {
		if err == nil && c.FirstBook(role) == "" {
			err = fmt.Errorf("books: at least one must have role = %q", role)
		}
	}
	return err
}

// checkStrategy leaves out whether the book's interval suits the session's, which a backtest's files decide.
func checkStrategy(key string, p risk.Policy) error {
	hasRule := p.Long+p.Short+p.Exit != "" || len(p.Params) > 0 || p.Interval.Duration > 0
	switch {
	case hasRule && p.Role != risk.RoleRule:
		return fmt.Errorf("%slong: exit, params and interval belong to a rule book, which needs long or short and no other role", key)
	case !p.Role.HasStrategy() && !reflect.ValueOf(p.Strategy).IsZero():
		return fmt.Errorf(`%srole is %q: size, stop, target, trail and symbols need a rule, a horizon or role = "signal"`, key, p.Role)
	case p.Horizon.Duration > risk.MaxHorizon:
		return fmt.Errorf("%shorizon is over the limit of 31d", key)
	case p.Sizing.Percent/100 > p.MaxLeverage:
		return fmt.Errorf("%ssize is %v%%, more than max_leverage = %v allows", key, p.Sizing.Percent, p.MaxLeverage)
	case slices.Contains(p.Symbols, ""):
		return fmt.Errorf("%ssymbols has one that is empty", key)
	}
	if _, err := direction.Compile(p, p.BarInterval(exchange.Minute)); err != nil {
		return fmt.Errorf("%s%w", key, err)
	}
	return firstError(
		within(key+"stop, in percent,", p.Stop.Percent, 0, 99), within(key+"stop, in sigmas,", p.Stop.Sigmas, 0, 100),
		within(key+"target, in percent,", p.Target.Percent, 0, 10_000), within(key+"target, in sigmas,", p.Target.Sigmas, 0, 100),
		within(key+"trail, in percent,", p.Trail.Percent, 0, 100*risk.MaxTrail), within(key+"trail, in sigmas,", p.Trail.Sigmas, 0, 100),
	)
}
