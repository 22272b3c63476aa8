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

// Error says on one line what is wrong, and quotes the source from there.
func (e *Error) Error() string {
	const quoted = 24 // characters
	place := "at the end"
	if rest := []rune(e.Expression.Source)[e.Column-1:]; len(rest) > quoted {
		place = "at `" + string(rest[:quoted]) + "…`"
	} else if len(rest) > 0 {
		place = "at `" + string(rest) + "`"
	}
	return text.Printable(fmt.Sprintf("%s, column %d, %s: %s", e.Expression.Name, e.Column, place, e.Problem))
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
