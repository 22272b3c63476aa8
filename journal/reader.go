package journal

import (
	"database/sql"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"gptui/journal/record"

	sqlite3 "modernc.org/sqlite/lib"
)

// End is past every record: as a limit it means the journal's last record at the time of the call.
const End = Seq(math.MaxInt64)

// headSQL reads the one row that changes: the Seq and hash of the last record.
const headSQL = "SELECT seq, hash FROM head"

// Reader reads a journal, also while it is written. It is safe for concurrent use.
type Reader struct {
	path, real string
	db         *sql.DB
	header     record.Header
	format     atomic.Int32 // it rises if a writer upgrades the file
	logLost    bool

	mu         sync.Mutex
	statements map[string]*sql.Stmt
}

// Open opens a journal for reading.
func Open(path string) (*Reader, error) {
	r, err := open(path)
	return r, explain(path, err)
}

func open(path string) (*Reader, error) {
	real, _, err := identify(path)
	if err != nil {
		return nil, err
	}
	if lacksLog(real) {
		r, err := openAs(path, real, "mode=ro&immutable=1") // which makes no log, to hide the loss
		if err == nil {
			r.logLost = true
		}
		return r, err
	}
	if exists(real+walSuffix) && (sizeOf(real+walSuffix) > 0 || needsLog(real)) {
		return openAs(path, real, "mode=ro") // which never moves the log into the file
	}
	info, err := os.Stat(real)
	if err != nil {
		return nil, err
	}
	if info.Size()%pageBytes != 0 { // SQLite notices only the loss of a whole page
		return nil, fmt.Errorf("%w: the file is cut short", ErrDamaged)
	}
	if info.Mode().Perm()&0o200 != 0 {
		// Only a connection that may write removes the empty log that reading creates.
		r, err := openAs(path, real, "mode=rw&_query_only=1")
		switch sqliteCode(err) {
		case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL:
		default:
			return r, err
		}
	}
	return openAs(path, real, "mode=ro&immutable=1") // a read-only file or folder, or a full disk: make no log
}

func openAs(path, real, parameters string) (*Reader, error) {
	db, err := connect(real, parameters)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, real: real, db: db, statements: map[string]*sql.Stmt{}}
	if err := r.readHeader(); err != nil {
		db.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) readHeader() error {
	version, err := checkFormat(r.db) // again: identify does not see the log
	if err != nil {
		return err
	}
	r.format.Store(int32(version))
	first, err := r.headerRow()
	if err != nil {
		return err
	}
	entry, err := first.decode()
	if err != nil {
		return err
	}
	r.header = entry.Record.(record.Header)
	_, err = r.head()
	return err
}

func (r *Reader) headerRow() (stored, error) {
	values, err := r.query(nil, headerTable.selectSQL(r.Format(), false)+" LIMIT 2")
	if err == nil && len(values) != headerTable.width() {
		err = &DamageError{Table: headerTable.name, Problem: "is not one row"}
	}
	return stored{headerTable, values}, err
}

// tables lists those that the journal's format has, of the given types.
func (r *Reader) tables(types Types) (chosen []*table) {
	for i, t := range tables {
		if types&(1<<i) != 0 && t.since <= r.Format() {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

// Close ends all reading.
func (r *Reader) Close() error { return explain(r.path, r.db.Close()) }

// Header says which session the journal holds.
func (r *Reader) Header() record.Header { return r.header }

// Last is the Seq of the last record, or 0. It always ends a whole Append.
func (r *Reader) Last() (Seq, error) {
	end, err := r.head()
	return end.seq, explain(r.path, err)
}

// Format is the number of the journal's format.
func (r *Reader) Format() int { return int(r.format.Load()) }

// Incomplete is an error if the file's newest records are in a log that is not beside it.
// What the file does hold can be read.
func (r *Reader) Incomplete() error {
	if r.logLost {
		return explain(r.path, ErrLogMissing)
	}
	return nil
}

// Held reports whether a writer has the journal now.
func (r *Reader) Held() bool { return Held(r.real) }

func (r *Reader) head() (chain, error) {
	values, err := r.query(nil, headSQL+" LIMIT 2")
	if err != nil {
		return chain{}, err
	}
	if r.Format() < format { // after the head, so that no record is of a later format than is known
		version, err := checkFormat(r.db)
		if err != nil {
			return chain{}, err
		}
		r.format.Store(int32(version))
	}
	if end := (stored{values: values}); len(values) == 2 && end.seq() >= 0 {
		return chain{seq: end.seq(), hash: end.hash()}, nil
	}
	return chain{}, fmt.Errorf("%w: table head does not say where it ends", ErrDamaged)
}

// clamp limits at to what is there now, so that later queries agree whatever is appended meanwhile.
func (r *Reader) clamp(at Seq) (Seq, error) {
	end, err := r.head()
	return min(at, end.seq), err
}

// scan visits each row of a result. The visit must neither keep the slice nor use the Reader.
func (r *Reader) scan(query string, args []any, visit func(values []any) error) error {
	statement, err := r.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var values, targets []any
	for rows.Next() {
		if values == nil {
			names, err := rows.Columns()
			if err != nil {
				return err
			}
			values, targets = make([]any, len(names)), make([]any, len(names))
			for i := range values {
				targets[i] = &values[i]
			}
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return rows.Err()
}

// query appends the values of all the rows of a result to dst.
func (r *Reader) query(dst []any, query string, args ...any) ([]any, error) {
	err := r.scan(query, args, func(values []any) error {
		dst = append(dst, values...)
		return nil
	})
	return dst, err
}

func (r *Reader) prepared(query string) (statement *sql.Stmt, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if statement = r.statements[query]; statement == nil {
		if statement, err = r.db.Prepare(query); err == nil {
			r.statements[query] = statement
		}
	}
	return statement, err
}
