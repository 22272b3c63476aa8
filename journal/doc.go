// Package journal is the record of a trading session: what a record can be, and the
// SQLite file that holds them in sequence.
//
// One Writer appends; any number of Readers, in any process, follow it. Rows never
// change, so a Reader needs no long transaction to see a consistent past: it notes the
// last Seq and ignores whatever comes after.
//
// tables.go is the file format. Every name in it, the JSON tags of what it stores as
// JSON, and the hash in chain.go are fixed for as long as format is 1.
package journal
