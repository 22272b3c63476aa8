package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	NoColumn             = -1    // stands for a column that a table lacks
	spreadsheetEpochDays = 25569 // 1970 in days since 1899-12-30
)

// Times reads a column of times as Unix milliseconds. A time with no zone is in the one that the
// header names, as in "Time (UTC+8)", else in Options.Zone, else in UTC.
type Times struct {
	column, clockColumn int
	order               DateOrder
	clockDigits         int // 2, 4 or 6, for times of day written as bare digits
	zone                *time.Location
	daily               bool // the rows are days or more apart, so each keeps its own date
}

var headerZone = regexp.MustCompile(`(?i:UTC|GMT)(?:[+-][\d:]+)?|\w+/\w+|\b[A-Z]{3,4}\b`)

// Times prepares to read the dates in column, with the time of day in clockColumn unless
// that is NoColumn. It fails if day and month could be either way round.
func (t *Table) Times(column, clockColumn int) (ts Times, err error) {
	ts = Times{column: column, clockColumn: clockColumn, order: t.options.DateOrder, zone: cmp.Or(t.options.Zone, t.zone, time.UTC)}
	for _, name := range headerZone.FindAllString(t.ColumnName(column)+" "+t.ColumnName(clockColumn), -1) {
		ts.zone = cmp.Or(zoneNamed(name), ts.zone)
	}
	if row := t.Sample[0]; t.mostly(column, isRoundedTime) {
		return ts, fmt.Errorf("%s: time %s %w", t.Place(row.Line), row.Cell(column).Quote(), errRoundedTime)
	}
	open := func(row Row) bool {
		s, ok := parseStamp(row.Cell(column).text)
		return ok && s.order == 0
	}
	if ts.order == 0 && slices.ContainsFunc(t.Sample, open) {
		ts.order, err = t.dateOrder(column)
	}
	if clockColumn != NoColumn {
		for row := range t.Preview { // the longest tells 930 for 09:30 from 930 for 00:09:30
			ts.clockDigits = min(max(ts.clockDigits, (len(row.Cell(clockColumn).String())+1)/2*2), 6)
			if ts.clockDigits == 6 || strings.Contains(row.Cell(clockColumn).text, ":") {
				break
			}
		}
	}
	ts.daily = ts.areDaily(t)
	return ts, err
}

// areDaily reports whether the first times are all about a day or more apart, or there is just one, at midnight.
func (ts *Times) areDaily(t *Table) bool {
	var walls []int64
	for row := range t.Preview {
		millis, zone, err := ts.written(row)
		wall := ts.local(millis, zone)
		if err != nil || slices.Contains(walls, wall) {
			continue
		}
		near := slices.ContainsFunc(walls, func(other int64) bool { return max(wall-other, other-wall) < dayMillis*5/6 })
		if walls = append(walls, wall); near || len(walls) == 50 {
			return !near
		}
	}
	return len(walls) != 1 || walls[0]%dayMillis == 0
}

const dateOrderAdvice = "pass --date-order day-first or --date-order month-first"

// dateOrder reads a whole column for dates that make sense only one way round.
func (t *Table) dateOrder(column int) (DateOrder, error) {
	var dayFirst, monthFirst, either string // the first example of each
	err := t.Rows(func(row Row) bool {
		s, ok := parseStamp(row.Cell(column).text)
		if !ok || s.order != 0 {
			return true
		}
		if s.shortYear {
			t.Note("took the two-digit year to come last in each date; if it comes first, pass --date-order year-first")
		}
		asDay, dayValid := s.millis(DayFirst)
		asMonth, monthValid := s.millis(MonthFirst)
		example := &either
		switch {
		case asDay == asMonth || !dayValid && !monthValid:
			return true
		case !monthValid:
			example = &dayFirst
		case !dayValid:
			example = &monthFirst
		}
		if *example == "" {
			*example = fmt.Sprintf("%s on line %d", row.Cell(column).Quote(), row.Line)
		}
		return true
	})
	switch {
	case err != nil:
		return 0, err
	case dayFirst != "" && monthFirst != "":
		return 0, fmt.Errorf("%s: %s is day first but %s is month first: correct one, or %s", t.Name, dayFirst, monthFirst, dateOrderAdvice)
	case monthFirst != "":
		return MonthFirst, nil
	case dayFirst == "" && either != "":
		return 0, fmt.Errorf("%s: %s could be day first or month first, and no other date settles it: %s", t.Name, either, dateOrderAdvice)
	}
	return DayFirst, nil
}

// Exact makes each time the instant that is written. Otherwise times a day or more apart are taken
// to label days, and local midnight becomes midnight UTC.
func (ts *Times) Exact() { ts.daily = false }

// At reads the time of a row: the first, if its clock showed that time twice.
func (ts *Times) At(row Row) (int64, error) {
	first, _, err := ts.Instants(row)
	return first, err
}

// Instants reads the time of a row. The two differ only in the hour that clocks go back over.
func (ts *Times) Instants(row Row) (first, last int64, err error) {
	millis, zone, err := ts.written(row)
	first, last, exists := instants(millis, zone)
	if ts.daily && err == nil {
		wall := ts.local(millis, zone)
		date := time.UnixMilli(wall).Truncate(24 * time.Hour).UnixMilli()
		if wall == date || first < date {
			return date, date, nil
		}
	}
	if !exists && err == nil {
		err = fmt.Errorf("time %s lies in the hour that the clocks of %s skip, so that may be the wrong zone", row.Cell(ts.column).Quote(), zone)
	}
	return first, last, err
}

// written reads the time of a row on the clock that it is written in, and that clock's zone.
func (ts *Times) written(row Row) (int64, *time.Location, error) {
	millis, zone, err := row.Cell(ts.column).time(ts.order)
	c, isClock := clock{}, true
	if ts.clockColumn != NoColumn {
		c, isClock = row.Cell(ts.clockColumn).clock(ts.clockDigits)
	}
	if err != nil {
		err = fmt.Errorf("time %s %w", row.Cell(ts.column).Quote(), err)
	} else if !isClock {
		err = fmt.Errorf("%s is not a time of day", row.Cell(ts.clockColumn).Quote())
	}
	return millis + c.millis, cmp.Or(c.zone, zone, ts.zone), err
}

// local puts a written time on the market's own clock, which a Unix time says nothing about.
func (ts *Times) local(millis int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return wallClock(millis, ts.zone)
	}
	return millis
}

// ParseTime reads a date that begins with its year or names its month, or a Unix time, as Unix milliseconds.
func ParseTime(text string) (int64, error) {
	millis, err := (&Times{clockColumn: NoColumn, zone: time.UTC}).At(Row{Cells: []Cell{{text: text}}})
	if _, isDate := parseStamp(text); err != nil || !isDate && len(text) < 9 {
		return 0, errors.New("write a time as 2024-01-31 or 2024-01-31T14:30:00Z")
	}
	return millis, nil
}

var (
	errNotTime     = errors.New("is not a date or a Unix time")
	errRoundedTime = errors.New("has lost its digits, as when a spreadsheet saves a long number: use the original file, or format that column as a number with no decimals before saving")
)

// time reads a cell as milliseconds since 1970 on the clock of a zone, which is nil if the cell does not say.
func (c Cell) time(order DateOrder) (int64, *time.Location, error) {
	switch {
	case c.kind == numberCell:
		return numericTime(c.number)
	case c.kind != textCell && !(c.number > -5.4e12 && c.number < 7.3e12): // the years 1800 to 2200
		return 0, nil, errNotTime
	case c.kind == instantCell:
		return int64(c.number), time.UTC, nil
	case c.kind == localTimeCell:
		return int64(c.number), nil, nil
	}
	if number, ok := parsePlain(c.text, DecimalPoint); ok {
		return numericTime(number)
	}
	if s, ok := parseStamp(c.text); ok && s.order == 0 && order == 0 {
		return 0, nil, errors.New("does not show which part is the day: " + dateOrderAdvice)
	} else if millis, valid := s.millis(order); ok && valid {
		return millis, s.clock.zone, nil
	}
	number, _ := AnyNumber(c)
	millis, zone, err := numericTime(number)
	// R also writes 1.67256e+12, but in lower case and only where that is exact.
	at := strings.IndexAny(c.text, "eE")
	if err == nil && at >= 0 && (at <= len("1.23456") && c.text[at] == 'E' || at < len("1.234567890") && millis%60_000 != 0) {
		err = errRoundedTime
	}
	return millis, zone, err
}

// numericTime tells a time's unit from its size. The ranges cover 1973 to 2200 without overlap,
// but for digits such as 202401311430, which win over Unix milliseconds in 1976.
func numericTime(v float64) (int64, *time.Location, error) {
	for _, scale := range [...]float64{1, 1e4, 1e6, 1e9} {
		if v >= 19000101*scale && v < 21000101*scale && v == math.Trunc(v) {
			s, ok := parseStamp(strconv.FormatInt(int64(v/max(scale/1e6, 1)), 10)) // less any milliseconds
			if millis, valid := s.millis(YearFirst); ok && valid {
				return millis, nil, nil
			}
		}
	}
	if v >= spreadsheetEpochDays && v < 73051 {
		return dayCountMillis(v - spreadsheetEpochDays), nil, nil
	}
	for _, perSecond := range [...]float64{1, 1e3, 1e6, 1e9} {
		if v >= 1e8*perSecond && v < 7.3e9*perSecond {
			return int64(math.Round(v / (perSecond / 1000))), time.UTC, nil
		}
	}
	return 0, nil, errNotTime
}

// dayCountMillis rounds to the second, as a count of days has few digits to spare.
func dayCountMillis(days float64) int64 { return int64(math.Round(days*86400)) * 1000 }

// clock reads a cell that holds only a time of day. Bare digits are width long, less any zeros that a spreadsheet stripped.
func (c Cell) clock(width int) (clock, bool) {
	if c.kind == numberCell && c.number > 0 && c.number < 1 { // a workbook's fraction of a day
		return clock{millis: dayCountMillis(c.number)}, true
	}
	text := c.String()
	if text != "" && len(text) <= width && strings.TrimLeft(text, "0123456789") == "" {
		text = "000000"[:width-len(text)] + text + "000000"[width:]
	}
	var groups [6]string
	matches := clockPattern.match(text, groups[:])
	parsed, valid := clockOf(groups[:])
	return parsed, matches && valid
}
