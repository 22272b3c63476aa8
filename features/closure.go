package features

import (
	"math/bits"
	"time"

	"gptui/exchange"
)

const (
	// A gap outside these lengths is never a closure.
	minClosure, maxClosure = 10 * time.Minute, 6 * 24 * time.Hour
	// MaxPause is the longest break within a day's trading, and MaxNight the longest closure that can come every day.
	MaxPause, MaxNight = 4 * time.Hour, 30 * time.Hour
	// pauseRepeats is how often a pause must come to be regular, since missing data is often as short.
	pauseRepeats = 6
	// clockChange is how far summer time moves a market's hours.
	clockChange = time.Hour
	// habitMemory is how long an opening time is remembered after its last regular use.
	habitMemory = 36 * 24 * time.Hour

	closureSlot             = 15 * time.Minute
	slotsInDay, slotsInWeek = int(24 * time.Hour / closureSlot), 7 * slotsInDay
)

// closures tells nights, weekends and holidays from missing data, by the gaps seen so far.
//
// A gap is regular if one of about its length began at the same time the day or the week before, or for
// a pause the last few. Any other long gap that ends at a time of day at which regular ones do is a holiday.
type closures struct {
	Day  [slotsInDay]habit
	Week [slotsInWeek]habit
	// Openings holds, by time of day, when a regular closure last ended, and Latest the last of those.
	Openings [slotsInDay]exchange.Time
	Latest   exchange.Time
	// Usual is the length of that last one.
	Usual time.Duration
	// Shifted says that a closure is now expected only because of summer time, and Unshifted is when that last proved wrong.
	Shifted   bool
	Unshifted exchange.Time
}

// habit is what has followed the bars that end at one time of the day or week.
type habit struct {
	Repeats  uint8  // how many of the last were followed by a gap of about Minutes
	Closures uint8  // a bit for each of the last three that a closure followed, the latest lowest
	Seen     uint8  // up to three
	Minutes  uint16 // the length of the last gap
}

func (h *habit) length() time.Duration { return time.Duration(h.Minutes) * time.Minute }

func alike(a, b time.Duration) bool { return (a - b).Abs() <= a/10 }

// add takes in the gap after a bar, and reports whether it has come often enough to be regular.
func (h *habit) add(gap time.Duration) (regular bool) {
	if gap == 0 || !alike(gap, h.length()) {
		h.Repeats = 0
	}
	if gap > 0 {
		h.Repeats, h.Minutes = min(h.Repeats+1, pauseRepeats), uint16(gap/time.Minute)
	}
	return h.Repeats == pauseRepeats || h.Repeats > 1 && gap > MaxPause
}

func (h *habit) mark(closure bool) {
	h.Closures, h.Seen = h.Closures<<1&0b111, min(h.Seen+1, 3)
	if closure {
		h.Closures |= 1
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
	if c.Shifted && gap == 0 {
		c.Unshifted = end
	}
	day, week, exact := slotOf(end)
	if gap == 0 && !exact {
		return false
	}
	daily, weekly := c.Day[day].add(gap), c.Week[week].add(gap)
	opening, _, _ := slotOf(open)
	regular := daily || weekly
	closure := regular || gap > MaxPause && c.usualOpening(open)
	if regular {
		c.Usual = gap
	}
	// Holidays can make every weekend of a season differ from the last, and the habit must outlive them.
	if closedLastWeek := c.Week[week].Closures&1 == 1; regular || closure && closedLastWeek {
		c.Openings[opening], c.Latest = open, open
	}
	c.Day[day].mark(closure)
	c.Week[week].mark(closure)
	return closure
}

// usualOpening reports whether a gap ends at about a time of day at which regular ones do.
func (c *closures) usualOpening(open exchange.Time) bool {
	const slack = int(clockChange / closureSlot)
	opening, _, _ := slotOf(open)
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
	c.Shifted = false
	if !recent(c.Latest, end) {
		return 0
	}
	length := c.habitAt(end)
	if length == 0 && end.Sub(c.Unshifted).Abs() > maxClosure {
		length = c.habitAt(end.Add(summerTimeShift(end)))
		c.Shifted = length > 0
	}
	return length
}

// summerTimeShift is how far the clocks of America or Europe went forward last Sunday. Markets that
// keep those clocks now close that much earlier than their habit says.
func summerTimeShift(t exchange.Time) time.Duration {
	now := t.UTC()
	_, month, day := now.AddDate(0, 0, -int(now.Weekday())).Date()
	switch {
	case month == time.March && (day >= 8 && day <= 14 || day >= 25):
		return clockChange
	case month == time.October && day >= 25, month == time.November && day <= 7:
		return -clockChange
	}
	return 0
}

func (c *closures) habitAt(end exchange.Time) time.Duration {
	daySlot, weekSlot, exact := slotOf(end)
	day, week := &c.Day[daySlot], &c.Week[weekSlot]
	// A majority of weeks outvotes one holiday. One closure of a regular length shows that the hours have changed.
	weekly := 2*bits.OnesCount8(week.Closures) > int(week.Seen) || week.Closures&1 == 1 && alike(c.Usual, week.length())
	nightly := day.Closures&0b11 == 0b11 || day.Closures&1 == 1 && max(day.length(), c.Usual) <= MaxNight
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
