package features

import (
	"math/rand/v2"
	"testing"
	"time"

	"gptui/exchange"
)

// closureCounts is what a tape made of a market's gaps, once it had seen four weeks.
type closureCounts struct{ closures, outages, expected, falseAlarms int }

// countClosures walks through 2023, with a bar wherever the market is open.
func countClosures(interval exchange.Interval, open func(time.Time) bool) (c closureCounts) {
	tape, start := NewTape(interval), time.Date(2023, 1, 2, 0, 0, 0, 0, time.UTC)
	var last Move
	for at := start; at.Year() == 2023; at = at.Add(interval.Duration()) {
		if !open(at) {
			continue
		}
		m := tape.Next(exchange.Bar{OpenTime: exchange.TimeOf(at), Open: 1, High: 1, Low: 1, Close: 1})
		switch {
		case at.Sub(start) < 28*24*time.Hour:
		case !m.Follows:
			c.outages++
		case m.Closed > 0 && last.Closing > 0:
			c.closures, c.expected = c.closures+1, c.expected+1
		case m.Closed > 0:
			c.closures++
		case last.Closing > 0:
			c.falseAlarms++
		}
		last = m
	}
	return c
}

func TestClosuresAreToldFromOutages(t *testing.T) {
	weekday := func(at time.Time) bool { return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday }
	on := func(at time.Time, month time.Month, day int) bool { return at.Month() == month && at.Day() == day }
	newYork := func(at time.Time) time.Time {
		if at.YearDay() >= 71 && at.YearDay() < 309 {
			return at.Add(-4 * time.Hour)
		}
		return at.Add(-5 * time.Hour)
	}
	session := func(at time.Time) bool {
		local := newYork(at)
		minute := 60*local.Hour() + local.Minute()
		return weekday(local) && minute >= 570 && minute < 960
	}
	// A holiday or a change of the clocks may bring a false alarm or two.
	for name, c := range map[string]struct {
		interval exchange.Interval
		open     func(time.Time) bool
		want     closureCounts
	}{
		"daily, with a holiday and a lost week": {exchange.Day, func(at time.Time) bool {
			return weekday(at) && !on(at, time.July, 4) && (at.YearDay() < 226 || at.YearDay() > 230)
		}, closureCounts{closures: 47, outages: 1, expected: 46, falseAlarms: 1}},
		"a session through summer time, with a lost hour": {5 * exchange.Minute, func(at time.Time) bool {
			return session(at) && (!on(at, time.June, 7) || at.Hour() != 15)
		}, closureCounts{closures: 240, outages: 1, expected: 240, falseAlarms: 5}},
		"a lunch break": {15 * exchange.Minute, func(at time.Time) bool {
			return weekday(at) && at.Hour() < 6 && at.Hour() != 3
		}, closureCounts{closures: 480, expected: 480, falseAlarms: 4}},
		"always open, with lost days": {exchange.Day, func(at time.Time) bool { return at.YearDay()%50 != 0 }, closureCounts{outages: 7}},
	} {
		if got := countClosures(c.interval, c.open); got.falseAlarms > c.want.falseAlarms || got.closures != c.want.closures ||
			got.outages != c.want.outages || got.expected != c.want.expected {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestWeekendsOfUnevenLengthStayClosures(t *testing.T) {
	got := countClosures(exchange.Day, func(at time.Time) bool {
		_, week := at.ISOWeek()
		holiday := at.Weekday() == time.Monday && week%2 == 0 && week >= 10 && week <= 24
		return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday && !holiday
	})
	if got.outages > 0 || got.expected != got.closures {
		t.Errorf("%+v, want no outage and every weekend expected", got)
	}
}

func TestBarsLostAtRandomAreNoClosure(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, interval := range []exchange.Interval{5 * exchange.Minute, exchange.Hour} {
		if got := countClosures(interval, func(time.Time) bool { return random.Float64() > 0.15 }); got.closures+got.falseAlarms > 0 || got.outages == 0 {
			t.Errorf("%s: %+v", interval, got)
		}
	}
}
