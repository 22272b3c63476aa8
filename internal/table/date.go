package table

import (
	"strings"
	"time"
)

const dayMillis = 24 * 60 * 60 * 1000

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder uint8

// With no order given, the whole column settles day or month first.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
	YearFirst // needed only for a year of two digits
)

// stamp is a date and time as written, before the order of its parts is known.
type stamp struct {
	parts     [3]int
	order     DateOrder // zero if the spelling leaves it open
	shortYear bool
	clock     clock
}

// clock is a time of day.
type clock struct {
	millis int64 // after midnight UTC if zoned, else after local midnight
	zoned  bool
}

// millis returns the Unix time, reading the parts in the given order unless the spelling fixed one.
func (s stamp) millis(order DateOrder) (int64, bool) {
	if s.order != 0 {
		order = s.order
	}
	year, month, day := s.parts[0], s.parts[1], s.parts[2]
	switch order {
	case DayFirst:
		day, year = year, day
	case MonthFirst:
		month, day, year = year, month, day
	}
	if s.shortYear {
		year = 1970 + (year+30)%100
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	valid := year >= 1800 && year <= 2200 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || date.Day() == day)
	return date.UnixMilli() + s.clock.millis, valid
}

func isDate(text string) bool {
	_, ok := parseStamp(text)
	return ok
}

// parseStamp reads a date in numbers or with an English month, then any time of day and zone.
func parseStamp(text string) (s stamp, ok bool) {
	text = strings.TrimPrefix(text, "'")
	if digits, _ := cutDigits(text); len(digits) == 8 || len(digits) == 12 || len(digits) == 14 {
		s = stamp{parts: [3]int{atoi(text[:4]), atoi(text[4:6]), atoi(text[6:8])}, order: YearFirst}
		s.clock, ok = parseClock(text[8:])
		return s, ok
	}
	var widths [3]int
	named := -1 // which part is a month's name
	for n := 0; n < 3; {
		text = trimDateSeparators(text)
		if digits, rest := cutDigits(text); digits != "" && len(digits) <= 4 {
			s.parts[n], widths[n], text = atoi(digits), len(digits), rest
			n++
			continue
		}
		word, rest := cutLetters(text)
		if month := nameIndex(word, months); month >= 0 && named < 0 && n < 2 {
			s.parts[n], named = month+1, n
			n++
		} else if nameIndex(word, weekdays) < 0 && (len(word) != 2 || !strings.Contains("st nd rd th", word)) {
			return stamp{}, false
		}
		text = rest
	}
	s.shortYear = widths[0] != 4 && widths[2] != 4
	switch {
	case widths[1] > 2 || widths[0] == 3 || widths[2] == 3 || s.shortYear && widths[2] != 2:
		return stamp{}, false
	case widths[0] == 4:
		s.order = YearFirst
	case named == 0:
		s.order = MonthFirst
	case named == 1:
		s.order = DayFirst
	}
	s.clock, ok = parseClock(strings.TrimPrefix(text, "日"))
	return s, ok
}

func trimDateSeparators(s string) string {
	for s != "" {
		switch {
		case s[0] == '-' || s[0] == '/' || s[0] == '.' || s[0] == ' ' || s[0] == ',':
			s = s[1:]
		case strings.HasPrefix(s, "年") || strings.HasPrefix(s, "月"):
			s = s[len("年"):]
		default:
			return s
		}
	}
	return s
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// nameIndex finds the name that word spells or abbreviates.
func nameIndex(word string, names []string) int {
	for at, name := range names {
		if len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return at
		}
	}
	return -1
}

// parseClock reads 13:30, 13:30:00.250, 133000, 1:30 PM or 01-PM, then any zone. Nothing at all is midnight.
func parseClock(text string) (c clock, ok bool) {
	if text == "" {
		return clock{}, true
	}
	if offset, ok := parseZone(text); ok {
		return clock{-offset, true}, true
	}
	digits, text := cutDigits(strings.TrimLeft(text, "Tt ,_"))
	var parts [3]int // hour, minute, second
	n := 0
	switch len(digits) {
	case 4, 6:
		for ; 2*n < len(digits); n++ {
			parts[n] = atoi(digits[2*n : 2*n+2])
		}
	case 1, 2:
		parts[0], n = atoi(digits), 1
		for ; n < 3 && len(text) >= 3 && (text[0] == ':' || text[0] == '.') && isDigit(text[1]) && isDigit(text[2]); n++ {
			parts[n], text = atoi(text[1:3]), text[3:]
		}
	default:
		return clock{}, false
	}
	if n == 3 && text != "" && (text[0] == '.' || text[0] == ',') {
		digits, text = cutDigits(text[1:])
		c.millis = int64(atoi((digits + "000")[:3]))
	}
	word, rest := cutLetters(strings.TrimLeft(text, " -\u202f\u00a0"))
	if pm := strings.EqualFold(word, "pm"); pm || strings.EqualFold(word, "am") {
		if parts[0] > 12 {
			return clock{}, false
		}
		if parts[0], text = parts[0]%12, rest; pm {
			parts[0] += 12
		}
	} else if n == 1 {
		return clock{}, false
	}
	c.millis += int64((parts[0]*60+parts[1])*60+parts[2]) * 1000
	if c.millis > dayMillis || parts[1] > 59 || parts[2] > 59 {
		return clock{}, false
	}
	if text == "" {
		return c, true
	}
	offset, ok := parseZone(text)
	return clock{c.millis - offset, true}, ok
}

// zoneHours holds the abbreviations that name one offset the world over. CST and IST do not.
var zoneHours = map[string]int64{
	"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8,
	"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "PDT": -7,
}

// parseZone reads Z, UTC, +09:00, GMT-0500 or UTC+8 as milliseconds east. A name may follow an offset.
func parseZone(text string) (int64, bool) {
	if text == "Z" {
		return 0, true
	}
	name, text := cutLetters(strings.TrimLeft(text, " "))
	hours, known := zoneHours[strings.ToUpper(name)]
	if text == "" {
		return hours * 3_600_000, known
	}
	if name != "" && (!known || hours != 0) || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	offset, _, _ := strings.Cut(text[1:], " ")
	hour, rest := cutDigits(offset)
	minute := strings.TrimPrefix(rest, ":")
	if len(hour) == 4 && rest == "" {
		hour, minute = hour[:2], hour[2:]
	}
	if digits, rest := cutDigits(minute); hour == "" || len(hour) > 2 || rest != "" || len(digits) > 2 || atoi(hour) > 14 || atoi(minute) > 59 {
		return 0, false
	}
	east := int64(atoi(hour)*60+atoi(minute)) * 60_000
	if text[0] == '-' {
		return -east, true
	}
	return east, true
}

func cutLetters(s string) (letters, rest string) {
	n := 0
	for n < len(s) && 'a' <= s[n]|0x20 && s[n]|0x20 <= 'z' {
		n++
	}
	return s[:n], s[n:]
}

// atoi converts a few digits.
func atoi(digits string) (n int) {
	for at := range len(digits) {
		n = n*10 + int(digits[at]-'0')
	}
	return n
}
