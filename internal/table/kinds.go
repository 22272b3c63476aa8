package table

import (
	"errors"
	"slices"
	"strings"
)

// HoldsTimes reports whether most of a column's first cells are dates or Unix times.
func (t *Table) HoldsTimes(column int) bool {
	return t.mostly(column, func(c Cell) bool { return t.timeError(c) == nil })
}

// HoldsRoundedTimes reports whether most of a column's first cells fail with ErrRoundedTime.
func (t *Table) HoldsRoundedTimes(column int) bool {
	return t.mostly(column, func(c Cell) bool { return errors.Is(t.timeError(c), ErrRoundedTime) })
}

func (t *Table) timeError(c Cell) (err error) {
	for _, order := range [...]DateOrder{DayFirst, MonthFirst, YearFirst} {
		if _, _, err = c.time(order); err == nil {
			break
		}
	}
	return err
}

// HoldsWholeDays reports whether a column's first times all fall at midnight.
func (t *Table) HoldsWholeDays(column int) bool {
	return !slices.ContainsFunc(t.Sample, func(row Row) bool {
		millis, _, _ := row.Cell(column).time(DayFirst)
		return millis%dayMillis != 0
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
func (t *Table) HoldsDates(column int) bool {
	return t.mostly(column, func(c Cell) bool {
		_, number := parseNumber(c.text, DecimalPoint)
		return c.kind == timeCell || !number && isDate(c.text)
	})
}

func (t *Table) mostly(column int, matches func(Cell) bool) bool {
	rows, n := t.Sample[:min(len(t.Sample), 20)], 0
	for _, row := range rows {
		if matches(row.Cell(column)) {
			n++
		}
	}
	return 2*n >= len(rows)
}
