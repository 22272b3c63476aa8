package table

import (
	"cmp"
	"math"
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

// The spellings of dates and times.
const (
	weekday   = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?`
	monthName = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	separator = `(?:st|nd|rd|th)?[-/., 年月]+`
	// 20240131, or three parts in any order.
	dateGroups = `(?:(\d{4})(\d\d)(\d\d)|(\d{4}|\d\d?|` + monthName + `)` + separator + `(\d\d?|` + monthName + `)` + separator + `(\d{4}|\d\d?)日?)`
	// 13:30, 13:30:00.250, 133000, 1:30 PM or 01-PM.
	clockGroups = `(\d\d?)(?:[:.]?(\d\d)(?:[:.]?(\d\d)(?:[.,](\d+))?)?)?(?:[-\p{Zs}]*([ap])m)?`
	zoneGroup   = ` *([-+a-z].*)?`
)

var (
	stampPattern = newPattern(`(?i)^'?` + weekday + dateGroups + `(?:[T ,_]*` + clockGroups + `)?` + zoneGroup + `$`)
	clockPattern = newPattern(`(?i)^` + clockGroups + zoneGroup + `$`)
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
	millis int64
	zone   *time.Location // nil if none is written
}

// millis returns the time on the stamp's own clock, reading the parts in the given order unless the spelling fixed one.
func (s stamp) millis(order DateOrder) (int64, bool) {
	year, month, day := s.parts[0], s.parts[1], s.parts[2]
	switch cmp.Or(s.order, order) {
	case DayFirst:
		day, year = year, day
	case MonthFirst:
		month, day, year = year, month, day
	}
	if s.shortYear {
		year = 1970 + (year+30)%100 // 70 is 1970, and 69 is 2069
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	valid := year >= 1800 && year <= 2200 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || date.Day() == day)
	return date.UnixMilli() + s.clock.millis, valid
}

// parseStamp reads a date in numbers or with an English month, then any time of day and zone.
func parseStamp(text string) (s stamp, ok bool) {
	var groups [12]string
	if !stampPattern.match(text, groups[:]) {
		return s, false
	}
	parts := groups[3:6]
	if parts[0] == "" {
		parts = groups[:3]
	}
	for at, part := range parts {
		if isDigit(part[0]) {
			s.parts[at] = atoi(part)
			continue
		}
		s.parts[at] = 1 + strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", strings.ToLower(part[:3]))/4
		s.order = [...]DateOrder{MonthFirst, DayFirst}[at]
	}
	if len(parts[0]) == 4 && isDigit(parts[0][0]) {
		s.order = YearFirst
	}
	s.shortYear = s.order != YearFirst && len(parts[2]) < 4
	s.clock, ok = clockOf(groups[6:])
	return s, ok && (!s.shortYear || len(parts[2]) == 2)
}

// clockOf reads what clockGroups and zoneGroup took. Nothing at all is midnight.
func clockOf(groups []string) (c clock, ok bool) {
	hour, minute, second, fraction, half, zone := atoi(groups[0]), atoi(groups[1]), atoi(groups[2]), groups[3], groups[4], groups[5]
	switch {
	case half != "" && hour > 12, half == "" && groups[0] != "" && groups[1] == "":
		return c, false
	case half == "p" || half == "P":
		hour = hour%12 + 12
	case half != "":
		hour %= 12
	}
	fraction = fraction[:min(len(fraction), 3)]
	c = clock{int64(((hour*60+minute)*60+second)*1000 + atoi(fraction)*int(math.Pow10(3-len(fraction)))), zoneNamed(zone)}
	return c, c.millis <= dayMillis && minute < 60 && second < 60 && (zone == "" || c.zone != nil)
}

// atoi converts a few digits.
func atoi(digits string) (n int) {
	for at := range len(digits) {
		n = n*10 + int(digits[at]-'0')
	}
	return n
}
