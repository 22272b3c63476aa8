// Package config reads the TOML settings, fills in defaults and validates them.
package config

import (
	"path/filepath"
	"time"
	_ "time/tzdata" // zones must work on systems that ship none

	"github.com/adrg/xdg"

	"gptui/exchange"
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

// Display says how the screen looks.
type Display struct {
	Zone  string `toml:"zone" json:"zone"`
	Theme string `toml:"theme" json:"theme"`
	ASCII bool   `toml:"ascii" json:"ascii"`
}

// Defaults returns the settings in force when there is no file.
func Defaults() Config {
	books := map[string]risk.Policy{}
	for _, name := range []string{risk.Main, risk.Eager, risk.Manual, risk.Swing} {
		books[name] = risk.DefaultPolicy(name)
	}
	return Config{
		Symbols:  []string{"BTCUSDT"},
		Interval: "1m",
		Settings: record.Settings{
			Capital: 10_000, Model: forecast.Defaults(), Gate: risk.DefaultLimits(), Costs: risk.DefaultCosts(), Books: books,
		},
		Feed:    defaultFeed(),
		Alerts:  defaultAlerts(),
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
