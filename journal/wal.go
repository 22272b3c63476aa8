package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"os"
	"sync"
	"time"
)

const (
	// syncDelay is how long a commit may wait for the disk. Syncing inside each
	// commit would put the disk's latency between a bar and its decision.
	syncDelay = time.Second
	// foldLogBytes is the size at which the log is moved into the main file.
	foldLogBytes = 4 << 20
	// retryLogBytes is how much more it may grow when another program's query has prevented that.
	retryLogBytes = 16 << 20
	// logParameters leave the folding to writeAheadLog, and make it reach the platter on macOS.
	logParameters = "_pragma=wal_autocheckpoint(0)&_pragma=checkpoint_fullfsync(1)"

	// While a writer is at work, the main file says that it needs its log, and the log says that
	// it does not. So a copy of the main file alone can tell that it is incomplete.
	logTableSQL = "CREATE TABLE log (needed INTEGER NOT NULL); INSERT INTO log VALUES (0);"
)

// writeAheadLog keeps SQLite's log short, and on the disk soon after each commit.
type writeAheadLog struct {
	conn   *sql.Conn
	file   *os.File // SQLite holds no lock on the log, so a second descriptor is safe
	foldAt int64

	mu      sync.Mutex
	pending *time.Timer
	syncErr error
	syncing sync.WaitGroup
}

func openLog(path string, conn *sql.Conn) (*writeAheadLog, error) {
	file, err := os.OpenFile(path+walSuffix, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	l := &writeAheadLog{conn: conn, file: file, foldAt: foldLogBytes}
	if err := l.foldAndGoOn(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

// needsLog reports whether the main file, read alone, says that a log belongs to it.
func needsLog(path string) (needed bool) {
	db, err := connect(path, "mode=ro&immutable=1")
	if err != nil {
		return false
	}
	defer db.Close()
	return db.QueryRow("SELECT needed FROM log").Scan(&needed) == nil && needed // format 1 does not say
}

// lacksLog looks for the log twice, because a writer may start in between.
func lacksLog(path string) bool {
	return !exists(path+walSuffix) && needsLog(path) && !exists(path+walSuffix)
}

func (l *writeAheadLog) committed() {
	l.mu.Lock()
	if l.pending == nil {
		l.syncing.Add(1)
		l.pending = time.AfterFunc(syncDelay, l.sync)
	}
	l.mu.Unlock()

	if l.size() > l.foldAt {
		_ = l.foldAndGoOn() // everything is still in the log, and the next commit meets the same trouble
		l.foldAt = foldLogBytes
		if size := l.size(); size > foldLogBytes { // a long query must not delay every commit
			l.foldAt = size + retryLogBytes
		}
	}
}

func (l *writeAheadLog) foldAndGoOn() error {
	if _, err := l.conn.ExecContext(context.Background(), "UPDATE log SET needed = 1"); err != nil {
		return err
	}
	l.fold()
	_, err := l.conn.ExecContext(context.Background(), "UPDATE log SET needed = 0")
	return err
}

func (l *writeAheadLog) size() int64 {
	info, err := l.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (l *writeAheadLog) sync() {
	defer l.syncing.Done()
	l.mu.Lock()
	l.pending = nil
	l.mu.Unlock()
	err := l.file.Sync()
	l.mu.Lock()
	l.syncErr = cmp.Or(l.syncErr, err)
	l.mu.Unlock()
}

// failure reports a sync that failed. Nothing written after one can be trusted to be on disk.
func (l *writeAheadLog) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.syncErr
}

// fold moves the log into the main file and empties it, waiting briefly for readers.
// If it fails, everything is still in the log.
func (l *writeAheadLog) fold() {
	for _, pragma := range []string{"busy_timeout = 250", "wal_checkpoint(TRUNCATE)", "busy_timeout = 5000"} {
		_, _ = l.conn.ExecContext(context.Background(), "PRAGMA "+pragma)
	}
}

func (l *writeAheadLog) close() error {
	l.mu.Lock()
	if l.pending != nil && l.pending.Stop() {
		l.syncing.Done()
	}
	l.mu.Unlock()
	l.syncing.Wait()
	_, _ = l.conn.ExecContext(context.Background(), "UPDATE log SET needed = 0 WHERE needed") // in case a fold failed halfway
	l.fold()
	return errors.Join(l.failure(), l.file.Sync(), l.file.Close())
}
