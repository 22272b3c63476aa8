package engine

import (
	"fmt"

	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/journal/record"
)

// CheckSettings says why a book's strategy cannot run on bars of an interval. Such a book would never enter.
func CheckSettings(settings record.Settings, interval exchange.Interval) error {
	for _, name := range settings.BookNames() {
		if _, err := direction.Compile(settings.Books[name], interval); err != nil {
			return fmt.Errorf("books.%s.%w", name, err)
		}
	}
	return nil
}

// SymbolsNamed lists the symbols that the books' strategies trade or read by name.
func SymbolsNamed(settings record.Settings, interval exchange.Interval) (symbols []string) {
	for _, name := range settings.BookNames() {
		symbols = append(symbols, settings.Books[name].Symbols...)
		if plan, _ := direction.Compile(settings.Books[name], interval); plan != nil {
			symbols = append(symbols, plan.Others...)
		}
	}
	return symbols
}
