package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockSuffix = ".gptui-lock"
	// lockWait outlasts the glance that held takes, and a writer that is just closing.
	lockWait = 500 * time.Millisecond
	// holderOffset is where the holder's name starts: Windows lets nobody read the locked first byte.
	holderOffset   = 1
	maxHolderBytes = 512
)

// lock takes the right to write a journal. The system takes it back when the process ends.
func lock(path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	for {
		l := flock.New(path + lockSuffix)
		if _, err := l.TryLockContext(ctx, lockWait/20); errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("%w by %s: stop that, watch it with gptui attach, or choose another session", ErrLocked, holder(l.Path()))
		} else if err != nil {
			return nil, err
		}
		// The last holder removes the file, and a lock on a removed file excludes nobody.
		locked, _ := l.Stat()
		if current, _ := os.Stat(l.Path()); !os.SameFile(locked, current) {
			l.Close()
			continue
		}
		if err := sign(l.Path()); err != nil {
			unlock(l)
			return nil, err
		}
		return l, nil
	}
}

func unlock(l *flock.Flock) {
	os.Remove(l.Path()) // Windows refuses, and the file that stays is harmless
	l.Close()
}

func sign(lockPath string) error {
	file, err := os.OpenFile(lockPath, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	name := fmt.Sprintf("%s (pid %d on %s, since %s)", filepath.Base(os.Args[0]), os.Getpid(), host, time.Now().UTC().Format(time.RFC3339))
	_, err = file.WriteAt([]byte(name), holderOffset)
	return errors.Join(err, file.Truncate(int64(holderOffset+len(name))), file.Close())
}

func holder(lockPath string) string {
	var name []byte
	if file, err := os.Open(lockPath); err == nil {
		name, _ = io.ReadAll(io.NewSectionReader(file, holderOffset, maxHolderBytes))
		file.Close()
	}
	return cmp.Or(string(name), "another process")
}

// Held reports whether a writer has the journal now.
func Held(path string) bool {
	if real, err := realPath(path); err == nil {
		path = real
	}
	l := flock.New(path+lockSuffix, flock.SetFlag(os.O_RDONLY))
	defer l.Close()
	free, err := l.TryRLock()
	return err == nil && !free
}
