package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"gptui/journal/record"
	"gptui/risk"
)

// Limits on the alerts of one session.
const (
	MaxPriceAlerts = 200
	MaxRuleAlerts  = 50
	MaxAlertURLs   = 10
)

// Alerts says which events reach the operator, and how.
type Alerts struct {
	Kinds   []record.Kind `toml:"kinds" json:"kinds"`
	Symbols []string      `toml:"symbols" json:"symbols"` // empty: all
	Bell    bool          `toml:"bell" json:"bell"`
	Command []string      `toml:"command" json:"command"` // program and arguments; no shell
	URLs    []Secret      `toml:"urls" json:"urls"`
	// StopChance and TargetChance are the odds of a position's exit at which to alert. Zero is never.
	StopChance   float64      `toml:"stop_chance" json:"stop_chance"`
	TargetChance float64      `toml:"target_chance" json:"target_chance"`
	Prices       []PriceAlert `toml:"price,omitempty" json:"price,omitempty"`
	Rules        []RuleAlert  `toml:"rule,omitempty" json:"rule,omitempty"`
}

// PriceAlert waits for a symbol to trade at or above one price, or at or below another. Zero is no such price.
type PriceAlert struct {
	Symbol string  `toml:"symbol" json:"symbol"`
	Above  float64 `toml:"above,omitempty" json:"above,omitempty"`
	Below  float64 `toml:"below,omitempty" json:"below,omitempty"`
}

// RuleAlert waits for an expression to turn true.
type RuleAlert struct {
	When     string   `toml:"when" json:"when"`
	Name     string   `toml:"name,omitempty" json:"name,omitempty"`         // empty: the expression
	Interval string   `toml:"interval,omitempty" json:"interval,omitempty"` // empty: the session's
	Symbols  []string `toml:"symbols,omitempty" json:"symbols,omitempty"`   // empty: all
}

// Secret is text that prints and encodes as Hidden. It is kept behind a pointer, so that even
// a struct that is printed field by field shows only an address.
type Secret struct{ text *string }

// Hidden stands in for a Secret.
const Hidden = "(hidden)"

// NewSecret hides text.
func NewSecret(text string) Secret { return Secret{&text} }

// Reveal returns the text, which must go nowhere but to the service that it is for.
func (s Secret) Reveal() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}

func (Secret) String() string { return Hidden }

// MarshalText implements encoding.TextMarshaler.
func (Secret) MarshalText() ([]byte, error) { return []byte(Hidden), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Secret) UnmarshalText(text []byte) error {
	*s = NewSecret(string(text))
	return nil
}

// likeURL matches from a scheme, or a host with a path, to the end. A broken line may have a space or a quote within its URL.
var likeURL = regexp.MustCompile(`(?s)[^\s"'\[=]*(:/|[.:]\w+/).*`)

// hideURLs makes a part of a config file fit to be quoted in an error.
func hideURLs(source string) string { return likeURL.ReplaceAllString(source, Hidden) }

func defaultAlerts() Alerts {
	return Alerts{
		Kinds: []record.Kind{
			record.KindGate, record.KindFill, record.KindHalt, record.KindStale,
			record.KindMarket, record.KindStart, record.KindStop, record.KindDaily,
		},
		Symbols: []string{}, Command: []string{}, URLs: []Secret{},
	}
}

// Wants reports whether an event is one of the chosen alerts. One that the operator set up always
// is, and a failed delivery never, since sending that could fail in turn.
func (a Alerts) Wants(event record.Event) bool {
	switch {
	case event.Cause == record.CauseAlertFailed:
		return false
	case event.Kind == record.KindAlert:
		return event.Cause != record.CauseAlertSet && event.Cause != record.CauseAlertDropped
	}
	chosen := func(symbol string) bool { return slices.Contains(a.Symbols, symbol) }
	return slices.Contains(a.Kinds, event.Kind) &&
		(len(a.Symbols) == 0 || event.Symbol == "" || chosen(event.Symbol) || slices.ContainsFunc(event.With, chosen))
}

// resolved validates the settings, and returns them with Symbols in their normal spelling.
// URLs, expressions and their symbols are read when a session starts.
func (a Alerts) resolved() (Alerts, error) {
	a.Symbols = normalSymbols(a.Symbols)
	isChance := func(x float64) bool { return x >= 0 && x < 1 }
	switch {
	case !isChance(a.StopChance) || !isChance(a.TargetChance):
		return a, errors.New("alerts.stop_chance and alerts.target_chance must be from 0 to under 1, such as 0.8")
	case 2*len(a.Prices) > MaxPriceAlerts || len(a.Rules) > MaxRuleAlerts || len(a.URLs) > MaxAlertURLs:
		return a, fmt.Errorf("alerts takes at most %d prices, %d rules and %d URLs", MaxPriceAlerts/2, MaxRuleAlerts, MaxAlertURLs)
	}
	isPrice := func(x float64) bool { return x >= 0 && x <= risk.MaxPrice }
	for i, price := range a.Prices {
		if price.Symbol == "" || !isPrice(price.Above) || !isPrice(price.Below) || price.Above+price.Below == 0 {
			return a, fmt.Errorf("alerts.price %d needs a symbol, and a price as above or below", i+1)
		}
	}
	for i, rule := range a.Rules {
		if rule.When == "" {
			return a, fmt.Errorf("alerts.rule %d needs an expression, such as when = \"rsi(close, 14) < 25\"", i+1)
		}
	}
	return a, among("alerts.kinds", record.Kinds(), a.Kinds...)
}
