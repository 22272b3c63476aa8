package journal

import (
	"database/sql"
	"fmt"
	"math"
	"os"
	"sync"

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
	header     Header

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
	if sizeOf(real+walSuffix) > 0 {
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
	if _, err := checkFormat(r.db); err != nil { // again: identify does not see the log
		return err
	}
	first, err := r.headerRow()
	if err != nil {
		return err
	}
	entry, err := first.decode()
	if err != nil {
		return err
	}
	r.header = Header(entry.Record.(headerRecord))
	_, err = r.head()
	return err
}

func (r *Reader) headerRow() (stored, error) {
	values, err := r.query(nil, headerTable.selectSQL(false)+" LIMIT 2")
	if err == nil && len(values) != headerTable.width() {
		err = &DamageError{Table: headerTable.name, Problem: "is not one row"}
	}
	return stored{headerTable, values}, err
}

// Close ends all reading.
func (r *Reader) Close() error { return explain(r.path, r.db.Close()) }

// Header says which session the journal holds.
func (r *Reader) Header() Header { return r.header }

// Last is the Seq of the last record, or 0. It always ends a whole Append.
func (r *Reader) Last() (Seq, error) {
	end, err := r.head()
	return end.seq, explain(r.path, err)
}

// Held reports whether a writer has the journal now.
func (r *Reader) Held() bool { return held(r.real) }

func (r *Reader) head() (chain, error) {
	values, err := r.query(nil, headSQL+" LIMIT 2")
	if err != nil {
		return chain{}, err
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
