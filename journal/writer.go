package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"reflect"

	"gptui/journal/record"

	"github.com/gofrs/flock"
)

// Writer appends to a journal. There is one at a time, and it is for one goroutine.
type Writer struct {
	path, real string
	file       os.FileInfo // to notice if another takes its name
	moved      error       // set once it has lost that name
	lock       *flock.Flock
	db         *sql.DB
	conn       *sql.Conn
	log        *writeAheadLog
	end        chain
	inserts    map[reflect.Type]insert

	begin, advance, commit *sql.Stmt
}

// insert is a table's statement and the row that it reuses.
type insert struct {
	statement *sql.Stmt
	row       stored
}

// OpenWriter goes on with an existing journal, which it first brings to the present format. One that it refuses is left untouched.
func OpenWriter(path string) (*Writer, error) {
	w, err := openWriter(path)
	return w, explain(path, err)
}

func openWriter(path string) (*Writer, error) {
	real, _, err := identify(path)
	if err != nil {
		return nil, err
	}
	l, err := lock(real)
	if err != nil {
		return nil, err
	}
	r, err := open(path)
	if err == nil {
		err = errors.Join(r.inspect(), r.db.Close())
	}
	if err != nil {
		unlock(l)
		return nil, err
	}
	return newWriter(path, real, l)
}

// newWriter takes over the lock.
func newWriter(path, real string, l *flock.Flock) (*Writer, error) {
	db, err := connect(real, "mode=rw&_journal_mode=WAL&_synchronous=NORMAL&"+logParameters)
	if err != nil {
		unlock(l)
		return nil, err
	}
	w := &Writer{path: path, real: real, lock: l, db: db, inserts: map[reflect.Type]insert{}}
	if err := w.prepare(); err != nil {
		return nil, errors.Join(err, w.release())
	}
	return w, nil
}

func (w *Writer) prepare() (err error) {
	if w.file, err = os.Stat(w.real); err != nil {
		return err
	}
	if err := upgrade(w.db); err != nil {
		return err
	}
	ctx := context.Background()
	if w.conn, err = w.db.Conn(ctx); err != nil {
		return err
	}
	if err := w.conn.QueryRowContext(ctx, headSQL).Scan(&w.end.seq, &w.end.hash); err != nil {
		return err
	}
	prepare := func(query string) *sql.Stmt {
		statement, failure := w.conn.PrepareContext(ctx, query)
		err = cmp.Or(err, failure)
		return statement
	}
	w.begin, w.commit = prepare("BEGIN IMMEDIATE"), prepare("COMMIT")
	w.advance = prepare("UPDATE head SET seq = ?, hash = ? WHERE seq = ?")
	for _, t := range tables {
		w.inserts[t.holds] = insert{prepare(t.insertSQL()), stored{t, make([]any, t.width())}}
	}
	if err != nil {
		return err
	}
	w.log, err = openLog(w.real, w.conn)
	return err
}

// Last is the Seq of the last record, or 0.
func (w *Writer) Last() Seq { return w.end.seq }

// Append adds all of the records or none. Once it returns they survive the death of the
// process, and about a second later a loss of power. After any failure but ErrMoved
// it may be tried again.
func (w *Writer) Append(records ...record.Record) error {
	if len(records) == 0 {
		return nil
	}
	if w.moved != nil {
		return w.moved
	}
	end, err := w.transact(records)
	if err != nil {
		_, _ = w.conn.ExecContext(context.Background(), "ROLLBACK") // SQLite may have done so already
		return explain(w.path, err)
	}
	w.end = end
	w.log.committed()
	return w.CheckFiles()
}

func (w *Writer) transact(records []record.Record) (chain, error) {
	end := w.end
	if err := w.log.failure(); err != nil {
		return end, err
	}
	if _, err := w.begin.Exec(); err != nil {
		return end, err
	}
	for _, rec := range records {
		to, known := w.inserts[reflect.TypeOf(rec)]
		if !known {
			return end, fmt.Errorf("cannot record a %T", rec)
		}
		if err := to.row.encode(rec); err != nil {
			return end, fmt.Errorf("cannot record in %s: %w", to.row.table.name, err)
		}
		end.seal(to.row, end.seq+1)
		if _, err := to.statement.Exec(to.row.values...); err != nil {
			return end, err
		}
	}
	result, err := w.advance.Exec(int64(end.seq), end.hash, int64(w.end.seq))
	if err != nil {
		return end, err
	}
	if moved, _ := result.RowsAffected(); moved != 1 {
		return end, errors.New("another program has written to it")
	}
	_, err = w.commit.Exec()
	return end, err
}

// Close leaves the journal as one file and lets another writer have it. It may be repeated.
func (w *Writer) Close() error {
	if w.lock == nil {
		return nil
	}
	var moved error
	if w.moved == nil {
		moved = w.CheckFiles()
	}
	return errors.Join(moved, explain(w.path, errors.Join(w.log.close(), w.release())))
}

func (w *Writer) release() error {
	// SQLite does not finish closing while a statement is open.
	statements := []*sql.Stmt{w.begin, w.advance, w.commit}
	for _, to := range w.inserts {
		statements = append(statements, to.statement)
	}
	for _, statement := range statements {
		if statement != nil {
			statement.Close()
		}
	}
	if w.conn != nil {
		w.conn.Close()
	}
	err := w.db.Close()
	unlock(w.lock)
	w.lock = nil
	return err
}
