package text

import (
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for given, hours := range map[string]float64{"90m": 1.5, "4h": 4, "2d12h": 60, "1.5d": 36, "1w1d": 192, "0": 0} {
		if got, err := ParseDuration(given); err != nil || got != time.Duration(hours*float64(time.Hour)) {
			t.Errorf("%s: got %v, %v, want %v hours", given, got, err, hours)
		}
	}
	for _, given := range []string{"", "5", "d", "-1h", "1d-1h", "NaNd", "1e9w", "1d1w", "1dd", "2500000h", "soon"} {
		if got, err := ParseDuration(given); err == nil {
			t.Errorf("%q: got %v, want an error", given, got)
		}
	}
}
