// Package config reads the TOML settings, fills in defaults and validates them.
package config

import (
	"path/filepath"
	"slices"
	"time"
	_ "time/tzdata" // zones must work on systems that ship none

	"github.com/adrg/xdg"

	"gptui/exchange"
	"gptui/exchange/binance"
	"gptui/internal/forecast"
	"gptui/journal/record"
	"gptui/risk"
)

// Config is every setting. config.example.toml explains each one.
type Config struct {
	Symbols  []string `toml:"symbols" json:"symbols"`
	Interval string   `toml:"interval" json:"interval"`
	record.Settings
	Feed    Feed    `toml:"feed" json:"feed"`
	Alerts  Alerts  `toml:"alerts" json:"alerts"`
	Display Display `toml:"display" json:"display"`
}

// Feed says where market data comes from.
type Feed struct {
	RESTURL   string `toml:"rest_url" json:"rest_url"`
	StreamURL string `toml:"stream_url" json:"stream_url"`
}

// Alerts says which events reach the operator, and how.
type Alerts struct {
	Kinds   []record.Kind `toml:"kinds" json:"kinds"`
	Symbols []string      `toml:"symbols" json:"symbols"` // empty: all
	Bell    bool          `toml:"bell" json:"bell"`
	Command []string      `toml:"command" json:"command"` // program and arguments; no shell
}

// Display says how the screen looks.
type Display struct {
	Zone  string `toml:"zone" json:"zone"`
	Theme string `toml:"theme" json:"theme"`
	ASCII bool   `toml:"ascii" json:"ascii"`
}

// Defaults returns the settings in force when there is no file.
func Defaults() Config {
	books := map[string]risk.Policy{}
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual} {
		books[name] = risk.DefaultPolicy(name)
	}
	return Config{
		Symbols:  []string{"BTCUSDT"},
		Interval: "1m",
		Settings: record.Settings{
			Capital: 10_000, Model: forecast.Defaults(), Gate: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Books: books,
		},
		Feed: Feed{RESTURL: binance.DefaultRESTURL, StreamURL: binance.DefaultStreamURL},
		Alerts: Alerts{
			Kinds: []record.Kind{
				record.KindGate, record.KindFill, record.KindHalt, record.KindStale,
				record.KindMiss, record.KindStart, record.KindStop, record.KindDaily,
			},
			Symbols: []string{}, Command: []string{},
		},
		Display: Display{Zone: "UTC", Theme: "auto"},
	}
}

// DefaultPath is the file that is read, if it exists, when none is named.
func DefaultPath() string { return filepath.Join(xdg.ConfigHome, "gptui", "config.toml") }

// BarInterval is Interval, parsed. The config must have been resolved.
func (c Config) BarInterval() exchange.Interval {
	interval, _ := exchange.ParseInterval(c.Interval)
	return interval
}

// Location is Zone, loaded. The config must have been resolved.
func (d Display) Location() *time.Location {
	zone, _ := time.LoadLocation(d.Zone)
	return zone
}

// Wants reports whether an event is one of the chosen alerts.
func (a Alerts) Wants(event record.Event) bool {
	return slices.Contains(a.Kinds, event.Kind) &&
		(len(a.Symbols) == 0 || event.Symbol == "" || slices.Contains(a.Symbols, event.Symbol))
}

// Binance says where the feed is and which bars it reads. The config must have been resolved.
func (c Config) Binance() binance.Config {
	return binance.Config{RESTURL: c.Feed.RESTURL, StreamURL: c.Feed.StreamURL, Interval: c.BarInterval()}
}
