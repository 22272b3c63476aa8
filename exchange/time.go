package exchange

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Time is Unix milliseconds on the exchange's clock.
type Time int64

// TimeOf converts t, dropping anything finer than a millisecond.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// UTC converts t to a time.Time.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Millisecond }

// String formats t as RFC 3339 in UTC, with a fraction only if there is one.
func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

// Interval is the length of a bar.
type Interval time.Duration

// Common intervals.
const (
	Second = Interval(time.Second)
	Minute = Interval(time.Minute)
	Hour   = Interval(time.Hour)
	Day    = 24 * Hour
	Week   = 7 * Day
	// Month is the mean calendar month. It names the bars of a file, and nothing can step by it.
	Month = 2_629_746 * Second
)

// Intervals lists the lengths that can be streamed. Binance's 3d has no documented
// anchor and its 1M no fixed length, so neither is offered.
func Intervals() []Interval {
	return []Interval{
		Second, Minute, 3 * Minute, 5 * Minute, 15 * Minute, 30 * Minute,
		Hour, 2 * Hour, 4 * Hour, 6 * Hour, 8 * Hour, 12 * Hour, Day, Week,
	}
}

// IntervalNames spells out Intervals.
func IntervalNames() []string {
	var names []string
	for _, i := range Intervals() {
		names = append(names, i.String())
	}
	return names
}

// ParseInterval reads one of IntervalNames.
func ParseInterval(name string) (Interval, error) {
	at := slices.Index(IntervalNames(), name)
	if at < 0 {
		return 0, fmt.Errorf("unknown interval %q: use one of %s", name, strings.Join(IntervalNames(), " "))
	}
	return Intervals()[at], nil
}

// String spells i as Binance does, in the largest unit that divides it.
func (i Interval) String() string {
	if i == Month {
		return "1M"
	}
	for at, unit := range []Interval{Week, Day, Hour, Minute, Second} {
		if i > 0 && i%unit == 0 {
			return fmt.Sprintf("%d%c", i/unit, "wdhms"[at])
		}
	}
	return i.Duration().String()
}

// Finer is the next shorter of an hour, a minute and a second, or zero if there is none.
func (i Interval) Finer() Interval {
	for _, finer := range [...]Interval{Hour, Minute, Second} {
		if finer < i {
			return finer
		}
	}
	return 0
}

// Duration converts i to a time.Duration.
func (i Interval) Duration() time.Duration { return time.Duration(i) }

// Span is the length of n bars, to be added to a Time.
func (i Interval) Span(n int) Time { return Time(i.Duration().Milliseconds()) * Time(n) }

// Floor returns the open time of the bar that holds t. Weeks open on Monday.
func (i Interval) Floor(t Time) Time {
	var anchor Time
	if i%Week == 0 {
		anchor = -Day.Span(3) // the epoch fell on a Thursday
	}
	span := i.Span(1)
	return t - ((t-anchor)%span+span)%span // before 1970 a remainder is negative
}
