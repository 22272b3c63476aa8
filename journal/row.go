package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"gptui/exchange/decimal"
)

// row is walked over a record's fields, column by column. One walk serves three
// purposes, so that a table's definition, its inserts and its scans cannot disagree.
type row struct {
	purpose  purpose
	columns  []column // what a declaring walk finds, and the others follow
	values   []any
	at       int    // the column in hand
	group    string // prefix of the names of the columns in hand
	since    int    // the format that added the columns in hand
	optional bool   // the columns in hand may be NULL
	absent   bool   // and are
	err      error
}

type purpose int

const (
	declaring purpose = iota
	storing
	loading
	skipping
)

type column struct {
	name, sqlType string
	nullable      bool
	since         int  // the format that added it; zero for one as old as its table
	large         bool // a light read leaves it out
}

// next moves to a column and says what to do with it.
func (c *row) next(name, sqlType string) purpose {
	c.at++
	switch {
	case c.purpose == declaring:
		if c.group != "" {
			name = c.group + "_" + name
		}
		c.columns = append(c.columns, column{name, sqlType, c.optional, c.since, false})
	case c.absent && c.purpose == storing:
		c.put(nil)
		return skipping
	case c.absent:
		return skipping
	}
	return c.purpose
}

func (c *row) put(value any) { c.values[c.at] = value }

func take[T int64 | float64 | string | []byte](c *row) T {
	value, ok := c.values[c.at].(T)
	if !ok {
		c.fail(errors.New("the value is of the wrong type"))
	}
	return value
}

// fail blames the column in hand, unless err is nil or an earlier one failed.
func (c *row) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.columns[c.at].name, err)
	}
}

// grouped walks columns whose names share a prefix.
func (c *row) grouped(group string, walk func()) {
	c.group = group
	walk()
	c.group = ""
}

// nullable walks a group of columns that are NULL together, and reports whether they hold values.
func (c *row) nullable(group string, present bool, walk func()) bool {
	if c.purpose == loading {
		present = c.values[c.at+1] != nil
	}
	c.optional, c.absent = true, !present
	c.grouped(group, walk)
	c.optional, c.absent = false, false
	return present
}

func integer[T ~int | ~int64](c *row, name string, field *T) {
	switch c.next(name, "INTEGER") {
	case storing:
		c.put(int64(*field))
	case loading:
		*field = T(take[int64](c))
	}
}

func boolean(c *row, name string, field *bool) {
	var number int
	if *field {
		number = 1
	}
	integer(c, name, &number)
	*field = number != 0
}

func float(c *row, name string, field *float64) {
	switch c.next(name, "REAL") {
	case storing:
		if *field == 0 {
			*field = 0 // SQLite drops the sign of -0, so the hash must too
		}
		c.put(*field)
	case loading:
		*field = take[float64](c)
	default:
		return
	}
	if math.IsNaN(*field) || math.IsInf(*field, 0) {
		c.fail(fmt.Errorf("%v is not a finite number", *field))
	}
}

func text[T ~string](c *row, name string, field *T) {
	switch c.next(name, "TEXT") {
	case storing:
		c.put(strings.ToValidUTF8(string(*field), "\uFFFD")) // or pandas could not read the table
	case loading:
		*field = T(take[string](c))
	}
}

// exact is a decimal, spelt out in full.
func exact(c *row, name string, field *decimal.Decimal) {
	switch c.next(name, "TEXT") {
	case storing:
		c.put(field.String())
	case loading:
		value, err := decimal.Parse(take[string](c))
		c.fail(err)
		*field = value
	}
}

// blob is NULL when it is empty.
func blob(c *row, name string, field *[]byte) {
	c.nullable("", len(*field) > 0, func() {
		switch c.next(name, "BLOB") {
		case storing:
			c.put(*field)
		case loading:
			*field = take[[]byte](c)
		}
	})
}

// largeBlob is a blob that only some readers want.
func largeBlob(c *row, name string, field *[]byte) {
	if blob(c, name, field); c.purpose == declaring {
		c.columns[len(c.columns)-1].large = true
	}
}

// nested is a list or a tree of settings, as JSON.
func nested[T any](c *row, name string, field *T) {
	switch c.next(name, "TEXT") {
	case storing:
		encoded, err := json.Marshal(field)
		c.fail(err)
		c.put(string(encoded))
	case loading:
		c.fail(json.Unmarshal([]byte(take[string](c)), field))
	}
}

// addedIn walks columns that a later format added. They must be nullable.
func (c *row) addedIn(format int, walk func()) {
	c.since = format
	walk()
	c.since = 0
}

// orNull is a column of any kind that is NULL for the zero value.
func orNull[T comparable](c *row, name string, field *T, kind func(*row, string, *T)) {
	var zero T
	c.nullable("", *field != zero, func() { kind(c, name, field) })
}

// listOrNull is a list as JSON, and NULL when it is empty.
func listOrNull[T any](c *row, name string, list *[]T) {
	c.nullable("", len(*list) > 0, func() { nested(c, name, list) })
}

// slot is the place of one possible item of a list: its key, and the prefix of its columns.
type slot[K comparable] struct {
	key   K
	group string
}

// slotted gives each possible item of a list its own columns, which are NULL if the list
// lacks it. For the lists that come with every bar this is a fraction of the size of JSON.
// Items from the first that has no slot go to the column named more, as JSON, so that a list
// can gain an item without a new format.
func slotted[K comparable, T any](c *row, more string, list *[]T, slots []slot[K], key func(*T) *K, walk func(*row, *T)) {
	rest := *list
	var item, zero T
	for _, s := range slots {
		item = zero
		listed := len(rest) > 0 && *key(&rest[0]) == s.key
		if listed {
			item, rest = rest[0], rest[1:]
		}
		if c.nullable(s.group, listed, func() { walk(c, &item) }) && c.purpose == loading {
			if *list == nil {
				*list = make([]T, 0, len(slots))
			}
			*key(&item) = s.key
			*list = append(*list, item)
		}
	}
	if c.nullable("", len(rest) > 0, func() { nested(c, more, &rest) }) && c.purpose == loading {
		*list = append(*list, rest...)
	}
}
