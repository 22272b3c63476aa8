package table

import (
	"errors"
	"slices"
	"strings"
)

// HoldsTimes reports whether most of a column's first cells are dates or Unix times.
func (t *Table) HoldsTimes(column int) bool { return t.mostly(column, isTime) }

// HoldsInstants is true of times that could not be prices or row numbers, as a spreadsheet's 45292.5 could.
func (t *Table) HoldsInstants(column int) bool {
	return t.mostly(column, func(c Cell) bool {
		number, _ := DecimalPoint.Number(c)
		return isRoundedTime(c) || isTime(c) && (number == 0 || number > 1e7)
	})
}

func timeError(c Cell) error {
	_, _, err := c.time(DayFirst)
	return err
}

func isRoundedTime(c Cell) bool { return errors.Is(timeError(c), errRoundedTime) }
func isTime(c Cell) bool        { return timeError(c) == nil || isDate(c) }

// HoldsWholeDays reports whether a column's first times all fall at midnight.
func (t *Table) HoldsWholeDays(column int) bool {
	return !slices.ContainsFunc(t.Sample, func(row Row) bool {
		millis, _, _ := row.Cell(column).time(DayFirst)
		written, _ := parseStamp(row.Cell(column).text) // its date may be month first
		return millis%dayMillis != 0 || written.clock.millis != 0
	})
}

// HoldsClocks reports whether most of a column's first cells are times of day. Bare digits count only if allowed.
func (t *Table) HoldsClocks(column int, bareDigits bool) bool {
	return t.mostly(column, func(c Cell) bool {
		_, ok := c.clock(6)
		return ok && (bareDigits || strings.Contains(c.text, ":"))
	})
}

// HoldsDates reports whether most of a column's first cells are dates that could not be numbers.
func (t *Table) HoldsDates(column int) bool { return t.mostly(column, isDate) }

func isDate(c Cell) bool {
	_, isNumber := DecimalPoint.Number(c)
	_, isStamp := parseStamp(c.text)
	return c.kind == instantCell || c.kind == localTimeCell || isStamp && !isNumber
}

func (t *Table) mostly(column int, matches func(Cell) bool) bool {
	rows := t.Sample[:min(len(t.Sample), 20)]
	return 2*Count(rows, func(row Row) bool { return matches(row.Cell(column)) }) >= len(rows)
}
