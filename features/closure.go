package features

import (
	"math/bits"
	"time"

	"gptui/exchange"
)

const (
	// A gap outside these lengths is never a closure.
	minClosure, maxClosure = 10 * time.Minute, 6 * 24 * time.Hour
	// MaxNight is the longest closure that can come every day.
	MaxNight = 30 * time.Hour
	// clockChange is how far summer time moves a market's hours.
	clockChange = time.Hour
	// habitMemory is how long an opening time is remembered after its last regular use.
	habitMemory = 22 * 24 * time.Hour

	closureSlot             = 15 * time.Minute
	slotsInDay, slotsInWeek = int(24 * time.Hour / closureSlot), 7 * slotsInDay
)

// closures tells nights, weekends and holidays from missing data, by the gaps seen so far.
//
// A gap is regular if one of about its length began at the same time the day or the week before.
// Any other gap is a closure too if it ends at a time of day at which regular ones do: a holiday.
type closures struct {
	Day  [slotsInDay]habit
	Week [slotsInWeek]habit
	// Openings holds, by time of day, when a regular closure last ended, and Latest the last of those.
	Openings [slotsInDay]exchange.Time
	Latest   exchange.Time
}

// habit is what has followed the bars that end at one time of the day or week.
type habit struct {
	Gaps    uint8  // a bit for each of the last three, the latest lowest
	Seen    uint8  // how many of those there are
	Minutes uint16 // the length of the last gap
}

func (h *habit) length() time.Duration { return time.Duration(h.Minutes) * time.Minute }

// repeats reports whether the last bar to end here was followed by a gap of about this length.
func (h *habit) repeats(gap time.Duration) bool {
	return h.Gaps&1 == 1 && (gap-h.length()).Abs() <= gap/10
}

func (h *habit) add(gap time.Duration) {
	h.Gaps, h.Seen = h.Gaps<<1&0b111, min(h.Seen+1, 3)
	if gap > 0 {
		h.Gaps, h.Minutes = h.Gaps|1, uint16(gap/time.Minute)
	}
}

// slotOf rounds up, since a thin market may lack its last few bars.
func slotOf(t exchange.Time) (day, week int, exact bool) {
	width, count := exchange.Time(closureSlot.Milliseconds()), exchange.Time(slotsInWeek)
	t = (t%(width*count) + width*count) % (width * count)
	week = int((t + width - 1) / width % count)
	return week % slotsInDay, week, t%width == 0
}

// learn takes in the end of one bar and the opening of the next, and reports whether a closure lay between.
func (c *closures) learn(end, open exchange.Time) bool {
	gap := open.Sub(end)
	if gap < minClosure || gap > maxClosure {
		gap = 0
	}
	day, week, exact := slotOf(end)
	if gap == 0 && !exact {
		return false
	}
	regular := gap > 0 && (c.Day[day].repeats(gap) || c.Week[week].repeats(gap))
	c.Day[day].add(gap)
	c.Week[week].add(gap)
	if gap == 0 {
		return false
	}
	opening, _, _ := slotOf(open)
	if regular {
		c.Openings[opening], c.Latest = open, open
	}
	slack := int(min(clockChange, gap/4) / closureSlot)
	for slot := opening - slack; slot <= opening+slack; slot++ {
		if recent(c.Openings[(slot+slotsInDay)%slotsInDay], open) {
			return true
		}
	}
	return false
}

func recent(then, now exchange.Time) bool { return then != 0 && now.Sub(then) < habitMemory }

// expected is the length of the closure that should follow a bar that ends at a time, or 0.
func (c *closures) expected(end exchange.Time) time.Duration {
	if !recent(c.Latest, end) {
		return 0
	}
	daySlot, weekSlot, exact := slotOf(end)
	day, week := &c.Day[daySlot], &c.Week[weekSlot]
	// A majority of weeks outvotes one holiday, and the latest day shows at once that the hours have changed.
	weekly := 2*bits.OnesCount8(week.Gaps) > int(week.Seen)
	nightly := day.Gaps&0b11 == 0b11 || day.Gaps&1 == 1 && day.length() <= MaxNight
	switch {
	case !exact:
		return 0
	case weekly && (nightly || week.length() > MaxNight):
		return week.length()
	case nightly:
		return day.length()
	}
	return 0
}
