package journal

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gptui/journal/record"
)

// table stores one type of record. Each row is seq, the record's columns, then hash.
type table struct {
	name    string
	holds   reflect.Type
	since   int // the format that added it
	columns []column
	indexes []string // each is what follows the table's name in CREATE INDEX
	store   func(*row, record.Record)
	load    func(*row) record.Record
}

func newTable[R record.Record](name string, since int, walk func(*row, *R), indexes ...string) *table {
	declared := row{purpose: declaring}
	walk(&declared, new(R))
	return &table{
		name: name, since: since, holds: reflect.TypeFor[R](), columns: declared.columns, indexes: indexes,
		store: func(c *row, rec record.Record) {
			fields := rec.(R)
			walk(c, &fields)
		},
		load: func(c *row) record.Record {
			var fields R
			walk(c, &fields)
			return fields
		},
	}
}

// width is the number of values in a whole row.
func (t *table) width() int { return len(t.columns) + 2 }

func (t *table) has(name string) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.name == name })
}

func (t *table) hasLarge() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.large })
}

func (t *table) createSQL() string {
	var sql strings.Builder
	fmt.Fprintf(&sql, "CREATE TABLE %s (\n  seq INTEGER PRIMARY KEY,\n", t.name)
	for _, c := range t.columns {
		constraint := " NOT NULL"
		if c.nullable {
			constraint = ""
		}
		fmt.Fprintf(&sql, "  %s %s%s,\n", c.name, c.sqlType, constraint)
	}
	sql.WriteString("  hash INTEGER NOT NULL\n);\n")
	for i, index := range t.indexes {
		fmt.Fprintf(&sql, "CREATE INDEX %s_%d ON %[1]s %[3]s;\n", t.name, i+1, index)
	}
	return sql.String()
}

// upgradeSQL brings the table from an earlier format to the present one.
func (t *table) upgradeSQL(from int) string {
	if t.since > from {
		return t.createSQL()
	}
	var sql strings.Builder
	for _, c := range t.columns {
		if c.since > from {
			fmt.Fprintf(&sql, "ALTER TABLE %s ADD COLUMN %s %s;\n", t.name, c.name, c.sqlType)
		}
	}
	return sql.String()
}

// insertSQL names the columns, because an upgrade leaves its own after the hash.
func (t *table) insertSQL() string {
	names := []string{"seq"}
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return fmt.Sprintf("INSERT INTO %s (%s, hash) VALUES (?%s)", t.name, strings.Join(names, ", "), strings.Repeat(",?", t.width()-1))
}

// selectSQL reads whole rows from a journal of some format, with NULL for the columns that it lacks.
// A light one has NULL for large blobs too, and for the hash, which lies behind them.
func (t *table) selectSQL(format int, light bool) string {
	names := []string{"seq"}
	for _, c := range t.columns {
		if c.since > format || light && c.large {
			c.name = "NULL"
		}
		names = append(names, c.name)
	}
	hash := "hash"
	if light {
		hash = "NULL"
	}
	return "SELECT " + strings.Join(names, ", ") + ", " + hash + " FROM " + t.name
}

// stored is a whole row as SQLite holds it.
type stored struct {
	table  *table
	values []any
}

func (s stored) seq() Seq {
	seq, _ := s.values[0].(int64)
	return Seq(seq)
}

func (s stored) hash() int64 {
	hash, _ := s.values[len(s.values)-1].(int64)
	return hash
}

func (s stored) fields() []any { return s.values[1 : len(s.values)-1] }

// encode fills the row's fields from a record of its table's type.
func (s stored) encode(rec record.Record) error {
	c := row{purpose: storing, columns: s.table.columns, values: s.fields(), at: -1}
	if s.table.store(&c, rec); c.err != nil {
		return c.err
	}
	return validate(rec)
}

func (s stored) decode() (Entry, error) {
	c := row{purpose: loading, columns: s.table.columns, values: s.fields(), at: -1}
	rec := s.table.load(&c)
	if c.err == nil {
		c.err = validate(rec)
	}
	if c.err != nil {
		return Entry{}, &DamageError{Seq: s.seq(), Table: s.table.name, Problem: "is unreadable: " + c.err.Error()}
	}
	return Entry{s.seq(), rec}, nil
}
