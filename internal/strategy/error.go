package strategy

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"gptui/internal/text"
)

// Error is a mistake in an expression.
type Error struct {
	Expression Expression
	Column     int // in characters from the start of the source, which is 1
	Problem    string
}

// Error says what is wrong, and on two more lines points at where.
func (e *Error) Error() string {
	const reach = 50 // characters shown on either side
	source, at := []rune(text.Printable(e.Expression.Source)), e.Column-1
	from, to := max(at-reach, 0), min(at+reach, len(source))
	return fmt.Sprintf("%s, column %d: %s\n  %s\n  %s^",
		e.Expression.Name, e.Column, text.Printable(e.Problem), string(source[from:to]), strings.Repeat(" ", at-from))
}

// didYouMean offers the name that takes the fewest edits to reach, unless it takes too many to be meant.
func didYouMean(typed string, names []string) string {
	best, fewest := "", len(typed)/2+2
	for _, name := range names {
		if edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); edits < fewest {
			best, fewest = name, edits
		}
	}
	if best == "" {
		return ""
	}
	return ": did you mean " + best + "?"
}
