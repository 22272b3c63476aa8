package journal

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// table stores one type of record. Each row is seq, the record's columns, then hash.
type table struct {
	name    string
	holds   reflect.Type
	columns []column
	indexes []string // each is what follows the table's name in CREATE INDEX
	store   func(*row, Record)
	load    func(*row) Record
}

func newTable[R Record](name string, walk func(*row, *R), indexes ...string) *table {
	declared := row{purpose: declaring}
	walk(&declared, new(R))
	return &table{
		name: name, holds: reflect.TypeFor[R](), columns: declared.columns, indexes: indexes,
		store: func(c *row, record Record) {
			fields := record.(R)
			walk(c, &fields)
		},
		load: func(c *row) Record {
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

func (t *table) hasBlob() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.sqlType == "BLOB" })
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

func (t *table) insertSQL() string {
	return "INSERT INTO " + t.name + " VALUES (?" + strings.Repeat(",?", t.width()-1) + ")"
}

// selectSQL reads whole rows. A light one has NULL for blobs and for the hash, which lies behind them.
func (t *table) selectSQL(light bool) string {
	names := []string{"seq"}
	for _, c := range t.columns {
		if light && c.sqlType == "BLOB" {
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
func (s stored) encode(record Record) error {
	c := row{purpose: storing, columns: s.table.columns, values: s.fields(), at: -1}
	if s.table.store(&c, record); c.err != nil {
		return c.err
	}
	return validate(record)
}

func (s stored) decode() (Entry, error) {
	c := row{purpose: loading, columns: s.table.columns, values: s.fields(), at: -1}
	record := s.table.load(&c)
	if c.err == nil {
		c.err = validate(record)
	}
	if c.err != nil {
		return Entry{}, &DamageError{Seq: s.seq(), Table: s.table.name, Problem: "is unreadable: " + c.err.Error()}
	}
	return Entry{s.seq(), record}, nil
}
