package exchange

import (
	"testing"
	"time"
)

func TestFloor(t *testing.T) {
	for _, c := range []struct {
		interval Interval
		at, want string
	}{
		{15 * Minute, "2024-03-07T10:44:59Z", "2024-03-07T10:30:00Z"},
		{Week, "2017-07-09T23:59:59Z", "2017-07-03T00:00:00Z"},
		{Week, "2017-07-03T00:00:00Z", "2017-07-03T00:00:00Z"},
		{Day, "1962-01-02T15:00:00Z", "1962-01-02T00:00:00Z"},
		{Week, "1962-01-03T15:00:00Z", "1962-01-01T00:00:00Z"},
	} {
		at, _ := time.Parse(time.RFC3339, c.at)
		if got := c.interval.Floor(TimeOf(at)).String(); got != c.want {
			t.Errorf("%s of %s: got %s, want %s", c.interval, c.at, got, c.want)
		}
	}
}
