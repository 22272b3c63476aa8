package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Errors that this package wraps, for callers that react to the cause.
var (
	ErrNotJournal = errors.New("not a gptui journal")
	ErrNewer      = errors.New("written by a newer gptui")
	ErrDamaged    = errors.New("damaged")
	ErrLocked     = errors.New("in use")
	ErrBusy       = errors.New("another program holds a write lock on it: end that program's transaction")
	ErrMoved      = errors.New("it was deleted or moved while in use")
	ErrLogMissing = errors.New("it was copied or moved without its log, which has its newest records: " +
		"put the original's -wal file beside it under the same name, or copy it again with sqlite3's .backup")
	ErrDiskFull = errors.New("the disk is full")
)

// DamageError names the first record that is not as it was written. It is an ErrDamaged.
type DamageError struct {
	Seq     Seq    // 0 is the header
	Table   string // empty if the record is missing
	Problem string
}

func (e *DamageError) Error() string {
	switch {
	case e.Table == headerTable.name && e.Seq == 0:
		return fmt.Sprintf("%v: the header %s", ErrDamaged, e.Problem)
	case e.Table == "":
		return fmt.Sprintf("%v: record %d %s", ErrDamaged, e.Seq, e.Problem)
	}
	return fmt.Sprintf("%v: record %d, in table %s, %s", ErrDamaged, e.Seq, e.Table, e.Problem)
}

func (e *DamageError) Unwrap() error { return ErrDamaged }

// sqliteCode is the primary result code of a failure in SQLite, and otherwise zero.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain names the journal and puts a failure in the operator's terms. It passes nil on.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		err = failure.Err
	}
	switch code := sqliteCode(err); {
	case code == sqlite3.SQLITE_FULL || errors.Is(err, syscall.ENOSPC):
		err = fmt.Errorf("%w: what was recorded is safe, so free some space and start again", ErrDiskFull)
	case code == sqlite3.SQLITE_BUSY:
		err = ErrBusy
	case code == sqlite3.SQLITE_IOERR:
		err = fmt.Errorf("the disk failed, or is full or over a quota: %w", err)
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB,
		code == sqlite3.SQLITE_ERROR: // our SQL is fixed, so a table or a column has gone
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w; restore a copy, or move it away to begin anew", err)
	}
	return fmt.Errorf("journal %s: %w", path, err)
}
