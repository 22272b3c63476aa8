package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gptui/journal/record"
)

// draftSuffix marks a journal that is being made. A leftover is deleted, so no user's file may end in it.
const draftSuffix = ".gptui-draft"

// Create starts a journal that only its owner can read, and any folders that it needs.
// If the path is taken, the error is an fs.ErrExist.
func Create(path string, header record.Header) (*Writer, error) {
	w, err := create(path, header)
	return w, explain(path, err)
}

func create(path string, header record.Header) (*Writer, error) {
	if err := vacant(path); err != nil {
		return nil, err
	}
	folder, name := filepath.Split(path)
	if name == "" {
		return nil, errors.New("the path has no file name")
	}
	folder = cmp.Or(folder, ".")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	folder, err := realPath(folder)
	if err != nil {
		return nil, err
	}
	real := filepath.Join(folder, name)
	l, err := lock(real)
	if err != nil {
		return nil, err
	}
	if err := publish(real, header); err != nil {
		unlock(l)
		return nil, err
	}
	return newWriter(path, real, l)
}

func vacant(path string) error {
	_, err := os.Lstat(path)
	switch {
	case err == nil:
		return fmt.Errorf("%w: choose another path, or remove it", fs.ErrExist)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// publish builds the journal under another name, so that path is either absent or whole.
func publish(path string, header record.Header) error {
	if err := vacant(path); err != nil { // again, now that we hold the lock
		return err
	}
	draft := path + draftSuffix
	// A log that outlived a deleted journal would be played into the new one.
	if err := removeFiles(draft, draft+walSuffix, draft+shmSuffix, path+walSuffix, path+shmSuffix, path+temporarySuffix); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := build(draft, header); err != nil {
		return err
	}
	return os.Rename(draft, path) // SQLite syncs the folder when it starts the log
}

func build(path string, header record.Header) error {
	first := stored{headerTable, make([]any, headerTable.width())}
	if err := first.encode(header); err != nil {
		return err
	}
	var end chain
	end.seal(first, 0)

	if err := os.WriteFile(path, nil, 0o600); err != nil { // SQLite gives its other files the same mode
		return err
	}
	db, err := connect(path, "mode=rw&_journal_mode=OFF")
	if err != nil {
		return err
	}
	defer db.Close()
	var schema strings.Builder
	fmt.Fprintf(&schema, "PRAGMA page_size = %d; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;", pageBytes, applicationID, format)
	schema.WriteString(headerTable.createSQL())
	for _, t := range tables {
		schema.WriteString(t.createSQL())
	}
	schema.WriteString(logTableSQL)
	fmt.Fprintf(&schema, "CREATE TABLE head (seq INTEGER NOT NULL, hash INTEGER NOT NULL); INSERT INTO head VALUES (0, %d)", end.hash)
	if _, err := db.Exec(schema.String()); err != nil {
		return err
	}
	if _, err := db.Exec(headerTable.insertSQL(), first.values...); err != nil {
		return err
	}
	if _, err := db.Exec("COMMIT; PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return db.Close()
}
