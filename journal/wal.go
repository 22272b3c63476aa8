package journal

import (
	"cmp"
	"context"
	"database/sql"
	"os"
	"sync"
	"time"
)

const (
	// syncDelay is how long a commit may wait for the disk. Syncing inside each
	// commit would put the disk's latency between a bar and its decision.
	syncDelay = time.Second
	// maxLogBytes is the size at which a log that readers have kept from restarting is cut.
	maxLogBytes = 16 << 20
	// logParameters shrinks the log after a large transaction to below maxLogBytes.
	logParameters = "_pragma=journal_size_limit(8388608)"
)

// writeAheadLog keeps SQLite's log short, and on the disk soon after each commit.
type writeAheadLog struct {
	conn  *sql.Conn
	file  *os.File // SQLite holds no lock on the log, so a second descriptor is safe
	cutAt int64

	mu      sync.Mutex
	pending *time.Timer
	syncErr error
	syncing sync.WaitGroup
}

func openLog(path string, conn *sql.Conn) (*writeAheadLog, error) {
	file, err := os.OpenFile(path+walSuffix, os.O_WRONLY, 0)
	return &writeAheadLog{conn: conn, file: file, cutAt: maxLogBytes}, err
}

func (l *writeAheadLog) committed() {
	l.mu.Lock()
	if l.pending == nil {
		l.syncing.Add(1)
		l.pending = time.AfterFunc(syncDelay, l.sync)
	}
	l.mu.Unlock()

	size := l.size()
	l.cutAt = min(l.cutAt, size+maxLogBytes)
	if size > l.cutAt {
		l.cut()
		// Another program's long query can prevent the cut, and must not delay every commit.
		l.cutAt = l.size() + maxLogBytes
	}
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

// cut moves the log into the main file and empties it, waiting briefly for readers.
// If it fails, everything is still in the log.
func (l *writeAheadLog) cut() {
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
	l.cut()
	return cmp.Or(l.failure(), l.file.Sync(), l.file.Close())
}
