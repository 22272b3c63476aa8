package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// NoColumn stands for a column that a table lacks.
const NoColumn = -1

// Times reads a column of times as Unix milliseconds. A time with no zone is UTC,
// unless the header names one, as in "Time (UTC+8)".
type Times struct {
	column, clockColumn int
	order               DateOrder
	clockDigits         int // 2, 4 or 6, for times of day written as bare digits
	eastMillis          int64
}

var headerZone = regexp.MustCompile(`(?:UTC|GMT)[+-][\d:]+|\b[A-Z]{3,4}\b`)

// Times prepares to read the dates in column, with the time of day in clockColumn unless
// that is NoColumn. It fails if day and month could be either way round.
func (t *Table) Times(column, clockColumn int) (Times, error) {
	times := Times{column: column, clockColumn: clockColumn, order: t.options.DateOrder}
	for _, at := range []int{column, clockColumn} {
		if at == NoColumn {
			continue
		}
		for _, zone := range headerZone.FindAllString(t.ColumnName(at), -1) {
			if east, ok := parseZone(zone); ok {
				times.eastMillis = east
			}
		}
	}
	open := func(row Row) bool {
		s, ok := parseStamp(row.Cell(column).text)
		return ok && s.order == 0
	}
	var err error
	if times.order == 0 && slices.ContainsFunc(t.Sample, open) {
		times.order, err = t.dateOrder(column)
	}
	if err == nil && clockColumn != NoColumn {
		times.clockDigits, err = t.clockDigits(clockColumn)
	}
	return times, err
}

// clockDigits tells 930 for 09:30 from 930 for 00:09:30 by the longest time in the column.
func (t *Table) clockDigits(column int) (int, error) {
	longest := 0
	err := t.Rows(func(row Row) bool {
		longest = max(longest, len(row.Cell(column).String()))
		return longest <= 4 && !strings.Contains(row.Cell(column).text, ":")
	})
	return min(longest+longest%2, 6), err
}

const dateOrderAdvice = "pass --date-order day-first or --date-order month-first"

// dateOrder reads a whole column for dates that make sense only one way round.
func (t *Table) dateOrder(column int) (DateOrder, error) {
	var dayFirst, monthFirst, either string // the first example of each
	err := t.Rows(func(row Row) bool {
		cell := row.Cell(column)
		s, ok := parseStamp(cell.text)
		if !ok || s.order != 0 {
			return true
		}
		if s.shortYear && either+dayFirst+monthFirst == "" {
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
			*example = fmt.Sprintf("%s on line %d", cell.Quote(), row.Line)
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

// At reads the time of a row.
func (ts Times) At(row Row) (int64, error) {
	cell := row.Cell(ts.column)
	millis, zoned, err := cell.time(ts.order)
	if err != nil {
		return 0, fmt.Errorf("time %s %w", cell.Quote(), err)
	}
	if ts.clockColumn != NoColumn {
		c, ok := row.Cell(ts.clockColumn).clock(ts.clockDigits)
		if !ok {
			return 0, fmt.Errorf("%s is not a time of day", row.Cell(ts.clockColumn).Quote())
		}
		millis, zoned = millis+c.millis, zoned || c.zoned
	}
	if !zoned {
		millis -= ts.eastMillis
	}
	return millis, nil
}

// ParseTime reads a date that begins with its year or names its month, or a Unix time, as Unix milliseconds.
func ParseTime(text string) (int64, error) {
	if s, ok := parseStamp(text); ok && s.order != 0 || len(text) >= 9 {
		if millis, _, err := (Cell{text: text}).time(0); err == nil {
			return millis, nil
		}
	}
	return 0, errors.New("write a time as 2024-01-31 or 2024-01-31T14:30:00Z")
}

// ErrRoundedTime marks a Unix time that a spreadsheet has cut to a few digits.
var ErrRoundedTime = errors.New("has lost its digits, as when a spreadsheet saves a long number: use the original file, or format that column as a number with no decimals before saving")

var (
	errNotTime   = errors.New("is not a date or a Unix time")
	errOpenOrder = errors.New("does not show which part is the day: " + dateOrderAdvice)
)

// time reads a cell as Unix milliseconds, and reports whether the cell fixed its own zone.
func (c Cell) time(order DateOrder) (millis int64, zoned bool, err error) {
	switch c.kind {
	case timeCell:
		if !(c.number > -5.4e12 && c.number < 7.3e12) { // the years 1800 to 2200
			return 0, false, errNotTime
		}
		return int64(c.number), true, nil
	case numberCell:
		return numericTime(c.number)
	}
	if number, ok := parsePlain(c.text, DecimalPoint); ok {
		return numericTime(number)
	}
	if s, ok := parseStamp(c.text); ok {
		if s.order == 0 && order == 0 {
			return 0, false, errOpenOrder
		}
		if millis, ok := s.millis(order); ok {
			return millis, s.clock.zoned, nil
		}
	}
	for _, mark := range [...]DecimalMark{DecimalPoint, DecimalComma} {
		number, ok := parseNumber(c.text, mark)
		if !ok {
			continue
		}
		if millis, zoned, err = numericTime(number); err != nil {
			continue
		}
		// R also writes 1.67256e+12, but in lower case and only where that is exact.
		if at := strings.IndexAny(c.text, "eE"); at >= 0 && (at <= len("1.23456") && c.text[at] == 'E' || at < len("1.234567890") && millis%60_000 != 0) {
			return 0, false, ErrRoundedTime
		}
		return millis, zoned, nil
	}
	return 0, false, errNotTime
}

// numericTime tells a time's unit from its size. The ranges cover 1973 to 2200 without overlap,
// but for digits such as 202401311430, which win over Unix milliseconds in 1976.
func numericTime(v float64) (millis int64, zoned bool, err error) {
	for _, scale := range [...]float64{1, 1e4, 1e6} {
		if v >= 19000101*scale && v < 21000101*scale && v == math.Trunc(v) {
			if s, ok := parseStamp(fmt.Sprint(int64(v))); ok {
				if millis, ok := s.millis(YearFirst); ok {
					return millis, false, nil
				}
			}
		}
	}
	const spreadsheetEpoch = 25569 // 1970 in days since 1899-12-30
	if v >= spreadsheetEpoch && v < 73051 {
		return int64(math.Round((v-spreadsheetEpoch)*86400)) * 1000, false, nil
	}
	for _, perSecond := range [...]float64{1, 1e3, 1e6, 1e9} {
		if v >= 1e8*perSecond && v < 7.3e9*perSecond {
			return int64(math.Round(v / (perSecond / 1000))), true, nil
		}
	}
	return 0, false, errNotTime
}

// clock reads a cell that holds only a time of day. Bare digits are width long, less any zeros that a spreadsheet stripped.
func (c Cell) clock(width int) (clock, bool) {
	text := c.String()
	if digits, rest := cutDigits(text); rest == "" && digits != "" && len(digits) <= width {
		text = "000000"[:width-len(digits)] + digits + "000000"[width:]
	}
	parsed, ok := parseClock(text)
	return parsed, ok && startsWithDigit(text)
}
