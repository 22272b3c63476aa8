// Package text keeps strings from files, exchanges and notes inert wherever they are shown.
package text

import (
	"strings"
	"unicode"
)

// Printable replaces control characters, which could drive a terminal or reorder a line, with spaces.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, s)
}

// Cell spells s as a CSV text cell: printable, quoted if need be, and never a spreadsheet formula.
func Cell(s string) string {
	s = Printable(s)
	if strings.IndexAny(strings.TrimSpace(s), "=+-@") == 0 {
		s = "'" + s
	}
	// A spreadsheet may split at semicolons too, which would start a new, unguarded cell.
	if strings.ContainsAny(s, `,;"`) {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}
