package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	applicationID = 0x67707475 // "gptu"
	format        = 2
	pageBytes     = 4096

	// SQLite keeps these beside a journal that is open, or whose writer was killed.
	walSuffix, shmSuffix = "-wal", "-shm"
)

// realPath is the name that SQLite derives the names of its other files from.
func realPath(path string) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(real)
}

// connect makes one connection, with the parameters of an SQLite URI, to an absolute path.
func connect(path, parameters string) (*sql.DB, error) {
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: parameters + "&_busy_timeout=5000",
	}
	db, err := sql.Open("sqlite", uri.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// IsJournal reports whether path is a journal of any format, whole or not.
func IsJournal(path string) bool {
	_, version, _ := identify(path)
	return version > 0
}

// Owns reports whether path is a journal, or one of the files that are kept beside one.
func Owns(path string) bool {
	if real, err := realPath(path); err == nil {
		path = real
	}
	for _, suffix := range []string{"", walSuffix, shmSuffix, lockSuffix, draftSuffix, temporarySuffix} {
		if main, found := strings.CutSuffix(path, suffix); found && IsJournal(main) {
			return true
		}
	}
	return false
}

// identify returns a journal's real path and its format, and changes nothing on disk.
//
// It has SQLite read the file's header because closing a descriptor of our own would drop
// every POSIX lock that this process holds on the file. writable_schema lets it read a
// header that counts more pages than there are, as in the middle of a checkpoint.
func identify(path string) (real string, version int, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if !info.Mode().IsRegular() {
		return "", 0, ErrNotJournal
	}
	if real, err = realPath(path); err != nil {
		return "", 0, err
	}
	db, err := connect(real, "mode=ro&immutable=1&_pragma=writable_schema(1)")
	if err != nil {
		return "", 0, err
	}
	defer db.Close()
	version, err = checkFormat(db)
	switch sqliteCode(err) {
	case sqlite3.SQLITE_NOTADB:
		err = ErrNotJournal
	case sqlite3.SQLITE_CANTOPEN:
		err = os.ErrPermission
	}
	return real, version, err
}

func checkFormat(db *sql.DB) (version int, err error) {
	var id int
	if err := db.QueryRow("PRAGMA application_id").Scan(&id); err != nil {
		return 0, err
	}
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	switch {
	case id != applicationID || version < 1:
		return 0, ErrNotJournal
	case version > format:
		return version, fmt.Errorf("%w (format %d; this one reads up to %d): upgrade gptui", ErrNewer, version, format)
	}
	return version, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// sizeOf is zero for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Move renames a journal whose writer has closed, or a damaged one that no writer could open.
func Move(path, to string, damaged bool) error {
	// A log that outlasts the writer means a reader, and would pass to the next journal of this name.
	// A damaged journal has had no writer to fold in its log, so that goes with it.
	if exists(path + walSuffix) {
		if !damaged {
			return fmt.Errorf("another program, such as gptui replay, has %s open: close that first", path)
		}
		if err := os.Rename(path+walSuffix, to+walSuffix); err != nil {
			return err
		}
	}
	return os.Rename(path, to)
}
