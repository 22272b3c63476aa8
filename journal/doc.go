// Package journal is the SQLite file that holds a session's records in sequence.
//
// One Writer appends; any number of Readers, in any process, follow it. Rows never
// change, so a Reader needs no long transaction to see a consistent past: it notes the
// last Seq and ignores whatever comes after.
//
// tables.go and the files named columns_*.go are the format. Every name in them, the JSON tags of
// what they store as JSON, and the hash in chain.go are fixed. A later format only adds tables, and
// columns that may be NULL after a table's others. The hash leaves out what is NULL, so such a
// change rewrites no row and the chain runs unbroken through it.
package journal

import "gptui/journal/record"

// Seq numbers a journal's records from 1, with no holes.
type Seq int64

// Entry is a record and its place in the journal.
type Entry struct {
	Seq    Seq
	Record record.Record
}
