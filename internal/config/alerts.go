package config

import (
	"slices"

	"gptui/journal/record"
)

// Alerts says which events reach the operator, and how.
type Alerts struct {
	Kinds   []record.Kind `toml:"kinds" json:"kinds"`
	Symbols []string      `toml:"symbols" json:"symbols"` // empty: all
	Bell    bool          `toml:"bell" json:"bell"`
	Command []string      `toml:"command" json:"command"` // program and arguments; no shell
}

func defaultAlerts() Alerts {
	return Alerts{
		Kinds: []record.Kind{
			record.KindGate, record.KindFill, record.KindHalt, record.KindStale,
			record.KindMiss, record.KindStart, record.KindStop, record.KindDaily,
		},
		Symbols: []string{}, Command: []string{},
	}
}

// Wants reports whether an event is one of the chosen alerts.
func (a Alerts) Wants(event record.Event) bool {
	return slices.Contains(a.Kinds, event.Kind) &&
		(len(a.Symbols) == 0 || event.Symbol == "" || slices.Contains(a.Symbols, event.Symbol))
}

// resolved validates the settings, and returns them with symbols in their normal spelling.
func (a Alerts) resolved() (Alerts, error) {
	a.Symbols = normalSymbols(a.Symbols)
	return a, among("alerts.kinds", record.Kinds(), a.Kinds...)
}
