package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads what time.ParseDuration does, with weeks and days before it: 90m, 2d12h, 1.5w.
// It takes no sign.
func ParseDuration(given string) (time.Duration, error) {
	const day, longest = 24 * time.Hour, 100 * 365 * 24 * time.Hour
	invalid := fmt.Errorf("%.40q is not a length of time: write it as 90m, 4h, 2d12h or 1w", given)
	rest := strings.TrimSpace(given)
	if rest == "" || strings.ContainsAny(rest, "+-") {
		return 0, invalid
	}
	var total time.Duration
	for _, unit := range []struct {
		letter string
		length time.Duration
	}{{"w", 7 * day}, {"d", day}} {
		digits, after, found := strings.Cut(rest, unit.letter)
		if !found {
			continue
		}
		count, err := strconv.ParseFloat(digits, 64)
		if err != nil || !(count <= float64(longest/unit.length)) {
			return 0, invalid
		}
		total, rest = total+time.Duration(math.Round(count*float64(unit.length))), after
	}
	if rest == "" {
		return total, nil
	}
	short, err := time.ParseDuration(rest)
	if err != nil || short > longest-total {
		return 0, invalid
	}
	return total + short, nil
}
